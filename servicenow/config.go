package servicenow

import (
	"cmp"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/usp"
)

// Config is the settings of one adapter, under the keys that docs/configuration.md
// explains. A zero value means the default; a field is a pointer where zero has
// a meaning of its own. Any text may be a reference: hive://secret/NAME,
// env://NAME or file://PATH.
type Config struct {
	Instance string `json:"instance" secret:"url" group:"The instance" first:"true" help:"the name in https://NAME.service-now.com, or a host or URL (required unless base_url is set)"`
	BaseURL  string `json:"base_url" secret:"url" help:"the instance's root URL; wins over instance"`
	Name     string `json:"name" help:"names this adapter in logs and metrics (default: the instance)"`

	Auth         string                `json:"auth" group:"Signing in" help:"basic, oauth_password, oauth_client_credentials, api_key or none (default: what the credentials imply)"`
	Username     string                `json:"username" first:"true" help:"the service account"`
	Password     usp.Secret            `json:"password" first:"true" help:"its password"`
	ClientID     string                `json:"client_id" help:"the OAuth client"`
	ClientSecret usp.Secret            `json:"client_secret" help:"its secret"`
	OAuthParams  map[string]usp.Secret `json:"oauth_params" help:"further form fields for token requests, such as scope"`
	OAuthHeaders map[string]usp.Secret `json:"oauth_headers" help:"further headers for token requests"`
	APIKey       usp.Secret            `json:"api_key" help:"sent in the header x-sn-apikey"`
	TLS          TLS                   `json:"tls" group:"The connection to ServiceNow"`
	Proxy        usp.Secret            `json:"proxy" help:"a proxy URL, which may hold credentials, for ServiceNow only"`

	Preset string `json:"preset" group:"Feeds" first:"true" help:"security: a set of feeds for detection, which feeds adds to or overrides"`
	Feeds  []Feed `json:"feeds" first:"table" merge:"name,table"`

	PageSize      int            `json:"page_size" group:"Polling and positions" help:"rows a request, at most 10000 (default 1000)"`
	PollInterval  time.Duration  `json:"poll_interval" help:"the wait between a feed's polls (default 1m)"`
	Schedule      string         `json:"schedule" help:"a cron expression, in UTC unless it starts with CRON_TZ=; replaces poll_interval"`
	Backfill      time.Duration  `json:"backfill" help:"how far back a feed without saved state starts (default 15m)"`
	Earliest      string         `json:"earliest" help:"the first time to collect; replaces backfill"`
	Latest        string         `json:"latest" help:"collect up to this time, then exit; uses no saved state"`
	Once          bool           `json:"once" help:"catch up, then exit; needs state_dir or earliest"`
	CheckpointLag time.Duration  `json:"checkpoint_lag" help:"how late a row may appear and still ship with the next poll (default 5m)"`
	LateWindow    *time.Duration `json:"late_window" help:"how much later still a row may appear and ship; 0 turns it off (default 1h)"`
	DedupeTTL     time.Duration  `json:"dedupe_ttl" help:"the longest that an id is remembered; caps late_window (default 168h)"`
	StateDir      string         `json:"state_dir" first:"true" host:"true" help:"a folder in which to keep positions across restarts (default: memory only)"`

	MaxConcurrentRequests int            `json:"max_concurrent_requests" group:"Load and retries" help:"for all feeds together (default 2)"`
	RequestTimeout        *time.Duration `json:"request_timeout" help:"limit on one request; 0 for none (default 2m)"`
	PollTimeout           time.Duration  `json:"poll_timeout" help:"limit on one poll (default: none)"`
	RetryBaseDelay        time.Duration  `json:"retry_base_delay" help:"the wait before the first retry (default 5s)"`
	MaxRetryDelay         time.Duration  `json:"max_retry_delay" help:"the longest wait between attempts (default 30s)"`
	MaxRetryAttempts      int            `json:"max_retry_attempts" help:"attempts a request, the first included (default 3)"`
	RetryMultiplier       float64        `json:"retry_multiplier" help:"how much each wait grows (default 2)"`
	RetryStatusCodes      []int          `json:"retry_status_codes" help:"the statuses to retry besides 202 (default: 408, 429 and every 5xx)"`
	RetryHonorRetryAfter  *bool          `json:"retry_honor_retry_after" help:"let Retry-After hold back all feeds, for up to an hour (default true)"`

	Output    string         `json:"output" group:"Output and logs" host:"true" help:"limacharlie, or stdout for JSON lines (default limacharlie)"`
	Heartbeat *time.Duration `json:"heartbeat" help:"how often to send a status event for each feed; 0 for never (default: 5m with a preset, else never)"`
	LogLevel  string         `json:"log_level" help:"debug, info, warn or error (default info)"`
	LogFormat string         `json:"log_format" help:"text or json (default text)"`

	ClientOptions usp.Options `json:"client_options" group:"LimaCharlie" first:"identity.oid,identity.installation_key,platform,sensor_seed_key"`

	// Sink, if set, receives the events in place of Output.
	Sink Sink `json:"-"`
	// Logger, if set, replaces the one that LogLevel and LogFormat describe.
	Logger *slog.Logger `json:"-"`
}

