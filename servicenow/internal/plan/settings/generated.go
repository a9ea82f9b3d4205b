// Code generated from servicenow/config.go by go generate. DO NOT EDIT.

package settings

import (
	"context"
	"log/slog"
	"time"

	"github.com/uspadapters/usp-adapters/usp"
)

// Config is the settings of one adapter. Each field's json tag is its key in a config file, and the comments name
// other fields by those keys. A zero value means the default; a field is a pointer where zero has a meaning of its
// own. Any text may be a reference: hive://secret/NAME, env://NAME or file://PATH.
type Config struct {
	Instance string `json:"instance" secret:"url" group:"The instance" first:"true" help:"the name in https://NAME.service-now.com, or a host or URL (required unless base_url is set)"`

	BaseURL string `json:"base_url" secret:"url" help:"the instance's root URL; wins over instance"`

	Name string `json:"name" help:"names this adapter in logs and metrics (default: the instance)"`

	Auth string `json:"auth" group:"Signing in" help:"basic, oauth_password, oauth_client_credentials, oauth_jwt, api_key or none (default: what the credentials imply)"`

	Username string `json:"username" first:"true" help:"the service account"`

	Password usp.Secret `json:"password" first:"true" help:"its password"`

	ClientID string `json:"client_id" help:"the OAuth client"`

	ClientSecret usp.Secret `json:"client_secret" help:"its secret"`

	JWTKey usp.Secret `json:"jwt_key" help:"the private key that signs for username, as PEM or a reference such as file://key.pem"`

	JWTKeyID string `json:"jwt_key_id" help:"the Kid of that key in the OAuth client's verifier map"`

	JWTAudience string `json:"jwt_audience" help:"the claim aud (default: client_id)"`

	OAuthTokenURL string `json:"oauth_token_url" guard:"true,token_url" secret:"url" help:"where to ask for tokens, if another provider such as Entra or Okta gives them (default: the instance)"`

	OAuthParams map[string]usp.Secret `json:"oauth_params" help:"further form fields for token requests, such as scope"`

	OAuthHeaders map[string]usp.Secret `json:"oauth_headers" help:"further headers for token requests"`

	APIKey usp.Secret `json:"api_key" help:"sent in the header x-sn-apikey"`

	RetryLogin string `json:"retry_login" host:"true" help:"any text; each new one gives credentials that were refused one try without the wait"`

	// TLS is which certificates to trust and to present.
	TLS TLS `json:"tls" group:"The connection to ServiceNow"`

	Proxy usp.Secret `json:"proxy" help:"a proxy URL, which may hold credentials, for ServiceNow only"`

	Headers map[string]usp.Secret `json:"headers" help:"further headers for every request, such as a gateway's key"`

	Preset string `json:"preset" guard:"true" group:"Feeds" first:"true" help:"security_full or security: a set of feeds for detection, which feeds adds to or overrides"`

	Tier int `json:"tier" guard:"true" help:"1, 2 or 3: the preset reads only the tables of the tiers up to this one, which setup lists (default 3)"`
	// Feeds are the tables to read. One that has the name of a preset's feed changes that feed.
	Feeds []Feed `json:"feeds" guard:"true" first:"table" merge:"name,table"`

	Context *bool `json:"context" help:"add _context to each record: actor, target, role, group and ip, as names (default: true with security_full)"`

	RedactSecrets *bool `json:"redact_secrets" guard:"true" help:"mask the passwords, tokens and keys that are known to be in records (default true)"`

	QueryNoDomain bool `json:"query_no_domain" help:"read the rows of all domains, in every feed and for _context"`

	Exceptions string `json:"exceptions" group:"Cases" host:"true" help:"a file of exceptions, as hunt takes it; what they cover opens no case"`

	SensitiveTables []string `json:"sensitive_tables" help:"the site's own tables whose reading matters most; a * stands for any text"`

	PageSize int `json:"page_size" group:"Polling and positions" help:"rows a request, at most 10000 (default 1000)"`

	PollInterval time.Duration `json:"poll_interval" help:"the wait between a feed's polls (default 1m)"`

	Schedule string `json:"schedule" help:"a cron expression, in UTC unless it starts with CRON_TZ=; replaces poll_interval"`

	Backfill time.Duration `json:"backfill" help:"how far back a feed without saved state starts (default 15m)"`

	Earliest string `json:"earliest" guard:"true" help:"the first time to collect; replaces backfill"`

	Latest string `json:"latest" guard:"true" help:"collect up to this time, then exit; uses no saved state"`

	Once bool `json:"once" help:"catch up, then exit"`

	CheckpointLag time.Duration `json:"checkpoint_lag" help:"how late a row may appear and still ship with the next poll (default 5m)"`

	LateWindow *time.Duration `json:"late_window" help:"how much later still a row may appear and ship; 0 turns it off (default 1h)"`

	DedupeTTL time.Duration `json:"dedupe_ttl" help:"the longest that an id is remembered; caps late_window (default 168h)"`

	StateDir string `json:"state_dir" host:"true" help:"a folder in which to keep positions across restarts; empty for memory only (default: in the user's state folder)"`

	RecheckInterval time.Duration `json:"recheck_interval" group:"Proving the past" help:"how often a feed compares its receipts with the instance (default 1h)"`

	RecheckWindow *time.Duration `json:"recheck_window" help:"how far back the feeds of log tables do so; 0 for never (default 168h)"`

	CompareInterval time.Duration `json:"compare_interval" help:"how often a watch reads its whole table, which alone finds a silent edit (default 6h)"`

	MaxConcurrentRequests int `json:"max_concurrent_requests" group:"Load and retries" help:"for all feeds together (default 2)"`

	MaxRequestsPerHour int `json:"max_requests_per_hour" help:"a hard cap for all feeds together (default: none)"`

	MaxLoadPercent float64 `json:"max_load_percent" help:"the most time that the instance spends on our requests, in percent of one thread (default: none)"`

	MaxRecordBytes int64 `json:"max_record_bytes" help:"a record with more JSON than this becomes a gap event (default 33554432)"`

	RequestTimeout *time.Duration `json:"request_timeout" help:"limit on one request; 0 for none (default 2m)"`

	PollTimeout time.Duration `json:"poll_timeout" help:"limit on one poll (default: none)"`

	RetryBaseDelay time.Duration `json:"retry_base_delay" help:"the wait before the first retry (default 5s)"`

	MaxRetryDelay time.Duration `json:"max_retry_delay" help:"the longest wait between attempts (default 30s)"`

	MaxRetryAttempts int `json:"max_retry_attempts" help:"attempts a request, the first included (default 3)"`

	RetryMultiplier float64 `json:"retry_multiplier" help:"how much each wait grows (default 2)"`

	RetryStatusCodes []int `json:"retry_status_codes" help:"the statuses to retry besides 202 (default: 408, 429 and every 5xx)"`

	RetryHonorRetryAfter *bool `json:"retry_honor_retry_after" help:"let Retry-After hold back all feeds, for up to an hour (default true)"`

	Output string `json:"output" guard:"true" group:"Output and logs" host:"true" help:"limacharlie, or stdout for JSON lines (default limacharlie)"`

	Heartbeat *time.Duration `json:"heartbeat" help:"how often to send a status event for each feed; 0 for never (default: 5m with a preset, else never)"`

	LogLevel string `json:"log_level" help:"debug, info, warn or error (default info)"`

	LogFormat string `json:"log_format" help:"text or json (default text)"`

	// ClientOptions say how to reach LimaCharlie. They are not needed with a Sink, or with Output "stdout".
	ClientOptions usp.Options `json:"client_options" group:"LimaCharlie" first:"identity.oid,identity.installation_key,platform,sensor_seed_key"`

	// Sink, if set, receives the events in place of Output.
	Sink Sink `json:"-"`
	// Logger, if set, replaces the one that LogLevel and LogFormat describe.
	Logger *slog.Logger `json:"-"`
}

