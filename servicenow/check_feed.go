package servicenow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	sampleRows   = 100
	slowResponse = 5 * time.Second
)

// checkFeed returns an error only if it is useless to try any other feed.
func (k *checker) checkFeed(ctx context.Context, r *reader) error {
	f := r.feed
	key := []string{f.IDField}
	if !f.Snapshot {
		key = append(key, f.TimestampField)
	}
	named := slices.Concat(key, r.filter.columns(), f.columns(), strings.Fields(f.SortBy))
	// Logs only grow, and the preset has chosen its columns with care.
	missesUpdates := !f.Snapshot && f.TimestampField == createdOn && !mayRotate(f.Table) && !strings.HasPrefix(f.Table, "sys_audit") && !k.config.isPreset(f)
	if missesUpdates {
		named = append(named, "sys_updated_on")
	}
	slices.Sort(named)
	named = slices.Compact(named)

	sample, err := r.peek(ctx, named...)
	if errors.Is(err, ErrCredentials) || !k.answered && err != nil && !is(err, forbidden, noTable) && !tooHeavy(err) {
		return err
	}
	if !k.answered && (err == nil || is(err, noTable)) {
		k.answered = true
		k.findings = append(k.findings, adapter.Finding{
			Status: adapter.Pass, Adapter: k.config.Name, Check: "sign-in", Detail: k.client.root + " accepts auth=" + k.config.Auth,
		})
	}
	switch {
	case is(err, noTable) && k.config.isPreset(f):
		k.note(adapter.Warn, "table", "nothing, unless you need it", "this instance has no table %s, so the preset goes without it", f.Table)
		return nil
	case err != nil:
		k.note(adapter.Fail, "table", remedy(err, f), "%s cannot be read: %v", f.Table, err)
		return nil
	}
	k.readable++
	k.note(adapter.Pass, "table", "", "%s can be read", f.Table)

	recent, err := k.recentRows(ctx, r, named)
	if err != nil {
		k.note(adapter.Fail, "query", remedy(err, f), "the feed's own query fails: %v", err)
		return nil
	}
	sample.rows = append(sample.rows, recent.rows...)
	if !k.checkColumns(f, r.filter, sample, key) {
		return nil
	}
	if missesUpdates && sample.has("sys_updated_on") {
		k.note(adapter.Warn, "updates", "to ship each change, as Cribl does, set timestamp_field to sys_updated_on", "rows of %s can change, but on %s each ships only once", f.Table, createdOn)
	}
	k.checkVolume(f, recent)
	if !f.Snapshot {
		if !k.proven[f.Table+" "+r.keys.fields] {
			k.checkRanges(ctx, r, sample)
		}
		k.checkRetention(ctx, r, sample)
	}
	return nil
}

// recentRows reads a small page as the feed would, of the last hour.
func (k *checker) recentRows(ctx context.Context, r *reader, columns []string) (excerpt, error) {
	now := k.client.clock.now().Unix()
	return r.excerpt(ctx, request{query: r.query(slice{from: now - 3600, to: now + 1}, ""), limit: min(sampleRows, r.feed.PageSize)}, columns...)
}

// checkColumns reports whether it is worth going on.
func (k *checker) checkColumns(f Feed, filter filter, sample excerpt, key []string) bool {
	if len(sample.rows) == 0 {
		k.note(adapter.Unknown, "columns", "check again once the table has a row that the account may read",
			"no row is visible, so no column name could be confirmed")
		return true
	}
	before, usable := len(k.findings), true
	const fix = "correct its spelling, or grant the account read access to it"
	for _, column := range key {
		if !sample.has(column) {
			usable = false
			k.note(adapter.Fail, "columns", fix, "rows come without %s, by which the feed keeps its place", column)
		}
	}
	if !f.Snapshot && usable {
		for _, row := range sample.rows {
			if _, err := time.Parse(time.DateTime, row[f.TimestampField]); err != nil && row[f.TimestampField] != "" {
				k.note(adapter.Fail, "columns", "set timestamp_field to a date-time column", "%s is not a date and time", f.TimestampField)
				return false
			}
		}
	}
	for _, column := range slices.Concat(filter.columns(), strings.Fields(f.SortBy)) {
		if !sample.has(column) {
			k.note(adapter.Fail, "columns", fix, "the query names %s, which rows do not have; ServiceNow drops such a condition without a word", column)
		}
	}
	for _, column := range f.columns() {
		if status := adapter.Fail; !sample.has(column) && !slices.Contains(key, column) {
			if k.config.isPreset(f) && overPreset(Feed{Name: f.Name}).Fields == f.Fields {
				status = adapter.Warn // Columns vary by release, and the user did not choose these.
			}
			k.note(status, "columns", fix, "fields names %s, which rows do not have", column)
		}
	}
	if len(k.findings) == before {
		k.note(adapter.Pass, "columns", "", "rows have %s, and every column in query and fields", strings.Join(key, " and "))
	}
	return usable
}

