package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
)

// receipts is the evidence of the state file: the receipts, and after them the
// versions that the feed still remembers one by one.
type receipts struct {
	store *state.Store // nil if there is no file
	file  string
	times *when.Range // all that is verified

	// These are of the feed that is being compared.
	feed       *plan.Feed
	window     when.Range
	remembered map[int64][]state.Version // of the window, by the start of their minute
	losses     []state.Loss              // that no part has taken yet
}

func (*receipts) canJudge(f *plan.Feed) bool { return !catalog.IsUpdateTime(f.TimeField) }

func (e *receipts) load(f *plan.Feed) error {
	e.feed, e.window, e.remembered = f, when.Range{}, map[int64][]state.Version{}
	saved, err := e.store.Load(f.Key, func(v state.Version) {
		e.remembered[v.At-v.At%60] = append(e.remembered[v.At-v.At%60], v)
	})
	if err != nil {
		return err
	}
	if saved != nil && (saved.Table != f.Table || saved.TimeField != f.TimeField) {
		return fmt.Errorf("its receipts are of %s by %s: verify with the service's own config", saved.Table, saved.TimeField)
	}
	if saved != nil && saved.ReceiptsFrom != 0 && saved.Filter == f.Identity {
		e.window = when.Range{From: max(saved.Floor, saved.ReceiptsFrom), To: saved.Head}
	}
	e.losses, err = e.store.Losses(f.Key)
	return err
}

func (e *receipts) compare(ctx context.Context, f *plan.Feed, r *reader.Reader, part when.Range) (*comparison, error) {
	runs, err := e.coverage(f, part)
	if err != nil {
		return nil, err
	}
	found, from := &comparison{}, part.From
	for _, run := range runs {
		if err := e.countUncovered(ctx, r, when.Range{From: from, To: run.times().From}, found); err != nil {
			return nil, err
		}
		if err := e.compareRun(ctx, r, run, part, found); err != nil {
			return nil, err
		}
		from = run.times().To
	}
	if err := e.countUncovered(ctx, r, when.Range{From: from, To: part.To}, found); err != nil {
		return nil, err
	}
	e.takeLosses(part, found)
	return found, nil
}

// coveredRun is minutes that follow on from each other.
type coveredRun struct {
	minutes      []proof.Minute
	alwaysHidden int // as far as rechecks have counted them
}

func (c coveredRun) times() when.Range {
	return when.Range{From: c.minutes[0].From, To: c.minutes[len(c.minutes)-1].To}
}

// coverage returns the minutes that reach into a part. A tally cannot be cut, so
// the first and last may reach out of it.
func (e *receipts) coverage(f *plan.Feed, part when.Range) (runs []coveredRun, err error) {
	if e.store == nil || part.IsEmpty() {
		return nil, nil
	}
	if e.feed != f {
		if err := e.load(f); err != nil {
			return nil, err
		}
	}
	add := func(m proof.Minute) {
		if len(runs) == 0 || runs[len(runs)-1].times().To != m.From {
			runs = append(runs, coveredRun{})
		}
		last := &runs[len(runs)-1]
		last.minutes = append(last.minutes, m)
	}
	saved, err := e.store.Receipts(f.Key, part)
	for _, receipt := range saved {
		if receipt.Filter != f.Identity {
			continue
		}
		for _, m := range proof.MinutesOf(receipt) {
			if m.Overlaps(part) {
				add(m)
			}
		}
		runs[len(runs)-1].alwaysHidden += receipt.Hidden
	}
	for rest := e.window.Intersect(part); !rest.IsEmpty(); rest.From = nextMultiple(rest.From, 60) {
		add(proof.Minute{Range: when.Range{From: rest.From, To: min(rest.To, nextMultiple(rest.From, 60))}})
	}
	return runs, err
}

func (e *receipts) countUncovered(ctx context.Context, r *reader.Reader, times when.Range, found *comparison) error {
	if times.IsEmpty() {
		return nil
	}
	why := "the feed had not begun or got there, was moved past it, or had another query"
	if e.store == nil {
		why = "there is no " + e.file + ", so check state_dir"
	}
	found.unknown(times, "no receipt covers some of it: "+why+"; --cloud needs no receipts")
	counted, err := r.Count(ctx, times)
	found.Rows += max(0, counted.Total)
	return err
}

