package servicenow

import (
	"cmp"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/preset"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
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

	Auth          string                `json:"auth" group:"Signing in" help:"basic, oauth_password, oauth_client_credentials, api_key or none (default: what the credentials imply)"`
	Username      string                `json:"username" first:"true" help:"the service account"`
	Password      usp.Secret            `json:"password" first:"true" help:"its password"`
	ClientID      string                `json:"client_id" help:"the OAuth client"`
	ClientSecret  usp.Secret            `json:"client_secret" help:"its secret"`
	OAuthTokenURL string                `json:"oauth_token_url" guard:"true,token_url" secret:"url" help:"where to ask for tokens, if another provider such as Entra or Okta gives them (default: the instance)"`
	OAuthParams   map[string]usp.Secret `json:"oauth_params" help:"further form fields for token requests, such as scope"`
	OAuthHeaders  map[string]usp.Secret `json:"oauth_headers" help:"further headers for token requests"`
	APIKey        usp.Secret            `json:"api_key" help:"sent in the header x-sn-apikey"`
	TLS           TLS                   `json:"tls" group:"The connection to ServiceNow"`
	Proxy         usp.Secret            `json:"proxy" help:"a proxy URL, which may hold credentials, for ServiceNow only"`
	Headers       map[string]usp.Secret `json:"headers" help:"further headers for every request, such as a gateway's key"`

	Preset        string `json:"preset" guard:"true" group:"Feeds" first:"true" help:"security_full or security: a set of feeds for detection, which feeds adds to or overrides"`
	Feeds         []Feed `json:"feeds" guard:"true" first:"table" merge:"name,table"`
	Context       *bool  `json:"context" help:"add _context to each record: actor, target, role, group and ip, as names (default: true with security_full)"`
	RedactSecrets *bool  `json:"redact_secrets" guard:"true" help:"mask the passwords, tokens and keys that are known to be in records (default true)"`
	QueryNoDomain bool   `json:"query_no_domain" help:"read the rows of all domains, in every feed and for _context"`

	PageSize      int            `json:"page_size" group:"Polling and positions" help:"rows a request, at most 10000 (default 1000)"`
	PollInterval  time.Duration  `json:"poll_interval" help:"the wait between a feed's polls (default 1m)"`
	Schedule      string         `json:"schedule" help:"a cron expression, in UTC unless it starts with CRON_TZ=; replaces poll_interval"`
	Backfill      time.Duration  `json:"backfill" help:"how far back a feed without saved state starts (default 15m)"`
	Earliest      string         `json:"earliest" guard:"true" help:"the first time to collect; replaces backfill"`
	Latest        string         `json:"latest" guard:"true" help:"collect up to this time, then exit; uses no saved state"`
	Once          bool           `json:"once" help:"catch up, then exit"`
	CheckpointLag time.Duration  `json:"checkpoint_lag" help:"how late a row may appear and still ship with the next poll (default 5m)"`
	LateWindow    *time.Duration `json:"late_window" help:"how much later still a row may appear and ship; 0 turns it off (default 1h)"`
	DedupeTTL     time.Duration  `json:"dedupe_ttl" help:"the longest that an id is remembered; caps late_window (default 168h)"`
	StateDir      string         `json:"state_dir" host:"true" help:"a folder in which to keep positions across restarts; empty for memory only (default: in the user's state folder)"`

	RecheckInterval time.Duration  `json:"recheck_interval" group:"Proving the past" help:"how often a feed compares its receipts with the instance (default 1h)"`
	RecheckWindow   *time.Duration `json:"recheck_window" help:"how far back the feeds of log tables do so; 0 for never (default 168h)"`
	CompareInterval time.Duration  `json:"compare_interval" help:"how often a watch reads its whole table, which alone finds a silent edit (default 6h)"`

	MaxConcurrentRequests int            `json:"max_concurrent_requests" group:"Load and retries" help:"for all feeds together (default 2)"`
	MaxRequestsPerHour    int            `json:"max_requests_per_hour" help:"a hard cap for all feeds together (default: none)"`
	MaxLoadPercent        float64        `json:"max_load_percent" help:"the most time that the instance spends on our requests, in percent of one thread (default: none)"`
	MaxRecordBytes        int64          `json:"max_record_bytes" help:"a record with more JSON than this becomes a gap event (default 33554432)"`
	RequestTimeout        *time.Duration `json:"request_timeout" help:"limit on one request; 0 for none (default 2m)"`
	PollTimeout           time.Duration  `json:"poll_timeout" help:"limit on one poll (default: none)"`
	RetryBaseDelay        time.Duration  `json:"retry_base_delay" help:"the wait before the first retry (default 5s)"`
	MaxRetryDelay         time.Duration  `json:"max_retry_delay" help:"the longest wait between attempts (default 30s)"`
	MaxRetryAttempts      int            `json:"max_retry_attempts" help:"attempts a request, the first included (default 3)"`
	RetryMultiplier       float64        `json:"retry_multiplier" help:"how much each wait grows (default 2)"`
	RetryStatusCodes      []int          `json:"retry_status_codes" help:"the statuses to retry besides 202 (default: 408, 429 and every 5xx)"`
	RetryHonorRetryAfter  *bool          `json:"retry_honor_retry_after" help:"let Retry-After hold back all feeds, for up to an hour (default true)"`

	Output    string         `json:"output" guard:"true" group:"Output and logs" host:"true" help:"limacharlie, or stdout for JSON lines (default limacharlie)"`
	Heartbeat *time.Duration `json:"heartbeat" help:"how often to send a status event for each feed; 0 for never (default: 5m with a preset, else never)"`
	LogLevel  string         `json:"log_level" help:"debug, info, warn or error (default info)"`
	LogFormat string         `json:"log_format" help:"text or json (default text)"`

	ClientOptions usp.Options `json:"client_options" group:"LimaCharlie" first:"identity.oid,identity.installation_key,platform,sensor_seed_key"`

	// Sink, if set, receives the events in place of Output.
	Sink Sink `json:"-"`
	// Logger, if set, replaces the one that LogLevel and LogFormat describe.
	Logger *slog.Logger `json:"-"`

	// stateHome, which only the binary sets, holds the folder of an adapter that ships to LimaCharlie and has no StateDir.
	stateHome string
}

