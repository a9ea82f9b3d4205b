package reader

import (
	"context"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// Unknown stands for a count that cannot be had or cannot be believed.
const Unknown = tableapi.Unknown

// RowCount is the instance's count of a range, hidden rows included, and its newest row.
type RowCount struct {
	Total  int  // or Unknown
	Newest *Key // nil if there is none, or ACLs hide it
}

// Count counts the rows in a range, in as many requests as CountReach calls for.
func (r *Reader) Count(ctx context.Context, times when.Range) (RowCount, error) {
	return r.CountWhere(ctx, times, "")
}

// CountWhere is Count for the rows that also meet a condition.
func (r *Reader) CountWhere(ctx context.Context, times when.Range, condition string) (RowCount, error) {
	var all RowCount
	for !times.IsEmpty() {
		reach := r.CountReach()
		if reach == 0 {
			return RowCount{Total: Unknown}, nil
		}
		part := when.Range{From: max(times.From, times.To-reach), To: times.To}
		c, err := r.countOnce(ctx, part, condition)
		if err != nil || c.Total == Unknown {
			return RowCount{Total: Unknown}, err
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
func (r *Reader) CountReach() int64 {
	if r.countReach.IsSpent() {
		return 0
	}
	return r.countReach.Size()
}

func (r *Reader) countOnce(ctx context.Context, times when.Range, condition string) (RowCount, error) {
	text := r.spec.Filter.And(r.within(times), condition)
	if r.hasTime() {
		text = query.Join(text, "ORDERBYDESC"+r.spec.TimeField)
	}
	page, err := r.get(ctx, tableapi.Request{Query: text, View: r.keys, Limit: 1, NoLink: true})
	if TookTooLong(err) && r.hasTime() {
		r.countReach.Fail(times.Width())
	}
	if err != nil {
		return RowCount{}, err
	}
	defer page.Release()
	r.countReach.Succeed(times.Width())
	r.sizer.grow(0, 0)

	if err := r.tryCounts(ctx, page, text); err != nil {
		return RowCount{}, err
	}
	page.Rows = page.Rows[:min(1, len(page.Rows))]
	c := RowCount{Total: r.believedTotal(page)}
	if _, err := r.validatePage(page, Slice{Range: times}, Selection{Keys: true}); err != nil {
		return RowCount{}, err
	}
	if len(page.Rows) > 0 && page.Rows[0].HasKey() {
		c.Newest = new(KeyOf(page, page.Rows[0]))
	}
	return c, nil
}

// countPolicy is for how wide a range the instance can count within its time quota. A count
// that fails there costs it a thread for a minute. Below a minute, listing is the cheaper way.
func countPolicy(most int64) limit.Policy {
	return limit.Policy{Min: 60, Max: most, GrowthPercent: 100, Rest: 30 * time.Minute, Forgives: true}
}
