package servicenow

// Each key is written here and nowhere else. A comment of the form "Field: text." is also the key's line in --help,
// and package internal/config explains the tags. After a change, run go generate, which writes the copy of this
// file that the packages beneath this one use.

//go:generate go test ./internal/plan/settings -update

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
	// Instance: the name in https://NAME.service-now.com, or a host or URL (required unless base_url is set).
	Instance string `json:"instance" secret:"url" group:"The instance" first:"true"`
	// BaseURL: the instance's root URL; wins over instance.
	BaseURL string `json:"base_url" secret:"url"`
	// Name: names this adapter in logs and metrics (default: the instance).
	Name string `json:"name"`

	// Auth: basic, oauth_password, oauth_client_credentials, oauth_jwt, api_key or none (default: what the
	// credentials imply).
	Auth string `json:"auth" group:"Signing in"`
	// Username: the service account.
	Username string `json:"username" first:"true"`
	// Password: its password.
	Password usp.Secret `json:"password" first:"true"`
	// ClientID: the OAuth client.
	ClientID string `json:"client_id"`
	// ClientSecret: its secret.
	ClientSecret usp.Secret `json:"client_secret"`
	// JWTKey: the private key that signs for username, as PEM or a reference such as file://key.pem.
	JWTKey usp.Secret `json:"jwt_key"`
	// JWTKeyID: the Kid of that key in the OAuth client's verifier map.
	JWTKeyID string `json:"jwt_key_id"`
	// JWTAudience: the claim aud (default: client_id).
	JWTAudience string `json:"jwt_audience"`
	// OAuthTokenURL: where to ask for tokens, if another provider such as Entra or Okta gives them (default: the
	// instance).
	OAuthTokenURL string `json:"oauth_token_url" guard:"true,token_url" secret:"url"`
	// OAuthParams: further form fields for token requests, such as scope.
	OAuthParams map[string]usp.Secret `json:"oauth_params"`
	// OAuthHeaders: further headers for token requests.
	OAuthHeaders map[string]usp.Secret `json:"oauth_headers"`
	// APIKey: sent in the header x-sn-apikey.
	APIKey usp.Secret `json:"api_key"`
	// RetryLogin: any text; each new one gives credentials that were refused one try without the wait.
	RetryLogin string `json:"retry_login" host:"true"`

	// TLS is which certificates to trust and to present.
	TLS TLS `json:"tls" group:"The connection to ServiceNow"`
	// Proxy: a proxy URL, which may hold credentials, for ServiceNow only.
	Proxy usp.Secret `json:"proxy"`
	// Headers: further headers for every request, such as a gateway's key.
	Headers map[string]usp.Secret `json:"headers"`

	// Preset: security_full or security: a set of feeds for detection, which feeds adds to or overrides.
	Preset string `json:"preset" guard:"true" group:"Feeds" first:"true"`
	// Tier: 1, 2 or 3: the preset reads only the tables of the tiers up to this one, which setup lists (default 3).
	Tier int `json:"tier" guard:"true"`
	// Feeds are the tables to read. One that has the name of a preset's feed changes that feed.
	Feeds []Feed `json:"feeds" guard:"true" first:"table" merge:"name,table"`
	// Context: add _context to each record: actor, target, role, group and ip, as names (default: true with
	// security_full).
	Context *bool `json:"context"`
	// RedactSecrets: mask the passwords, tokens and keys that are known to be in records (default true).
	RedactSecrets *bool `json:"redact_secrets" guard:"true"`
	// QueryNoDomain: read the rows of all domains, in every feed and for _context.
	QueryNoDomain bool `json:"query_no_domain"`

	// Exceptions: a file of exceptions, as hunt takes it; what they cover opens no case.
	Exceptions string `json:"exceptions" group:"Cases" host:"true"`
	// SensitiveTables: the site's own tables whose reading matters most; a * stands for any text.
	SensitiveTables []string `json:"sensitive_tables"`

	// PageSize: rows a request, at most 10000 (default 1000).
	PageSize int `json:"page_size" group:"Polling and positions"`
	// PollInterval: the wait between a feed's polls (default 1m).
	PollInterval time.Duration `json:"poll_interval"`
	// Schedule: a cron expression, in UTC unless it starts with CRON_TZ=; replaces poll_interval.
	Schedule string `json:"schedule"`
	// Backfill: how far back a feed without saved state starts (default 15m).
	Backfill time.Duration `json:"backfill"`
	// Earliest: the first time to collect; replaces backfill.
	Earliest string `json:"earliest" guard:"true"`
	// Latest: collect up to this time, then exit; uses no saved state.
	Latest string `json:"latest" guard:"true"`
	// Once: catch up, then exit.
	Once bool `json:"once"`
	// CheckpointLag: how late a row may appear and still ship with the next poll (default 5m).
	CheckpointLag time.Duration `json:"checkpoint_lag"`
	// LateWindow: how much later still a row may appear and ship; 0 turns it off (default 1h).
	LateWindow *time.Duration `json:"late_window"`
	// DedupeTTL: the longest that an id is remembered; caps late_window (default 168h).
	DedupeTTL time.Duration `json:"dedupe_ttl"`
	// StateDir: a folder in which to keep positions across restarts; empty for memory only (default: in the user's
	// state folder).
	StateDir string `json:"state_dir" host:"true"`

	// RecheckInterval: how often a feed compares its receipts with the instance (default 1h).
	RecheckInterval time.Duration `json:"recheck_interval" group:"Proving the past"`
	// RecheckWindow: how far back the feeds of log tables do so; 0 for never (default 168h).
	RecheckWindow *time.Duration `json:"recheck_window"`
	// CompareInterval: how often a watch reads its whole table, which alone finds a silent edit (default 6h).
	CompareInterval time.Duration `json:"compare_interval"`

	// MaxConcurrentRequests: for all feeds together (default 2).
	MaxConcurrentRequests int `json:"max_concurrent_requests" group:"Load and retries"`
	// MaxRequestsPerHour: a hard cap for all feeds together (default: none).
	MaxRequestsPerHour int `json:"max_requests_per_hour"`
	// MaxLoadPercent: the most time that the instance spends on our requests, in percent of one thread (default:
	// none).
	MaxLoadPercent float64 `json:"max_load_percent"`
	// MaxRecordBytes: a record with more JSON than this becomes a gap event (default 33554432).
	MaxRecordBytes int64 `json:"max_record_bytes"`
	// RequestTimeout: limit on one request; 0 for none (default 2m).
	RequestTimeout *time.Duration `json:"request_timeout"`
	// PollTimeout: limit on one poll (default: none).
	PollTimeout time.Duration `json:"poll_timeout"`
	// RetryBaseDelay: the wait before the first retry (default 5s).
	RetryBaseDelay time.Duration `json:"retry_base_delay"`
	// MaxRetryDelay: the longest wait between attempts (default 30s).
	MaxRetryDelay time.Duration `json:"max_retry_delay"`
	// MaxRetryAttempts: attempts a request, the first included (default 3).
	MaxRetryAttempts int `json:"max_retry_attempts"`
	// RetryMultiplier: how much each wait grows (default 2).
	RetryMultiplier float64 `json:"retry_multiplier"`
	// RetryStatusCodes: the statuses to retry besides 202 (default: 408, 429 and every 5xx).
	RetryStatusCodes []int `json:"retry_status_codes"`
	// RetryHonorRetryAfter: let Retry-After hold back all feeds, for up to an hour (default true).
	RetryHonorRetryAfter *bool `json:"retry_honor_retry_after"`

	// Output: limacharlie, or stdout for JSON lines (default limacharlie).
	Output string `json:"output" guard:"true" group:"Output and logs" host:"true"`
	// Heartbeat: how often to send a status event for each feed; 0 for never (default: 5m with a preset, else
	// never).
	Heartbeat *time.Duration `json:"heartbeat"`
	// LogLevel: debug, info, warn or error (default info).
	LogLevel string `json:"log_level"`
	// LogFormat: text or json (default text).
	LogFormat string `json:"log_format"`

	// ClientOptions say how to reach LimaCharlie. They are not needed with a Sink, or with Output "stdout".
	ClientOptions usp.Options `json:"client_options" group:"LimaCharlie" first:"identity.oid,identity.installation_key,platform,sensor_seed_key"`

	// Sink, if set, receives the events in place of Output.
	Sink Sink `json:"-"`
	// Logger, if set, replaces the one that LogLevel and LogFormat describe.
	Logger *slog.Logger `json:"-"`
}

