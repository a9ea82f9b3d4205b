package proof

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
)

const (
	day = 24 * 60 * 60
	// manyPages take spot checks more than a day to get round.
	manyPages = 24
)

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
	Amend func(state.Mending)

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
	for _, check := range []func(context.Context, []stretches, *findings) error{r.countAll, r.spotCheck} {
		runs, err := r.load(ctx)
		if err != nil || len(runs) == 0 {
			return err
		}
		found := &findings{}
		errCheck := check(ctx, runs, found)
		if err := r.report(ctx, found); err != nil {
			r.countedTo = 0 // What it found is still to be reported.
			return err
		}
		if errCheck != nil {
			return errCheck
		}
	}
	r.Store.Agree(r.Key, r.Label, when.Range{From: r.windowStart(began), To: r.countedTo}, began)
	r.settledTo, r.countedTo = r.countedTo, 0
	return nil
}

// Mend lists all of a range, and deals with its changes as a recheck does.
func (r *Rechecker) Mend(ctx context.Context, times when.Range) error {
	receipts, err := r.Store.Receipts(r.Key, times)
	if err != nil {
		return err
	}
	found := &findings{}
	for _, run := range stretchesOf(slices.DeleteFunc(receipts, func(receipt state.Receipt) bool { return receipt.Label != r.Label }), times) {
		if _, err := r.examine(ctx, run, found); err != nil {
			return err
		}
	}
	return r.report(ctx, found)
}

// windowStart leaves out the time that the table may have emptied.
func (r *Rechecker) windowStart(now int64) int64 {
	return now - when.Seconds(catalog.WithinRetention(r.Reader.Spec().Table, r.Window))
}

// load returns the time to recheck, with all that has been reported taken into account.
func (r *Rechecker) load(ctx context.Context) ([]stretches, error) {
	if err := r.Outlet.Ledger.AwaitAcks(ctx); err != nil {
		return nil, err
	}
	if err := r.Store.TakeMendings(r.Key); err != nil {
		return nil, err
	}
	now := r.Reader.Clock().Now().Unix()
	window := when.Range{From: now - when.Seconds(r.Window), To: math.MaxInt64}
	receipts, err := r.Store.Receipts(r.Key, window)
	kept := when.Seconds(catalog.Retention(r.Reader.Spec().Table))
	receipts = slices.DeleteFunc(receipts, func(receipt state.Receipt) bool {
		return receipt.Label != r.Label || kept > 0 && receipt.From < now-kept
	})
	return stretchesOf(receipts, window), err
}

// countAll counts the widest ranges that the instance can bear, oldest first.
func (r *Rechecker) countAll(ctx context.Context, runs []stretches, found *findings) error {
	for _, rest := range runs {
		rest = slices.DeleteFunc(slices.Clone(rest), func(s stretch) bool { return s.minutes[len(s.minutes)-1].To <= r.countedTo })
		for len(rest) > 0 {
			part := rest.first(r.Reader.CountReach(), math.MaxInt)
			c, err := r.Reader.Count(ctx, part.times())
			if err != nil {
				return err
			}
			switch {
			case c.Total != reader.Unknown:
				err = r.bisect(ctx, part, c.Total, found)
			case r.Reader.CountReach() > 0 && part.expected() < r.Reader.PageRows(): // Listing it is as cheap as counting.
				_, err = r.examine(ctx, part, found)
			default:
				return r.doWithoutCounts()
			}
			if err != nil {
				return err
			}
			r.countedTo = part.times().To
			rest = rest[len(part):]
		}
	}
	return nil
}

func (r *Rechecker) doWithoutCounts() error {
	if r.throttle.Allow("no counts", when.Day) {
		r.Outlet.Log.Warn("the instance gives no usable counts, so each recheck covers only one page of ids in turn; lc_adapter verify covers them all")
	}
	return nil
}

// bisect narrows a difference in the count down, until listing is the cheaper way.
func (r *Rechecker) bisect(ctx context.Context, s stretches, counted int, found *findings) error {
	pageRows := r.Reader.PageRows()
	difference := max(counted-s.expected(), s.expected()-counted)
	if difference == 0 {
		return nil
	}
	if len(s) == 1 || counted <= pageRows && s.times().Width() <= day || difference*pageRows >= 2*counted {
		_, err := r.examine(ctx, s, found)
		return err
	}
	// The likeliest cause is rows that ACLs have always hidden, in time that no recheck has seen yet.
	older, newer := s.split(r.settledTo)
	c, err := r.Reader.Count(ctx, older.times())
	if err != nil || c.Total == reader.Unknown {
		return err
	}
	if err := r.bisect(ctx, older, c.Total, found); err != nil {
		return err
	}
	return r.bisect(ctx, newer, max(0, counted-c.Total), found)
}

// countPart counts from the start of some page onwards. A delete and an insert
// that cancel out in the whole count show here if they lie on either side of it.
// The next whole count then finds the other.
func (r *Rechecker) countPart(ctx context.Context, runs, pages []stretches, found *findings) error {
	_, share := math.Modf(float64(r.spotTurns/2) * math.Phi) // Its multiples spread evenly.
	from := pages[int(share*float64(len(pages)))].times().From
	run := runs[slices.IndexFunc(runs, func(run stretches) bool { return run.times().Contains(from) })]
	rest := run[slices.IndexFunc(run, func(one stretch) bool { return one.minutes[0].From == from }):]
	part := rest.first(r.Reader.CountReach(), math.MaxInt)
	c, err := r.Reader.Count(ctx, part.times())
	if err != nil || c.Total == reader.Unknown {
		return err
	}
	return r.bisect(ctx, part, c.Total, found)
}

// spotCheck lists the next page of ids. If that has changed, so may its
// neighbours have: it goes on both ways, so that one cause makes one event.
func (r *Rechecker) spotCheck(ctx context.Context, runs []stretches, found *findings) error {
	pageRows := r.Reader.PageRows()
	widest := min(day, cmp.Or(r.Reader.CountReach(), day)) // A listing is counted too.
	var pages []stretches
	for _, rest := range runs {
		for len(rest) > 0 {
			page := rest.first(widest, pageRows-pageRows/10)
			rest = rest[len(page):]
			if page.expected() > 0 {
				pages = append(pages, page)
			}
		}
	}
	if len(pages) == 0 {
		return nil
	}
	r.spotTurns++
	if len(pages) > manyPages && r.spotTurns%2 == 0 && r.Reader.CountReach() > 0 {
		return r.countPart(ctx, runs, pages, found)
	}
	turn := max(0, slices.IndexFunc(pages, func(page stretches) bool { return page.times().To > r.spotFrom }))
	if r.spotFrom == 0 { // So that single runs do not all list the same page.
		turn = rand.IntN(len(pages)) //nolint:gosec // It is a sample, not a secret.
	}
	r.spotFrom = pages[turn].times().From
	r.spotRows += pageRows
	if r.spotRows < pages[turn].expected() { // A stretch of several pages waits for as many rechecks.
		return nil
	}
	r.spotRows, r.spotFrom = 0, pages[turn].times().To
	if turn == len(pages)-1 { // The last page keeps growing, so its end would never be passed.
		r.spotFrom = pages[0].times().From
	}

	hasChanged, err := r.examine(ctx, pages[turn], found)
	for _, way := range []int{-1, +1} {
		goOn := hasChanged
		for i := turn + way; goOn && err == nil && 0 <= i && i < len(pages); i += way {
			goOn, err = r.examine(ctx, pages[i], found)
		}
	}
	return err
}