// TLS applies to the connections to ServiceNow only.
type TLS struct {
	CAFile             string `json:"ca_file" secret:"pem" host:"true" help:"PEM certificates to trust besides the system's"`
	CertFile           string `json:"cert_file" secret:"pem" host:"true" help:"a PEM client certificate, for mutual TLS"`
	KeyFile            string `json:"key_file" secret:"pem" host:"true" help:"its PEM private key"`
	InsecureSkipVerify bool   `json:"insecure_skip_verify" help:"accept any certificate from the instance"`
}

// Feed is one table, or the part of one that a query selects.
type Feed struct {
	Name           string         `json:"name" help:"unique; the event type of its records (default: the table)"`
	Table          string         `json:"table" help:"the table to read (required; with no feeds at all, sys_audit is read)"`
	Query          string         `json:"query" help:"an encoded query, ANDed with the time range"`
	Fields         string         `json:"fields" help:"columns with commas between, the time and id columns among them (default: all)"`
	TimestampField string         `json:"timestamp_field" help:"the time column; on sys_updated_on each change ships (default sys_created_on)"`
	IDField        string         `json:"id_field" help:"a column that is unique in the table (default sys_id)"`
	MaxPages       *int           `json:"max_pages" help:"pages a poll, or -1 for no cap (default 100)"`
	QueryNoDomain  bool           `json:"query_no_domain" help:"read the rows of all domains"`
	Enabled        *bool          `json:"enabled" help:"false parks the feed (default true)"`
	PageSize       int            `json:"page_size" help:"replaces the adapter's page_size"`
	PollInterval   time.Duration  `json:"poll_interval" help:"replaces the adapter's poll_interval and schedule"`
	Schedule       string         `json:"schedule" help:"replaces the adapter's poll_interval and schedule"`
	DisplayValue   string         `json:"display_value" help:"false for raw values, or all for raw and display values (default false)"`
	AddFields      map[string]any `json:"add_fields" help:"constants to add to each record, where it has no such column"`
	Snapshot       bool           `json:"snapshot" help:"ship the whole filtered table on each run"`
	SortBy         string         `json:"sort_by" help:"the column that orders a snapshot (default: the id)"`
	SortDirection  string         `json:"sort_direction" help:"asc or desc (default asc)"`
}

const (
	createdOn = "sys_created_on"
	modCount  = "sys_mod_count"

	authBasic             = "basic"
	authPassword          = "oauth_password"
	authClientCredentials = "oauth_client_credentials"
	authAPIKey            = "api_key"
	authNone              = "none"

	outputCloud  = "limacharlie"
	outputStdout = "stdout"
)

