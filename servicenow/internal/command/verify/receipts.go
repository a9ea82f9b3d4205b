package verify

import (
	"context"
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/proof"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// receipts is the evidence of the state file: the receipts, and after them the
// versions that the feed still remembers one by one.
type receipts struct {
	plan   *plan.Plan
	store  *state.Store // nil if there is no file
	source *reader.Source
	times  *when.Range // all that is verified

	loadedFeed
}

// loadedFeed is what the state file has of the feed that is being compared.
type loadedFeed struct {
	feed       *plan.Feed                 // nil until all of it has been loaded
	selections map[string]proof.Selection // by label
	readers    map[string]*reader.Reader  // likewise
	expiries   map[*reader.Reader]*proof.Expiry
	window     state.Receipt             // the time and label of the versions; it has no tallies
	remembered map[int64][]state.Version // by the start of their minute
	losses     []state.Loss
}

func (*receipts) canJudge(f *plan.Feed) bool { return f.HasFixedPast() }

// load reads what the file has of a feed, with what an earlier --resend has posted.
func (e *receipts) load(f *plan.Feed) error {
	if e.feed == f || e.store == nil {
		return nil
	}
	e.loadedFeed = loadedFeed{readers: map[string]*reader.Reader{}, remembered: map[int64][]state.Version{}}
	if err := e.store.TakeRepairs(f.Key); err != nil {
		return err
	}
	if err := e.loadWindow(f); err != nil {
		return err
	}
	var err error
	if e.selections, err = proof.SelectionsOf(e.plan, f, e.store); err != nil {
		return err
	}
	if e.losses, err = e.store.Losses(f.Key); err != nil {
		return err
	}
	e.feed = f
	return nil
}

// loadWindow reads the feed's late window, and the versions that it has delivered in it.
func (e *receipts) loadWindow(f *plan.Feed) error {
	saved, err := e.store.Load(f.Key, e.remember)
	if err != nil {
		return err
	}
	e.store.TakeSeen(f.Key, func(versions []state.Version) {
		for _, v := range versions {
			e.remember(v)
		}
	})
	if saved == nil {
		return nil
	}
	isOfOtherRows := saved.Table != f.Table || saved.TimeField != f.TimeField
	if isOfOtherRows && !saved.Reset {
		return fmt.Errorf("its receipts are of %s by %s: verify with the service's own config",
			saved.Table, saved.TimeField)
	}
	if saved.ReceiptsFrom == 0 { // The feed keeps no receipts.
		return nil
	}

	stored, err := e.store.Selections(f.Key)
	selection := state.Selection{Table: saved.Table, TimeField: saved.TimeField, Filter: saved.Filter}
	e.window = state.Receipt{
		Range:  when.Range{From: max(saved.Floor, saved.ReceiptsFrom), To: saved.Head},
		Label:  state.LabelOf(selection, stored),
		Made:   saved.Polled,
		Agreed: saved.Polled,
	}
	return err
}

func (e *receipts) remember(v state.Version) {
	start := startOf(v.At, minute)
	e.remembered[start] = append(e.remembered[start], v)
}

// readerOf returns the one reader of a selection, which learns how much the instance can bear.
func (e *receipts) readerOf(label string) *reader.Reader {
	if e.readers[label] == nil {
		e.readers[label] = e.source.Reader(e.selections[label].Spec)
	}
	return e.readers[label]
}

// expiryOf returns the one Expiry of a reader, which remembers the instance's settings.
func (e *receipts) expiryOf(r *reader.Reader) *proof.Expiry {
	if e.expiries == nil {
		e.expiries = map[*reader.Reader]*proof.Expiry{}
	}
	if e.expiries[r] == nil {
		e.expiries[r] = &proof.Expiry{Reader: r}
	}
	return e.expiries[r]
}

// compare lists the time that receipts cover, each run under the query by which it was read. The rest is unknown.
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
		own := r
		if !e.selections[run.label].IsCurrent {
			own = e.readerOf(run.label)
		}
		if err := e.compareRun(ctx, own, run, part, found); err != nil {
			return nil, err
		}
		from = run.times().To
	}
	if err := e.countUncovered(ctx, r, when.Range{From: from, To: part.To}, found); err != nil {
		return nil, err
	}
	e.addLosses(part, found)
	return found, nil
}

// coveredRun is minutes that follow on from each other, and were read under one selection.
type coveredRun struct {
	label    string
	minutes  []proof.Minute
	receipts []state.Receipt // to which they belong
}

func (c coveredRun) times() when.Range {
	return when.Range{From: c.minutes[0].From, To: c.minutes[len(c.minutes)-1].To}
}

func (c coveredRun) receiptOf(m proof.Minute) state.Receipt {
	return c.receipts[slices.IndexFunc(c.receipts, func(r state.Receipt) bool { return r.Contains(m.From) })]
}

// isInWindow reports whether a minute is known by its versions, and not by a receipt.
func isInWindow(m proof.Minute) bool { return m.Receipt == 0 }

// coverage returns the minutes that reach into a part, and of which the file has evidence.
// A tally cannot be cut, so the first and the last may reach out of the part.
func (e *receipts) coverage(f *plan.Feed, part when.Range) (runs []coveredRun, err error) {
	if err := e.load(f); err != nil {
		return nil, err
	}
	if e.store == nil || part.IsEmpty() {
		return nil, nil
	}
	saved, err := e.store.Receipts(f.Key, part)
	window := e.window
	for _, receipt := range saved {
		minutes := slices.DeleteFunc(proof.MinutesOf(receipt), func(m proof.Minute) bool { return !m.Overlaps(part) })
		runs = e.addToRuns(runs, receipt, minutes)
		// A feed that has been moved back has both receipts and versions of some time. The receipts came first.
		window.From = max(window.From, receipt.To)
	}
	return e.addToRuns(runs, window, minutesIn(window.Intersect(part))), err
}

// addToRuns adds some minutes of a receipt to the last run, or begins a new one.
// It leaves out those of a selection that cannot be read again.
func (e *receipts) addToRuns(runs []coveredRun, receipt state.Receipt, minutes []proof.Minute) []coveredRun {
	_, canBeRead := e.selections[receipt.Label]
	if !canBeRead || len(minutes) == 0 {
		return runs
	}
	n := len(runs)
	continuesLast := n > 0 && runs[n-1].label == receipt.Label && runs[n-1].times().To == minutes[0].From
	if !continuesLast {
		runs = append(runs, coveredRun{label: receipt.Label})
	}
	last := &runs[len(runs)-1]
	last.minutes = append(last.minutes, minutes...)
	last.receipts = append(last.receipts, receipt)
	return runs
}

// minutesIn cuts a range into minutes that belong to no receipt.
func minutesIn(times when.Range) (minutes []proof.Minute) {
	for !times.IsEmpty() {
		first := firstPart(times, minute)
		minutes = append(minutes, proof.Minute{Range: first})
		times.From = first.To
	}
	return minutes
}

// countUncovered marks time that no receipt covers as unknown, and counts its rows.
func (e *receipts) countUncovered(ctx context.Context, r *reader.Reader, times when.Range, found *comparison) error {
	if times.IsEmpty() {
		return nil
	}
	why := "the feed had not begun or got there, was moved past it, " +
		"or read it under a query that state of format 2 did not keep (verify with that query)"
	if e.store == nil {
		why = "there is no " + e.plan.StateFile + ", so check state_dir"
	}
	found.markUnknown(times, "no receipt covers some of it: "+why+"; --cloud needs no receipts")
	counted, err := r.Count(ctx, times)
	found.Rows += max(0, counted.Total)
	return err
}
