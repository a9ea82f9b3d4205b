package servicenow

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	maxPageSize    = 10_000
	maxConcurrency = 64

	leastRecordBytes = 1 << 10
	mostRecordBytes  = 1 << 30
)

var (
	tableName  = regexp.MustCompile(`^[a-z0-9_]+$`)
	columnName = regexp.MustCompile(`^[a-z0-9_]+(\.[a-z0-9_]+)*$`)
	headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
)

// Validate lists every problem that shows without a request, one a line, each
// with its key. It changes nothing, and leaves references for Start to judge.
func (c Config) Validate() error {
	var problems problem.List
	c.validateConnection(&problems)
	c.validateAuth(&problems)
	c.validateTiming(&problems)
	c.validateOutput(&problems)
	c.validateFeeds(&problems)

	references := map[string]bool{}
	config.MapText(c, func(key, text string) string {
		references[key] = config.IsReference(text)
		return text
	})
	return slices.DeleteFunc(problems, func(p problem.Problem) bool { return references[p.Key] }).Err()
}

func (c Config) validateConnection(problems *problem.List) {
	key := "instance"
	if c.BaseURL != "" {
		key = "base_url"
	}
	_, err := c.root()
	problems.Merge(key, err)
	_, err = network.ParseProxy(string(c.Proxy))
	problems.Merge("proxy", err)
	checkHeaders(problems, "headers", c.Headers)
	if (c.TLS.CertFile == "") != (c.TLS.KeyFile == "") {
		problems.Addf("tls", "give both cert_file and key_file, or neither")
	}
	checkRange(problems, "page_size", c.PageSize, maxPageSize)
	checkRange(problems, "max_concurrent_requests", c.MaxConcurrentRequests, maxConcurrency)
	checkRange(problems, "max_retry_attempts", c.MaxRetryAttempts, 1000)
	checkRange(problems, "max_requests_per_hour", c.MaxRequestsPerHour, 10_000_000)
	if c.MaxLoadPercent != 0 && !(0.01 <= c.MaxLoadPercent && c.MaxLoadPercent <= 100*maxConcurrency) {
		problems.Addf("max_load_percent", "must be from 0.01 to %d, where 100 is all of one thread", 100*maxConcurrency)
	}
	if c.MaxRecordBytes != 0 && (c.MaxRecordBytes < leastRecordBytes || c.MaxRecordBytes > mostRecordBytes) {
		problems.Addf("max_record_bytes", "must be a number of bytes from %d to %d", leastRecordBytes, mostRecordBytes)
	}
	if c.RetryMultiplier != 0 && c.RetryMultiplier < 1 {
		problems.Addf("retry_multiplier", "must be at least 1")
	}
	for i, code := range c.RetryStatusCodes {
		key := fmt.Sprintf("retry_status_codes[%d]", i)
		if code == 401 {
			problems.Addf(key, "401 cannot be retried at will, because five failed logins lock the account")
		} else if code <= 200 || code > 599 {
			problems.Addf(key, "%d is not the HTTP status of a failure", code)
		}
	}
}

func (c Config) validateAuth(problems *problem.List) {
	given := map[string]bool{
		"username": c.Username != "", "password": c.Password != "", "api_key": c.APIKey != "",
		"client_id": c.ClientID != "", "client_secret": c.ClientSecret != "",
	}
	method := c.authMethod()
	checkChoice(problems, "auth", method, tableapi.AuthBasic, tableapi.AuthPassword, tableapi.AuthClientCredentials, tableapi.AuthAPIKey, tableapi.AuthNone)
	for _, key := range map[string][]string{
		tableapi.AuthBasic:             {"username", "password"},
		tableapi.AuthPassword:          {"username", "password", "client_id", "client_secret"},
		tableapi.AuthClientCredentials: {"client_id", "client_secret"},
		tableapi.AuthAPIKey:            {"api_key"},
	}[method] {
		if !given[key] {
			problems.Addf(key, "is required for auth=%s", method)
		}
	}
	if c.Auth == "" && given["api_key"] && given["client_id"] {
		problems.Addf("auth", "both api_key and client_id are set: say which to use")
	}
	if method == tableapi.AuthBasic && strings.Contains(c.Username, ":") {
		problems.Addf("username", "Basic auth cannot carry a colon in a user's name")
	}
	if strings.ContainsFunc(string(c.APIKey), unicode.IsControl) {
		problems.Addf("api_key", "must be one line of text")
	}
	if c.OAuthTokenURL != "" {
		problems.Merge("oauth_token_url", checkTokenURL(c.OAuthTokenURL, method))
	}
	checkHeaders(problems, "oauth_headers", c.OAuthHeaders)
}

