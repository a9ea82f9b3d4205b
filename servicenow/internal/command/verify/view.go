package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Text leads with the verdict, and then gives only what is not proven, with its cause and what to do.
func Text(proof Proof) (d report.Document) {
	unproven := unprovenDays(proof)
	d.Add(verdictOn(proof))
	d.Add(proofTable(unproven, proof.Against), remarksOn(unproven), adviceOn(unproven), blindTimes(proof))
	d.Add(factsOf(proof), emptiedDays(proof), earlierQueries(proof), watchTable(proof), exclusions(proof))
	return d
}

func unprovenDays(proof Proof) []Day {
	return slices.DeleteFunc(slices.Clone(proof.Days), func(d Day) bool { return d.Proven })
}

func verdictOn(proof Proof) report.Verdict {
	if proof.IsProven() {
		return report.Verdict{Tone: report.Good, Word: "PROVEN", Text: whatIsProven(proof)}
	}
	return report.Verdict{Tone: report.Bad, Word: "NOT PROVEN", Text: whatIsNotProven(proof)}
}

func whatIsProven(proof Proof) string {
	var rows, expired int
	feeds := map[string]bool{}
	for _, d := range proof.Days {
		rows += d.Rows + d.Expired
		expired += d.Expired
		feeds[d.Feed] = true
	}
	text := fmt.Sprintf("all %s readable rows of %s were delivered, and none has gone since",
		report.Number(int64(rows)), report.Count(len(feeds), "feed"))
	if expired > 0 {
		text += fmt.Sprintf(" but for %s that the platform has emptied on schedule", report.Number(int64(expired)))
	}
	return text + "."
}

func whatIsNotProven(proof Proof) string {
	if len(proof.Days) == 0 {
		return "no feed has a past that can be compared."
	}
	text := fmt.Sprintf("%d of %d days differ or are unknown.", len(unprovenDays(proof)), len(proof.Days))
	if proof.Days[0].Feed != proof.Days[len(proof.Days)-1].Feed {
		text += " Each feed's days are counted apart."
	}
	if proof.Resent > 0 {
		text += fmt.Sprintf(" %s have now been sent again.", report.Count(proof.Resent, "row"))
	}
	return text
}

func factsOf(proof Proof) report.Facts {
	against := "the adapter's receipts"
	if proof.Against == againstCloud {
		against = "the events that LimaCharlie stores"
	}
	if proof.IsOfStdout {
		against += " of what it wrote to standard output"
	}
	return report.Facts{
		{Label: "Instance", Text: fmt.Sprintf("%s (adapter %s)", proof.Instance, proof.Adapter)},
		{Label: "Range", Text: proof.From + " up to " + proof.To},
		{Label: "Checked", Text: proof.CheckedAt + ", against " + against},
	}
}

func proofTable(days []Day, against string) report.Table {
	table := report.Table{Columns: report.Columns("FEED DAY ROWS MISSING APPEARED VANISHED ALTERED HIDDEN UNKNOWN")}
	const firstNumber = 2
	for i := firstNumber; i < len(table.Columns); i++ {
		table.Columns[i].IsNumber = true
	}
	for _, d := range days {
		altered := strconv.Itoa(d.Altered)
		if against == againstReceipts { // They hold no values.
			altered = "-"
		}
		unknown := when.Short(time.Duration(d.UnknownSeconds) * time.Second)
		table.Rows = append(table.Rows, slices.Concat(
			[]string{d.Feed, d.Day},
			numbers(d.Rows, d.Missing, d.Appeared, d.Vanished),
			[]string{altered, strconv.Itoa(d.Hidden), unknown},
		))
	}
	return table
}

// remarksOn names the rows that differ, and says each note once for all its days and feeds.
func remarksOn(days []Day) (lines report.List) {
	var notes report.Grouping
	for _, d := range days {
		name := func(kind string, ids []string) {
			if len(ids) > 0 {
				lines = append(lines, fmt.Sprintf("%s, %s, %s: %s", d.Feed, d.Day, kind, strings.Join(ids, " ")))
			}
		}
		name("missing", d.IDs.Missing)
		name("vanished", d.IDs.Vanished)
		name("altered", d.IDs.Altered)
		name("hidden", d.IDs.Hidden)
		for _, note := range d.Notes {
			notes.Add(note, d.Feed)
		}
	}
	for _, note := range notes.Keys {
		lines = append(lines, strings.Join(notes.Members[note], ", ")+": "+note)
	}
	return lines
}

