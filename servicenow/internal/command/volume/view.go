package volume

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
)

// Text lays out an estimate as a report: the feeds, largest first, and then the sources of the largest few.
func Text(v Volume) report.Document {
	const feedsWithSources = 5
	bytesOf := func(f FeedVolume) int64 {
		if f.BytesPerMonth == nil {
			return -1 // A feed of unknown size comes last.
		}
		return *f.BytesPerMonth
	}
	feeds := slices.Clone(v.Feeds)
	slices.SortStableFunc(feeds, func(a, b FeedVolume) int { return cmp.Compare(bytesOf(b), bytesOf(a)) })

	d := report.Document{Title: "Estimates for " + v.Adapter + ", for a month of 30 days"}
	d.Add(estimatesOf(feeds))
	withSources := slices.DeleteFunc(slices.Clone(feeds), func(f FeedVolume) bool { return len(f.Sources) == 0 })
	for _, f := range withSources[:min(len(withSources), feedsWithSources)] {
		sample := report.Count(f.SampledRows, "row")
		heading := fmt.Sprintf("Largest sources of %s, by share of its bytes in a sample of %s:", f.Feed, sample)
		d.Add(report.Heading(heading), sourcesOf(f))
	}
	if len(withSources) > feedsWithSources {
		d.Add(report.Textf("--json gives the sources of the smaller feeds too."))
	}
	d.Add(notesOn(feeds)...)
	d.Add(report.List(v.Notes))
	return d
}

func estimatesOf(feeds []FeedVolume) report.Table {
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
			rows += *f.RowsPerMonth
			bytes += *f.BytesPerMonth
			row(f.Feed, report.Number(*f.RowsPerMonth), gigabytes(*f.BytesPerMonth), perRow, string(f.Basis))
		}
	}
	switch {
	case missing == len(feeds): // There is nothing to add up.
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
func notesOn(feeds []FeedVolume) (paragraphs []report.Block) {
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
		paragraph := report.Textf("%s: %s", names[0], note)
		if len(names) > 1 {
			paragraph = report.Textf("%d feeds: %s (%s)", len(names), note, strings.Join(names, ", "))
		}
		paragraphs = append(paragraphs, paragraph)
	}
	return paragraphs
}

func gigabytes(bytes int64) string {
	if 0 < bytes && bytes < 1e6 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", float64(bytes)/1e9)
}
