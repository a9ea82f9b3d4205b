package reader

import (
	"context"
	"sync/atomic"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// Behind a gateway that adds sysparm_no_count, X-Total-Count covers one page and
// looks just like a real count. This file is the one place that decides whether
// to believe it. No other count leaves the package.

// countTrust is what X-Total-Count is known to cover.
type countTrust struct{ atomic.Int32 }

const (
	untriedCounts = iota
	wholeCounts
	pageCounts
)

func (t *countTrust) areWhole() bool { return t.Load() == wholeCounts }

// tryCounts finds out what counts cover, if that is not yet known and a query's
// page has counted some row. It asks for a page far past the end.
func (r *Reader) tryCounts(ctx context.Context, page *tableapi.Page, text string) error {
	if !r.needsTrying(page) {
		return nil
	}
	const farPastTheEnd = 10_000_000
	_, err := r.countPast(ctx, text, farPastTheEnd)
	return err
}

func (r *Reader) needsTrying(page *tableapi.Page) bool {
	return page.Total > 0 && r.counts.Load() == untriedCounts
}

// countPast takes a query that should match at least one row, and an offset past
// all of its rows. If the instance counts any, counts cover more than their page.
func (r *Reader) countPast(ctx context.Context, text string, offset int) (rows int, err error) {
	view := &tableapi.View{Fields: r.spec.IDField}
	page, err := r.get(ctx, tableapi.Request{Query: text, View: view, Limit: 1, Offset: offset, NoLink: true})
	if err != nil {
		return Unknown, err
	}
	defer page.Release()
	switch {
	case page.Total > 0 && page.Received == 0:
		r.counts.Store(wholeCounts)
		return page.Total, nil
	case page.Total == 0:
		r.counts.CompareAndSwap(untriedCounts, pageCounts)
	}
	return Unknown, nil
}

// believedTotal is a page's count if that is known to cover more than the page, and else Unknown.
func (r *Reader) believedTotal(page *tableapi.Page) int {
	if !r.counts.areWhole() {
		return Unknown
	}
	return page.Total
}

// HasCounts reports whether the instance counts a range in a way that can be believed.
// If it does not, a row that is gone cannot be told from one that is hidden.
func (r *Reader) HasCounts(ctx context.Context, times when.Range) (bool, error) {
	times.To = min(times.To, times.From+60) // What a count covers does not depend on its width.
	s, err := r.Sample(ctx, Question{
		Query:   r.spec.Filter.And(r.within(times)),
		Columns: []string{r.spec.IDField},
		Limit:   1,
	})
	return s.Total != Unknown, err
}
