package proof

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// manyPages take spot checks more than a day to get round.
const manyPages = 24

// spotCheck lists the next page of ids. On a large table, every other turn counts a part of the window instead.
func (r *Rechecker) spotCheck(ctx context.Context, runs []stretches, found *findings) error {
	pages := r.pagesOf(runs)
	if len(pages) == 0 {
		return nil
	}
	r.spotTurns++
	isTurnToCount := len(pages) > manyPages && r.spotTurns%2 == 0
	if isTurnToCount && r.Reader.CountReach() > 0 {
		return r.countPart(ctx, runs, pages, found)
	}
	turn, isDue := r.nextPage(pages)
	if !isDue {
		return nil
	}
	return r.examineAround(ctx, pages, turn, found)
}

// pagesOf cuts the runs into parts that one request can list, and leaves out the empty ones.
func (r *Rechecker) pagesOf(runs []stretches) (pages []stretches) {
	pageRows := r.Reader.PageRows()
	maxRows := pageRows - pageRows/10                      // That leaves room for rows that have appeared.
	widest := min(day, cmp.Or(r.Reader.CountReach(), day)) // A listing is counted too.
	for _, rest := range runs {
		for len(rest) > 0 {
			page := rest.first(widest, maxRows)
			rest = rest[len(page):]
			if page.expected() > 0 {
				pages = append(pages, page)
			}
		}
	}
	return pages
}

// nextPage returns the page whose turn it is, and moves on. Each recheck may list one request's rows,
// so a page that is one stretch of many rows is not due until it has waited for as many rechecks.
func (r *Rechecker) nextPage(pages []stretches) (turn int, isDue bool) {
	if r.spotFrom == 0 { // So that single runs do not all list the same page.
		turn = rand.IntN(len(pages)) //nolint:gosec // It is a sample, not a secret.
	} else {
		isAhead := func(page stretches) bool { return page.times().To > r.spotFrom }
		turn = max(0, slices.IndexFunc(pages, isAhead))
	}
	page := pages[turn]

	r.spotRows += r.Reader.PageRows()
	if r.spotRows < page.expected() {
		r.spotFrom = page.times().From
		return turn, false
	}
	r.spotRows = 0
	r.spotFrom = page.times().To
	if turn == len(pages)-1 { // The last page keeps growing, so its end would never be passed.
		r.spotFrom = pages[0].times().From
	}
	return turn, true
}

// examineAround examines one page. If that has changed, it goes on both ways for as long as the pages have,
// so that one cause makes one event.
func (r *Rechecker) examineAround(ctx context.Context, pages []stretches, turn int, found *findings) error {
	hasChanged, err := r.examine(ctx, pages[turn], found)
	if err != nil || !hasChanged {
		return err
	}
	earlier, later := slices.Clone(pages[:turn]), pages[turn+1:]
	slices.Reverse(earlier)
	if err := r.examineWhileChanged(ctx, earlier, found); err != nil {
		return err
	}
	return r.examineWhileChanged(ctx, later, found)
}

func (r *Rechecker) examineWhileChanged(ctx context.Context, pages []stretches, found *findings) error {
	for _, page := range pages {
		hasChanged, err := r.examine(ctx, page, found)
		if err != nil || !hasChanged {
			return err
		}
	}
	return nil
}

// countPart counts from the start of some page onwards. A delete and an insert that cancel out in the whole count
// show here, if they lie on either side of that start. The next whole count then finds the other.
func (r *Rechecker) countPart(ctx context.Context, runs, pages []stretches, found *findings) error {
	// The fractional parts of the golden ratio's multiples spread evenly between 0 and 1.
	_, share := math.Modf(float64(r.spotTurns/2) * math.Phi)
	from := pages[int(share*float64(len(pages)))].times().From

	run := runs[slices.IndexFunc(runs, func(run stretches) bool { return run.times().Contains(from) })]
	part := run.after(from).first(r.Reader.CountReach(), math.MaxInt)
	counted, err := r.Reader.Count(ctx, part.times())
	if err != nil || counted.Total == reader.Unknown {
		return err
	}
	return r.bisect(ctx, part, counted.Total, found)
}