// advice says what each kind of difference means, and what to do about it.
var advice = []struct {
	label string
	rows  func(Day) int
	text  string
}{
	{
		label: "missing",
		rows:  func(d Day) int { return d.Missing },
		text: "rows are on the instance and were not delivered: " +
			"ship them with --resend, and find out why they came late",
	},
	{
		label: "appeared",
		rows:  func(d Day) int { return d.Appeared },
		text: "rows were put into time that had been collected: " +
			"look for an import or a restore, or else for who forged them",
	},
	{
		label: "vanished",
		rows:  func(d Day) int { return d.Vanished },
		text: "delivered rows were deleted: " +
			"--cloud names them; if a cleaner of yours did it, let the account read sys_auto_flush",
	},
	{
		label: "altered",
		rows:  func(d Day) int { return d.Altered },
		text:  "rows differ from what was delivered: compare them with LimaCharlie's events",
	},
	{
		label: "hidden",
		rows:  func(d Day) int { return d.Hidden },
		text:  "rows cannot be read: restore the account's access, and verify again",
	},
}

// adviceOn explains each kind of difference that the days have.
func adviceOn(days []Day) (lines report.Lines) {
	for _, kind := range advice {
		if slices.ContainsFunc(days, func(d Day) bool { return kind.rows(d) > 0 }) {
			lines = append(lines, report.Line{Label: kind.label + ":", Text: kind.text})
		}
	}
	return lines
}

// emptiedDays lists, for each feed, the days that are proven only as of an earlier time.
func emptiedDays(proof Proof) (lines report.List) {
	var days, times report.Grouping
	for _, d := range proof.Days {
		if d.AsOf != "" && d.Proven {
			days.Add(d.Feed, d.Day)
			times.Add(d.Feed, d.AsOf)
		}
	}
	for _, feed := range days.Keys {
		lines = append(lines, fmt.Sprintf("%s, %s: since emptied by the platform, and proven as of %s",
			feed, spanOf(days.Members[feed]), spanOf(times.Members[feed])))
	}
	return lines
}

// querySpan is the days on which a feed was read under one query.
type querySpan struct{ query, first, last string }

// withDay adds a day to the span of its query. Days come in order.
func withDay(spans []querySpan, query, day string) []querySpan {
	i := slices.IndexFunc(spans, func(s querySpan) bool { return s.query == query })
	if i < 0 {
		return append(spans, querySpan{query: query, first: day, last: day})
	}
	spans[i].last = day
	return spans
}

// queriesOf quotes the queries of those feeds that are wanted.
func queriesOf(proof Proof, isWanted func([]querySpan) bool) (lines report.List) {
	var feeds []string
	spans := map[string][]querySpan{}
	for _, d := range proof.Days {
		distinct.Add(&feeds, d.Feed)
		for _, query := range d.Queries {
			spans[d.Feed] = withDay(spans[d.Feed], query, d.Day)
		}
	}
	for _, feed := range feeds {
		if !isWanted(spans[feed]) {
			continue
		}
		for _, s := range spans[feed] {
			how := "with no query"
			if s.query != "" {
				how = "under the query " + s.query
			}
			lines = append(lines, fmt.Sprintf("%s, %s: read %s", feed, span(s.first, s.last), how))
		}
	}
	return lines
}

// earlierQueries quotes the queries of the feeds that have had another within the range.
func earlierQueries(proof Proof) report.List {
	isEarlier := func(s querySpan) bool { return slices.Contains(proof.EarlierQueries, s.query) }
	return queriesOf(proof, func(spans []querySpan) bool { return slices.ContainsFunc(spans, isEarlier) })
}

func watchTable(proof Proof) report.Table {
	table := report.Table{Columns: []report.Column{{Title: "WATCH"}, {Title: "LEARNT"}, {Title: "LAST FULL COMPARISON"}}}
	for _, w := range proof.Watches {
		learnt := cmp.Or(w.BaselineAt, "by an earlier release")
		if w.ComparedAt == "" {
			learnt = "not yet"
		}
		table.Rows = append(table.Rows, []string{w.Feed, learnt, cmp.Or(w.ComparedAt, "-")})
	}
	return table
}

func blindTimes(proof Proof) (lines report.Lines) {
	for _, w := range proof.Watches {
		for _, b := range w.Blind {
			text := fmt.Sprintf("the watch %s, from %s up to %s: %s", w.Feed, b.From, cmp.Or(b.To, "now"), b.Reason)
			lines = append(lines, report.Line{Label: "blind", Text: text})
		}
	}
	return lines
}

// exclusions lists the feeds that are not covered, but for the watches, which have a table of their own.
func exclusions(proof Proof) (lines report.List) {
	var reasons report.Grouping
	for _, excluded := range proof.NotCovered {
		if !slices.ContainsFunc(proof.Watches, func(w Watched) bool { return w.Feed == excluded.Feed }) {
			reasons.Add(excluded.Why, excluded.Feed)
		}
	}
	for _, why := range reasons.Keys {
		lines = append(lines, fmt.Sprintf("Not covered, as %s: %s", why, strings.Join(reasons.Members[why], ", ")))
	}
	return lines
}

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

// spanOf returns the span from the least of some dates to the greatest.
func spanOf(dates []string) string { return span(slices.Min(dates), slices.Max(dates)) }

func numbers(values ...int) (texts []string) {
	for _, n := range values {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}
