package servicenow

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// advice is what is allowed in a valid config, but is probably not meant. A
// finding that fails means that collection would be wrong.
type advice struct {
	findings []adapter.Finding
	feed     string // the one being looked at
}

func (a *advice) add(status adapter.Status, key, cause, fix string) {
	a.findings = append(a.findings, adapter.Finding{Status: status, Feed: a.feed, Check: "config", Detail: key + ": " + cause, Fix: fix})
}

func (a *advice) warn(key, cause, fix string) { a.add(adapter.Warn, key, cause, fix) }

// advice takes the config as the user wrote it, without its defaults.
func (c Config) advice() []adapter.Finding {
	var a advice
	c.adviseOnConnection(&a)
	c.adviseOnTiming(&a)
	for i, own := range c.Feeds {
		key, f := fmt.Sprintf("feeds[%d]", i), c.overPreset(own)
		if !f.enabled() {
			continue
		}
		a.feed = f.name()
		base, isPreset := c.presetFeed(own)
		if isPreset && !c.masksCredentials() && unguards(own, base) {
			a.warn(key, "replaces the query or fields by which the preset keeps secrets out of this feed", "narrow it with extra_query, or start from what lc_adapter config prints")
		}
		c.adviseOnFeed(&a, key, f)
		f.adviseOnQuery(&a, key+".query", f.Query)
		f.adviseOnQuery(&a, key+".extra_query", f.ExtraQuery)
		f.adviseOnColumns(&a, key, c.masksCredentials())
	}
	return a.findings
}

func (c Config) adviseOnConnection(a *advice) {
	if c.TLS.InsecureSkipVerify {
		a.warn("tls.insecure_skip_verify", "anyone on the path can pose as the instance and take the credentials", "prefer tls.ca_file")
	}
	method := c.authMethod()
	root, path, err := c.parseAddress()
	if err == nil && root.Scheme == "http" && method != tableapi.AuthNone && !network.IsLoopback(root.Hostname()) {
		a.warn("base_url", "credentials will cross the network unencrypted, over plain HTTP", "use https")
	}
	if provider, err := url.Parse(c.OAuthTokenURL); err == nil && provider.Scheme == "http" && !network.IsLoopback(provider.Hostname()) {
		a.warn("oauth_token_url", "credentials will cross the network unencrypted, over plain HTTP", "use https")
	}
	if err == nil && c.BaseURL == "" && path != "" && !strings.HasSuffix(root.Host, hostedDomain) {
		a.warn("instance", fmt.Sprintf("only its host is used, and the path %.100q is dropped", path), "if a gateway serves the instance beneath that path, give the URL as base_url")
	}
	if c.Auth == "" && method == tableapi.AuthAPIKey && c.Password != "" {
		a.warn("api_key", "is used, so username and password are ignored", "")
	}
	ownParams := []string{"grant_type", "client_id", "client_secret"}
	if method == tableapi.AuthPassword {
		ownParams = append(ownParams, "username", "password")
	}
	for _, name := range ownParams {
		if _, isSet := c.OAuthParams[name]; isSet {
			a.warn("oauth_params."+name, "is ignored, because the adapter sets it", "use the keys auth, client_id, client_secret, username and password")
		}
	}
	ownHeaders := []string{"Accept", "User-Agent", "Host"}
	if method != tableapi.AuthNone && method != tableapi.AuthAPIKey {
		ownHeaders = append(ownHeaders, "Authorization")
	}
	for _, name := range slices.Sorted(maps.Keys(c.Headers)) {
		if slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)) {
			a.warn("headers."+name, "is ignored, because the adapter sets it", "remove it; to send an Authorization of your own, set auth=none")
		}
	}
}

func (c Config) adviseOnTiming(a *advice) {
	if c.Schedule != "" && c.PollInterval != 0 {
		a.warn("schedule", "is used, so poll_interval is ignored", "")
	}
	if c.bounded() && c.Schedule != "" {
		a.warn("schedule", "is ignored, because latest and once end the process after one run", "leave them out to go on collecting")
	}
	if late := *c.expanded().LateWindow; c.LateWindow != nil && late < *c.LateWindow {
		a.warn("late_window", "dedupe_ttl caps it at "+when.Short(late), "")
	}
}

