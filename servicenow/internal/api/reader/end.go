package reader

import (
	"context"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// ACLs apply after the limit, and an instance may lower the limit without saying
// so. So a page that shows no row does not prove that a slice has ended. A count
// can prove it, or a Link header that names no next page. A gateway may drop
// both, and then the Aggregate API is asked, which has its count in the body.

const (
	// evidenceLife is how long it is believed that a way of finding the end works, or does not.
	evidenceLife = 30 * time.Minute
	// moments is how long it is believed where doubting costs only one request.
	moments = 10 * time.Second
	// maxSteps bounds the requests that are spent on one run of hidden rows while the instance's limit is unknown.
	maxSteps = 32
)

// endEvidence is what a reader has learnt about how the instance shows the end of a slice.
type endEvidence struct {
	mu          sync.Mutex
	longestPage int       // the most rows, hidden ones included, that one answer is known to have covered
	lastNext    time.Time // when a Link last named a next page
	lacksCount  bool      // the last page had no X-Total-Count

	aggregateWorked, aggregateRestsUntil time.Time
	probes                               when.Throttle
}

func (e *endEvidence) note(page *tableapi.Page, q tableapi.Request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.longestPage = max(e.longestPage, page.Received)
	e.lacksCount = page.Total == Unknown
	if page.HasNext {
		e.lastNext = time.Now()
		e.longestPage = max(e.longestPage, page.NextOffset-q.Offset)
	}
}

// minCap is the least that the instance's own limit on a page can be.
func (e *endEvidence) minCap() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(1, e.longestPage)
}

// linksWork reports whether a page without a next link is known to be the last.
func (r *Reader) linksWork() bool { return r.sawNextLink(evidenceLife) }

func (r *Reader) sawNextLink(within time.Duration) bool {
	r.ends.mu.Lock()
	defer r.ends.mu.Unlock()
	return !r.noLink.Load() && time.Since(r.ends.lastNext) < within
}

// isLastPage reports whether a page's want of a next link shows that its slice has
// ended. Reading on from a row is cheap, so one that has rows needs fresh evidence.
func (r *Reader) isLastPage(p *Piece) bool {
	return !p.HasNext && (r.sawNextLink(moments) || (p.Received == 0 && r.linksWork()))
}

// renewLinks follows a page that its slice fills exactly, which looks like a count of the
// page alone. A Link for one row of that slice rules this out for the next such pages too.
func (r *Reader) renewLinks(ctx context.Context, s Slice, sel Selection) error {
	if !r.ends.mayProbe("renewal", moments) {
		return nil
	}
	page, err := r.get(ctx, tableapi.Request{Query: r.query(s, sel), View: r.keys, Limit: 1})
	if err == nil {
		page.Release()
	}
	return err
}

func (e *endEvidence) mayProbe(topic string, every time.Duration) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.probes.Allow(topic, every)
}

// probeEnds asks for one row, to see whether a Link comes. If none does, it asks
// for many, to see how long a page can be. It does so at most once in evidenceLife.
func (r *Reader) probeEnds(ctx context.Context, s Slice, sel Selection) error {
	if r.linksWork() || !r.ends.mayProbe("ends", evidenceLife) {
		return nil
	}
	_, reach := r.sizer.limits(false)
	nearby := r.within(around(s.From, min(reach, day)))
	for _, q := range []tableapi.Request{
		{Query: r.query(s, sel), Limit: 1},
		{Query: nearby, Limit: 1},
		// Ids are scattered, and hidden rows come in runs.
		{Query: query.Join(nearby, "ORDERBY"+r.spec.IDField), Limit: r.PageRows(), NoCount: true},
	} {
		if r.linksWork() {
			return nil
		}
		q.View = r.keys
		page, err := r.get(ctx, q)
		if tableapi.TooHeavy(err) { // The steps are then shorter.
			return nil
		}
		if err != nil {
			return err
		}
		page.Release()
	}
	return nil
}

// stepOver returns how far to move the offset past a page that showed no row and
// had no next link, given the slice's count. The step is proven if no row can lie within it unread.
func (r *Reader) stepOver(total, limit int) (step int, isProven bool) {
	least := r.ends.minCap()
	step = min(limit, max(least, total/maxSteps))
	return step, step <= least
}

