package plan

import (
	"cmp"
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
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	maxPageSize        = 10_000
	maxConcurrency     = 64
	maxRetryAttempts   = 1000
	maxRequestsPerHour = 10_000_000
	maxNameBytes       = 256

	minLoadPercent = 0.01
	maxLoadPercent = 100 * maxConcurrency

	minRecordBytes = 1 << 10
	maxRecordBytes = 1 << 30
)

var (
	tableName  = regexp.MustCompile(`^[a-z0-9_]+$`)
	columnName = regexp.MustCompile(`^[a-z0-9_]+(\.[a-z0-9_]+)*$`)
	headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")
)

func (p *Plan) compileConnection(problems *problem.List) {
	key := "instance"
	if p.BaseURL != "" {
		key = "base_url"
	}
	err := p.compileAddress()
	hasAddress := p.BaseURL != "" || p.Instance != ""
	if hasAddress || p.options.Purpose != ToDescribe {
		problems.Merge(key, err)
	}
	p.proxy, err = network.ParseProxy(string(p.Proxy))
	problems.Merge("proxy", err)
	checkHeaders(problems, "headers", p.Headers)
	if (p.TLS.CertFile == "") != (p.TLS.KeyFile == "") {
		problems.Addf("tls", "give both cert_file and key_file, or neither")
	}
	checkRange(problems, "page_size", p.PageSize, maxPageSize)
	checkRange(problems, "max_concurrent_requests", p.MaxConcurrentRequests, maxConcurrency)
	checkRange(problems, "max_retry_attempts", p.MaxRetryAttempts, maxRetryAttempts)
	checkRange(problems, "max_requests_per_hour", p.MaxRequestsPerHour, maxRequestsPerHour)
	isLoadInRange := minLoadPercent <= p.MaxLoadPercent && p.MaxLoadPercent <= maxLoadPercent
	if p.MaxLoadPercent != 0 && !isLoadInRange {
		problems.Addf("max_load_percent", "must be from 0.01 to %d, where 100 is all of one thread", maxLoadPercent)
	}
	if p.MaxRecordBytes != 0 && (p.MaxRecordBytes < minRecordBytes || p.MaxRecordBytes > maxRecordBytes) {
		problems.Addf("max_record_bytes", "must be a number of bytes from %d to %d", minRecordBytes, maxRecordBytes)
	}
	if p.RetryMultiplier != 0 && p.RetryMultiplier < 1 {
		problems.Addf("retry_multiplier", "must be at least 1")
	}
	for i, code := range p.RetryStatusCodes {
		key := fmt.Sprintf("retry_status_codes[%d]", i)
		if code == 401 {
			problems.Addf(key, "401 cannot be retried at will, because five failed logins lock the account")
		} else if code <= 200 || code > 599 {
			problems.Addf(key, "%d is not the HTTP status of a failure", code)
		}
	}
}

// requiredKeys are the credentials that each way of signing in needs.
var requiredKeys = map[string][]string{
	tableapi.AuthBasic:             {"username", "password"},
	tableapi.AuthPassword:          {"username", "password", "client_id", "client_secret"},
	tableapi.AuthClientCredentials: {"client_id", "client_secret"},
	tableapi.AuthJWT:               {"username", "client_id", "jwt_key", "jwt_key_id"},
	tableapi.AuthAPIKey:            {"api_key"},
}

func (p *Plan) validateAuth(problems *problem.List) {
	given := map[string]bool{
		"username":      p.Username != "",
		"password":      p.Password != "",
		"api_key":       p.APIKey != "",
		"client_id":     p.ClientID != "",
		"client_secret": p.ClientSecret != "",
		"jwt_key":       p.JWTKey != "",
		"jwt_key_id":    p.JWTKeyID != "",
	}
	method := p.authMethod()
	checkChoice(problems, "auth", method, tableapi.AuthBasic, tableapi.AuthPassword, tableapi.AuthClientCredentials,
		tableapi.AuthJWT, tableapi.AuthAPIKey, tableapi.AuthNone)
	for _, key := range requiredKeys[method] {
		if !given[key] && p.options.Purpose != ToDescribe {
			problems.Addf(key, "is required for auth=%s", method)
		}
	}
	if p.Auth == "" && given["api_key"] && given["client_id"] {
		problems.Addf("auth", "both api_key and client_id are set: say which to use")
	}
	if method == tableapi.AuthBasic && strings.Contains(p.Username, ":") {
		problems.Addf("username", "Basic auth cannot carry a colon in a user's name")
	}
	if strings.ContainsFunc(string(p.APIKey), unicode.IsControl) {
		problems.Addf("api_key", "must be one line of text")
	}
	if method == tableapi.AuthJWT && given["jwt_key"] {
		problems.Merge("jwt_key", tableapi.CheckSigningKey(string(p.JWTKey)))
	}
	if p.OAuthTokenURL != "" {
		problems.Merge("oauth_token_url", checkTokenURL(p.OAuthTokenURL, method))
	}
	checkHeaders(problems, "oauth_headers", p.OAuthHeaders)
}