func checkTokenURL(text, method string) error {
	u, err := url.Parse(text)
	switch {
	case method != tableapi.AuthPassword && method != tableapi.AuthClientCredentials:
		return errors.New("needs client_id and client_secret, with auth=oauth_client_credentials or oauth_password")
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return errors.New("must be the https URL of the provider's token endpoint, such as https://login.microsoftonline.com/TENANT/oauth2/v2.0/token")
	case u.User != nil:
		return errors.New("must not hold credentials: give them as client_id and client_secret")
	}
	return nil
}

func checkHeaders(problems *problem.List, key string, headers map[string]usp.Secret) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !headerName.MatchString(name) || strings.ContainsFunc(string(headers[name]), unicode.IsControl) {
			problems.Addf(key+"."+name, "must be a header's name with one line of text")
		}
	}
}

func (c Config) validateTiming(problems *problem.List) {
	for _, d := range []struct {
		key   string
		value *time.Duration
	}{
		{"poll_interval", &c.PollInterval}, {"backfill", &c.Backfill}, {"checkpoint_lag", &c.CheckpointLag},
		{"late_window", c.LateWindow}, {"dedupe_ttl", &c.DedupeTTL}, {"request_timeout", c.RequestTimeout},
		{"poll_timeout", &c.PollTimeout}, {"retry_base_delay", &c.RetryBaseDelay}, {"max_retry_delay", &c.MaxRetryDelay},
		{"heartbeat", c.Heartbeat}, {"recheck_interval", &c.RecheckInterval}, {"compare_interval", &c.CompareInterval},
	} {
		if d.value != nil {
			problems.Merge(d.key, when.CheckDuration(*d.value))
		}
	}
	checkRecheckWindow(problems, c.RecheckWindow)
	checkSchedule(problems, "schedule", c.Schedule)

	earliest, errEarliest := c.earliest()
	problems.Merge("earliest", errEarliest)
	if c.Latest != "" {
		latest, err := when.ParseMoment(c.Latest)
		problems.Merge("latest", err)
		now := time.Now()
		if err == nil && errEarliest == nil && !earliest.At(now).Before(latest.At(now)) {
			problems.Addf("latest", "must be after the start, which is %s: set earliest to an earlier time", when.Format(earliest.At(now).Unix()))
		}
	}
	followsTime := slices.ContainsFunc(c.expanded().Feeds, func(f Feed) bool { return f.enabled() && f.isTail() })
	if c.Once && followsTime && !c.hasStateDir() && c.Earliest == "" {
		problems.Addf("once", "needs state_dir or earliest here, as positions are kept in memory, or each run would leave a gap after the one before")
	}
}

func (c Config) validateOutput(problems *problem.List) {
	checkChoice(problems, "output", c.Output, outputCloud, outputStdout)
	checkChoice(problems, "log_format", c.LogFormat, "text", "json")
	if _, ok := logLevels[strings.ToLower(c.LogLevel)]; !ok {
		checkChoice(problems, "log_level", c.LogLevel, "debug", "info", "warn", "error")
	}
	checkName(problems, "name", c.Name)
	if c.usesCloud() && !config.IsReference(c.Output) {
		problems.Merge("client_options", c.ClientOptions.Validate())
	}
}

func checkRange(problems *problem.List, key string, n, most int) {
	if n < 0 || n > most {
		problems.Addf(key, "must be from 1 to %d, not %d", most, n)
	}
}

func checkChoice(problems *problem.List, key, value string, choices ...string) {
	if value != "" && !slices.Contains(choices, strings.ToLower(value)) {
		problems.Addf(key, "%q is not one of: %s", value, strings.Join(choices, ", "))
	}
}

func checkName(problems *problem.List, key, name string) {
	if len(name) > 256 || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		problems.Addf(key, "must be one line of UTF-8 text, of at most 256 bytes")
	}
}

func checkRecheckWindow(problems *problem.List, window *time.Duration) {
	if window == nil {
		return
	}
	problems.Merge("recheck_window", when.CheckDuration(*window))
	if kept := state.ReceiptsKept * time.Second; *window > kept {
		problems.Addf("recheck_window", "must be at most %s, for which receipts are kept", when.Short(kept))
	}
}

func checkSchedule(problems *problem.List, key, expression string) {
	_, err := when.ParseSchedule(expression, 0)
	problems.Merge(key, err)
}