// TLS applies to the connections to ServiceNow only.
type TLS struct {
	CAFile string `json:"ca_file" secret:"pem" host:"true" help:"PEM certificates to trust besides the system's"`

	CertFile string `json:"cert_file" secret:"pem" host:"true" help:"a PEM client certificate, for mutual TLS"`

	KeyFile string `json:"key_file" secret:"pem" host:"true" help:"its PEM private key"`

	InsecureSkipVerify bool `json:"insecure_skip_verify" help:"accept any certificate from the instance"`
}

// Feed is one table, or the part of one that a query selects.
type Feed struct {
	Name string `json:"name" help:"unique; the event type of its records (default: the table)"`

	Table string `json:"table" help:"the table to read (required; with no feeds at all, sys_audit is read)"`

	Query string `json:"query" guard:"true,filter,where,sysparm_query,encoded_query" help:"an encoded query, ANDed with the time range"`

	ExtraQuery string `json:"extra_query" guard:"true" help:"an encoded query, ANDed with every branch of query; it narrows a preset's feed"`

	Fields string `json:"fields" guard:"true,columns,sysparm_fields,exclude_fields" help:"columns with commas between, the time and id columns among them (default: all)"`

	TimestampField string `json:"timestamp_field" help:"the time column; on sys_updated_on each change ships (default sys_created_on)"`

	IDField string `json:"id_field" help:"a column that is unique in the table (default sys_id)"`

	MaxPages *int `json:"max_pages" help:"pages a poll, or -1 for no cap (default 100)"`

	QueryNoDomain bool `json:"query_no_domain" help:"read the rows of all domains"`

	Enabled *bool `json:"enabled" guard:"true,disabled,disable" help:"false parks the feed (default true)"`

	PageSize int `json:"page_size" help:"replaces the adapter's page_size"`

	PollInterval time.Duration `json:"poll_interval" help:"replaces the adapter's poll_interval and schedule"`

	IdleInterval time.Duration `json:"idle_interval" help:"the longer wait after a poll that found nothing (default: poll_interval)"`

	Schedule string `json:"schedule" help:"replaces the adapter's poll_interval and schedule"`

	DisplayValue string `json:"display_value" help:"false for raw values, or all for raw and display values (default false)"`

	AddFields map[string]any `json:"add_fields" help:"constants to add to each record, where it has no such column"`
	// Redact lists the columns, or the parts of them, that must not ship.
	Redact []Redaction `json:"redact" guard:"true,mask,redact_fields"`

	Context *bool `json:"context" help:"replaces the adapter's context"`

	Snapshot bool `json:"snapshot" help:"ship the whole filtered table on each run"`

	SortBy string `json:"sort_by" help:"the column that orders a snapshot (default: the id)"`

	SortDirection string `json:"sort_direction" help:"asc or desc (default asc)"`

	Watch bool `json:"watch" help:"ship each row that is added, changed or removed, whatever its timestamps say"`

	CompareInterval time.Duration `json:"compare_interval" help:"replaces the adapter's compare_interval"`

	RecheckInterval time.Duration `json:"recheck_interval" help:"replaces the adapter's recheck_interval"`

	RecheckWindow *time.Duration `json:"recheck_window" help:"replaces the adapter's recheck_window, and turns rechecks on for a table that is no log"`
}

