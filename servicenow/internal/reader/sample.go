package reader

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// Question asks for a few rows by a query of the caller's own. The Spec's filter does not apply.
type Question struct {
	Query         string
	Columns       []string // empty for all
	Limit, Offset int
	NoCount       bool
}

// Sample is a few rows of a table, as text.
type Sample struct {
	Rows  []map[string]string
	Total int // as the instance gave it, or Unknown
	Took  time.Duration
}

// Has reports whether any row came with a column.
func (s Sample) Has(column string) bool {
	return slices.ContainsFunc(s.Rows, func(row map[string]string) bool {
		_, ok := row[column]
		return ok
	})
}

// Sample makes one request.
func (r *Reader) Sample(ctx context.Context, q Question) (Sample, error) {
	view := &tableapi.View{Fields: strings.Join(q.Columns, ",")}
	began := time.Now()
	page, err := r.get(ctx, tableapi.Request{Query: q.Query, View: view, Limit: q.Limit, Offset: q.Offset, NoCount: q.NoCount, NoLink: true})
	if err != nil {
		return Sample{}, err
	}
	defer page.Release()
	s := Sample{Total: page.Total, Took: time.Since(began), Rows: make([]map[string]string, page.Received)}
	for i, row := range page.Rows {
		s.Rows[i] = record.Texts(page.Record(row))
	}
	return s, nil
}

// Peek returns some columns of a few rows, whatever the filter. It names no
// column in its query but the one that every table has.
func (r *Reader) Peek(ctx context.Context, columns ...string) (Sample, error) {
	q := Question{Columns: columns, Limit: 5, NoCount: true}
	if table.MayRotate(r.spec.Table) {
		q.Query = query.Between(table.CreatedOn, around(r.now(), day))
	}
	return r.Sample(ctx, q)
}

func around(middle, width int64) when.Range {
	return when.Range{From: middle - width/2, To: middle - width/2 + width}
}

// CountsAreWhole finds out whether counts cover more than their page, given that
// a query matches at least one row. If that is not yet known, it asks for a
// page far past the end.
func (r *Reader) CountsAreWhole(ctx context.Context, text string) (bool, error) {
	if r.client.Counts() == tableapi.WholeCounts {
		return true, nil
	}
	const farPastTheEnd = 10_000_000
	s, err := r.Sample(ctx, Question{Query: text, Columns: []string{r.spec.IDField}, Limit: 1, Offset: farPastTheEnd})
	if s.Total > 0 && len(s.Rows) == 0 {
		r.client.NoteCounts(tableapi.WholeCounts)
	} else if err == nil && s.Total == 0 {
		r.client.NoteCounts(tableapi.PageCounts)
	}
	return r.client.Counts() == tableapi.WholeCounts, err
}

// HasRowsBefore reports whether the table has any row older than a second,
// whatever the filter. Of the busy rotated tables, which have rows on every day,
// it asks about the day before only.
func (r *Reader) HasRowsBefore(ctx context.Context, second int64) (bool, error) {
	before := when.Range{From: 0, To: second}
	if table.Retention(r.spec.Table) > 0 {
		before.From = second - day
	}
	s, err := r.Sample(ctx, Question{Query: r.within(before), Columns: []string{r.spec.IDField}, Limit: 10, NoCount: true})
	return len(s.Rows) > 0 || s.Total > 0, err
}

// findKey returns the first row of an answer that has a time and an id, and
// whether the instance may have counted any row at all.
func (r *Reader) findKey(ctx context.Context, q tableapi.Request, seconds int64) (key *Key, counted bool, err error) {
	q.View, q.NoLink = r.keys, true
	page, err := r.getRange(ctx, q, seconds)
	if err != nil {
		return nil, false, err
	}
	defer page.Release()
	for _, row := range page.Rows {
		if row.HasKey() {
			return new(KeyOf(page, row)), true, nil
		}
	}
	switch {
	case page.Received == 0:
		return nil, page.Total != 0, nil
	case q.NoCount && (len(page.Rows) == 0 || page.Rows[0].EmptyTime):
		return nil, true, nil // One row that is all hidden, or has no time set, proves nothing.
	case len(page.Rows) > 0 && page.Rows[0].HasTime:
		return nil, true, r.Lacks("id_field", r.spec.IDField)
	}
	return nil, true, r.Lacks("timestamp_field", r.spec.TimeField)
}

// CountTimeless counts the rows whose time column is empty, which no range finds.
func (r *Reader) CountTimeless(ctx context.Context) (int, error) {
	text := r.spec.Filter.And(r.spec.TimeField + "ISEMPTY")
	s, err := r.Sample(ctx, Question{Query: text, Columns: []string{r.spec.IDField, r.spec.TimeField}, Limit: 1})
	if len(s.Rows) == 0 || s.Rows[0][r.spec.TimeField] != "" || !s.Has(r.spec.TimeField) { // The instance may have dropped the condition.
		return 0, err
	}
	return max(1, s.Total), nil
}
