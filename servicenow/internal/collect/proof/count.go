package proof

import (
	"context"
	"math"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// countAll counts the widest ranges that the instance can bear, oldest first, and looks into those that differ.
func (r *Rechecker) countAll(ctx context.Context, runs []stretches, found *findings) error {
	for _, run := range runs {
		rest := run.after(r.countedTo)
		for len(rest) > 0 {
			part := rest.first(r.Reader.CountReach(), math.MaxInt)
			counted, err := r.Reader.Count(ctx, part.times())
			if err != nil {
				return err
			}
			isCheapToList := r.Reader.CountReach() > 0 && part.expected() < r.Reader.PageRows()
			switch {
			case counted.Total != reader.Unknown:
				err = r.bisect(ctx, part, counted.Total, found)
			case isCheapToList:
				_, err = r.examine(ctx, part, found)
			default:
				r.warnOfNoCounts()
				return nil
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

func (r *Rechecker) warnOfNoCounts() {
	if r.throttle.Allow("no counts", when.Day) {
		r.Outlet.Log.Warn("the instance gives no usable counts, so each recheck covers only one page of ids in turn; " +
			"lc_adapter verify covers them all")
	}
}

// bisect narrows a difference in the count down by halves, until listing is the cheaper way.
func (r *Rechecker) bisect(ctx context.Context, s stretches, counted int, found *findings) error {
	if counted == s.expected() {
		return nil
	}
	if r.isWorthListing(s, counted) {
		_, err := r.examine(ctx, s, found)
		return err
	}

	// The first cut is where the last recheck ended. The likeliest cause is rows that ACLs have always hidden,
	// in the time that no recheck has seen yet.
	older, newer := s.split(r.settledTo)
	inOlder, err := r.Reader.Count(ctx, older.times())
	if err != nil || inOlder.Total == reader.Unknown {
		return err
	}
	if err := r.bisect(ctx, older, inOlder.Total, found); err != nil {
		return err
	}
	return r.bisect(ctx, newer, max(0, counted-inOlder.Total), found)
}

// isWorthListing reports whether listing some stretches, whose count differs, costs less than counting their halves.
func (r *Rechecker) isWorthListing(s stretches, counted int) bool {
	pageRows := r.Reader.PageRows()
	difference := max(counted-s.expected(), s.expected()-counted)

	cannotBeCut := len(s) == 1
	takesOneRequest := counted <= pageRows && s.times().Width() <= day
	differsOnEveryPage := difference*pageRows >= 2*counted // That is two rows a page, on average.
	return cannotBeCut || takesOneRequest || differsOnEveryPage
}
