package proof

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
)

const day = 24 * 60 * 60

// Rechecker holds one feed's recent past against its receipts. Set the exported
// fields before the first call. One goroutine may use it.
type Rechecker struct {
	Reader *reader.Reader
	Outlet *outlet.Outlet // with a ledger of its own, which keeps no position
	Store  *state.Store
	Key    state.Key
	Label  string // of the receipts that were made under the Reader's selection; others are left alone
	Window time.Duration
	// Shipper reads the records to ship, which are only those that the feed wants now. It is nil if none is to ship.
	Shipper *reader.Reader
	// Amend is given each change of the receipts, once its events have acks.
	Amend func(state.Repair)

	expiry    Expiry
	countedTo int64 // where a recheck that failed goes on
	settledTo int64 // where the last one that finished ended
	spotFrom  int64 // where the next spot check begins
	spotRows  int   // what spot checks may list
	spotTurns int   // so far
	throttle  when.Throttle
}

// Recheck compares the window with the instance, ships the rows that have
// appeared in it, and reports each change. After a failure it keeps its place.
//
// Counts find rows that were added or deleted. They miss a row that was hidden,
// or swapped for another, so each recheck also makes a spot check.
func (r *Rechecker) Recheck(ctx context.Context) error {
	ctx = tableapi.WithPriority(ctx, tableapi.Recheck)
	began := r.Reader.Clock().Now().Unix()
	for _, look := range []check{r.countAll, r.spotCheck} {
		runs, err := r.load(ctx)
		if err != nil || len(runs) == 0 {
			return err
		}
		found := &findings{}
		errLooking := look(ctx, runs, found)
		if err := r.report(ctx, found); err != nil { // What was found before a failure is reported too.
			r.countedTo = 0 // The next recheck must find it again.
			return err
		}
		if errLooking != nil {
			return errLooking
		}
	}
	r.Store.Agree(r.Key, r.Label, when.Range{From: r.windowStart(began), To: r.countedTo}, began)
	r.settledTo = r.countedTo
	r.countedTo = 0
	return nil
}

// check is one way to look for changes in some runs of time. It adds them to the findings.
type check func(ctx context.Context, runs []stretches, found *findings) error

// Repair lists all of a range, and deals with its changes as a recheck does.
func (r *Rechecker) Repair(ctx context.Context, times when.Range) error {
	receipts, err := r.ownReceipts(times)
	if err != nil {
		return err
	}
	found := &findings{}
	for _, run := range stretchesOf(receipts, times) {
		if _, err := r.examine(ctx, run, found); err != nil {
			return err
		}
	}
	return r.report(ctx, found)
}

// ownReceipts returns the receipts of a range that were made under the reader's selection.
func (r *Rechecker) ownReceipts(times when.Range) ([]state.Receipt, error) {
	receipts, err := r.Store.Receipts(r.Key, times)
	return slices.DeleteFunc(receipts, func(receipt state.Receipt) bool { return receipt.Label != r.Label }), err
}

// windowStart returns where the window begins, less any time that the table may have emptied.
func (r *Rechecker) windowStart(now int64) int64 {
	return now - when.Seconds(catalog.WithinRetention(r.Reader.Spec().Table, r.Window))
}

// load returns the time to recheck, with all that has been reported taken into account.
func (r *Rechecker) load(ctx context.Context) ([]stretches, error) {
	if err := r.Outlet.Ledger.AwaitAcks(ctx); err != nil {
		return nil, err
	}
	if err := r.Store.TakeRepairs(r.Key); err != nil {
		return nil, err
	}
	now := r.Reader.Clock().Now().Unix()
	window := when.Range{From: now - when.Seconds(r.Window), To: math.MaxInt64}
	receipts, err := r.ownReceipts(window)
	if kept := when.Seconds(catalog.Retention(r.Reader.Spec().Table)); kept > 0 {
		mayBeEmptied := func(receipt state.Receipt) bool { return receipt.From < now-kept }
		receipts = slices.DeleteFunc(receipts, mayBeEmptied)
	}
	return stretchesOf(receipts, window), err
}