// expanded returns the config with its preset applied and every default filled in.
func (c Config) expanded() Config {
	if root, err := c.root(); err == nil {
		c.Name = cmp.Or(c.Name, strings.TrimSuffix(root.Host, hostedDomain))
	}
	c.Auth = c.authMethod()
	c.PageSize = cmp.Or(c.PageSize, 1000)
	c.PollInterval = cmp.Or(c.PollInterval, time.Minute)
	c.Backfill = cmp.Or(c.Backfill, 15*time.Minute)
	c.CheckpointLag = cmp.Or(c.CheckpointLag, 5*time.Minute)
	c.DedupeTTL = cmp.Or(c.DedupeTTL, 7*when.Day)
	c.LateWindow = new(min(*cmp.Or(c.LateWindow, new(time.Hour)), max(0, c.DedupeTTL-c.CheckpointLag)))
	c.MaxConcurrentRequests = cmp.Or(c.MaxConcurrentRequests, 2)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, new(2*time.Minute))
	c.RetryBaseDelay = cmp.Or(c.RetryBaseDelay, 5*time.Second)
	c.MaxRetryDelay = cmp.Or(c.MaxRetryDelay, max(30*time.Second, c.RetryBaseDelay))
	c.MaxRetryAttempts = cmp.Or(c.MaxRetryAttempts, 3)
	c.RetryMultiplier = cmp.Or(c.RetryMultiplier, 2)
	c.RetryHonorRetryAfter = cmp.Or(c.RetryHonorRetryAfter, new(true))
	c.Output = cmp.Or(strings.ToLower(c.Output), outputCloud)
	c.LogLevel = cmp.Or(c.LogLevel, "info")
	c.LogFormat = cmp.Or(c.LogFormat, "text")

	feeds := slices.Clone(c.Feeds)
	switch {
	case c.Preset != "":
		feeds = withPreset(feeds)
		c.Heartbeat = cmp.Or(c.Heartbeat, new(5*time.Minute))
	case len(feeds) == 0:
		feeds = []Feed{{Table: "sys_audit"}}
	}
	c.Heartbeat = cmp.Or(c.Heartbeat, new(time.Duration(0)))
	for i, f := range feeds {
		feeds[i] = f.expanded(c)
	}
	c.Feeds = feeds
	return c
}

func (f Feed) expanded(c Config) Feed {
	f.Name = f.name()
	f.Query = strings.TrimSpace(f.Query)
	f.Fields = strings.Join(f.columns(), ",")
	f.TimestampField = cmp.Or(f.TimestampField, createdOn)
	f.IDField = cmp.Or(f.IDField, "sys_id")
	if f.MaxPages == nil || *f.MaxPages == 0 {
		f.MaxPages = new(100)
	}
	f.PageSize = cmp.Or(f.PageSize, c.PageSize)
	if f.PollInterval == 0 {
		f.PollInterval, f.Schedule = c.PollInterval, cmp.Or(f.Schedule, c.Schedule)
	}
	f.DisplayValue = cmp.Or(strings.ToLower(f.DisplayValue), "false")
	return f
}

func (f Feed) name() string  { return cmp.Or(f.Name, f.Table) }
func (f Feed) enabled() bool { return f.Enabled == nil || *f.Enabled }

func (f Feed) descending() bool { return strings.HasPrefix(strings.ToLower(f.SortDirection), "desc") }

// columns returns the names in Fields, however they are spaced.
func (f Feed) columns() []string { return strings.Fields(strings.ReplaceAll(f.Fields, ",", " ")) }

func (c Config) authMethod() string {
	oauth := c.ClientID != "" || c.ClientSecret != ""
	switch {
	case c.Auth != "":
		return strings.ToLower(c.Auth)
	case c.APIKey != "":
		return authAPIKey
	case oauth && (c.Username != "" || c.Password != ""):
		return authPassword
	case oauth:
		return authClientCredentials
	}
	return authBasic
}

// bounded reports whether the run ends by itself.
func (c Config) bounded() bool { return c.Once || c.Latest != "" }

// usesCloud reports whether the events go to LimaCharlie through package usp.
func (c Config) usesCloud() bool { return c.Sink == nil && !strings.EqualFold(c.Output, outputStdout) }

var logLevels = map[string]slog.Level{
	"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "warning": slog.LevelWarn, "error": slog.LevelError,
}

func (c Config) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: logLevels[strings.ToLower(c.LogLevel)]}
	switch {
	case c.Logger != nil:
		return c.Logger
	case strings.EqualFold(c.LogFormat, "json"):
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
