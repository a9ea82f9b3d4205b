package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	secondsInDay = 24 * 60 * 60
	// maxSkew is how far the two clocks may be apart without a warning.
	maxSkew = time.Minute
)

// checkRanges proves the time zone and the ranges by which a feed keeps its place, once for each table and its columns.
func (p *preflight) checkRanges(ctx context.Context, r *reader.Reader, sample reader.Sample) {
	f := p.feed
	subject := f.Table + " " + strings.Join(f.KeyColumns(), " ")
	if p.provenRanges[subject] {
		return
	}
	row, hasRow := p.firstKeyIn(sample)
	if !hasRow {
		p.note(adapter.Unknown, "time zone", "make sure that the account's time zone is UTC",
			"no row is visible by which to try the zone and ranges")
		if p.isBlank {
			p.shareNoRows()
		}
		return
	}
	if !p.checkZone(ctx, r, row) || !p.rangesRuleOut(ctx, r, row) {
		p.isBlind = true
		return
	}
	p.provenRanges[subject] = true
	p.checkSeason(ctx, r)
	p.note(adapter.Pass, "ranges", "", "ranges on %s and %s work", f.TimeField, f.IDField)
}

// firstKeyIn returns the time and id of the first row for which both can go into a query.
func (p *preflight) firstKeyIn(sample reader.Sample) (key reader.Key, isFound bool) {
	for _, row := range sample.Rows {
		at, err := time.Parse(time.DateTime, row[p.feed.TimeField])
		id := row[p.feed.IDField]
		if err == nil && query.IsSafe(id) {
			return reader.Key{Version: state.Version{At: at.Unix()}, ID: id}, true
		}
	}
	return reader.Key{}, false
}

// rangesRuleOut asks for a known row by ranges that it lies outside, and reports whether it stays away.
// If it comes, the instance has dropped the range.
func (p *preflight) rangesRuleOut(ctx context.Context, r *reader.Reader, row reader.Key) bool {
	f := p.feed
	sameID := f.IDField + "=" + row.ID
	inNextSecond := query.Join(query.Between(f.TimeField, when.Second(row.At+1)), sameID)
	inOwnSecond := query.Join(query.Between(f.TimeField, when.Second(row.At)), sameID)
	afterOwnID := query.Join(inOwnSecond, f.IDField+">"+row.ID)
	return p.findsNothing(ctx, r, inNextSecond, f.TimeField) && p.findsNothing(ctx, r, afterOwnID, f.IDField)
}

// checkZone asks for a known row by its own time, and reports whether dates are read as UTC.
func (p *preflight) checkZone(ctx context.Context, r *reader.Reader, sample reader.Key) bool {
	err := r.ProveUTC(ctx, sample)
	if errors.Is(err, reader.ErrColumn) {
		p.note(adapter.Fail, "time zone", "set the account's time zone to UTC",
			"a row is not found by its own time, so dates are not read as UTC")
	} else if err != nil {
		p.failRanges(err)
	}
	return err == nil
}

// findsNothing reports whether a query comes back empty, as it must if the instance obeys its range on a column.
func (p *preflight) findsNothing(ctx context.Context, r *reader.Reader, text, column string) bool {
	question := reader.Question{Query: text, Columns: []string{p.feed.IDField}, Limit: 1, NoCount: true}
	sample, err := r.Sample(ctx, question)
	if err != nil {
		p.failRanges(err)
	} else if len(sample.Rows) > 0 {
		p.note(adapter.Fail, "ranges", reader.GrantRanges(p.feed.Table, "that column"),
			"the instance ignores ranges on %s", column)
	}
	return err == nil && len(sample.Rows) == 0
}

func (p *preflight) failRanges(err error) {
	p.note(adapter.Fail, "ranges", p.feed.Remedy(err), "a range query fails: %v", err)
	p.shareFailure("their range queries fail", err)
}

// checkSeason tries a date of six months ago, once today's are known to be read as UTC.
func (p *preflight) checkSeason(ctx context.Context, r *reader.Reader) {
	found, err := r.ProveOtherSeason(ctx)
	switch {
	case errors.Is(err, reader.ErrSeasonalZone):
		p.note(adapter.Fail, "time zone", "set the account's time zone to UTC",
			"the account's time zone equals UTC for only part of the year: "+
				"a row of six months ago is not found by its own time")
	case found && err == nil:
		p.note(adapter.Pass, "time zone", "", "dates are read as UTC, in both seasons")
	default:
		p.note(adapter.Pass, "time zone", "", "dates are read as UTC")
	}
}

// checkTimeless looks for rows that no range of time finds. The platform's own columns are never empty.
func (p *preflight) checkTimeless(ctx context.Context, r *reader.Reader) {
	f := p.feed
	if f.TimeField == catalog.CreatedOn || f.TimeField == catalog.UpdatedOn {
		return
	}
	rows, err := r.CountTimeless(ctx)
	if err != nil {
		p.note(adapter.Unknown, "columns", "", "cannot tell whether any row has no %s: %v", f.TimeField, err)
	} else if rows > 0 {
		p.note(adapter.Warn, "columns", "set timestamp_field to sys_created_on or sys_updated_on",
			"%s is empty in %d row(s), which never ship", f.TimeField, rows)
	}
}

// checkRetention looks for a row from before the feed's start. One that is there
// shows that the table reaches back far enough.
func (p *preflight) checkRetention(ctx context.Context, r *reader.Reader, sample reader.Sample) {
	f := p.feed
	now := p.Source.Clock().Now()
	start := p.From.At(now)
	kept := catalog.Retention(f.Table)
	back := when.Short(now.Sub(start).Round(time.Minute))
	isOlder := func(row map[string]string) bool {
		return row[f.TimeField] != "" && row[f.TimeField] < query.Stamp(start.Unix())
	}
	if !slices.ContainsFunc(sample.Rows, isOlder) {
		dayBefore := query.Between(f.TimeField, when.Range{From: start.Unix() - secondsInDay, To: start.Unix()})
		question := reader.Question{Query: dayBefore, Columns: []string{f.TimeField}, Limit: 1, NoCount: true}
		sample, _ = r.Sample(ctx, question) // After a failure it has no rows, and the finding is unknown.
	}
	switch {
	case slices.ContainsFunc(sample.Rows, isOlder):
		p.note(adapter.Pass, "retention", "", "the table has rows from before the start, %s ago", back)
	case kept > 0 && now.Sub(start) > kept:
		p.note(adapter.Warn, "retention", "shorten backfill or earliest; older rows cannot be had",
			"the start is %s ago, but the retention of %s is about %s", back, f.Table, when.Short(kept))
	default:
		p.note(adapter.Unknown, "retention", "",
			"no row from the day before the start, %s ago, shows that the table reaches that far", back)
		if p.isBlank {
			p.shareNoRows()
		}
	}
}

// checkClock compares the instance's clock with this host's.
func (p *preflight) checkClock() {
	clock := p.Source.Clock()
	skew := clock.Claimed().Sub(time.Now().Round(0)).Truncate(time.Second)
	way := "ahead of"
	if skew < 0 {
		way = "behind"
	}
	switch {
	case !clock.Known():
		p.note(adapter.Unknown, "clock", "", "no page came with the instance's time")
	case skew.Abs() > maxSkew:
		p.note(adapter.Warn, "clock",
			"set this host's clock, and any gateway's, by NTP; collection goes by the times of the instance's rows",
			"clock skew: the instance is %s %s this host", when.Short(skew.Abs()), way)
	default:
		p.note(adapter.Pass, "clock", "", "the skew between the instance and this host is %s", when.Short(skew.Abs()))
	}
}
