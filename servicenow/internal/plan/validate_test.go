package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/usp"
)

type Config = settings.Config

func validate(c Config) error {
	_, err := Compile(c, Options{})
	return err
}

func compiled(c Config) *Plan {
	p, _ := Compile(c, Options{}) // The tests of validation look at the error.
	return p
}

// minimalConfig is valid, and is never started.
func minimalConfig(change func(*Config)) Config {
	c := Config{Instance: "example", Username: "user", Password: "password", Output: outputStdout}
	change(&c)
	return c
}

func problemKeys(err error) (keys []string) {
	problems, _ := errors.AsType[problem.List](err)
	for _, p := range problems {
		keys = append(keys, p.Key)
	}
	return keys
}

func expectFailure(tb testing.TB, err error, pattern string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("got no error, want one that matches %q", pattern)
	}
	expect.Text(tb, "the error", err.Error(), pattern)
}

func TestValidateListsEveryProblemWithItsKey(t *testing.T) {
	err := validate(Config{
		BaseURL: "ftp://example.test", Proxy: "proxy:3128", TLS: settings.TLS{CertFile: "cert.pem"},
		PageSize: 10_001, MaxConcurrentRequests: 65, MaxRetryAttempts: -1, RetryMultiplier: 0.5, RetryStatusCodes: []int{503, 401, 200},
		Auth: "kerberos", APIKey: "two\nlines", OAuthHeaders: map[string]usp.Secret{"a:b": "c"},
		PollInterval: 60, Backfill: -1, CheckpointLag: -1, LateWindow: new(-time.Hour), DedupeTTL: -1, RequestTimeout: new(time.Duration(30)),
		PollTimeout: -1, RetryBaseDelay: -1, MaxRetryDelay: -1, Heartbeat: new(-time.Hour), Schedule: "often", Earliest: "soon", Latest: "late",
		Output: "file", LogFormat: "xml", LogLevel: "loud", Name: "a\tb", Preset: "all",
		Feeds: []settings.Feed{{Table: "incident"}, {Table: "Incident", MaxPages: new(-2), PageSize: -1, PollInterval: -1, Schedule: "0 0 30 2 *",
			DisplayValue: "some", AddFields: map[string]any{"c": make(chan int)}, SortDirection: "up", Snapshot: true,
			TimestampField: "a^b", IDField: "ID", SortBy: "a b", Query: "ORDERBYname"}},
	})
	expect.Equal(t, "keys", problemKeys(err), strings.Fields(`base_url proxy tls page_size max_concurrent_requests max_retry_attempts
		retry_multiplier retry_status_codes[1] retry_status_codes[2] auth api_key oauth_headers.a:b poll_interval backfill
		checkpoint_lag late_window dedupe_ttl request_timeout poll_timeout retry_base_delay max_retry_delay heartbeat schedule earliest latest
		output log_format log_level name client_options.identity.oid client_options.identity.installation_key client_options.platform
		client_options.sensor_seed_key preset feeds[1].table feeds[1].max_pages feeds[1].page_size feeds[1].poll_interval
		feeds[1].display_value feeds[1].sort_direction feeds[1].schedule feeds[1].add_fields feeds[1].query feeds[1].timestamp_field feeds[1].id_field feeds[1].sort_by`))
}

