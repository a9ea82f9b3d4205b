package check

import (
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
)

// This file holds the columns that a feed names against a sample of its rows.

const mendColumn = "correct its spelling, or grant the account read access to it"

// checkColumns reports whether the feed can keep its place, so that it is worth going on.
func (p *preflight) checkColumns(sample reader.Sample) (isUsable bool) {
	f := p.feed
	for _, term := range f.Filter.Opaque() {
		p.note(adapter.Unknown, "query", "compare the rows that it ships with the same filter in a list",
			"only the instance can judge %q", term)
	}
	if len(sample.Rows) == 0 {
		p.note(adapter.Unknown, "columns", "check again once the table has a row that the account may read",
			"no row is visible, so no column name could be confirmed")
		p.shareNoRows()
		return true
	}

	findingsBefore := len(p.findings)
	hasKeys := p.checkKeyColumns(sample)
	p.isBlind = !hasKeys
	if hasKeys && !holdsOnlyTimes(sample, f.TimeField) {
		p.isBlind = true
		p.failConfig(p.stopsSwap(), "columns", "set timestamp_field to a date-time column",
			"%s is not a date and time", f.TimeField)
		return false
	}
	p.checkQueriedColumns(sample)
	p.checkListedColumns(sample)
	p.checkEssentialColumns(sample)
	p.checkRedactedColumns(sample)
	p.checkChangeColumn(sample)
	if len(p.findings) == findingsBefore {
		p.note(adapter.Pass, "columns", "",
			"rows have %s, and every column in query and fields", strings.Join(f.KeyColumns(), " and "))
	}
	return hasKeys
}

// checkKeyColumns reports whether rows have the columns by which the feed keeps its place.
func (p *preflight) checkKeyColumns(sample reader.Sample) (hasAll bool) {
	hasAll = true
	for _, column := range p.feed.KeyColumns() {
		if !sample.Has(column) {
			p.failConfig(p.stopsSwap(), "columns", mendColumn,
				"rows come without %s, by which the feed keeps its place", column)
			hasAll = false
		}
	}
	return hasAll
}

// holdsOnlyTimes reports whether a column is a date and time in each row in which it is not empty.
func holdsOnlyTimes(sample reader.Sample, column string) bool {
	for _, row := range sample.Rows {
		if _, err := time.Parse(time.DateTime, row[column]); err != nil && row[column] != "" {
			return false
		}
	}
	return true
}

// checkQueriedColumns looks for the columns in query and sort_by.
func (p *preflight) checkQueriedColumns(sample reader.Sample) {
	f := p.feed
	for _, column := range slices.Concat(f.Filter.Columns(), strings.Fields(f.SortBy)) {
		switch {
		case sample.Has(column):
		case strings.Contains(column, "."): // An empty reference may leave its dot-walk out.
			p.note(adapter.Unknown, "columns", mendColumn,
				"the query names %s, which none of %d rows has; "+
					"ServiceNow drops a condition on an unknown column without a word", column, len(sample.Rows))
		default:
			p.failConfig(p.stopsSwap() && !f.IsPreset, "columns", mendColumn,
				"the query names %s, which rows do not have; ServiceNow drops such a condition without a word", column)
		}
	}
}

// checkListedColumns looks for the columns in fields.
func (p *preflight) checkListedColumns(sample reader.Sample) {
	f := p.feed
	var missing []string
	for _, column := range f.Fields {
		switch {
		case sample.Has(column), coverage.HasStandIn(f, column, sample.Has):
		case slices.Contains(f.KeyColumns(), column): // It has been reported already.
		case leadsNowhere(sample, column):
			p.note(adapter.Unknown, "columns", "",
				"%s cannot be confirmed, as its reference is empty in all of %d rows", column, len(sample.Rows))
			p.share(column, "",
				"a dot-walked column cannot be confirmed, as its reference is empty in all rows that were tried")
		default:
			missing = append(missing, column)
		}
	}
	if len(missing) == 0 {
		return
	}

	status, fix := adapter.Fail, mendColumn
	if f.HasPresetFields { // Columns vary by release, and the user did not choose these.
		status, fix = adapter.Warn, "grant the account read access, unless this release has no such column"
	}
	names := strings.Join(missing, ", ")
	if f.Settings.Watch {
		p.note(status, "columns", fix, "the rows of %s come without %s, so the watch cannot see a change there", f.Table, names)
		p.share(names, "", "rows come without these watched columns, so a change there goes unseen")
		return
	}
	p.note(status, "columns", fix, "fields names %s, which rows do not have", names)
	p.share(names, "", "fields names columns that their rows do not have")
}

// checkEssentialColumns notes what the coverage lacks. Only a feed that lists no fields has not been warned of it yet.
func (p *preflight) checkEssentialColumns(sample reader.Sample) {
	f := p.feed
	unread := coverage.UnreadColumns(f, sample.Has)
	p.coverage.AddUnreadColumns(f.Table, unread)
	if len(f.Fields) == 0 && len(unread) > 0 {
		p.note(adapter.Warn, "columns", "grant the account read access to them",
			"the rows of %s come without %s, which rules read", f.Table, strings.Join(unread, ", "))
	}
}

// leadsNowhere reports whether a column is a dot-walk whose reference is empty in each row.
// The instance may leave such a column out.
func leadsNowhere(sample reader.Sample, column string) bool {
	reference, _, isWalked := strings.Cut(column, ".")
	if !isWalked || !sample.Has(reference) {
		return false
	}
	isFilled := func(row map[string]string) bool { return row[reference] != "" }
	return !slices.ContainsFunc(sample.Rows, isFilled)
}

// checkRedactedColumns looks for the columns in redact.
func (p *preflight) checkRedactedColumns(sample reader.Sample) {
	if p.feed.IsPreset { // It also names columns that only some releases have.
		return
	}
	for _, column := range p.feed.Transforms.Fields() {
		if !sample.Has(column) {
			p.note(adapter.Warn, "redact", "correct its spelling, or the value ships as it is",
				"redact names %s, which rows do not have", column)
		}
	}
}

// checkChangeColumn looks for the column by which a watch finds edits between its comparisons.
func (p *preflight) checkChangeColumn(sample reader.Sample) {
	f := p.feed
	column := f.Kind.Traits(f).ChangeColumn
	if column != f.TimeField && !sample.Has(column) {
		p.note(adapter.Warn, "columns", "lower compare_interval if that is too late",
			"rows come without %s, so only a full comparison finds an edit", column)
	}
}