// TLS applies to the connections to ServiceNow only.
type TLS struct {
	// CAFile: PEM certificates to trust besides the system's.
	CAFile string `json:"ca_file" secret:"pem" host:"true"`
	// CertFile: a PEM client certificate, for mutual TLS.
	CertFile string `json:"cert_file" secret:"pem" host:"true"`
	// KeyFile: its PEM private key.
	KeyFile string `json:"key_file" secret:"pem" host:"true"`
	// InsecureSkipVerify: accept any certificate from the instance.
	InsecureSkipVerify bool `json:"insecure_skip_verify"`
}

// Feed is one table, or the part of one that a query selects.
type Feed struct {
	// Name: unique; the event type of its records (default: the table).
	Name string `json:"name"`
	// Table: the table to read (required; with no feeds at all, sys_audit is read).
	Table string `json:"table"`
	// Query: an encoded query, ANDed with the time range.
	Query string `json:"query" guard:"true,filter,where,sysparm_query,encoded_query"`
	// ExtraQuery: an encoded query, ANDed with every branch of query; it narrows a preset's feed.
	ExtraQuery string `json:"extra_query" guard:"true"`
	// Fields: columns with commas between, the time and id columns among them (default: all).
	Fields string `json:"fields" guard:"true,columns,sysparm_fields,exclude_fields"`
	// TimestampField: the time column; on sys_updated_on each change ships (default sys_created_on).
	TimestampField string `json:"timestamp_field"`
	// IDField: a column that is unique in the table (default sys_id).
	IDField string `json:"id_field"`
	// MaxPages: pages a poll, or -1 for no cap (default 100).
	MaxPages *int `json:"max_pages"`
	// QueryNoDomain: read the rows of all domains.
	QueryNoDomain bool `json:"query_no_domain"`
	// Enabled: false parks the feed (default true).
	Enabled *bool `json:"enabled" guard:"true,disabled,disable"`
	// PageSize: replaces the adapter's page_size.
	PageSize int `json:"page_size"`
	// PollInterval: replaces the adapter's poll_interval and schedule.
	PollInterval time.Duration `json:"poll_interval"`
	// IdleInterval: the longer wait after a poll that found nothing (default: poll_interval).
	IdleInterval time.Duration `json:"idle_interval"`
	// Schedule: replaces the adapter's poll_interval and schedule.
	Schedule string `json:"schedule"`
	// DisplayValue: false for raw values, or all for raw and display values (default false).
	DisplayValue string `json:"display_value"`
	// AddFields: constants to add to each record, where it has no such column.
	AddFields map[string]any `json:"add_fields"`
	// Redact lists the columns, or the parts of them, that must not ship.
	Redact []Redaction `json:"redact" guard:"true,mask,redact_fields"`
	// Context: replaces the adapter's context.
	Context *bool `json:"context"`
	// Snapshot: ship the whole filtered table on each run.
	Snapshot bool `json:"snapshot"`
	// SortBy: the column that orders a snapshot (default: the id).
	SortBy string `json:"sort_by"`
	// SortDirection: asc or desc (default asc).
	SortDirection string `json:"sort_direction"`

	// Watch: ship each row that is added, changed or removed, whatever its timestamps say.
	Watch bool `json:"watch"`
	// CompareInterval: replaces the adapter's compare_interval.
	CompareInterval time.Duration `json:"compare_interval"`
	// RecheckInterval: replaces the adapter's recheck_interval.
	RecheckInterval time.Duration `json:"recheck_interval"`
	// RecheckWindow: replaces the adapter's recheck_window, and turns rechecks on for a table that is no log.
	RecheckWindow *time.Duration `json:"recheck_window"`
}

// Redaction replaces a column's value, or parts of it, with [redacted] before it
// reaches a sink, the state file or a log.
type Redaction struct {
	// Field: the column to redact.
	Field string `json:"field" guard:"true"`
	// Pattern: a regular expression whose matches, or only its groups named secret, are redacted (default: the
	// whole value).
	Pattern string `json:"pattern" guard:"true"`
	// IfField: the column that if_pattern and unless_pattern look at.
	IfField string `json:"if_field" guard:"true"`
	// IfPattern: redact only where if_field matches this.
	IfPattern string `json:"if_pattern" guard:"true"`
	// UnlessPattern: do not redact where if_field matches this.
	UnlessPattern string `json:"unless_pattern" guard:"true"`
	// URL: reduce a URL to its path and the names of its parameters.
	URL bool `json:"url" guard:"true"`
	// Script: parse the column as JavaScript, mask its strings and comments, and add _script.
	Script bool `json:"script" guard:"true"`
	// KeepParameters: the URL parameters whose values stay.
	KeepParameters []string `json:"keep_parameters" guard:"true"`
	// QueryParameters: the URL parameters that hold an encoded query, whose columns and operators stay.
	QueryParameters []string `json:"query_parameters" guard:"true"`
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
