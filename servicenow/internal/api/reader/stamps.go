package reader

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Arbiter returns one that settles disputes over the time by the rows of a Spec.
func (s *Source) Arbiter(spec Spec) *clock.Arbiter {
	if !catalog.IsUpdateTime(spec.TimeField) { // Other columns may well lie in the future.
		spec.TimeField = catalog.CreatedOn
	}
	return &clock.Arbiter{Clock: s.Clock(), Rows: stamps{s.Reader(spec)}}
}

// stamps are a reader's rows as a clock sees them.
type stamps struct{ reader *Reader }

// Find looks at the latest month of the range only.
func (s stamps) Find(ctx context.Context, times when.Range) (int64, error) {
	r := s.reader
	_, reach := r.sizer.limits(false)
	for range 30 {
		part := when.Range{From: max(times.From, times.To-reach), To: times.To}
		if part.IsEmpty() {
			break
		}
		request := tableapi.Request{Query: r.spec.Filter.And(r.within(part)), Limit: 10, NoCount: true}
		key, _, err := r.findKey(ctx, request, part.Width())
		if key != nil && part.Contains(key.At) {
			return key.At, nil
		}
		if err != nil || key != nil {
			return 0, err
		}
		times.To = part.From
	}
	return 0, nil
}

func (s stamps) Count(ctx context.Context, times when.Range) (rows int, newest int64, err error) {
	c, err := s.reader.Count(ctx, times)
	if c.Newest != nil {
		newest = c.Newest.At
	}
	return c.Total, newest, err
}
