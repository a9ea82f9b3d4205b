package enrich

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	// An event waits for pollsToWait polls, within these bounds, and is then judged by what is known.
	pollsToWait  = 5
	shortestWait = 10 * time.Second
	longestWait  = 5 * time.Minute
	// longestSilence is how long it waits if the instance answers nothing at all.
	longestSilence = time.Hour
	// longestOverdue is how long an answer that would add an alert is still looked for.
	longestOverdue = when.Day
	// longestPause is between two tries.
	longestPause = time.Minute

	// A run that ends waits less, and gives its last try little time.
	longestWaitAtEnd = 30 * time.Second
	lastTryLimit     = 5 * time.Second
)

// Send ships a batch of the adapter's own events.
type Send func(delivery.Batch)

// patience is how long an event waits for its answers.
func (e *Enricher) patience() time.Duration {
	return min(max(pollsToWait*e.plan.PollInterval, shortestWait), longestWait)
}

func (e *Enricher) firstPause() time.Duration { return min(e.plan.RetryBaseDelay, longestPause) }

// KeepJudging judges the waiting events again as their answers come, until ctx ends.
func (e *Enricher) KeepJudging(ctx context.Context, send Send) {
	pause := e.firstPause()
	for {
		if e.waiting.isEmpty() {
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

// FinishJudging is for an adapter that will not run again soon.
// It judges each waiting event, with its answers or without.
// If it may linger, it first gives an outage some time to end.
func (e *Enricher) FinishJudging(ctx context.Context, mayLinger bool, send Send) {
	if mayLinger {
		e.linger(ctx, send)
	}
	lastTry, cancel := context.WithTimeout(ctx, lastTryLimit)
	defer cancel()
	e.judgeAgain(lastTry, true, send)
}

func (e *Enricher) linger(ctx context.Context, send Send) {
	ctx, cancel := context.WithTimeout(ctx, min(e.patience(), longestWaitAtEnd))
	defer cancel()
	isUnjudged := func(w *waitingRow) bool { return !w.IsOverdue }
	for slices.ContainsFunc(e.waiting.unsent(), isUnjudged) {
		if when.Sleep(ctx, e.firstPause()) != nil {
			return
		}
		e.judgeAgain(ctx, false, send)
	}
}

// hasWaitedEnough counts only the time in which the instance has answered others,
// as no row is read during a whole outage either.
func (e *Enricher) hasWaitedEnough(w *waitingRow) bool {
	since := w.Since
	if w.isOfEarlierRun {
		since = e.waiting.opened
	}
	return e.source.LastAnswer().Sub(since) >= e.patience() || time.Since(since).Abs() >= longestSilence
}

// retry is a waiting event, and the row in which it gets its answers.
type retry struct {
	*row
	waiting *waitingRow
}

func rowsOf(retries []retry) []*row {
	rows := make([]*row, len(retries))
	for i, r := range retries {
		rows[i] = r.row
	}
	return rows
}

// judgeAgain makes one try for all waiting events, and sends the verdicts that they did not get when they shipped.
func (e *Enricher) judgeAgain(ctx context.Context, isLastTry bool, send Send) {
	retriesByFeed := map[string][]retry{}
	isAnyDue := false
	for _, w := range e.waiting.unsent() {
		isDue := !w.IsOverdue && (isLastTry || e.hasWaitedEnough(w))
		isAnyDue = isAnyDue || isDue
		mayWait := !w.IsOverdue && !isDue
		retriesByFeed[w.Feed] = append(retriesByFeed[w.Feed], retry{row: w.asRow(mayWait), waiting: w})
	}

	asking := ctx
	if isAnyDue { // It gets one real try before it is judged without its answers.
		e.source.EndRests()
	} else {
		var cancel context.CancelFunc
		asking, cancel = context.WithTimeout(lookup.InBackground(ctx), e.patience())
		defer cancel()
	}

	result := newVerdicts(isLastTry && !e.isDurable)
	for name, retries := range retriesByFeed {
		table := e.lookUpAgain(asking, name, retries)
		if isCutShort := ctx.Err() != nil && !isLastTry; isCutShort {
			continue
		}
		settled := slices.DeleteFunc(retries, result.keepsWaiting)
		e.runAgain(asking, gatheringSteps, table, settled)
		for _, r := range settled {
			result.settle(r)
		}
	}
	e.sendVerdicts(result, send)
}

// lookUpAgain returns the table of a feed. For a feed that the config no longer has, it looks nothing up.
func (e *Enricher) lookUpAgain(ctx context.Context, feed string, retries []retry) *catalog.Table {
	f := e.feedNamed(feed)
	if f == nil {
		return &catalog.Table{}
	}
	for _, r := range retries {
		r.withheld = f.OwnRedactions
	}
	table := catalog.TableNamed(f.Table)
	e.runAgain(ctx, lookupSteps, table, retries)
	return table
}

func (e *Enricher) feedNamed(name string) *plan.Feed {
	return e.feedWhere(func(f *plan.Feed) bool { return f.Name == name })
}

func (e *Enricher) runAgain(ctx context.Context, steps []step, table *catalog.Table, retries []retry) {
	failures := guarded(rowsOf(retries), func(rows []*row) { e.run(ctx, steps, table, rows) })
	if len(failures) > 0 {
		const message = "some events are judged without their lookups, which failed"
		e.plan.Log().Error(message, "events", len(failures), "error", failures[0].Err)
	}
}

// sendVerdicts lets the judged rows go only once their events have acks.
func (e *Enricher) sendVerdicts(result *verdicts, send Send) {
	if len(result.judged) == 0 {
		return
	}
	e.waiting.markSent(result.judged)
	batch := delivery.Batch{Events: result.events, Release: func() { e.waiting.replace(result.judged) }}
	for feed, rows := range result.abandoned {
		batch.Events = append(batch.Events, e.gapOf(feed, rows))
	}
	if len(batch.Events) == 0 {
		batch.Release()
		return
	}
	send(batch)
}

// gapOf reports the rows of a feed that will never get their answers.
func (e *Enricher) gapOf(feed string, rows []*waitingRow) usp.Event {
	const detail = "%d row(s) have shipped, but a lookup that the rules need never had its answer, so they may miss them"
	gap := delivery.Notice{
		Type:     catalog.GapEvent,
		Adapter:  e.plan.Name,
		Feed:     feed,
		Reason:   delivery.EnrichmentFailed,
		Times:    when.Second(rows[0].Time.Unix()),
		Count:    len(rows),
		RecordID: rows[0].ID,
		Detail:   fmt.Sprintf(detail, len(rows)),
	}
	for _, w := range rows {
		gap.Times = gap.Times.Union(when.Second(w.Time.Unix()))
	}
	if f := e.feedNamed(feed); f != nil {
		gap.Table = f.Table
	}

	gap.Log(e.plan.Log().With("feed", feed))
	if e.OnGap != nil {
		e.OnGap(gap)
	}
	return gap.Event(e.source.Now())
}
