package verify

import (
	"cmp"
	"context"
	"errors"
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
	store  *state.Store // nil if there is no file
	source *reader.Source
	file   string
	times  *when.Range // all that is verified

	// These are of the feed that is being compared.
	feed       *plan.Feed
	selections map[string]proof.Selection // by label
	readers    map[string]*reader.Reader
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
	*e = receipts{store: e.store, source: e.source, file: e.file, times: e.times, readers: map[string]*reader.Reader{}, remembered: map[int64][]state.Version{}}
	if err := e.store.TakeMendings(f.Key); err != nil {
		return err
	}
	remember := func(v state.Version) { e.remembered[v.At-v.At%60] = append(e.remembered[v.At-v.At%60], v) }
	saved, err := e.store.Load(f.Key, remember)
	if err != nil {
		return err
	}
	e.store.TakeSeen(f.Key, func(versions []state.Version) {
		for _, v := range versions {
			remember(v)
		}
	})
	if saved != nil && !saved.Reset && (saved.Table != f.Table || saved.TimeField != f.TimeField) {
		return fmt.Errorf("its receipts are of %s by %s: verify with the service's own config", saved.Table, saved.TimeField)
	}
	stored, errStored := e.store.Selections(f.Key)
	if saved != nil && saved.ReceiptsFrom != 0 {
		e.window = state.Receipt{
			Range: when.Range{From: max(saved.Floor, saved.ReceiptsFrom), To: saved.Head}, Made: saved.Polled, Agreed: saved.Polled,
			Label: state.LabelOf(state.Selection{Table: saved.Table, TimeField: saved.TimeField, Filter: saved.Filter}, stored),
		}
	}
	var errSelections, errLosses error
	e.selections, errSelections = proof.SelectionsOf(f, e.store)
	e.losses, errLosses = e.store.Losses(f.Key)
	if err = errors.Join(errStored, errSelections, errLosses); err == nil {
		e.feed = f
	}
	return err
}

// readerOf returns the one reader of a selection, which learns how much the instance can bear.
func (e *receipts) readerOf(label string) *reader.Reader {
	if e.readers[label] == nil {
		e.readers[label] = e.source.Reader(e.selections[label].Spec)
	}
	return e.readers[label]
}

func (e *receipts) expiryOf(r *reader.Reader) *proof.Expiry {
	if e.expiries == nil {
		e.expiries = map[*reader.Reader]*proof.Expiry{}
	}
	e.expiries[r] = cmp.Or(e.expiries[r], &proof.Expiry{Reader: r})
	return e.expiries[r]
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

// coverage returns the minutes that reach into a part. A tally cannot be cut, so
// the first and last may reach out of it.
func (e *receipts) coverage(f *plan.Feed, part when.Range) (runs []coveredRun, err error) {
	if err := e.load(f); err != nil || e.store == nil || part.IsEmpty() {
		return nil, err
	}
	add := func(receipt state.Receipt, minutes []proof.Minute) {
		minutes = slices.DeleteFunc(minutes, func(m proof.Minute) bool { return !m.Overlaps(part) })
		if _, isKnown := e.selections[receipt.Label]; !isKnown || len(minutes) == 0 {
			return
		}
		if n := len(runs); n == 0 || runs[n-1].times().To != minutes[0].From || runs[n-1].label != receipt.Label {
			runs = append(runs, coveredRun{label: receipt.Label})
		}
		last := &runs[len(runs)-1]
		last.minutes, last.receipts = append(last.minutes, minutes...), append(last.receipts, receipt)
	}
	saved, err := e.store.Receipts(f.Key, part)
	window := e.window
	for _, receipt := range saved {
		add(receipt, proof.MinutesOf(receipt))
		window.From = max(window.From, receipt.To) // A feed that has been moved back has both, and the receipts came first.
	}
	var minutes []proof.Minute
	for rest := window.Intersect(part); !rest.IsEmpty(); rest.From = nextMultiple(rest.From, 60) {
		minutes = append(minutes, proof.Minute{Range: when.Range{From: rest.From, To: min(rest.To, nextMultiple(rest.From, 60))}})
	}
	add(window, minutes)
	return runs, err
}

func (e *receipts) countUncovered(ctx context.Context, r *reader.Reader, times when.Range, found *comparison) error {
	if times.IsEmpty() {
		return nil
	}
	why := "the feed had not begun or got there, was moved past it, or read it under a query that state of format 2 did not keep (verify with that query)"
	if e.store == nil {
		why = "there is no " + e.file + ", so check state_dir"
	}
	found.unknown(times, "no receipt covers some of it: "+why+"; --cloud needs no receipts")
	counted, err := r.Count(ctx, times)
	found.Rows += max(0, counted.Total)
	return err
}