func (e *receipts) compareRun(ctx context.Context, r *reader.Reader, run coveredRun, part when.Range, found *comparison) error {
	var shortfalls proof.Shortfalls
	hidden, err := proof.List(ctx, r, run.minutes, e.store.Mix, func(m proof.Minute) error {
		shortfalls.Add(m, e.compareMinute(m, part, found))
		if found.held > mostHeld && part.Width() > 3600 { // An old receipt has one tally for its hour.
			return errTooMuch
		}
		return nil
	})
	if err != nil {
		return err
	}
	found.Hidden += hidden

	if err := shortfalls.FindHidden(ctx, r, hidden-run.alwaysHidden); err != nil {
		return err
	}
	for _, s := range shortfalls.All {
		found.nowHidden += s.Hidden
		if s.Lacking > s.Hidden && rowsMayLeaveFilter(e.feed) {
			found.unknown(s.Range, "rows have gone, or no longer match the feed's query: --cloud can tell which")
		} else {
			found.Vanished += s.Lacking - s.Hidden
		}
	}
	return nil
}

// rowsMayLeaveFilter reports whether an honest update can take a row out of a feed.
// A feed that asks for rechecks vouches that it cannot.
func rowsMayLeaveFilter(f *plan.Feed) bool {
	return f.Filter.String() != "" && !catalog.IsLog(f.Table) && f.RecheckWindow == 0
}

// compareMinute takes in a minute's rows, and returns how many delivered ones it lacks.
func (e *receipts) compareMinute(m proof.Minute, part when.Range, found *comparison) (lacking int) {
	isOutside := func(key reader.Key) bool { return !part.Contains(key.At) }
	for _, key := range m.Keys {
		if !isOutside(key) {
			found.Rows++
		}
	}
	if m.HasKeyless {
		found.unknown(m.Intersect(part), "field ACLs hide the id or time of some rows")
		return 0
	}

	difference := proof.Compare(m, e.store.Mix)
	if e.window.Contains(m.From) {
		difference = e.explainByVersions(m)
	}
	if difference.Culprits == nil && difference.Appeared > 0 {
		found.Missing += difference.Appeared
		found.note("the receipts show that rows are missing, and not which: --cloud can name and resend them")
	}
	found.addMissing(slices.DeleteFunc(difference.Culprits, isOutside)...)
	return difference.Missing
}

// explainByVersions is exact, where a receipt has only a sum.
func (e *receipts) explainByVersions(m proof.Minute) (difference proof.Difference) {
	delivered := map[state.Version]bool{}
	for _, v := range e.remembered[m.From-m.From%60] {
		if m.Contains(v.At) {
			delivered[v] = true
		}
	}
	for _, key := range m.Keys {
		if !delivered[key.Version] {
			difference.Culprits = append(difference.Culprits, key)
		}
		delete(delivered, key.Version)
	}
	difference.Appeared, difference.Missing = len(difference.Culprits), len(delivered)
	return difference
}

// takeLosses adds what the feed has reported of a part, which the receipts do not show.
func (e *receipts) takeLosses(part when.Range, found *comparison) {
	dayStart := part.From - part.From%day
	line := e.times.Intersect(when.Range{From: dayStart, To: dayStart + day})
	e.losses = slices.DeleteFunc(e.losses, func(loss state.Loss) bool {
		if !loss.Overlaps(part) {
			return false
		}
		between := fmt.Sprintf("between %s and %s", when.Format(loss.From), when.Format(loss.To))
		if loss.InDoubt {
			found.unknown(loss.Intersect(part), "LimaCharlie dropped events "+between+", and did not say which: --cloud can tell")
			return false
		}
		if gone := loss.Vanished + loss.Hidden; gone > 0 {
			found.note(fmt.Sprintf("the feed has found %d row(s) gone or hidden %s", gone, between))
		}
		if loss.Dropped > 0 {
			found.note(fmt.Sprintf("%d row(s) %s were too large to deliver; only --cloud can tell whether they have been collected since", loss.Dropped, between))
		}
		if loss.Intersect(line) != loss.Range {
			found.unknown(loss.Intersect(part), "the receipts do not say on which side of the range's or day's end those rows lay: --cloud can tell")
			return false
		}
		found.Missing += loss.Dropped
		found.Vanished += loss.Vanished
		found.nowHidden += loss.Hidden
		found.Hidden = max(found.Hidden, found.nowHidden)
		return true
	})
}