// reachBack is how far before now a feed without saved state starts.
func (c Config) reachBack() time.Duration {
	earliest, err := c.earliest()
	if err != nil {
		return 0
	}
	now := time.Now()
	return now.Sub(earliest.At(now))
}

func (c Config) adviseOnFeed(a *advice, key string, f Feed) {
	if f.Snapshot && c.Latest != "" {
		a.warn(key, "a snapshot ships the whole filtered table, whatever earliest and latest say", "")
	}
	if f.MaxPages != nil && *f.MaxPages == 0 {
		a.warn(key+".max_pages", "0 means the default of 100 here, though it means all pages in Cribl", "-1 is no cap, and a cap loses nothing")
	}
	if f.Schedule != "" && f.PollInterval != 0 {
		a.warn(key+".schedule", "is used, so the feed's poll_interval is ignored", "")
	}
	if kept := table.Retention(f.Table); kept > 0 && c.reachBack() > kept+time.Minute {
		a.warn(key+".table", fmt.Sprintf("%s keeps rows for about %s, and backfill or earliest reaches further back than that", f.Table, when.Short(kept)), "")
	}
	if table.MayRotate(f.Table) && f.TimestampField != "" && f.TimestampField != table.CreatedOn {
		a.warn(key+".timestamp_field", fmt.Sprintf("%s is rotated by %s, so a range on any other column reads all of its shards", f.Table, table.CreatedOn), "")
	}
	optsIntoRechecks := f.recheckWindow() > 0 && !f.expanded(c).pastIsFixed()
	if optsIntoRechecks && !c.hasStateDir() && !c.bounded() {
		a.warn(key+".recheck_window", "has no effect, because receipts are kept only in a state file", "set state_dir")
	}
}

func (f Feed) adviseOnQuery(a *advice, key, text string) {
	filter, _ := query.Parse(text) // Validate has parsed it.
	for _, term := range filter.Relative() {
		if f.isTail() {
			a.add(adapter.Fail, key, fmt.Sprintf("%q is relative to now, so rows age out of it during an outage and are lost", term), "remove it, as the feed keeps its own time range")
		}
	}
	for _, term := range filter.Malformed() {
		a.add(adapter.Fail, key, fmt.Sprintf("%q does not look like a condition such as name=login, and ServiceNow drops what it cannot read", term), "check spaces and letter case")
	}
	for _, doubt := range filter.Pasted() {
		a.warn(key, fmt.Sprintf("%q %s", doubt.Term, doubt.Cause), "if it was copied from a URL, "+doubt.Fix)
	}
}

// secretColumns are those that hold secrets in a table that people commonly collect whole.
var secretColumns = map[string]struct{ column, holds string }{
	"syslog_transaction": {"url", "posted fields, passwords and tokens"},
	"sys_audit_delete":   {"payload", "the whole deleted row, secrets included"},
	"sys_user":           {"user_password", "password hashes"},
}

func (f Feed) adviseOnColumns(a *advice, key string, masksCredentials bool) {
	if secret, ok := secretColumns[f.Table]; ok && !masksCredentials {
		isShipped := f.Fields == "" || slices.Contains(f.columns(), secret.column)
		isRedacted := slices.ContainsFunc(f.Redact, func(r Redaction) bool { return r.Field == secret.column })
		if isShipped && !isRedacted {
			a.warn(key+".fields", fmt.Sprintf("%s.%s would ship, and it holds %s", f.Table, secret.column, secret.holds), "leave redact_secrets on, give fields without it, or redact it")
		}
	}
	for _, column := range f.columns() {
		if table.IsJournal(column) && !strings.EqualFold(f.DisplayValue, "all") {
			a.warn(key+".fields", column+" is a journal column, whose raw value is always empty", "set display_value=all, or collect sys_journal_field")
		}
	}
}
