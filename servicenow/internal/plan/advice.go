package plan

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
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// addAdvice notes a setting that is valid, but is probably not what the user means.
// The status Fail means that collection would be wrong.
func (p *Plan) addAdvice(status adapter.Status, key, cause, fix string) {
	p.Advice = append(p.Advice, adapter.Finding{Status: status, Check: "config", Detail: key + ": " + cause, Fix: fix})
}

func (p *Plan) warn(key, cause, fix string) { p.addAdvice(adapter.Warn, key, cause, fix) }

func (p *Plan) advise() {
	p.adviseOnConnection()
	p.adviseOnTiming()
	for _, f := range p.Feeds {
		if !strings.HasPrefix(f.key, "feeds") { // The user has not written it.
			continue
		}
		first := len(p.Advice)
		if f.IsPreset && !*p.RedactSecrets && dropsGuards(f.Settings, f.base.Feed) {
			p.warn(f.key, "replaces the query or fields by which the preset keeps secrets out of this feed",
				"narrow it with extra_query, or start from what lc_adapter config prints")
		}
		p.adviseOnFeed(f)
		p.adviseOnQuery(f, f.key+".query", f.ownFilter)
		p.adviseOnQuery(f, f.key+".extra_query", f.ExtraFilter)
		p.adviseOnColumns(f)
		for i := first; i < len(p.Advice); i++ {
			p.Advice[i].Feed = f.Name
		}
	}
}

// isUnencrypted reports whether requests to a URL would cross the network as plain HTTP.
func isUnencrypted(u *url.URL) bool {
	return u.Scheme == "http" && !network.IsLoopback(u.Hostname())
}

func (p *Plan) adviseOnConnection() {
	if p.TLS.InsecureSkipVerify {
		p.warn("tls.insecure_skip_verify",
			"anyone on the path can pose as the instance and take the credentials", "prefer tls.ca_file")
	}
	method := p.Auth
	if p.Root != nil && method != tableapi.AuthNone && isUnencrypted(p.Root) {
		p.warn("base_url", "credentials will cross the network unencrypted, over plain HTTP", "use https")
	}
	if provider, err := url.Parse(p.OAuthTokenURL); err == nil && isUnencrypted(provider) {
		p.warn("oauth_token_url", "credentials will cross the network unencrypted, over plain HTTP", "use https")
	}
	if p.written.Auth == "" && method == tableapi.AuthAPIKey && p.Password != "" {
		p.warn("api_key", "is used, so username and password are ignored", "")
	}
	if method != tableapi.AuthJWT && p.JWTKey != "" {
		p.warn("jwt_key", "is ignored with auth="+method, "set auth=oauth_jwt")
	}
	ownParams := []string{"grant_type", "client_id", "client_secret"}
	if method == tableapi.AuthPassword {
		ownParams = append(ownParams, "username", "password")
	}
	for _, name := range ownParams {
		if _, isSet := p.OAuthParams[name]; isSet {
			p.warn("oauth_params."+name, "is ignored, because the adapter sets it",
				"use the keys auth, client_id, client_secret, username and password")
		}
	}
	ownHeaders := []string{"Accept", "User-Agent", "Host"}
	if method != tableapi.AuthNone && method != tableapi.AuthAPIKey {
		ownHeaders = append(ownHeaders, "Authorization")
	}
	for _, name := range slices.Sorted(maps.Keys(p.Headers)) {
		if slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)) {
			p.warn("headers."+name, "is ignored, because the adapter sets it",
				"remove it; to send an Authorization of your own, set auth=none")
		}
	}
}

func (p *Plan) adviseOnTiming() {
	if p.Schedule != "" && p.written.PollInterval != 0 {
		p.warn("schedule", "is used, so poll_interval is ignored", "")
	}
	if p.HasEnd() && p.Schedule != "" {
		p.warn("schedule", "is ignored, because latest and once end the process after one run",
			"leave them out to go on collecting")
	}
	isCapped := p.written.LateWindow != nil && *p.LateWindow < *p.written.LateWindow
	if isCapped {
		p.warn("late_window", "dedupe_ttl caps it at "+when.Short(*p.LateWindow), "")
	}
}

func (p *Plan) adviseOnFeed(f *Feed) {
	key := f.key
	if f.own.Snapshot && p.Latest != "" {
		p.warn(key, "a snapshot ships the whole filtered table, whatever earliest and latest say", "")
	}
	if f.own.MaxPages != nil && *f.own.MaxPages == 0 {
		p.warn(key+".max_pages", "0 means the default of 100 here, though it means all pages in Cribl",
			"-1 is no cap, and a cap loses nothing")
	}
	if f.own.Schedule != "" && f.own.PollInterval != 0 {
		p.warn(key+".schedule", "is used, so the feed's poll_interval is ignored", "")
	}
	kept := catalog.Retention(f.Table)
	if kept > 0 && p.ReachBack() > kept+time.Minute {
		cause := fmt.Sprintf("%s keeps rows for about %s, and backfill or earliest reaches further back than that",
			f.Table, when.Short(kept))
		p.warn(key+".table", cause, "")
	}
	if catalog.MayRotate(f.Table) && f.Settings.TimestampField != catalog.CreatedOn {
		cause := fmt.Sprintf("%s is rotated by %s, so a range on any other column reads all of its shards",
			f.Table, catalog.CreatedOn)
		p.warn(key+".timestamp_field", cause, "")
	}
	optsIntoRechecks := f.own.RecheckWindow != nil && f.RecheckWindow > 0 && !f.isPlainLog()
	hasStateDir := p.StateDir != "" || p.HasDefaultStateDir()
	if optsIntoRechecks && !hasStateDir && !p.HasEnd() {
		p.warn(key+".recheck_window", "has no effect, because receipts are kept only in a state file", "set state_dir")
	}
}

func (p *Plan) adviseOnQuery(f *Feed, key string, filter query.Filter) {
	for _, term := range filter.Relative() {
		if f.FollowsTime() && !f.own.Watch { // Over a past range a watch only stands in as a tail.
			p.addAdvice(adapter.Fail, key,
				fmt.Sprintf("%q is relative to now, so rows age out of it during an outage and are lost", term),
				"remove it, as the feed keeps its own time range")
		}
	}
	for _, term := range filter.Malformed() {
		cause := fmt.Sprintf("%q does not look like a condition such as name=login, "+
			"and ServiceNow drops what it cannot read", term)
		p.addAdvice(adapter.Fail, key, cause, "check spaces and letter case")
	}
	for _, doubt := range filter.Pasted() {
		p.warn(key, fmt.Sprintf("%q %s", doubt.Term, doubt.Cause), "if it was copied from a URL, "+doubt.Fix)
	}
}

func (p *Plan) adviseOnColumns(f *Feed) {
	secret := catalog.TableNamed(f.Table).SecretColumn
	if secret.Name != "" && !*p.RedactSecrets {
		isShipped := len(f.Fields) == 0 || slices.Contains(f.Fields, secret.Name)
		if isShipped && !slices.Contains(f.Transforms.Fields(), secret.Name) {
			p.warn(f.key+".fields", fmt.Sprintf("%s.%s would ship, and it holds %s", f.Table, secret.Name, secret.Holds),
				"leave redact_secrets on, give fields without it, or redact it")
		}
	}
	for _, column := range f.Fields {
		if catalog.IsJournal(column) && !f.DisplayValues {
			p.warn(f.key+".fields", column+" is a journal column, whose raw value is always empty",
				"set display_value=all, or collect sys_journal_field")
		}
	}
}
