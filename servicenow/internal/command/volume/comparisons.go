package volume

import (
	"cmp"
	"context"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// surveyComparisons works out how many values a day the full comparisons of a watch read.
func (s *survey) surveyComparisons(ctx context.Context, traits plan.Traits) error {
	rows, err := s.countAll(ctx, "")
	focus := catalog.FocusOf(s.Table)
	if rows > catalog.ManyRows && focus.Condition() != "" {
		s.note("of its %s, it compares only %s", report.Count(rows, "row"), focus.Rows)
		rows, err = s.countAll(ctx, focus.Condition())
	}
	timesADay := 24 * traits.Load.Comparisons
	if rows > catalog.ManyRows && catalog.VitalColumn(s.Table) != "" {
		timesADay = min(timesADay, 1)
	}
	const usualColumns = 30 // of a table whose fields are not listed
	switch {
	case rows == reader.Unknown:
		s.note("the instance did not count the table, so the cost of its comparisons is unknown")
	case rows > catalog.MaxWatchedRows:
		s.note("its %s are too many to compare, so it follows only their timestamps", report.Count(rows, "row"))
	default:
		columns := cmp.Or(traits.ComparedColumns, usualColumns)
		s.comparedValues = int64(timesADay * float64(rows*columns))
	}
	if tableapi.TooHeavy(err) {
		return nil
	}
	return err
}

// countAll counts the feed's rows, of any age, that also meet a condition.
func (s *survey) countAll(ctx context.Context, condition string) (int, error) {
	sample, err := s.reader.Sample(ctx, reader.Question{
		Query:   s.Filter.And(condition),
		Columns: []string{s.IDField},
		Limit:   1,
	})
	s.requests += max(1, sample.Requests)
	if err != nil {
		return reader.Unknown, err
	}
	return sample.Total, nil
}