func (k *checker) checkVolume(f Feed, recent excerpt) {
	asked, unit := min(recent.total, sampleRows, f.PageSize), "rows an hour"
	if f.Snapshot {
		unit = "rows in each snapshot"
	}
	if recent.total == unknown {
		k.note(adapter.Unknown, "volume", "", "the instance gives no counts for this table, so each poll lists the lag window")
	} else {
		k.note(adapter.Pass, "volume", "", "%d %s", recent.total, unit)
	}
	const grant = "grant the account read access to those rows, if they are wanted"
	switch hidden := asked - len(recent.rows); {
	case asked <= 0:
		k.note(adapter.Unknown, "hidden rows", "", "there is no recent row to tell by")
	case hidden <= 0:
		k.note(adapter.Pass, "hidden rows", "", "ACLs hide none of %d rows", asked)
	case hidden == recent.total || hidden == asked && asked == sampleRows:
		k.note(adapter.Fail, "hidden rows", grant, "ACLs hide all of %d rows (100%%)", asked)
	default:
		k.note(adapter.Warn, "hidden rows", grant, "ACLs hide %d of %d rows (%d%%)", hidden, asked, 100*hidden/asked)
	}
	status, fix := adapter.Pass, ""
	if recent.took > slowResponse {
		status, fix = adapter.Warn, fmt.Sprintf("lower page_size, list fewer fields, or ask for an index on %s.%s", f.Table, f.TimestampField)
	}
	k.note(status, "response time", fix, "%v for a counted page of %d rows", recent.took.Round(time.Millisecond), len(recent.rows))
}

// checkRanges asks for a known row by its own time, and then by conditions that
// rule it out, which show up a range that the instance drops.
func (k *checker) checkRanges(ctx context.Context, r *reader, sample excerpt) {
	f := r.feed
	for _, row := range sample.rows {
		at, err := time.Parse(time.DateTime, row[f.TimestampField])
		id := row[f.IDField]
		if err != nil || !safeID.MatchString(id) {
			continue
		}
		second, same := between(f.TimestampField, at.Unix(), at.Unix()+1), f.IDField+"="+id
		if k.expect(ctx, r, joinTerms(second, same), true, "time zone", "set the account's time zone to UTC",
			"a row is not found by its own time, so dates are not read as UTC") &&
			k.expect(ctx, r, joinTerms(between(f.TimestampField, at.Unix()+1, at.Unix()+2), same), false, "ranges",
				"grant the account query_range on that column", "the instance ignores ranges on "+f.TimestampField) &&
			k.expect(ctx, r, joinTerms(second, same, f.IDField+">"+id), false, "ranges",
				"grant the account query_range on that column", "the instance ignores ranges on "+f.IDField) {
			k.proven[f.Table+" "+r.keys.fields] = true
			k.note(adapter.Pass, "time zone", "", "dates are read as UTC")
			k.note(adapter.Pass, "ranges", "", "ranges on %s and %s work", f.TimestampField, f.IDField)
		}
		return
	}
	k.note(adapter.Unknown, "time zone", "make sure that the account's time zone is UTC", "no row is visible by which to try the zone and ranges")
}

// expect reports whether a query finds a row, or none, as it should.
func (k *checker) expect(ctx context.Context, r *reader, query string, found bool, check, fix, otherwise string) bool {
	e, err := r.excerpt(ctx, request{query: query, limit: 1, noCount: true}, r.feed.IDField)
	switch {
	case err != nil:
		k.note(adapter.Fail, "ranges", remedy(err, r.feed), "a range query fails: %v", err)
	case len(e.rows) > 0 != found:
		k.note(adapter.Fail, check, fix, "%s", otherwise)
	default:
		return true
	}
	return false
}

// checkRetention looks for a row from before the feed's start. One
// that is there shows that the table reaches back far enough.
func (k *checker) checkRetention(ctx context.Context, r *reader, sample excerpt) {
	earliest, _ := k.config.earliest()
	now := k.client.clock.now()
	start, kept := earliest.At(now), retention[r.feed.Table]
	back := when.Short(now.Sub(start).Round(time.Minute))
	column := r.feed.TimestampField
	older := func(row map[string]string) bool { return row[column] != "" && row[column] < stamp(start.Unix()) }
	if !slices.ContainsFunc(sample.rows, older) {
		sample, _ = r.excerpt(ctx, request{query: between(column, start.Unix()-day, start.Unix()), limit: 1, noCount: true}, column) // Without rows, it is unknown.
	}
	switch {
	case slices.ContainsFunc(sample.rows, older):
		k.note(adapter.Pass, "retention", "", "the table has rows from before the start, %s ago", back)
	case kept > 0 && now.Sub(start) > kept:
		k.note(adapter.Warn, "retention", "shorten backfill or earliest; older rows cannot be had",
			"the start is %s ago, but the retention of %s is about %s", back, r.feed.Table, when.Short(kept))
	default:
		k.note(adapter.Unknown, "retention", "", "no row from the day before the start, %s ago, shows that the table reaches that far", back)
	}
}
