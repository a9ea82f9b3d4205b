package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const (
	sampleRows = 100
	mendColumn = "correct its spelling, or grant the account read access to it"
)

// checkFeeds reports whether it got to the last feed.
func (p *preflight) checkFeeds(ctx context.Context) bool {
	for _, p.feed = range p.Feeds {
		if p.depth == forSwap && p.running[p.feed].IsUnchanged && p.readable > 0 {
			continue
		}
		err := p.checkFeed(ctx)
		if err != nil {
			p.feed = nil
			p.note(adapter.Fail, "sign-in", "mend this and check again", "%v", err)
			p.refuse(err)
			p.note(adapter.Unknown, "feeds", "", "the feeds, the clock and the audit settings were not checked")
			return false
		}
	}
	p.feed = nil
	switch {
	case p.readable > 0:
	case p.depth == forSwap && reader.IsRefusal(p.unreadable):
		p.failConfig(true, "table", "", "no feed can be read: %v", p.unreadable)
	case p.depth == forSwap && p.unreadable != nil:
		p.note(adapter.Fail, "table", "", "%v", p.unreadable)
		p.refuse(p.unreadable)
	case p.Preset != "":
		p.note(adapter.Fail, "table", "grant the account read access to them", plan.NoTables)
	}
	return true
}

// checkFeed returns an error only if it is useless to try any other feed.
func (p *preflight) checkFeed(ctx context.Context) error {
	f := p.feed
	r := p.Source.Reader(f.Spec)
	named := slices.Concat(f.KeyColumns(), f.Filter.Columns(), f.Fields, strings.Fields(f.SortBy), f.Transforms.Fields())
	// Logs only grow, and the preset has chosen its columns with care.
	missesUpdates := f.TimeField == catalog.CreatedOn && !catalog.IsLog(f.Table) && !f.IsPreset
	if missesUpdates {
		named = append(named, catalog.UpdatedOn)
	}
	named = append(named, strings.Fields(f.Kind.Traits(f).ChangeColumn)...)
	slices.Sort(named)
	named = slices.Compact(named)

	sample, err := r.Peek(ctx, named...)
	if isReadable, err := p.judgeAccess(err); !isReadable {
		return err
	}
	if p.depth == forSwap {
		p.checkColumns(sample)
		return nil
	}

	now := p.Source.Clock().Now().Unix()
	recent, err := r.Sample(ctx, reader.Question{Query: r.Query(when.Range{From: now - 3600, To: now + 1}), Columns: named, Limit: min(sampleRows, f.PageSize)})
	if err != nil {
		p.note(adapter.Fail, "query", f.Remedy(err), "the feed's own query fails: %v", err)
		p.shareFailure("their own queries fail", err)
		return nil
	}
	sample.Rows = append(sample.Rows, recent.Rows...)
	p.isBlank = len(sample.Rows) == 0
	if !p.checkColumns(sample) {
		return nil
	}
	if missesUpdates && sample.Has(catalog.UpdatedOn) {
		p.note(adapter.Warn, "updates", "to ship each change, as Cribl does, set timestamp_field to sys_updated_on", "rows of %s can change, but on %s each ships only once", f.Table, catalog.CreatedOn)
		p.share("", "", "their rows can change, but on %s each ships only once", catalog.CreatedOn)
	}
	p.checkVolume(recent)
	if f.FollowsTime() {
		p.checkRanges(ctx, r, sample)
		p.checkTimeless(ctx, r)
		p.checkRetention(ctx, r, sample)
	}
	return nil
}