func checkTokenURL(text, method string) error {
	u, err := url.Parse(text)
	switch {
	case method != tableapi.AuthPassword && method != tableapi.AuthClientCredentials:
		return errors.New("needs client_id and client_secret, with auth=oauth_client_credentials or oauth_password")
	case err != nil || !isWebURL(u):
		return errors.New("must be the https URL of the provider's token endpoint, " +
			"such as https://login.microsoftonline.com/TENANT/oauth2/v2.0/token")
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

func (p *Plan) compileTiming(problems *problem.List) {
	durations := []struct {
		key   string
		value *time.Duration
	}{
		{key: "poll_interval", value: &p.PollInterval},
		{key: "backfill", value: &p.Backfill},
		{key: "checkpoint_lag", value: &p.CheckpointLag},
		{key: "late_window", value: p.LateWindow},
		{key: "dedupe_ttl", value: &p.DedupeTTL},
		{key: "request_timeout", value: p.RequestTimeout},
		{key: "poll_timeout", value: &p.PollTimeout},
		{key: "retry_base_delay", value: &p.RetryBaseDelay},
		{key: "max_retry_delay", value: &p.MaxRetryDelay},
		{key: "heartbeat", value: p.Heartbeat},
		{key: "recheck_interval", value: &p.RecheckInterval},
		{key: "compare_interval", value: &p.CompareInterval},
	}
	for _, d := range durations {
		if d.value != nil {
			problems.Merge(d.key, when.CheckDuration(*d.value))
		}
	}
	checkRecheckWindow(problems, p.RecheckWindow)
	p.schedule = compileSchedule(problems, p.Schedule)
	p.compileRange(problems)
}

// compileRange sets From and Until, from backfill, earliest and latest.
func (p *Plan) compileRange(problems *problem.List) {
	isVerify := p.options.Purpose == ToVerify
	now := time.Now()
	var errEarliest error
	p.From = when.Ago(cmp.Or(p.Backfill, defaultBackfill))
	if p.Earliest != "" {
		p.From, errEarliest = when.ParseMoment(p.Earliest)
	} else if isVerify {
		errEarliest = errors.New("is required: say where the range begins, as in earliest=2026-03-01 latest=2026-04-01")
	}
	problems.Merge("earliest", errEarliest)
	if p.Latest == "" && !isVerify {
		return
	}
	until, err := when.ParseMoment(cmp.Or(p.Latest, defaultVerifyEnd))
	problems.Merge("latest", err)
	p.Until = &until
	if err != nil || errEarliest != nil {
		return
	}
	if p.From.At(now).Before(until.At(now)) {
		return
	}
	if p.Latest == "" {
		problems.Addf("earliest",
			"must be before latest, which is %s unless you set it: go further back, or add latest=-1m", defaultVerifyEnd)
	} else {
		problems.Addf("latest", "must be after the start, which is %s: set earliest to an earlier time",
			when.Format(p.From.At(now).Unix()))
	}
}

func (p *Plan) validateOutput(problems *problem.List) {
	checkChoice(problems, "output", p.Output, outputCloud, outputStdout)
	checkChoice(problems, "log_format", p.LogFormat, "text", "json")
	if _, ok := logLevels[strings.ToLower(p.LogLevel)]; !ok {
		checkChoice(problems, "log_level", p.LogLevel, "debug", "info", "warn", "error")
	}
	checkName(problems, "name", p.Name)
	if p.UsesCloud() && !config.IsReference(p.Output) {
		problems.Merge("client_options", p.ClientOptions.Validate())
	}
}

// tableFamily matches a table's name, of which one part may be a star.
var tableFamily = regexp.MustCompile(`^[a-z0-9_]*\*?[a-z0-9_]*$`)

func (p *Plan) validateCases(problems *problem.List) {
	const needsPreset = "only a preset opens cases: set preset, or leave this out"
	if p.Preset == "" && p.Exceptions != "" {
		problems.Addf("exceptions", needsPreset)
	}
	if p.Preset == "" && len(p.SensitiveTables) > 0 {
		problems.Addf("sensitive_tables", needsPreset)
	}
	if p.Preset == "" && p.Tier != 0 {
		problems.Addf("tier", "only a preset has tiers: set preset, or leave this out")
	}
	checkRange(problems, "tier", p.Tier, len(catalog.Tiers))
	for _, name := range p.SensitiveTables {
		if name == "" || !tableFamily.MatchString(name) {
			problems.Addf("sensitive_tables", "%q is no table's name, such as u_payroll or x_bank_*", name)
		}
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
	if len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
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

// compileSchedule returns nil if there is no expression, or it has a problem.
func compileSchedule(problems *problem.List, expression string) when.Schedule {
	if expression == "" {
		return nil
	}
	schedule, err := when.ParseSchedule(expression)
	problems.Merge("schedule", err)
	return schedule
}
