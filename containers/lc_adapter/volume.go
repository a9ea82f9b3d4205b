package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/printable"
)

func (p *program) volumeCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "volume TYPE [FILE] [key=value ...]",
		Short: "Estimate each feed's rows and GB a month, and ship nothing",
		Long: `Estimate each feed's rows and GB a month from counts and samples of the last week,
and list the largest sources, each with the extra_query that would drop it.
It makes at most 30 requests a feed, ships nothing, and needs no LimaCharlie keys.
The exit code is 1 if a feed could not be read.`,
		Example:           "  lc_adapter volume servicenow config.yaml",
		ValidArgsFunction: p.completeConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return p.volume(command.Context(), words, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the estimates as JSON, with the sources of every feed")
	return command
}

// volumeReport is what volume --json prints.
type volumeReport struct {
	OK       bool             `json:"ok"`
	Adapters []adapter.Volume `json:"adapters"`
	Error    string           `json:"error,omitempty"`
}

func (p *program) volume(ctx context.Context, words []string, asJSON bool) error {
	volumes, err := p.estimate(ctx, words)
	hasFailure := slices.ContainsFunc(volumes, func(v adapter.Volume) bool {
		return slices.ContainsFunc(v.Feeds, func(f adapter.FeedVolume) bool { return f.Basis == adapter.Failed })
	})
	if asJSON {
		report := volumeReport{OK: err == nil && !hasFailure, Adapters: volumes}
		if err != nil {
			report.Error = err.Error()
		}
		err = cmp.Or(err, p.printJSON(report))
	} else {
		for _, v := range volumes {
			printVolume(p.stdout, v)
		}
	}
	if err == nil && hasFailure {
		return errReported
	}
	return err
}

// estimate returns the volumes of the adapters up to the first that fails as a whole.
func (p *program) estimate(ctx context.Context, words []string) (volumes []adapter.Volume, err error) {
	loader := p.loader()
	loader.SkipValidation = true
	plan, err := currentPlan(ctx, loader, words)
	if err != nil {
		return nil, err
	}
	for _, job := range plan.Jobs {
		estimator, ok := job.Config.(adapter.Estimator)
		if !ok {
			return volumes, usagef("an adapter of type %s cannot estimate its volume", job.Type)
		}
		volume, err := estimator.Volume(ctx)
		if err != nil && job.Origin != "" {
			err = fmt.Errorf("%s: %w", job.Origin, err)
		}
		if err != nil {
			return volumes, err
		}
		logAdvice(job)
		volumes = append(volumes, volume)
	}
	return volumes, nil
}

func printVolume(out io.Writer, v adapter.Volume) {
	const feedsWithSources = 5
	bytesOf := func(f adapter.FeedVolume) int64 { return *cmp.Or(f.BytesPerMonth, new(int64(-1))) }
	feeds := slices.Clone(v.Feeds)
	slices.SortStableFunc(feeds, func(a, b adapter.FeedVolume) int { return cmp.Compare(bytesOf(b), bytesOf(a)) })

	fmt.Fprintf(out, "Estimates for %s, for a month of 30 days\n\n", printable.Line(v.Adapter))
	printEstimates(out, feeds)
	withSources := slices.DeleteFunc(slices.Clone(feeds), func(f adapter.FeedVolume) bool { return len(f.Sources) == 0 })
	for _, f := range withSources[:min(len(withSources), feedsWithSources)] {
		printSources(out, f)
	}
	if len(withSources) > feedsWithSources {
		fmt.Fprintln(out, "\n--json gives the sources of the smaller feeds too.")
	}
	fmt.Fprintln(out)
	printFeedNotes(out, feeds)
	for _, note := range v.Notes {
		fmt.Fprintln(out, note)
	}
	fmt.Fprintln(out)
}

func printEstimates(out io.Writer, feeds []adapter.FeedVolume) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(feed, rows, size, perRow string, basis adapter.Basis) {
		fmt.Fprintf(table, "%s\t%13s\t%10s\t%11s\t%s\n", printable.Line(feed), rows, size, perRow, basis)
	}
	row("FEED", "ROWS A MONTH", "GB A MONTH", "BYTES A ROW", "BASIS")
	var rows, bytes int64
	missing := 0
	for _, f := range feeds {
		perRow := "-"
		if f.BytesPerRow > 0 {
			perRow = withCommas(f.BytesPerRow)
		}
		switch {
		case f.Basis == adapter.Absent:
			row(f.Feed, "-", "-", perRow, f.Basis)
		case f.RowsPerMonth == nil || f.BytesPerMonth == nil:
			missing++
			row(f.Feed, "?", "?", perRow, f.Basis)
		default:
			rows += *f.RowsPerMonth
			bytes += *f.BytesPerMonth
			row(f.Feed, withCommas(*f.RowsPerMonth), gigabytes(*f.BytesPerMonth), perRow, f.Basis)
		}
	}
	switch {
	case missing == len(feeds):
	case missing > 0:
		row("total", withCommas(rows), gigabytes(bytes), "", adapter.Basis("without "+countOf(missing, "feed")+" of unknown size"))
	case len(feeds) > 1:
		row("total", withCommas(rows), gigabytes(bytes), "", "")
	}
	_ = table.Flush() // As with the other lines, a closed output is no fault of the estimate.
}

func printSources(out io.Writer, f adapter.FeedVolume) {
	fmt.Fprintf(out, "\nLargest sources of %s, by share of its bytes in a sample of %s:\n", printable.Line(f.Feed), countOf(f.SampledRows, "row"))
	for _, source := range f.Sources {
		var names []string
		for i, column := range source.Columns {
			names = append(names, fmt.Sprintf("%s=%.100q", column, source.Values[i]))
		}
		fmt.Fprintf(out, "  %5.1f%%  %s\n", source.BytesPercent, strings.Join(names, " "))
		if source.Warning != "" {
			fmt.Fprintf(out, "          warning: %s\n", source.Warning)
		}
		if source.ExtraQuery == "" {
			fmt.Fprintln(out, "          no query can drop this one safely")
		} else {
			fmt.Fprintf(out, "          extra_query: '%s'\n", printable.Line(strings.ReplaceAll(source.ExtraQuery, "'", "''")))
		}
	}
}

// printFeedNotes prints each failure and note once, with the feeds that have it.
func printFeedNotes(out io.Writer, feeds []adapter.FeedVolume) {
	var notes []string
	names := map[string][]string{}
	for _, f := range feeds {
		own := f.Notes
		if f.Error != "" {
			own = []string{"failed: " + f.Error}
		}
		for _, note := range own {
			if names[note] == nil {
				notes = append(notes, note)
			}
			names[note] = append(names[note], f.Feed)
		}
	}
	for _, note := range notes {
		line := names[note][0] + ": " + note
		if len(names[note]) > 1 {
			line = fmt.Sprintf("%d feeds: %s (%s)", len(names[note]), note, strings.Join(names[note], ", "))
		}
		fmt.Fprintf(out, "%s\n\n", printable.Line(line))
	}
}

func gigabytes(bytes int64) string {
	if 0 < bytes && bytes < 1e6 {
		return "<0.001"
	}
	return fmt.Sprintf("%.3f", float64(bytes)/1e9)
}

func withCommas(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
