package volume

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	maxSources = 5 // listed for one feed
	minPercent = 1 // of a feed's bytes; a smaller source is not listed
	// Fewer sampled rows than minSample say too little about a feed's sources to advise dropping one.
	minSample = 50
	// A source that has fewer than minSourceRows of those may be there by chance.
	minSourceRows = 6
)

// sourceChoices returns the sets of columns by which the feed's rows could be told
// apart, the best first. None has a column that the feed redacts.
func (s *survey) sourceChoices() [][]string {
	choices := [][]string{catalog.TableNamed(s.Table).Sources}
	if s.mayDropByUpdater {
		choices = append(choices, []string{catalog.UpdatedBy})
	}
	choices = append(choices, []string{catalog.CreatedBy})
	return slices.DeleteFunc(choices, func(columns []string) bool {
		isRedacted := func(column string) bool { return slices.Contains(s.Transforms.Fields(), column) }
		return len(columns) == 0 || slices.ContainsFunc(columns, isRedacted)
	})
}

// sourceColumns returns the best choice that every sampled row has, or nil.
func (s *survey) sourceColumns() []string {
	for _, columns := range s.sourceChoices() {
		lacksOne := func(row sampledRow) bool {
			return slices.ContainsFunc(columns, func(column string) bool {
				_, has := row.labels[column]
				return !has
			})
		}
		if !slices.ContainsFunc(s.sample, lacksOne) {
			return columns
		}
	}
	return nil
}

// largestSources groups the sampled rows by source, and returns the largest groups. totalBytes is the weighted size
// of the whole sample. It returns nil for a feed with only one source, which has none to drop.
func (s *survey) largestSources(totalBytes float64) []Source {
	if len(s.sample) < minSample {
		return nil
	}
	columns := s.sourceColumns()
	if columns == nil {
		s.note("no sources are listed, because its records lack the columns that would name them, or redact them")
		return nil
	}
	byValues := map[string]Source{}
	for _, row := range s.sample {
		var values []string
		for _, column := range columns {
			values = append(values, row.labels[column])
		}
		key := strings.ToLower(fmt.Sprintf("%q", values)) // A query takes no account of case.
		source, isKnown := byValues[key]
		if !isKnown {
			source = Source{Columns: columns, Values: values}
		}
		source.BytesPercent += 100 * row.weight * float64(row.bytes) / totalBytes
		source.SampledRows++
		byValues[key] = source
	}
	if len(byValues) < 2 {
		return nil
	}

	sources := slices.SortedFunc(maps.Values(byValues), func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.BytesPercent, a.BytesPercent), slices.Compare(a.Values, b.Values))
	})
	sources = sources[:min(len(sources), maxSources)]
	sources = slices.DeleteFunc(sources, func(source Source) bool {
		return source.BytesPercent < minPercent || source.SampledRows < minSourceRows
	})
	for i := range sources {
		sources[i].BytesPercent = math.Round(10*sources[i].BytesPercent) / 10
		sources[i].ExtraQuery = s.queryWithout(sources[i])
		sources[i].Warning = warningOn(s.Name, sources[i])
	}
	return sources
}

// plainValue matches the values that are safe to put in a query. It allows more than query.IsSafe does, for names
// such as "Business Rule". It allows no caret, colon or quote, and no letter that a collation may take for another.
var plainValue = regexp.MustCompile(`^[\w*]([\w .@/*()-]{0,98}[\w.*)/-])?$`)

// queryWithout returns the feed's extra_query, narrowed to leave a source out, or "" if that cannot be done safely.
func (s *survey) queryWithout(source Source) string {
	var differences []string
	for i, column := range source.Columns {
		value := source.Values[i]
		meansEmpty := strings.EqualFold(value, "NULL") || strings.EqualFold(value, "NIL")
		switch {
		case value == "":
			differences = append(differences, column+"ISNOTEMPTY")
		case !plainValue.MatchString(value) || meansEmpty:
			return ""
		default: // In SQL, an empty value neither equals another nor differs from it.
			differences = append(differences, column+"!="+value, column+"ISEMPTY")
		}
	}
	others, err := query.Parse(strings.Join(differences, "^OR"))
	narrowed := s.Spec
	narrowed.Filter = narrowed.Filter.Narrow(others)
	if err != nil || narrowed.Room() < 0 {
		return ""
	}
	return s.ExtraFilter.Narrow(others).String()
}
