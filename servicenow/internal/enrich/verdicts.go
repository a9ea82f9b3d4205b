package enrich

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	// An event waits for some polls, and is then judged by what is known.
	pollsToWait  = 5
	shortestWait = 10 * time.Second
	longestWait  = 5 * time.Minute
	// longestSilence is how long it waits if the instance answers nothing at all.
	longestSilence = time.Hour
	// longestOverdue is how long an answer that would add an alert is still looked for.
	longestOverdue = when.Day

	longestPause = time.Minute // between two tries
	// A run that ends waits less, and gives its last try little time.
	longestWaitAtEnd = 30 * time.Second
	lastTryLimit     = 5 * time.Second
)

// Send ships a batch of the adapter's own events.
type Send func(delivery.Batch)

func (e *Enricher) patience() time.Duration {
	return min(max(pollsToWait*e.plan.PollInterval, shortestWait), longestWait)
}

func (e *Enricher) firstPause() time.Duration { return min(e.plan.RetryBaseDelay, longestPause) }

// KeepJudging judges the waiting events again as their answers come, until ctx ends.
func (e *Enricher) KeepJudging(ctx context.Context, send Send) {
	pause := e.firstPause()
	for {
		if !e.isAnyWaiting() {
			select {
			case <-e.waiting.arrived:
				pause = e.firstPause()
			case <-ctx.Done():
				return
			}
		}
		if when.Sleep(ctx, pause) != nil {
			return
		}
		e.judgeAgain(ctx, false, send)
		pause = min(2*pause, e.patience()/pollsToWait)
	}
}

// FinishJudging is for an adapter that will not run again soon. It judges each waiting event, with its answers or without.
// If it may linger, it first gives an outage some time to end.
func (e *Enricher) FinishJudging(ctx context.Context, mayLinger bool, send Send) {
	isUnjudged := func(w *waitingRow) bool { return !w.IsOverdue }
	lingering, stopLingering := context.WithTimeout(ctx, min(e.patience(), longestWaitAtEnd))
	defer stopLingering()
	for mayLinger && slices.ContainsFunc(e.unsent(), isUnjudged) && when.Sleep(lingering, e.firstPause()) == nil {
		e.judgeAgain(lingering, false, send)
	}

	lastTry, cancel := context.WithTimeout(ctx, lastTryLimit)
	defer cancel()
	e.judgeAgain(lastTry, true, send)
}

func (e *Enricher) isAnyWaiting() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.waiting.rows) > 0
}

// hasWaitedEnough counts only the time in which the instance has answered others, as no row is read during a whole outage either.
func (e *Enricher) hasWaitedEnough(w *waitingRow) bool {
	since := w.Since
	if w.isOfEarlierRun {
		since = e.waiting.opened
	}
	return e.source.LastAnswer().Sub(since) >= e.patience() || time.Since(since).Abs() >= longestSilence
}

// judgeAgain makes one try for all waiting events, and sends the verdicts that they did not get when they shipped.
func (e *Enricher) judgeAgain(ctx context.Context, isLastTry bool, send Send) {
	byFeed := map[string][]retrial{}
	isAnyDue := false
	for _, w := range e.unsent() {
		isDue := !w.IsOverdue && (isLastTry || e.hasWaitedEnough(w))
		isAnyDue = isAnyDue || isDue
		byFeed[w.Feed] = append(byFeed[w.Feed], retrial{waiting: w, row: w.asRow(!w.IsOverdue && !isDue)})
	}

	asking := ctx
	if isAnyDue {
		e.source.EndRests()
	} else {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(lookup.InBackground(ctx), e.patience())
		defer cancel()
	}

	keepsState := e.store != nil && e.store.HasFile()
	c := newCourt(isLastTry && !keepsState)
	for name, retrials := range byFeed {
		e.retry(asking, c, e.feedNamed(name), retrials, func() bool { return isLastTry || ctx.Err() == nil })
	}
	if len(c.outcomes) == 0 {
		return
	}
	e.markSent(c.outcomes)
	done := func() { e.replace(c.outcomes) }
	events := append(c.verdicts, e.gapsOf(c.abandoned)...)
	if len(events) == 0 {
		done()
		return
	}
	send(delivery.Batch{Events: events, Release: done})
}

// gapsOf returns a gap for each feed of which some rows will never get their answers.
func (e *Enricher) gapsOf(abandoned map[string][]*waitingRow) (gaps []usp.Event) {
	for feed, rows := range abandoned {
		gap := delivery.Notice{
			Type:     delivery.GapEvent,
			Adapter:  e.plan.Name,
			Feed:     feed,
			Reason:   delivery.EnrichmentFailed,
			Times:    when.Second(rows[0].Time.Unix()),
			Count:    len(rows),
			RecordID: rows[0].ID,
			Detail:   fmt.Sprintf("%d row(s) have shipped, but a lookup that the rules need never had its answer, so they may miss them", len(rows)),
		}
		for _, w := range rows {
			gap.Times = gap.Times.Union(when.Second(w.Time.Unix()))
		}
		gap.Log(e.plan.Log().With("feed", feed))
		gaps = append(gaps, gap.Event(e.source.Now()))
	}
	return gaps
}

// feedNamed returns nil for a feed that the config no longer has.
func (e *Enricher) feedNamed(name string) *plan.Feed {
	for _, f := range e.plan.Feeds {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// retrial is a waiting event, and the row in which it gets its answers.
type retrial struct {
	waiting *waitingRow
	row     *row
}

// asRow returns the event without what its lookups have added.
func (w *waitingRow) asRow(mayWait bool) *row {
	r := &row{
		Event:      &usp.Event{Type: w.Feed, Time: w.Time, Payload: w.Record},
		question:   w.Question,
		mayWait:    mayWait,
		hasShipped: true,
		isGathered: w.IsGathered,
	}
	r.remove(accessKey, aclKey, collectorKey, probeKey)
	if causeOf(r).Kind == cause.Pending {
		r.Payload = record.With(r.Payload, transform.ChangeKey, record.Without(r.value(transform.ChangeKey), "cause"))
	} else {
		r.question = nil
	}
	return r
}

// retry looks up again what the waiting events of one feed need, and settles those that need not wait any longer.
// mayConclude is false once a stop has cut the lookups short.
func (e *Enricher) retry(ctx context.Context, c *court, f *plan.Feed, retrials []retrial, mayConclude func() bool) {
	var rows []*row
	for _, t := range retrials {
		rows = append(rows, t.row)
	}
	if f != nil {
		for _, r := range rows {
			r.withheld = f.OwnRedactions
		}
		e.logFailures(guarded(rows, func(rows []*row) { e.lookUp(ctx, f.Table, rows) }))
	}
	if !mayConclude() {
		return
	}

	settled := slices.DeleteFunc(retrials, func(t retrial) bool {
		mayStillLook := t.waiting.IsOverdue && time.Since(t.waiting.Since) < longestOverdue && !c.isFinal
		return t.row.isOwed && (t.row.mayWait || mayStillLook)
	})
	rows = rows[:0]
	for _, t := range settled {
		rows = append(rows, t.row)
	}
	if f == nil || !catalog.IsLog(f.Table) {
		e.logFailures(guarded(rows, func(rows []*row) { e.noteChanges(ctx, rows) }))
	}
	for _, t := range settled {
		c.settle(t)
	}
}

func (e *Enricher) logFailures(failures []transform.Failure) {
	if len(failures) > 0 {
		e.plan.Log().Error("some events are judged without their lookups, which failed", "events", len(failures), "error", failures[0].Err)
	}
}