// TLS applies to the connections to ServiceNow only.
type TLS struct {
	CAFile             string `json:"ca_file" secret:"pem" host:"true" help:"PEM certificates to trust besides the system's"`
	CertFile           string `json:"cert_file" secret:"pem" host:"true" help:"a PEM client certificate, for mutual TLS"`
	KeyFile            string `json:"key_file" secret:"pem" host:"true" help:"its PEM private key"`
	InsecureSkipVerify bool   `json:"insecure_skip_verify" help:"accept any certificate from the instance"`
}

const (
	outputCloud  = "limacharlie"
	outputStdout = "stdout"

	defaultBackfill = 15 * time.Minute
)

// expanded returns the config with its preset applied and every default filled in.
func (c Config) expanded() Config {
	c.Feeds = c.withPreset() // It goes by what the user has set, so it comes first.
	if len(c.Feeds) == 0 {
		c.Feeds = []Feed{{Table: "sys_audit"}}
	}
	if root, err := c.root(); err == nil {
		c.Name = cmp.Or(c.Name, strings.TrimSuffix(root.Host, hostedDomain))
	}
	c.Auth = c.authMethod()
	c.StateDir = cmp.Or(c.StateDir, c.defaultStateDir())
	c.RedactSecrets = cmp.Or(c.RedactSecrets, new(true))
	c.PageSize = cmp.Or(c.PageSize, 1000)
	c.PollInterval = cmp.Or(c.PollInterval, time.Minute)
	c.Backfill = cmp.Or(c.Backfill, defaultBackfill)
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
	c.RecheckInterval = cmp.Or(c.RecheckInterval, time.Hour)
	c.RecheckWindow = cmp.Or(c.RecheckWindow, new(7*when.Day))
	c.CompareInterval = cmp.Or(c.CompareInterval, 6*time.Hour)
	c.MaxRecordBytes = cmp.Or(c.MaxRecordBytes, tableapi.DefaultMaxRecordBytes)
	c.Context = cmp.Or(c.Context, new(c.presetName() == preset.SecurityFull))
	if c.Preset != "" {
		c.Heartbeat = cmp.Or(c.Heartbeat, new(5*time.Minute))
	}
	c.Heartbeat = cmp.Or(c.Heartbeat, new(time.Duration(0)))
	for i, f := range c.Feeds {
		c.Feeds[i] = f.expanded(c)
	}
	return c
}

// activeFeeds returns the feeds that an expanded config runs.
func (c Config) activeFeeds() (feeds []Feed) {
	for _, f := range c.Feeds {
		if f.Watch && c.Latest != "" {
			f = f.asTail()
		}
		if f.enabled() {
			feeds = append(feeds, f)
		}
	}
	return feeds
}

// hasStateDir reports whether the config names a state_dir, or gets the default one.
func (c Config) hasStateDir() bool { return c.StateDir != "" || c.stateHome != "" && c.usesCloud() }

// defaultStateDir returns the folder of this instance and sensor, which no other
// process needs to share. It is empty while what names those is still a reference.
func (c Config) defaultStateDir() string {
	_, err := c.root()
	names := []string{c.Instance, c.BaseURL, c.ClientOptions.Identity.OID, c.ClientOptions.SensorSeedKey}
	if err != nil || !c.hasStateDir() || slices.ContainsFunc(names, config.IsReference) {
		return ""
	}
	return state.FolderIn(c.stateHome, c.stateKey(""))
}

// keepsStateFile reports whether the run uses state_dir. A past range neither
// reads nor moves the live feeds' state, and a snapshot has none.
func (c Config) keepsStateFile() bool {
	return c.StateDir != "" && c.Latest == "" && slices.ContainsFunc(c.activeFeeds(), func(f Feed) bool { return !f.Snapshot })
}

// stateKey names a feed's state. A preview's does not depend on settings that a preview can do without.
func (c Config) stateKey(feed string) state.Key {
	root, _ := c.root() // Validate has parsed it.
	key := state.Key{Host: root.Host + root.Path, Feed: feed}
	if c.Output != outputStdout {
		key.OID, key.Sensor = strings.ToLower(c.ClientOptions.Identity.OID), c.ClientOptions.SensorSeedKey
	}
	return key
}

// earliest returns where a feed without saved state starts.
func (c Config) earliest() (when.Moment, error) {
	if c.Earliest == "" {
		return when.Ago(cmp.Or(c.Backfill, defaultBackfill)), nil
	}
	return when.ParseMoment(c.Earliest)
}

func (c Config) authMethod() string {
	oauth := c.ClientID != "" || c.ClientSecret != ""
	switch {
	case c.Auth != "":
		return strings.ToLower(c.Auth)
	case c.APIKey != "":
		return tableapi.AuthAPIKey
	case oauth && (c.Username != "" || c.Password != ""):
		return tableapi.AuthPassword
	case oauth:
		return tableapi.AuthClientCredentials
	}
	return tableapi.AuthBasic
}

func (c Config) masksCredentials() bool { return c.RedactSecrets == nil || *c.RedactSecrets }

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
		return slog.New(slog.NewJSONHandler(printable.NewWriter(os.Stderr), options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