// judgeAccess takes the outcome of a feed's first request.
func (p *preflight) judgeAccess(err error) (isReadable bool, fatal error) {
	f := p.feed
	isSwap := p.depth == forSwap
	wasLetIn := err == nil || tableapi.Is(err, tableapi.NoTable) || tableapi.TooHeavy(err) && tableapi.FailureIn(err).Status != 0
	isOutage := !wasLetIn && !tableapi.Is(err, tableapi.Forbidden)
	switch {
	case errors.Is(err, adapter.ErrCredentials):
		return false, err
	case isOutage && isSwap && !p.running[f].IsFailing, isOutage && !isSwap && !p.isSignedIn && !tableapi.TooHeavy(err):
		return false, err
	case wasLetIn && !p.isSignedIn:
		p.isSignedIn = true
		p.feed = nil
		p.note(adapter.Pass, "sign-in", "", "%s accepts auth=%s", p.Root, p.Auth)
		p.feed = f
	}

	switch {
	case err == nil:
		p.readable++
		p.note(adapter.Pass, "table", "", "%s can be read", f.Table)
		return true, nil
	case tableapi.Is(err, tableapi.NoTable) && f.IsPreset:
		p.note(adapter.Warn, "table", "nothing, unless you need it", "this instance has no table %s, so the preset goes without it", f.Table)
		p.share(f.Table, "nothing, unless you need them; a table that is closed to web services may look the same", "this instance has no table for them, so the preset goes without them")
	default: // A swap lets pass a table that may be waiting for a grant, and one that a poll would ask less of.
		p.failConfig(isSwap && tableapi.Is(err, tableapi.NoTable) && !p.running[f].IsUnchanged, "table", f.Remedy(err), "%s cannot be read: %v", f.Table, err)
		p.shareFailure("their tables cannot be read", err)
	}
	if wasLetIn && tableapi.TooHeavy(err) {
		p.readable++
	}
	p.unreadable = err
	return false, nil
}

// shareFailure follows a finding on a request that failed, whose remedy names the feed's table.
func (p *preflight) shareFailure(what string, err error) {
	fix := "--verbose gives the fix for each"
	if tableapi.Is(err, tableapi.Forbidden) {
		fix = "grant the access that lc_adapter setup lists, and its ACLs for conditional_table_query_range too; if the account has it, " + tableapi.AccessRules +
			"; or an OAuth scope or a machine identity access control may leave the tables out"
	}
	p.share(p.feed.Table, fix, "%s: %v", what, err)
}

// checkColumns reports whether it is worth going on.
func (p *preflight) checkColumns(sample reader.Sample) (isUsable bool) {
	f := p.feed
	for _, term := range f.Filter.Opaque() {
		p.note(adapter.Unknown, "query", "compare the rows that it ships with the same filter in a list", "only the instance can judge %q", term)
	}
	if len(sample.Rows) == 0 {
		p.note(adapter.Unknown, "columns", "check again once the table has a row that the account may read", "no row is visible, so no column name could be confirmed")
		p.shareNoRows()
		return true
	}
	before, stopsSwap := len(p.findings), p.depth == forSwap && !p.running[f].IsUnchanged
	for _, column := range f.KeyColumns() {
		if !sample.Has(column) {
			p.failConfig(stopsSwap, "columns", mendColumn, "rows come without %s, by which the feed keeps its place", column)
		}
	}
	isUsable = len(p.findings) == before
	if isUsable && f.TimeField != "" && slices.ContainsFunc(sample.Rows, func(row map[string]string) bool { return !isTimeOrEmpty(row[f.TimeField]) }) {
		p.failConfig(stopsSwap, "columns", "set timestamp_field to a date-time column", "%s is not a date and time", f.TimeField)
		return false
	}
	for _, column := range slices.Concat(f.Filter.Columns(), strings.Fields(f.SortBy)) {
		switch {
		case sample.Has(column):
		case strings.Contains(column, "."): // An empty reference may leave its dot-walk out.
			p.note(adapter.Unknown, "columns", mendColumn, "the query names %s, which none of %d rows has; ServiceNow drops a condition on an unknown column without a word", column, len(sample.Rows))
		default:
			p.failConfig(stopsSwap && !f.IsPreset, "columns", mendColumn, "the query names %s, which rows do not have; ServiceNow drops such a condition without a word", column)
		}
	}
	p.checkListedColumns(sample)
	if len(p.findings) == before {
		p.note(adapter.Pass, "columns", "", "rows have %s, and every column in query and fields", strings.Join(f.KeyColumns(), " and "))
	}
	return isUsable
}

func isTimeOrEmpty(text string) bool {
	_, err := time.Parse(time.DateTime, text)
	return err == nil || text == ""
}

