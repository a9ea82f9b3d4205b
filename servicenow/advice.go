package servicenow

import (
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// The advice that check counts as a failure.
const (
	losesRows = "rows age out of it during an outage and are lost"
	dropsTerm = "ServiceNow drops what it cannot read"
)

// advice lists what is allowed in a valid config but is probably not meant.
func (c Config) advice() (advice problem.List) {
	if c.TLS.InsecureSkipVerify {
		advice.Addf("tls.insecure_skip_verify", "anyone on the path can pose as the instance and take the credentials; prefer tls.ca_file")
	}
	method := c.authMethod()
	if root, _ := c.root(); root.Scheme == "http" && method != authNone && !network.IsLoopback(root.Hostname()) {
		advice.Addf("base_url", "credentials will cross the network unencrypted, over plain HTTP; use https")
	}
	if c.Auth == "" && method == authAPIKey && c.Password != "" {
		advice.Addf("api_key", "is used, so username and password are ignored")
	}
	if c.Schedule != "" && c.PollInterval != 0 {
		advice.Addf("schedule", "is used, so poll_interval is ignored")
	}
	if c.bounded() && c.Schedule != "" {
		advice.Addf("schedule", "is ignored, because latest and once end the process after one run; leave them out to go on collecting")
	}
	if late := *c.expanded().LateWindow; c.LateWindow != nil && late < *c.LateWindow {
		advice.Addf("late_window", "dedupe_ttl caps it at %s", when.Short(late))
	}
	earliest, _ := c.earliest()
	for i, f := range c.Feeds {
		key, own := fmt.Sprintf("feeds[%d]", i), f
		if c.Preset != "" {
			f = overPreset(f)
			if base := overPreset(Feed{Name: f.name()}); f.enabled() && base.Table == f.Table && unguards(own, base) {
				advice.Addf(key, "replaces the query or fields by which the preset keeps secrets out of this feed; start from what lc_adapter config prints")
			}
		}
		if f.Snapshot && c.Latest != "" {
			advice.Addf(key, "a snapshot ships the whole filtered table, whatever earliest and latest say")
		}
		if f.enabled() {
			advice.Merge(key, f.advice(time.Since(earliest.At(time.Now()))).Err())
		}
	}
	return advice
}

func (f Feed) advice(backfill time.Duration) (advice problem.List) {
	if f.MaxPages != nil && *f.MaxPages == 0 {
		advice.Addf("max_pages", "0 means the default of 100 here, though it means all pages in Cribl; -1 is no cap, and a cap loses nothing")
	}
	if f.Schedule != "" && f.PollInterval != 0 {
		advice.Addf("schedule", "is used, so the feed's poll_interval is ignored")
	}
	filter, _ := parseFilter(f.Query)
	for _, term := range filter.terms {
		if !f.Snapshot && relativeTerm.MatchString(term) {
			advice.Addf("query", "%q is relative to now, so %s; remove it, as the feed keeps its own time range", term, losesRows)
		} else if !plainTerm.MatchString(term) && !exoticTerm.MatchString(term) {
			advice.Addf("query", "%q does not look like a condition such as name=login, and %s; check spaces and letter case", term, dropsTerm)
		}
	}
	if kept := retention[f.Table]; kept > 0 && backfill > kept+time.Minute {
		advice.Addf("table", "%s keeps rows for about %s, and backfill or earliest reaches further back than that", f.Table, when.Short(kept))
	}
	if mayRotate(f.Table) && f.TimestampField != "" && f.TimestampField != createdOn {
		advice.Addf("timestamp_field", "%s is rotated by %s, so a range on any other column reads all of its shards", f.Table, createdOn)
	}
	return advice
}