func TestValidateSaysHowToMendAProblem(t *testing.T) {
	feeds := func(feeds ...settings.Feed) func(*Config) { return func(c *Config) { c.Feeds = feeds } }
	for want, change := range map[string]func(*Config){
		`instance: give the instance's name`:                  func(c *Config) { c.Instance = "" },
		`base_url: must not hold credentials`:                 func(c *Config) { c.BaseURL = "https://u:p@example.test" },
		`password: is required for auth=basic`:                func(c *Config) { c.Password = "" },
		`client_secret: is required for auth=oauth_password`:  func(c *Config) { c.ClientID = "id" },
		`client_id: is required for auth=oauth_client_cred`:   func(c *Config) { c.Auth, c.ClientSecret = tableapi.AuthClientCredentials, "s" },
		`api_key: is required for auth=api_key`:               func(c *Config) { c.Auth = tableapi.AuthAPIKey },
		`auth: both api_key and client_id`:                    func(c *Config) { c.APIKey, c.ClientID = "key", "id" },
		`username: .*colon`:                                   func(c *Config) { c.Username = "a:b" },
		`poll_interval: .*did you mean 60s`:                   func(c *Config) { c.PollInterval = 60 },
		`retry_status_codes\[0\]: .*lock the account`:         func(c *Config) { c.RetryStatusCodes = []int{401} },
		`earliest: .*leave out any milliseconds`:              func(c *Config) { c.Earliest = "1781168400000" },
		`latest: must be after the start`:                     func(c *Config) { c.Earliest, c.Latest = "2026-01-02", "2026-01-02" },
		`latest: .*set earliest to an earlier time`:           func(c *Config) { c.Latest = "-1h" },
		`once: needs state_dir or earliest`:                   func(c *Config) { c.Once = true },
		`feeds: every feed is disabled`:                       feeds(settings.Feed{Table: "a", Enabled: new(false)}),
		`feeds\[0\].table: is required`:                       feeds(settings.Feed{Name: "a"}),
		`feeds\[1\].name: "a" is also the name of feeds\[0\]`: feeds(settings.Feed{Table: "a"}, settings.Feed{Table: "b", Name: "a"}),
		`feeds\[0\].name: .*adapter's own events`:             feeds(settings.Feed{Table: "a", Name: catalog.StatusEvent}),
		`feeds\[0\].name: .*verdict.*adapter's own events`:    feeds(settings.Feed{Table: "a", Name: catalog.VerdictEvent}),
		`feeds\[0\].display_value: .*user's zone.*use all`:    feeds(settings.Feed{Table: "a", DisplayValue: "true"}),
		`feeds\[0\].fields: must include sys_created_on`:      feeds(settings.Feed{Table: "a", Fields: "sys_id,name"}),
		`feeds\[0\].sort_by: sorting needs snapshot=true`:     feeds(settings.Feed{Table: "a", SortDirection: "desc"}),
		`feeds\[0\].snapshot: .*own schedule or poll_interval`: func(c *Config) {
			c.PollInterval, c.Feeds = time.Hour, []settings.Feed{{Table: "a", Snapshot: true}}
		},
		`feeds\[0\].snapshot: sysevent is a rotated table`: feeds(settings.Feed{Table: "sysevent", Snapshot: true, Schedule: "@daily"}),
		`feeds\[0\].query: .*shorten it`:                   feeds(settings.Feed{Table: "a", Query: "a=" + strings.Repeat("b", tableapi.MaxURL)}),
	} {
		expectFailure(t, validate(minimalConfig(change)), "^"+want+".*$")
	}
}

