package reader

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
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
	Rows     []map[string]string
	Total    int // of all that the query matches, hidden rows included; or Unknown
	Scanned  int // the rows that the instance took for this page, hidden ones included
	Requests int // that it took: two if the count had to be tried
	Took     time.Duration
}

// Has reports whether any row came with a column.
func (s Sample) Has(column string) bool {
	return slices.ContainsFunc(s.Rows, func(row map[string]string) bool {
		_, ok := row[column]
		return ok
	})
}

// Sample asks for one page.
func (r *Reader) Sample(ctx context.Context, q Question) (Sample, error) {
	page, s, err := r.ask(ctx, q, &tableapi.View{Fields: strings.Join(q.Columns, ",")})
	if err != nil {
		return Sample{}, err
	}
	defer page.Release()
	s.Rows = make([]map[string]string, page.Received)
	for i, row := range page.Rows {
		s.Rows[i] = record.Texts(page.Record(row))
	}
	return s, nil
}

// SampleRecords is Sample for whole records, as the feed reads them. They are in
// the page, which the caller must release, and not in the Sample.
func (r *Reader) SampleRecords(ctx context.Context, q Question) (*tableapi.Page, Sample, error) {
	return r.ask(ctx, q, r.records)
}

func (r *Reader) ask(ctx context.Context, q Question, view *tableapi.View) (*tableapi.Page, Sample, error) {
	began := time.Now()
	page, err := r.get(ctx, tableapi.Request{
		Query:   q.Query,
		View:    view,
		Limit:   q.Limit,
		Offset:  q.Offset,
		NoCount: q.NoCount,
		NoLink:  true,
	})
	if err != nil {
		return nil, Sample{}, err
	}
	s := Sample{
		Total:    Unknown,
		Scanned:  max(page.Received, min(page.Total, q.Limit)),
		Requests: 1,
		Took:     time.Since(began),
	}
	if q.NoCount {
		return page, s, nil
	}
	if r.needsTrying(page) {
		s.Requests++
	}
	if err := r.tryCounts(ctx, page, q.Query); err != nil {
		page.Release()
		return nil, Sample{}, err
	}
	s.Total = r.believedTotal(page)
	if page.Total == 0 && r.counts.Load() == untriedCounts { // An empty table cannot show what counts cover.
		s.Total = 0
	}
	return page, s, nil
}

// Peek returns some columns of a few rows, whatever the filter. It names no
// column in its query but the one that every table has.
func (r *Reader) Peek(ctx context.Context, columns ...string) (Sample, error) {
	q := Question{Columns: columns, Limit: 5, NoCount: true}
	if catalog.MayRotate(r.spec.Table) {
		q.Query = query.Between(catalog.CreatedOn, around(r.now(), day))
	}
	return r.Sample(ctx, q)
}

func around(middle, width int64) when.Range {
	return when.Range{From: middle - width/2, To: middle - width/2 + width}
}

// HasRowsBefore reports whether the table has any row older than a second,
// whatever the filter. Of the busy rotated tables, which have rows on every day,
// it asks about the day before only.
func (r *Reader) HasRowsBefore(ctx context.Context, second int64) (bool, error) {
	before := when.Range{From: 0, To: second}
	if catalog.MayRotate(r.spec.Table) && catalog.Retention(r.spec.Table) > 0 {
		before.From = second - day
	}
	s, err := r.Sample(ctx, Question{
		Query:   r.within(before),
		Columns: []string{r.spec.IDField},
		Limit:   10,
		NoCount: true,
	})
	return s.Scanned > 0, err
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
	if len(s.Rows) == 0 || s.Rows[0][r.spec.TimeField] != "" || !s.Has(r.spec.TimeField) {
		// The instance may have dropped the condition.
		return 0, err
	}
	return max(1, s.Total), nil
}
