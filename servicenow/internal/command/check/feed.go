package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const (
	// sampleRows is the most rows of a feed that are looked at.
	sampleRows = 100
	// recentSeconds is how far back the sample of a feed's own query goes.
	recentSeconds = 60 * 60
)

// checkFeeds checks each feed, and reports whether it got to the last one.
func (p *preflight) checkFeeds(ctx context.Context) bool {
	for _, f := range p.Feeds {
		// A swap tries an unchanged feed only until one feed has shown that the account works.
		if p.depth == forSwap && p.running[f].IsUnchanged && p.readable > 0 {
			continue
		}
		p.feed, p.isBlind = f, false
		err := p.checkFeed(ctx)
		p.countFeed(f, !p.isBlind)
		p.feed = nil
		if err != nil {
			p.note(adapter.Fail, "sign-in", "mend this and check again", "%v", err)
			p.refuse(err)
			p.note(adapter.Unknown, "feeds", "", "the feeds, the clock and the audit settings were not checked")
			return false
		}
	}
	if p.readable == 0 {
		p.noteNothingReadable()
	}
	return true
}

func (p *preflight) noteNothingReadable() {
	switch {
	case p.depth == forSwap && reader.IsRefusal(p.unreadable):
		p.failConfig(true, "table", "", "no feed can be read: %v", p.unreadable)
	case p.depth == forSwap && p.unreadable != nil:
		p.note(adapter.Fail, "table", "", "%v", p.unreadable)
		p.refuse(p.unreadable)
	case p.Preset != "":
		p.note(adapter.Fail, "table", "grant the account read access to them", plan.NoTables)
	}
}

// checkFeed checks one feed. It returns an error only if it is useless to try any other.
func (p *preflight) checkFeed(ctx context.Context) error {
	f := p.feed
	r := p.Source.Reader(f.Spec)

	sample, err := r.Peek(ctx, columnsToTry(f)...)
	if p.endsAllFeeds(err) {
		return err
	}
	p.noteOutcome(f.Table, err)
	if isReadable := p.judgeAccess(err); !isReadable {
		p.isBlind = !wasCancelledByInstance(err)
		return nil
	}
	if p.depth == forSwap {
		p.checkColumns(sample)
	} else {
		p.checkRows(ctx, r, sample)
	}
	return nil
}

// columnsToTry returns each column that a feed names or that a check needs, once.
func columnsToTry(f *plan.Feed) []string {
	columns := slices.Concat(
		f.KeyColumns(),
		f.Filter.Columns(),
		f.Fields,
		coverage.ExpectedColumns(f),
		strings.Fields(f.SortBy),
		f.Transforms.Fields(),
		strings.Fields(f.Kind.Traits(f).ChangeColumn),
	)
	if mayMissUpdates(f) {
		columns = append(columns, catalog.UpdatedOn)
	}
	return distinct.Sorted(columns)
}

// mayMissUpdates reports whether a feed ships each row once, although its rows may change.
// Logs only grow, and a preset has chosen its columns with care.
func mayMissUpdates(f *plan.Feed) bool {
	return f.TimeField == catalog.CreatedOn && !catalog.IsLog(f.Table) && !f.IsPreset
}

// checkRows runs the feed's own query, and makes the checks that need rows. The sample has some of any age.
func (p *preflight) checkRows(ctx context.Context, r *reader.Reader, sample reader.Sample) {
	f := p.feed
	now := p.Source.Clock().Now().Unix()
	recent, err := r.Sample(ctx, reader.Question{
		Query:   r.Query(when.Range{From: now - recentSeconds, To: now + 1}),
		Columns: columnsToTry(f),
		Limit:   min(sampleRows, f.PageSize),
	})
	if err != nil {
		p.note(adapter.Fail, "query", f.Remedy(err), "the feed's own query fails: %v", err)
		p.shareFailure("their own queries fail", err)
		p.isBlind = true
		return
	}
	sample.Rows = append(sample.Rows, recent.Rows...)
	p.isBlank = len(sample.Rows) == 0

	if isUsable := p.checkColumns(sample); !isUsable {
		return
	}
	if mayMissUpdates(f) && sample.Has(catalog.UpdatedOn) {
		p.note(adapter.Warn, "updates", "to ship each change, as Cribl does, set timestamp_field to sys_updated_on",
			"rows of %s can change, but on %s each ships only once", f.Table, catalog.CreatedOn)
		p.share("", "", "their rows can change, but on %s each ships only once", catalog.CreatedOn)
	}
	p.checkVolume(recent)
	p.checkHiddenRows(recent)
	p.checkResponseTime(recent)
	if f.FollowsTime() {
		p.checkRanges(ctx, r, sample)
		p.checkTimeless(ctx, r)
		p.checkRetention(ctx, r, sample)
	}
}

// wasLetIn reports whether the outcome of a request shows that the instance has accepted the account.
func wasLetIn(err error) bool {
	return err == nil || tableapi.Is(err, tableapi.NoTable) || wasCancelledByInstance(err)
}

// wasCancelledByInstance reports whether the instance itself has answered that a request asks too much.
func wasCancelledByInstance(err error) bool {
	return tableapi.TooHeavy(err) && tableapi.FailureIn(err).Status != 0
}

// endsAllFeeds reports whether the outcome of a feed's first request makes it useless to try another feed.
func (p *preflight) endsAllFeeds(err error) bool {
	if errors.Is(err, adapter.ErrCredentials) {
		return true
	}
	isOutage := !wasLetIn(err) && !tableapi.Is(err, tableapi.Forbidden)
	if !isOutage {
		return false
	}
	if p.depth == forSwap { // A feed that fails for the running adapter too says nothing about the new one.
		return !p.running[p.feed].IsFailing
	}
	return !p.isSignedIn && !tableapi.TooHeavy(err)
}

// judgeAccess notes the outcome of a feed's first request, and reports whether its table can be read.
func (p *preflight) judgeAccess(err error) (isReadable bool) {
	f := p.feed
	if wasLetIn(err) && !p.isSignedIn {
		p.isSignedIn = true
		p.note(adapter.Pass, "sign-in", "", "%s accepts auth=%s", p.Root, p.Auth)
		p.lastFinding().Feed = "" // It holds for all feeds.
	}
	if err == nil {
		p.readable++
		p.note(adapter.Pass, "table", "", "%s can be read", f.Table)
		return true
	}

	p.unreadable = err
	if wasCancelledByInstance(err) { // A poll would ask for less.
		p.readable++
	}
	isAbsent := tableapi.Is(err, tableapi.NoTable)
	if isAbsent && f.IsPreset {
		p.note(adapter.Warn, "table", "nothing, unless you need it",
			"this instance has no table %s, so the preset goes without it", withCost(f.Table))
		p.share(f.Table, "nothing, unless you need them; a table that is closed to web services may look the same",
			"this instance has no table for them, so the preset goes without them")
		return false
	}
	// Only an absent table stops a swap. Any other may be waiting for a grant.
	p.failConfig(isAbsent && p.stopsSwap(), "table", f.Remedy(err), "%s cannot be read: %v", withCost(f.Table), err)
	p.shareFailure("their tables cannot be read", err)
	return false
}
