package volume

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/usp"
)

// question asks for one page of a feed's records.
type question struct {
	times   when.Range // empty for a table that is read whole
	order   string
	limit   int // 0 for the survey's
	offset  int
	noCount bool
}

// sampledPage is the answer to a question.
type sampledPage struct {
	question
	rows     []sampledRow
	total    int // or reader.Unknown
	scanned  int // the rows that the instance took for this page
	received int // those of them that ACLs let through
}

// sampledRow is what remains of a record, as it would ship.
type sampledRow struct {
	at     int64
	bytes  int
	labels map[string]string // its values in the columns that may name its source
	weight float64           // the rows that it stands for
}

func (p sampledPage) isInOrderOfTime() bool {
	return slices.IsSortedFunc(p.rows, func(a, b sampledRow) int { return cmp.Compare(a.at, b.at) })
}

// ask requests one page, and measures its rows.
func (s *survey) ask(ctx context.Context, q question) (sampledPage, error) {
	within := ""
	if !q.times.IsEmpty() {
		within = query.Between(s.TimeField, q.times)
	}
	rows := cmp.Or(q.limit, s.pageRows())
	page, sample, err := s.reader.SampleRecords(ctx, reader.Question{
		Query:   query.Join(s.Filter.And(within), "ORDERBY"+q.order),
		Limit:   rows,
		Offset:  q.offset,
		NoCount: q.noCount,
	})
	s.requests += max(1, sample.Requests)
	s.hasAnswered = s.hasAnswered || !tableapi.Is(err, tableapi.Transient, tableapi.Failed)
	if tableapi.TooHeavy(err) {
		s.cancelled++
		s.rows.Fail(int64(rows))
	}
	if err != nil {
		return sampledPage{}, err
	}
	defer page.Release()
	if err := s.checkTimes(page, q.times); err != nil {
		return sampledPage{}, err
	}

	sampled := sampledPage{question: q, total: sample.Total, received: page.Received, scanned: sample.Scanned}
	sampled.rows, err = s.measure(ctx, page)
	return sampled, err
}

// checkTimes makes sure that the instance has kept to a range. If it has not, its count is that of the whole table.
func (s *survey) checkTimes(page *tableapi.Page, times when.Range) error {
	if times.IsEmpty() || len(page.Rows) == 0 {
		return nil
	}
	if !slices.ContainsFunc(page.Rows, func(row record.Row) bool { return row.HasTime }) {
		return fmt.Errorf("rows come without %s, so nothing tells how many come in a month: run lc_adapter check",
			s.TimeField)
	}
	for _, row := range page.Rows {
		mayHaveMoved := s.TimeField != catalog.CreatedOn && row.At >= times.To
		if row.HasTime && !times.Contains(row.At) && !mayHaveMoved {
			return fmt.Errorf("the instance ignores ranges on %s, or does not read dates as UTC: run lc_adapter check",
				s.TimeField)
		}
	}
	return nil
}

// measure returns the size of each record after the feed's transforms, and its values in the columns that may name
// its source.
func (s *survey) measure(ctx context.Context, page *tableapi.Page) ([]sampledRow, error) {
	events := make([]usp.Event, len(page.Rows))
	for i, row := range page.Rows {
		events[i] = usp.Event{Time: time.Unix(row.At, 0), Payload: page.Record(row)}
	}
	release, _ := s.Transforms.Apply(ctx, events) // A row that fails is measured as it would ship.
	defer release()

	labelColumns := slices.Concat(s.sourceChoices()...)
	rows := make([]sampledRow, len(events))
	for i, event := range events {
		text, err := event.JSON()
		if err != nil {
			return nil, err
		}
		rows[i] = sampledRow{at: page.Rows[i].At, bytes: len(text), labels: map[string]string{}}
		if !page.Rows[i].HasTime && i > 0 {
			rows[i].at = rows[i-1].at
		}
		for name, value := range record.Columns(page.Record(page.Rows[i])) {
			if slices.Contains(labelColumns, string(name)) {
				rows[i].labels[string(name)] = string(record.Text(value))
			}
		}
	}
	return rows, nil
}
