package volume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
)

// The short form fits one screen.
const (
	maxFeedsListed   = 8
	maxFeedsNamed    = 3
	maxSourcesListed = 3
)

// Text lays out an estimate as a report: the largest feeds, and then the sources of the one that has most.
// A verbose one has every feed, and all their sources.
func Text(v Volume, isVerbose bool) report.Document {
	feeds := slices.Clone(v.Feeds)
	slices.SortStableFunc(feeds, func(a, b FeedVolume) int { return cmp.Compare(sizeOf(b), sizeOf(a)) })
	withSources := slices.DeleteFunc(slices.Clone(feeds), func(f FeedVolume) bool { return len(f.Sources) == 0 })
	listed, maxNamed := feeds, len(feeds)
	if !isVerbose {
		listed, maxNamed = worthListing(feeds), maxFeedsNamed
		withSources = withSources[:min(len(withSources), 1)]
	}

	d := report.Document{Title: "Estimates for " + v.Adapter + ", for a month of 30 days"}
	d.Add(estimatesOf(feeds, listed), describeUnlisted(feeds, listed))
	for _, f := range withSources {
		if !isVerbose {
			f.Sources = f.Sources[:min(len(f.Sources), maxSourcesListed)]
		}
		sample := report.Count(f.SampledRows, "row")
		heading := fmt.Sprintf("Largest sources of %s, by share of its bytes in a sample of %s:", f.Feed, sample)
		d.Add(report.Heading(heading), sourcesOf(f))
	}
	d.Add(notesOn(feeds, maxNamed))
	if isVerbose {
		d.Add(report.List(v.Notes))
	} else {
		d.Add(report.Textf("These are estimates, from the last week. --verbose gives every feed and source, and the method."))
	}
	return d
}

// sizeOf puts a feed of unknown size last.
func sizeOf(f FeedVolume) int64 {
	if f.BytesPerMonth == nil {
		return -1
	}
	return *f.BytesPerMonth
}

// worthListing returns the largest feeds that have rows, and those whose size is unknown. The feeds must be sorted.
func worthListing(feeds []FeedVolume) (listed []FeedVolume) {
	for i, f := range feeds {
		isLarge := sizeOf(f) > 0 && i < maxFeedsListed
		isUnknown := sizeOf(f) < 0 && f.Basis != Absent
		if isLarge || isUnknown {
			listed = append(listed, f)
		}
	}
	return listed
}

func isAmong(feeds []FeedVolume, f FeedVolume) bool {
	return slices.ContainsFunc(feeds, func(other FeedVolume) bool { return other.Feed == f.Feed })
}

// describeUnlisted counts the feeds that have no row of their own. A note tells of those without a table.
func describeUnlisted(feeds, listed []FeedVolume) report.Paragraph {
	smaller, idle := 0, 0
	for _, f := range feeds {
		switch {
		case isAmong(listed, f):
		case sizeOf(f) > 0:
			smaller++
		case sizeOf(f) == 0:
			idle++
		}
	}
	var sentences []string
	if smaller > 0 {
		sentences = append(sentences, "The total includes "+report.Count(smaller, "smaller feed")+".")
	}
	if idle > 0 {
		sentences = append(sentences, report.Count(idle, "feed")+" had nothing to ship in the last week.")
	}
	return report.Paragraph{Text: strings.Join(sentences, " ")}
}

// estimatesOf gives a row to each listed feed, and the total of all.
func estimatesOf(feeds, listed []FeedVolume) report.Table {
	table := report.Table{Columns: []report.Column{
		{Title: "FEED"},
		{Title: "ROWS A MONTH", IsNumber: true},
		{Title: "GB A MONTH", IsNumber: true},
		{Title: "BYTES A ROW", IsNumber: true},
		{Title: "BASIS"},
	}}
	row := func(cells ...string) { table.Rows = append(table.Rows, cells) }
	var rows, bytes int64
	missing := 0
	for _, f := range feeds {
		if sizeOf(f) > 0 {
			rows += *f.RowsPerMonth
			bytes += *f.BytesPerMonth
		}
	}
	for _, f := range listed {
		perRow := "-"
		if f.BytesPerRow > 0 {
			perRow = report.Number(f.BytesPerRow)
		}
		switch {
		case f.Basis == Absent:
			row(f.Feed, "-", "-", perRow, string(f.Basis))
		case f.RowsPerMonth == nil || f.BytesPerMonth == nil:
			missing++
			row(f.Feed, "?", "?", perRow, string(f.Basis))
		default:
			row(f.Feed, report.Number(*f.RowsPerMonth), gigabytes(*f.BytesPerMonth), perRow, string(f.Basis))
		}
	}
	switch {
	case missing == len(listed): // There is nothing to add up.
	case missing > 0:
		row("total", report.Number(rows), gigabytes(bytes), "",
			"without "+report.Count(missing, "feed")+" of unknown size")
	case len(feeds) > 1:
		row("total", report.Number(rows), gigabytes(bytes), "", "")
	}
	return table
}

func sourcesOf(f FeedVolume) (lines report.Lines) {
	for _, source := range f.Sources {
		var names []string
		for i, column := range source.Columns {
			names = append(names, fmt.Sprintf("%s=%.100q", column, source.Values[i]))
		}
		lines = append(lines, report.Line{
			Label: fmt.Sprintf("%7.1f%%", source.BytesPercent),
			Text:  strings.Join(names, " "),
		})
		if source.Warning != "" {
			lines = append(lines, report.Line{Text: "warning: " + source.Warning})
		}
		advice := "no query can drop this one safely"
		if source.ExtraQuery != "" {
			advice = "extra_query: '" + strings.ReplaceAll(source.ExtraQuery, "'", "''") + "'"
		}
		lines = append(lines, report.Line{Text: advice})
	}
	return lines
}

// notesOn gives each failure and note once, with the feeds that have it.
func notesOn(feeds []FeedVolume, maxNamed int) (notes report.List) {
	var feedsByNote report.Grouping
	for _, f := range feeds {
		own := f.Notes
		if f.Error != "" {
			own = []string{"failed: " + f.Error}
		}
		for _, note := range own {
			feedsByNote.Add(note, f.Feed)
		}
	}
	for _, note := range feedsByNote.Keys {
		names := feedsByNote.Members[note]
		if len(names) == 1 {
			notes = append(notes, names[0]+": "+note)
		} else {
			notes = append(notes, fmt.Sprintf("%d feeds: %s (%s)", len(names), note, report.Some(names, maxNamed)))
		}
	}
	return notes
}

func gigabytes(bytes int64) string {
	if 0 < bytes && bytes < 1e6 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", float64(bytes)/1e9)
}
