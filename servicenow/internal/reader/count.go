package reader

import (
	"context"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// Unknown stands for a count that cannot be had or cannot be believed.
const Unknown = tableapi.Unknown

// Census is the instance's count of a range, hidden rows included, and its newest row.
type Census struct {
	Total  int  // or Unknown
	Newest *Key // nil if there is none, or ACLs hide it
}

// Count counts the rows in a range, in as many requests as CountReach calls for.
func (r *Reader) Count(ctx context.Context, times when.Range) (Census, error) {
	return r.CountWhere(ctx, times, "")
}

// CountWhere is Count for the rows that also meet a condition.
func (r *Reader) CountWhere(ctx context.Context, times when.Range, condition string) (Census, error) {
	var all Census
	for !times.IsEmpty() {
		reach := r.CountReach()
		if reach == 0 {
			return Census{Total: Unknown}, nil
		}
		part := when.Range{From: max(times.From, times.To-reach), To: times.To}
		c, err := r.countOnce(ctx, part, condition)
		if err != nil || c.Total == Unknown {
			return Census{Total: Unknown}, err
		}
		if all.Total == 0 {
			all.Newest = c.Newest
		}
		all.Total += c.Total
		times.To = part.From
	}
	return all, nil
}

// CountReach is the most seconds that one request will count. It is 0 for an
// instance that cannot count even a minute.
func (r *Reader) CountReach() int64 { return r.countReach.limit() }

func (r *Reader) countOnce(ctx context.Context, times when.Range, condition string) (Census, error) {
	text := r.spec.Filter.And(r.within(times), condition)
	if r.hasTime() {
		text = query.Join(text, "ORDERBYDESC"+r.spec.TimeField)
	}
	page, err := r.get(ctx, tableapi.Request{Query: text, View: r.keys, Limit: 1, NoLink: true})
	if tookTooLong(err) && r.hasTime() {
		r.countReach.fail(times.Width())
	}
	if err != nil {
		return Census{}, err
	}
	defer page.Release()
	r.countReach.succeed(times.Width())
	r.sizer.grow()

	if page.Total > 0 && r.client.Counts() == tableapi.UntriedCounts {
		if _, err := r.CountsAreWhole(ctx, text); err != nil {
			return Census{}, err
		}
	}
	page.Rows = page.Rows[:min(1, len(page.Rows))]
	c := Census{Total: r.believedTotal(page)}
	if _, err := r.validatePage(page, Slice{Range: times}, Selection{Keys: true}); err != nil {
		return Census{}, err
	}
	if len(page.Rows) > 0 && page.Rows[0].HasKey() {
		c.Newest = new(KeyOf(page, page.Rows[0]))
	}
	return c, nil
}

// believedTotal is a page's count if that is known to cover more than the page, and else Unknown.
func (r *Reader) believedTotal(page *tableapi.Page) int {
	if r.client.Counts() != tableapi.WholeCounts {
		return Unknown
	}
	return page.Total
}

const (
	narrowestCount = 60 // seconds; below it, listing is the cheaper way
	firstRest      = 30 * time.Minute
	longestRest    = 24 * time.Hour
)

// countReach remembers how wide a range the instance can count within its time
// quota. A count that fails there costs it a thread for a minute, so a wider one
// is tried again only after a rest, which doubles each time.
type countReach struct {
	most int64

	mu         sync.Mutex
	seconds    int64
	borne      int64 // the widest that has succeeded since the last that was too wide
	rest       time.Duration
	restsUntil time.Time
	isTrying   bool // seconds has been doubled, and not yet borne
}

func newCountReach(most int64) *countReach {
	return &countReach{most: most, seconds: most, rest: firstRest}
}

func (c *countReach) limit() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.seconds < c.most && !c.isTrying && time.Now().After(c.restsUntil) {
		c.seconds = min(c.most, max(narrowestCount, 2*c.seconds))
		c.isTrying = true
	}
	return c.seconds
}

func (c *countReach) succeed(width int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.borne = max(c.borne, width)
	if width >= c.seconds {
		c.isTrying = false
	}
}

func (c *countReach) fail(width int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasBorne := width <= c.borne
	c.borne = min(c.borne, width/2)
	if wasBorne { // It may be chance, so it gets one more try.
		return
	}
	c.seconds = max(narrowestCount, min(c.seconds, width/2))
	if width <= narrowestCount {
		c.seconds = 0
	}
	if c.isTrying {
		c.rest = min(2*c.rest, longestRest)
	}
	c.restsUntil, c.isTrying = time.Now().Add(c.rest), false
}