// Redaction replaces a column's value, or parts of it, with [redacted] before it
// reaches a sink, the state file or a log.
type Redaction struct {
	Field string `json:"field" guard:"true" help:"the column to redact"`

	Pattern string `json:"pattern" guard:"true" help:"a regular expression whose matches, or only its groups named secret, are redacted (default: the whole value)"`

	IfField string `json:"if_field" guard:"true" help:"the column that if_pattern and unless_pattern look at"`

	IfPattern string `json:"if_pattern" guard:"true" help:"redact only where if_field matches this"`

	UnlessPattern string `json:"unless_pattern" guard:"true" help:"do not redact where if_field matches this"`

	URL bool `json:"url" guard:"true" help:"reduce a URL to its path and the names of its parameters"`

	Script bool `json:"script" guard:"true" help:"parse the column as JavaScript, mask its strings and comments, and add _script"`

	KeepParameters []string `json:"keep_parameters" guard:"true" help:"the URL parameters whose values stay"`

	QueryParameters []string `json:"query_parameters" guard:"true" help:"the URL parameters that hold an encoded query, whose columns and operators stay"`
}

// Sink is where an adapter's events go. A *usp.Client is one.
type Sink interface {
	// Ship takes all of the events, or returns an error and takes none; an error
	// stops the adapter. It may wait for room until ctx ends, and is called from
	// several goroutines.
	//
	// As events become safe, in order, the sink calls acked with how many more
	// are. It may do so before Ship returns or later, from any goroutine, and
	// must not use those events afterwards. A feed's position moves only then.
	Ship(ctx context.Context, events []usp.Event, acked func(n int)) error
}