// checkListedColumns looks for the columns in fields and redact.
func (p *preflight) checkListedColumns(sample reader.Sample) {
	f := p.feed
	missing := slices.DeleteFunc(slices.Clone(f.Fields), func(column string) bool { return sample.Has(column) || slices.Contains(f.KeyColumns(), column) })
	for _, column := range missing {
		if leadsNowhere(sample, column) {
			p.note(adapter.Unknown, "columns", "", "%s cannot be confirmed, as its reference is empty in all of %d rows", column, len(sample.Rows))
			p.share(column, "", "a dot-walked column cannot be confirmed, as its reference is empty in all rows that were tried")
		}
	}
	missing = slices.DeleteFunc(missing, func(column string) bool { return leadsNowhere(sample, column) })
	if len(missing) > 0 {
		status, fix := adapter.Fail, mendColumn
		if f.HasPresetFields { // Columns vary by release, and the user did not choose these.
			status, fix = adapter.Warn, "grant the account read access, unless this release has no such column"
		}
		p.note(status, "columns", fix, "fields names %s, which rows do not have", strings.Join(missing, ", "))
		p.share(strings.Join(missing, ", "), "", "fields names columns that their rows do not have")
	}
	for _, column := range f.Transforms.Fields() {
		if !sample.Has(column) && !f.IsPreset {
			p.note(adapter.Warn, "redact", "correct its spelling, or the value ships as it is", "redact names %s, which rows do not have", column)
		}
	}
	if column := f.Kind.Traits(f).ChangeColumn; column != f.TimeField && !sample.Has(column) {
		p.note(adapter.Warn, "columns", "lower compare_interval if that is too late", "rows come without %s, so only a full comparison finds an edit", column)
	}
}

// leadsNowhere reports whether a column is a dot-walk that the instance may have left out for want of a reference.
func leadsNowhere(sample reader.Sample, column string) bool {
	reference, _, isWalked := strings.Cut(column, ".")
	return isWalked && sample.Has(reference) && !slices.ContainsFunc(sample.Rows, func(row map[string]string) bool { return row[reference] != "" })
}

func (p *preflight) checkVolume(recent reader.Sample) {
	const slowResponse = 5 * time.Second
	f := p.feed
	unit := f.Kind.Traits(f).Unit
	if recent.Total == 1 {
		unit = strings.Replace(unit, "rows", "row", 1)
	}
	switch {
	case recent.Total == reader.Unknown:
		p.note(adapter.Unknown, "volume", "", "the instance gives no counts for this table, so each poll lists the lag window")
	case f.Settings.Watch && recent.Total > catalog.MostWatchedRows && catalog.FocusOf(f.Table).Rows == "":
		p.note(adapter.Warn, "volume", "narrow its query, or split it into several feeds",
			"%d %s; above %d a watch follows only their timestamps", recent.Total, unit, catalog.MostWatchedRows)
	default:
		p.note(adapter.Pass, "volume", "", "%d %s", recent.Total, unit)
		p.headline()
	}

	const grant = "grant the account read access to those rows, if they are wanted"
	asked := min(recent.Total, sampleRows, f.PageSize)
	switch hidden := asked - len(recent.Rows); {
	case asked <= 0:
		p.note(adapter.Unknown, "hidden rows", "", "there is no recent row to tell by")
		if p.isBlank {
			p.shareNoRows()
		}
	case hidden <= 0:
		p.note(adapter.Pass, "hidden rows", "", "ACLs hide none of %d rows", asked)
	case hidden == recent.Total || hidden == asked && asked == sampleRows:
		p.note(adapter.Fail, "hidden rows", grant, "ACLs hide all of %d rows (100%%)", asked)
		p.share("", "", "ACLs hide all of their rows (100%%)")
	default:
		p.note(adapter.Warn, "hidden rows", grant, "ACLs hide %d of %d rows (%d%%)", hidden, asked, 100*hidden/asked)
		p.share(fmt.Sprintf("%d%%", 100*hidden/asked), "", "ACLs hide some of their rows")
	}

	took := recent.Took.Round(time.Millisecond)
	detail := fmt.Sprintf("%v for a counted page of %d rows", took, len(recent.Rows))
	if took <= slowResponse {
		p.note(adapter.Pass, "response time", "", "%s", detail)
		return
	}
	const askLess = "lower page_size, list fewer fields, or ask for "
	p.note(adapter.Warn, "response time", askLess+"an index on "+f.Table+"."+cmp.Or(f.TimeField, catalog.UpdatedOn), "%s", detail)
	p.share(took.String(), askLess+"the indexes that lc_adapter setup lists", "a counted page takes over %v", slowResponse)
}
