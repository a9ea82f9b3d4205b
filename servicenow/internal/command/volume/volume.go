// Package volume estimates how much each feed would ship in a month. It ships nothing.
package volume

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

const (
	month = 30 * when.Day
	day   = 24 * 60 * 60
)

// Estimate says what each feed would ship in a month. It makes at most 32
// requests a feed, one at a time. It returns an error only for a failure that stops all feeds.
func Estimate(ctx context.Context, a *plan.Session) (Volume, error) {
	volume := Volume{Adapter: a.Name}
	// With an offline directory, _context holds only what the record itself says, and costs no request.
	directory := transform.NewDirectory(lookup.Offline())
	hasAnswered := false
	for _, f := range a.Feeds {
		s := newSurvey(a, f)
		if f.HasContext {
			s.Transforms.Directory = directory
		}
		err := s.run(ctx)
		traits := f.Kind.Traits(f)
		if err == nil && traits.Load.Comparisons > 0 {
			err = s.surveyComparisons(ctx, traits)
		}
		hasAnswered = hasAnswered || s.hasAnswered
		isOutage := !hasAnswered && tableapi.Is(err, tableapi.Transient, tableapi.Failed)
		if ctx.Err() != nil || errors.Is(err, adapter.ErrCredentials) || isOutage {
			return Volume{}, errors.Join(err, ctx.Err())
		}
		volume.Feeds = append(volume.Feeds, s.result(err))
	}
	if !slices.ContainsFunc(volume.Feeds, func(f FeedVolume) bool { return f.Basis != Absent }) {
		return Volume{}, errors.New(plan.NoTables)
	}
	volume.Notes = generalNotes(a, volume.Feeds)
	return volume, nil
}

// generalNotes returns the notes that apply to the whole estimate.
func generalNotes(a *plan.Session, feeds []FeedVolume) []string {
	notes := []string{
		"These are estimates, from the last week: a monthly job, an import or an upgrade can change them.",
		"Bytes are those of the records as JSON, after fields and redaction, before compression. A GB is 10^9 bytes.",
	}
	var compared int64
	for _, f := range feeds {
		compared += f.ComparedValuesADay
	}
	if compared > 0 {
		notes = append(notes, "The watches' comparisons ship nothing, and read about "+
			report.Number(compared)+" values a day from the instance.")
	}
	if a.AddsContext() {
		notes = append(notes, "They leave out the names and addresses that _context would look up.")
	}
	if slices.ContainsFunc(feeds, func(f FeedVolume) bool { return len(f.Sources) > 0 }) {
		notes = append(notes, "An extra_query takes the place of the feed's present one, which it includes. "+
			"No rule sees the rows that it drops.")
	}
	return notes
}

func (s *survey) run(ctx context.Context) error {
	if s.TimeField == "" {
		return s.surveySnapshot(ctx)
	}
	return s.surveyWeek(ctx)
}

// result turns a survey that ended with err into its estimate.
func (s *survey) result(err error) FeedVolume {
	v := FeedVolume{Feed: s.Name, Table: s.Table, Requests: s.requests}
	switch {
	case s.IsPreset && tableapi.Is(err, tableapi.NoTable):
		v.Basis = Absent
		v.Notes = []string{"this instance has no such table, so the preset goes without it"}
		return v
	case err != nil:
		v.Basis = Failed
		v.Error = s.Explain(err).Error()
		return v
	}

	var rows, bytes float64
	for _, row := range s.sample {
		rows += row.weight
		bytes += row.weight * float64(row.bytes)
	}
	v.Basis = s.basis
	v.SampledRows = len(s.sample)
	v.Sources = s.largestSources(bytes)
	if rows > 0 {
		v.BytesPerRow = int64(math.Round(bytes / rows))
	}
	if s.basis != Uncounted {
		v.RowsPerMonth = new(int64(math.Round(rows * s.timesAMonth)))
		v.BytesPerMonth = new(int64(math.Round(bytes * s.timesAMonth)))
	}

	if s.hidden > 0 {
		hiddenPercent := max(1, 100*s.hidden/(s.hidden+rows))
		s.note("ACLs hide about %.0f%% of the rows, which would not ship and are left out", hiddenPercent)
	}
	if s.caveat != "" {
		s.note("%s", s.caveat)
	}
	v.ComparedValuesADay = s.comparedValues
	v.Notes = s.notes
	return v
}

// note adds a note to the feed's estimate, unless it has that one already.
func (s *survey) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !slices.Contains(s.notes, text) {
		s.notes = append(s.notes, text)
	}
}
