package volume

import (
	"context"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// These bound a survey at 30 requests:
//   - With counts, it takes one for each of 7 days, and pagesByPosition more a day if the ids rise with time.
//   - Without counts, it takes at most 7 to find that out, one for each window, and maxCancelled.
//   - Finding the age of a table that has an empty day takes 2.
//   - The first feed to see a count tests it with one more.
const (
	week            = 7 * when.Day
	pagesByPosition = 3
	// windows shares no factor with the number of days, so each window starts at another time of day.
	windows      = 17
	maxCancelled = 3
	// reachDivisor shortens the part of a window that is asked for, after the instance has cancelled a request.
	reachDivisor = 12

	surveyPageRows = 250
	deepestOffset  = 200_000 // beyond it, offsets are slow
)

// survey is the sampling of one feed.
type survey struct {
	plan.Feed // with the column that dates its changes as its TimeField
	reader    *reader.Reader
	caveat    string
	isOnce    bool         // the run has an end
	rows      *limit.Limit // in a page
	// mayDropByUpdater is false where a row that leaves the query would ship as removed.
	mayDropByUpdater bool

	requests    int
	cancelled   int  // requests that were too heavy for the instance
	hasAnswered bool // the instance has given some answer of its own
	notes       []string

	basis          Basis
	sample         []sampledRow
	hidden         float64 // the rows that ACLs withhold, weighed as the sample is
	comparedValues int64   // how many values a day the comparisons of a watch read
	timesAMonth    float64 // turns the rows that the sample stands for into rows a month
}

func newSurvey(a *plan.Session, f *plan.Feed) *survey {
	traits := f.Kind.Traits(f)
	s := &survey{
		Feed:             *f,
		caveat:           traits.Caveat,
		isOnce:           a.HasEnd(),
		basis:            Counted,
		mayDropByUpdater: catalog.IsUpdateTime(f.TimeField),
		rows:             limit.New(limit.Policy{Min: 1, Max: int64(min(surveyPageRows, f.PageSize))}),
	}
	s.TimeField = traits.ChangeColumn
	if len(s.Fields) > 0 && s.TimeField != "" && !slices.Contains(s.Fields, s.TimeField) {
		s.Fields = append(slices.Clone(s.Fields), s.TimeField)
	}
	s.reader = a.Source.Reader(s.Spec)
	return s
}

func (s *survey) pageRows() int { return int(s.rows.Size()) }

// keep adds the rows of some pages to the sample. It weights them so that together they stand for the given number.
func (s *survey) keep(rows float64, pages ...sampledPage) {
	scanned := 0
	for _, page := range pages {
		scanned += page.scanned
	}
	for _, page := range pages {
		if page.scanned == 0 {
			continue
		}
		weight := rows / float64(scanned)
		s.hidden += weight * float64(page.scanned-page.received)
		for _, row := range page.rows {
			// A very large page is not kept whole, so the rows that were kept also stand for the others.
			row.weight = weight * float64(page.received) / float64(len(page.rows))
			s.sample = append(s.sample, row)
		}
	}
}

// surveyWeek samples the last week of a feed that has a time column.
func (s *survey) surveyWeek(ctx context.Context) error {
	now := s.reader.Clock().Now().Unix()
	period := when.Range{From: now - when.Seconds(catalog.WithinRetention(s.Table, week)), To: now}
	hasCounts, err := s.countDays(ctx, period)
	switch {
	case tableapi.TooHeavy(err):
		err = s.sampleWindows(ctx, period, "the instance cancelled a count of one day")
	case err == nil && !hasCounts:
		err = s.sampleWindows(ctx, period, "the instance gives no counts")
	}
	if err != nil {
		return err
	}
	period.From = s.startOfTable(ctx, period)
	s.timesAMonth = month.Seconds() / float64(period.Width())
	return nil
}

// countDays counts each day, and samples it in the same request. Ids are usually random, so the rows with the
// lowest ids are a fair sample of the whole day.
func (s *survey) countDays(ctx context.Context, period when.Range) (hasCounts bool, err error) {
	var days []sampledPage
	for to := period.To; to > period.From; to -= day {
		page, err := s.ask(ctx, question{times: when.Range{From: to - day, To: to}, order: s.IDField})
		if err != nil || page.total == reader.Unknown {
			return false, err
		}
		days = append(days, page)
	}
	for i, first := range days {
		pages := []sampledPage{first}
		idsRiseWithTime := first.total > s.pageRows() && first.isInOrderOfTime()
		if idsRiseWithTime {
			s.note("its ids rise with time, so the sample is a few runs of rows from each day, " +
				"and may miss a small source")
			phase := (float64(i) + 0.5) / float64(len(days))
			pages, err = s.sampleByPosition(ctx, first, phase)
			if err != nil {
				return false, err
			}
		}
		s.keep(float64(first.total), pages...)
	}
	return true, nil
}

// sampleByPosition reads pages that are evenly spaced among the rows that first has counted. It is for tables
// whose ids are not random. phase, from 0 to 1, says where in its share of the rows each page lies.
func (s *survey) sampleByPosition(
	ctx context.Context, first sampledPage, phase float64,
) (pages []sampledPage, err error) {
	rowsApart := float64(first.total) / pagesByPosition
	for i := 0; i < pagesByPosition && s.cancelled == 0; i++ {
		q := first.question
		q.noCount = true
		q.limit = min(s.pageRows(), max(1, int(rowsApart)))
		q.offset = int(float64(i)*rowsApart + phase*max(0, rowsApart-float64(q.limit)))
		if first.total > deepestOffset && !q.times.IsEmpty() { // Space them by time instead.
			q.times.From += int64(float64(q.times.Width()) * float64(q.offset) / float64(first.total))
			q.offset = 0
		}
		q.offset %= deepestOffset
		page, err := s.ask(ctx, q)
		if err != nil && !tableapi.TooHeavy(err) {
			return nil, err
		}
		pages = append(pages, page)
	}
	if !slices.ContainsFunc(pages, func(page sampledPage) bool { return page.scanned > 0 }) {
		return []sampledPage{first}, nil
	}
	return pages, nil
}

// sampleWindows estimates a period when the instance gives no counts. It cuts the period into windows, reads one
// page from the start of each, and scales that page up to its whole window.
func (s *survey) sampleWindows(ctx context.Context, period when.Range, why string) error {
	width := period.Width() / windows
	reach := width
	covered := int64(0)
	for i := int64(0); i < windows; {
		from := period.From + i*width
		page, err := s.ask(ctx, question{
			times:   when.Range{From: from, To: from + reach},
			order:   s.TimeField,
			noCount: true,
		})
		if tableapi.TooHeavy(err) && s.cancelled <= maxCancelled {
			reach /= reachDivisor
			continue
		}
		if err != nil {
			return err
		}
		seconds := reach
		isFull := page.scanned >= s.pageRows() && len(page.rows) > 0
		if isFull { // It covers only the time up to its last row.
			last := page.rows[len(page.rows)-1]
			seconds = min(reach, max(1, last.at+1-from))
		}
		s.keep(float64(page.scanned)*float64(width)/float64(seconds), page)
		covered += seconds
		i++
	}
	s.basis = Extrapolated
	if covered == windows*width {
		s.note("%s, so the rows were read instead; any that lie behind a page of hidden ones are unknown", why)
	} else {
		s.note("%s, so the true number of rows is unknown. "+
			"This is scaled up from %d samples that cover %.2g%% of the time, and can be far off: "+
			"a nightly job may be missed or overweighted", why, windows, 100*float64(covered)/float64(period.Width()))
	}
	return nil
}

// startOfTable returns the time of the table's first row if that lies within the period, as it may after a clone.
// Otherwise it returns the start of the period. It always leaves at least a day to estimate from.
func (s *survey) startOfTable(ctx context.Context, period when.Range) int64 {
	if len(s.sample) == 0 || s.TimeField != catalog.CreatedOn {
		return period.From
	}
	oldest := slices.MinFunc(s.sample, func(a, b sampledRow) int { return int(a.at - b.at) }).at
	if oldest < period.From+day {
		return period.From
	}
	// The sample's oldest row need not be the table's.
	before := when.Range{From: oldest - day, To: oldest + 1}
	s.requests++
	hasOlder, err := s.reader.HasRowsBefore(ctx, before.From)
	if hasOlder || err != nil {
		return period.From
	}
	s.requests++
	text := query.Join(query.Between(s.TimeField, before), "ORDERBY"+s.TimeField)
	first, err := s.reader.Sample(ctx, reader.Question{
		Query:   text,
		Columns: []string{s.TimeField},
		Limit:   1,
		NoCount: true,
	})
	if err != nil || len(first.Rows) == 0 {
		return period.From
	}
	began, err := time.Parse(time.DateTime, first.Rows[0][s.TimeField])
	if err != nil {
		return period.From
	}
	start := min(began.Unix(), period.To-day)
	s.note("the table seems to be younger than a week, so the estimate goes by the last %.1f days",
		float64(period.To-start)/day)
	return start
}

// surveySnapshot samples a feed that ships its whole table on each run.
func (s *survey) surveySnapshot(ctx context.Context) error {
	s.timesAMonth = plan.RunsAnHour(s.Idle) * month.Hours()
	if s.isOnce {
		s.timesAMonth = 1
	}
	s.note("a snapshot ships all of its rows on each run, and this is for %.4g run(s)", s.timesAMonth)

	why := "the instance gives no counts"
	first, err := s.ask(ctx, question{order: s.IDField})
	if tableapi.TooHeavy(err) {
		why = "the instance cancelled the count"
		first, err = s.ask(ctx, question{order: s.IDField, noCount: true})
	}
	if err != nil {
		return err
	}
	rows := first.total
	isKnown := first.total != reader.Unknown
	pages := []sampledPage{first}
	switch {
	case !isKnown && first.scanned < s.pageRows():
		s.basis = Extrapolated
		rows = first.scanned
		s.note("%s, so the rows were read instead; any that lie behind hidden ones are unknown", why)
	case !isKnown:
		s.basis = Uncounted
		rows = first.scanned
		s.note("%s, so the number of rows is unknown; each run has at least %d", why, first.received)
	case rows > s.pageRows():
		pages, err = s.sampleByPosition(ctx, first, 0.5)
	}
	s.keep(float64(rows), pages...)
	return err
}