func TestValidateAcceptsSoundConfigs(t *testing.T) {
	for name, change := range map[string]func(*Config){
		"no credentials":   func(c *Config) { c.Auth, c.Username, c.Password = "None", "", "" },
		"a sink":           func(c *Config) { c.Output, c.Sink = "", &delivery.Lines{} },
		"once, with state": func(c *Config) { c.Once, c.StateDir = true, "state" },
		"once, a snapshot": func(c *Config) {
			c.Once, c.Feeds = true, []settings.Feed{{Table: "a", Snapshot: true, Fields: "sys_id"}}
		},
		"zeroes that count": func(c *Config) { c.LateWindow, c.RequestTimeout = new(time.Duration(0)), new(time.Duration(0)) },
		"the preset's own":  func(c *Config) { c.Feeds = compiled(Config{Preset: catalog.Security}).Config.Feeds },
		"references": func(c *Config) {
			c.Instance, c.Proxy, c.Schedule, c.Earliest, c.Output = "env://A", "file://b", "hive://secret/c", "env://D", "env://E"
			c.Feeds = []settings.Feed{{Table: "env://F", IDField: "env://G", Fields: "sys_created_on"}}
		},
	} {
		if err := validate(minimalConfig(change)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestUnsetKeysGetTheirDefaults(t *testing.T) {
	expect.Equal(t, "config", compiled(Config{Instance: "example"}).Config, Config{
		Instance: "example", Name: "example", Auth: "basic", PageSize: 1000, PollInterval: time.Minute, Backfill: 15 * time.Minute,
		CheckpointLag: 5 * time.Minute, LateWindow: new(time.Hour), DedupeTTL: 168 * time.Hour, MaxConcurrentRequests: 2,
		RequestTimeout: new(2 * time.Minute), RetryBaseDelay: 5 * time.Second, MaxRetryDelay: 30 * time.Second, MaxRetryAttempts: 3,
		RetryMultiplier: 2, RetryHonorRetryAfter: new(true), Output: "limacharlie", Heartbeat: new(time.Duration(0)), LogLevel: "info", LogFormat: "text",
		Context: new(false), RecheckInterval: time.Hour, RecheckWindow: new(168 * time.Hour), CompareInterval: 6 * time.Hour, MaxRecordBytes: 32 << 20, RedactSecrets: new(true),
		Feeds: []settings.Feed{{
			Name: "sys_audit", Table: "sys_audit", TimestampField: "sys_created_on", IDField: "sys_id", MaxPages: new(100),
			PageSize: 1000, PollInterval: time.Minute, DisplayValue: "false",
			Context: new(false), RecheckInterval: time.Hour, RecheckWindow: new(168 * time.Hour),
		}},
	})
}

func TestValidateLeavesTheCallersFeedsAlone(t *testing.T) {
	c := minimalConfig(func(c *Config) { c.Feeds = []settings.Feed{{Table: "incident"}} })
	expect.Equal(t, "error", validate(c), nil)
	expect.Equal(t, "feeds", c.Feeds, []settings.Feed{{Table: "incident"}})
}

func TestEveryFormOfAddressHasOneSpelling(t *testing.T) {
	const hosted = "https://example.service-now.com"
	for _, tt := range []struct{ instance, baseURL, want string }{
		{"example", "", hosted},
		{" Example ", "", hosted},
		{"example.service-now.com.", "", hosted},
		{"https://EXAMPLE.service-now.com:443/navpage.do?a=b", "", hosted},
		{"other", hosted + "/", hosted},
		{"", hosted + "/api/now/table/sys_audit?sysparm_limit=1", hosted},
		{"", hosted + "/now/nav/ui/classic/params/target/x.do", hosted},
		{"", "gateway.test:8443/snow/api/now", "https://gateway.test:8443/snow"},
		{"", "http://[::1]:80", "http://[::1]"},
		{"", "localhost", "https://localhost"},
	} {
		p, err := Compile(minimalConfig(func(c *Config) { c.Instance, c.BaseURL = tt.instance, tt.baseURL }), Options{})
		if root := p.Root; err != nil || root.String() != tt.want || !strings.HasSuffix(tt.want, "://"+p.Feeds[0].Key.Host) {
			t.Errorf("instance %q, base_url %q: got %v, %v; want %s", tt.instance, tt.baseURL, root, err, tt.want)
		}
	}
}

func TestDoubtfulSettingsDrawAdvice(t *testing.T) {
	feed := func(f settings.Feed) func(*Config) { return func(c *Config) { c.Feeds = []settings.Feed{f} } }
	const relative = "sys_updated_onRELATIVEGT@hour@ago@1"
	for _, tt := range []struct {
		want   string
		change func(*Config)
	}{
		{`tls.insecure_skip_verify: .*ca_file`, func(c *Config) { c.TLS.InsecureSkipVerify = true }},
		{`base_url: .*plain HTTP.*`, func(c *Config) { c.BaseURL = "http://example.test" }},
		{``, func(c *Config) { c.BaseURL = "http://127.0.0.1:8080" }},
		{``, func(c *Config) { c.BaseURL, c.Auth = "http://example.test", tableapi.AuthNone }},
		{`api_key: .*password are ignored`, func(c *Config) { c.APIKey = "key" }},
		{`schedule: .*poll_interval is ignored`, func(c *Config) { c.Schedule, c.PollInterval = "@daily", time.Hour }},
		{`late_window: dedupe_ttl caps it at 55m`, func(c *Config) { c.LateWindow, c.DedupeTTL = new(2*time.Hour), time.Hour }},
		{`feeds\[0\].table: .*about 6d.*`, func(c *Config) { c.Backfill, c.Feeds = 7*when.Day, []settings.Feed{{Table: "sysevent"}} }},
		{`feeds\[0\].max_pages: .*Cribl.*`, feed(settings.Feed{Table: "a", MaxPages: new(0)})},
		{``, feed(settings.Feed{Table: "a", MaxPages: new(0), Enabled: new(false)})},
		{`feeds\[0\].schedule: .*is ignored`, feed(settings.Feed{Table: "a", Schedule: "@daily", PollInterval: time.Hour})},
		{`feeds\[0\].query: .*relative to now.*`, feed(settings.Feed{Table: "a", Query: relative})},
		{`feeds\[0\].query: .*relative to now.*`, feed(settings.Feed{Table: "a", Query: "opened_at>javascript:gs.daysAgo(1)"})},
		{``, feed(settings.Feed{Table: "a", Query: relative, Snapshot: true})},
		{`feeds\[0\].query: .*does not look like a condition.*`, feed(settings.Feed{Table: "a", Query: "name = login"})},
		{`feeds\[0\].timestamp_field: .*shards`, feed(settings.Feed{Table: "syslog", TimestampField: "sys_updated_on"})},
		{``, feed(settings.Feed{Table: "a", Query: "active=true^ORnameINa,b"})},
	} {
		expect.Text(t, "the advice", adviceText(minimalConfig(tt.change)), "^"+tt.want+"$")
	}
}

func TestMisspeltPresetFeedIsNamed(t *testing.T) {
	c := minimalConfig(func(c *Config) {
		c.Preset, c.Feeds = "security", []settings.Feed{{Name: "attachment_read", Enabled: new(false)}}
	})
	expectFailure(t, validate(c), `feeds\[0\].table: .*the preset has no feed named "attachment_read".* attachment_reads,`)
}

func TestFeedsAddToOverrideAndDisableThePreset(t *testing.T) {
	c := minimalConfig(func(c *Config) {
		c.Preset, c.Feeds = "security", []settings.Feed{
			{Name: "login_events", PageSize: 7}, {Name: "deletions", Enabled: new(false)}, {Name: "new_users", Table: "u_people"}, {Table: "incident"},
		}
	})
	expect.Equal(t, "error", validate(c), nil)
	c = compiled(c).Config
	named := func(name string) settings.Feed {
		return c.Feeds[slices.IndexFunc(c.Feeds, func(f settings.Feed) bool { return f.Name == name })]
	}
	expect.Equal(t, "feeds", len(c.Feeds), len(presets()[catalog.Security])+1)
	expect.Equal(t, "heartbeat", *c.Heartbeat, 5*time.Minute)
	expect.Equal(t, "page_size", named("login_events").PageSize, 7)
	expect.Text(t, "the query that was not overridden", named("login_events").Query, "login.failed")
	expect.Equal(t, "enabled", []bool{isEnabled(named("sys_audit")), isEnabled(named("incident")), isEnabled(named("deletions"))}, []bool{true, true, false})
	expect.Equal(t, "fields of a feed given another table", named("new_users").Fields, "")
	expect.Equal(t, "heartbeat turned off", *compiled(Config{Preset: "security", Heartbeat: new(time.Duration(0))}).Heartbeat, 0)
}

// adviceText returns a config's advice, one finding a line.
func adviceText(c Config) string {
	var lines []string
	for _, f := range compiled(c).Advice {
		lines = append(lines, f.Sentence())
	}
	return strings.Join(lines, "\n")
}

func TestEachPresetSharesOutItsBudget(t *testing.T) {
	for _, name := range []string{catalog.Security, catalog.SecurityFull} {
		p, err := Compile(minimalConfig(func(c *Config) { c.Preset = name }), Options{})
		expect.NoError(t, err)
		load := p.Load()
		if idle := load.IdlePolls + load.Background(); idle > idleBudget || name == catalog.SecurityFull && idle < 0.9*idleBudget {
			t.Errorf("%s makes %.0f requests an hour", name, idle)
		}
	}
}

func TestTheSmallPresetIsAPartOfTheFullOne(t *testing.T) {
	feedsOf := func(name string) map[string]string {
		selections := map[string]string{}
		for _, f := range compiled(minimalConfig(func(c *Config) { c.Preset = name })).Feeds {
			selections[f.Name] = fmt.Sprint(f.Table, f.Filter, f.Fields)
			expect.Equal(t, f.Name+" needs no state", name == catalog.SecurityFull || f.FollowsTime(), true)
		}
		return selections
	}
	small, full := feedsOf(catalog.Security), feedsOf(catalog.SecurityFull)
	expect.Equal(t, "feeds", len(small), 18)
	for name, selection := range small {
		expect.Equal(t, name, selection, full[name])
	}
}