// countInBody returns the Aggregate API's count of a slice, if the headers give
// none. It is Unknown if they do, or if that API is closed to the account.
func (r *Reader) countInBody(ctx context.Context, s Slice, sel Selection) (int, error) {
	r.ends.mu.Lock()
	isResting := time.Now().Before(r.ends.aggregateRestsUntil)
	isNeeded := r.ends.lacksCount || r.counts.Load() == pageCounts
	r.ends.mu.Unlock()
	if isResting || !isNeeded || r.spec.AllDomains { // That API counts only the account's own domain.
		return Unknown, nil
	}
	text := r.spec.Filter.And(r.conditions(s, sel)...)
	page, err := r.get(ctx, tableapi.Request{Query: text, Aggregate: true})
	r.ends.mu.Lock()
	defer r.ends.mu.Unlock()
	switch {
	case err == nil:
		r.ends.aggregateWorked = time.Now()
		return page.Total, nil
	case time.Since(r.ends.aggregateWorked) < evidenceLife: // So this is likely to pass, and waiting loses nothing.
	case tableapi.Is(err, tableapi.Failed, tableapi.Forbidden, tableapi.NoTable, tableapi.TooLong), TookTooLong(err):
		r.ends.aggregateRestsUntil = time.Now().Add(evidenceLife)
		return Unknown, nil
	}
	return Unknown, err
}

// findEnd returns, as a piece without rows, all of a slice that is likely to be
// empty, or else the part of it that has been seen to hold no visible row.
func (r *Reader) findEnd(ctx context.Context, s Slice, sel Selection) (Piece, error) {
	total, err := r.countInBody(ctx, s, sel)
	if err != nil {
		return Piece{}, err
	}
	if total != Unknown && total <= s.offset {
		return Piece{Page: new(tableapi.Page), Range: s.Range}, nil
	}
	page, err := r.firstKeys(ctx, s, sel, tableapi.Request{Limit: widestPage})
	if err != nil {
		return Piece{}, err
	}
	if page.Received > 0 {
		return r.passHiddenRows(page, s, sel), nil
	}
	defer page.Release()
	if total == Unknown {
		if err := r.tryCounts(ctx, page, r.query(s, sel)); err != nil {
			return Piece{}, err
		}
		total = r.believedTotal(page)
	}

	ended := Piece{Page: new(tableapi.Page), Range: s.Range}
	goOn := func(step int) Piece {
		s.offset, s.emptyLimit = s.offset+step, 0
		return Piece{Page: ended.Page, Range: when.Range{From: s.From, To: s.From}, Rest: []Slice{s}}
	}
	switch {
	case page.HasNext:
		return goOn(max(1, page.NextOffset-s.offset)), nil
	case total == Unknown && page.Total > 0: // It is the count of this page's hidden rows.
		return goOn(page.Total), nil
	case total == Unknown && page.Total == 0, total != Unknown && total <= s.offset+r.ends.minCap():
		return ended, nil
	}
	if err := r.probeEnds(ctx, s, sel); err != nil {
		return Piece{}, err
	}
	if r.linksWork() {
		return ended, nil
	}
	if total == Unknown {
		ended.unproven = true
		return ended, nil
	}
	step, isProven := r.stepOver(total, widestPage)
	rest := goOn(step)
	rest.unproven = !isProven
	return rest, nil
}

// passHiddenRows takes a page of keys that shows a row, where a shorter page showed none. The
// slice goes on from that row's id if it can, because a delete would shift an offset past the row.
func (r *Reader) passHiddenRows(page *tableapi.Page, s Slice, sel Selection) Piece {
	firstSecond := rowsAt(page.Rows, s.From)
	if s.emptyLimit > 0 && !sel.Sorted && len(firstSecond) > 0 && idsAscend(page, firstSecond) {
		if id := string(page.ID(firstSecond[0])); id != s.first && r.canSeekTo(page, firstSecond[0]) {
			silence := silenceBefore(page, Slice{Range: when.Second(s.From), first: id})
			silence.Rest = append(silence.Rest, Whole(when.Range{From: s.From + 1, To: s.To})...)
			return silence
		}
	}
	s.offset, s.emptyLimit = s.offset+s.emptyLimit, 0
	return silenceBefore(page, s)
}
