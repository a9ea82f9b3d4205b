package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Text leads with the verdict, and then gives only what is not proven, with its cause and what to do.
func Text(proof Proof) (d report.Document) {
	unproven := unprovenDays(proof)
	d.Add(verdictOn(proof), proofTable(unproven, proof.Against), remarksOn(unproven), adviceOn(unproven), blindTimes(proof))
	d.Add(factsOf(proof), emptiedDays(proof), earlierQueries(proof), watchTable(proof), exclusions(proof))
	return d
}

func unprovenDays(proof Proof) []Day {
	return slices.DeleteFunc(slices.Clone(proof.Days), func(d Day) bool { return d.Proven })
}

func verdictOn(proof Proof) report.Verdict {
	rows, expired, feeds := 0, 0, map[string]bool{}
	for _, d := range proof.Days {
		rows, expired, feeds[d.Feed] = rows+d.Rows+d.Expired, expired+d.Expired, true
	}
	v := report.Verdict{Tone: report.Bad, Word: "NOT PROVEN"}
	v.Text = fmt.Sprintf("%d of %d lines differ or are unknown.", len(unprovenDays(proof)), len(proof.Days))
	switch {
	case proof.IsProven():
		v.Tone, v.Word = report.Good, "PROVEN"
		v.Text = fmt.Sprintf("all %s readable rows of %s were delivered, and none has gone since.", report.Number(int64(rows)), report.Count(len(feeds), "feed"))
		if expired > 0 {
			v.Text = strings.TrimSuffix(v.Text, ".") + fmt.Sprintf(" but for %s that the platform has emptied on schedule.", report.Number(int64(expired)))
		}
	case len(proof.Days) == 0:
		v.Text = "no feed has a past that can be compared."
	case proof.Resent > 0:
		v.Text += fmt.Sprintf(" %s have now been sent again.", report.Count(proof.Resent, "row"))
	}
	return v
}

func factsOf(proof Proof) report.Facts {
	against := map[string]string{"receipts": "the adapter's receipts", "limacharlie": "the events that LimaCharlie stores"}[proof.Against]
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
	for i := 2; i < len(table.Columns); i++ {
		table.Columns[i].IsNumber = true
	}
	for _, d := range days {
		altered := strconv.Itoa(d.Altered)
		if against == "receipts" { // They hold no values.
			altered = "-"
		}
		unknown := when.Short(time.Duration(d.Unknown) * time.Second)
		table.Rows = append(table.Rows, slices.Concat([]string{d.Feed, d.Day}, numbers(d.Rows, d.Missing, d.Appeared, d.Vanished), []string{altered, strconv.Itoa(d.Hidden), unknown}))
	}
	return table
}

// remarksOn names the rows that differ, and says each note once for all its days and feeds.
func remarksOn(days []Day) (lines report.List) {
	var notes grouping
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
			notes.add(note, d.Feed)
		}
	}
	for _, note := range notes.keys {
		lines = append(lines, strings.Join(notes.members[note], ", ")+": "+note)
	}
	return lines
}

// adviceOn explains each kind of difference that the days have.
func adviceOn(days []Day) (lines report.Lines) {
	explain := func(label string, count func(Day) int, text string) {
		if slices.ContainsFunc(days, func(d Day) bool { return count(d) > 0 }) {
			lines = append(lines, report.Line{Label: label + ":", Text: text})
		}
	}
	explain("missing", func(d Day) int { return d.Missing }, "rows are on the instance and were not delivered: ship them with --resend, and find out why they came late")
	explain("appeared", func(d Day) int { return d.Appeared }, "rows were put into time that had been collected: look for an import or a restore, or else for who forged them")
	explain("vanished", func(d Day) int { return d.Vanished }, "delivered rows were deleted: --cloud names them; if a cleaner of yours did it, let the account read sys_auto_flush")
	explain("altered", func(d Day) int { return d.Altered }, "rows differ from what was delivered: compare them with LimaCharlie's events")
	explain("hidden", func(d Day) int { return d.Hidden }, "rows cannot be read: restore the account's access, and verify again")
	return lines
}

func emptiedDays(proof Proof) (lines report.List) {
	var days, times grouping
	for _, d := range proof.Days {
		if d.AsOf != "" && d.Proven {
			days.add(d.Feed, d.Day)
			times.add(d.Feed, d.AsOf)
		}
	}
	for _, feed := range days.keys {
		lines = append(lines, fmt.Sprintf("%s, %s: since emptied by the platform, and proven as of %s", feed,
			span(slices.Min(days.members[feed]), slices.Max(days.members[feed])), span(slices.Min(times.members[feed]), slices.Max(times.members[feed]))))
	}
	return lines
}

// querySpan is the days on which a feed was read under one query.
type querySpan struct{ query, first, last string }

// queriesOf quotes the queries of those feeds that are wanted.
func queriesOf(proof Proof, isWanted func([]querySpan) bool) (lines report.List) {
	var feeds grouping
	spans := map[string][]querySpan{}
	for _, d := range proof.Days {
		feeds.add(d.Feed, "")
		for _, query := range d.Queries {
			i := slices.IndexFunc(spans[d.Feed], func(s querySpan) bool { return s.query == query })
			if i < 0 {
				i, spans[d.Feed] = len(spans[d.Feed]), append(spans[d.Feed], querySpan{query: query, first: d.Day})
			}
			spans[d.Feed][i].last = d.Day
		}
	}
	for _, feed := range feeds.keys {
		for i := 0; i < len(spans[feed]) && isWanted(spans[feed]); i++ {
			s, read := spans[feed][i], "with no query"
			if s.query != "" {
				read = "under the query " + s.query
			}
			lines = append(lines, fmt.Sprintf("%s, %s: read %s", feed, span(s.first, s.last), read))
		}
	}
	return lines
}

func earlierQueries(proof Proof) report.List {
	return queriesOf(proof, func(spans []querySpan) bool {
		return slices.ContainsFunc(spans, func(s querySpan) bool { return slices.Contains(proof.EarlierQueries, s.query) })
	})
}

func watchTable(proof Proof) report.Table {
	table := report.Table{Columns: []report.Column{{Title: "WATCH"}, {Title: "LEARNT"}, {Title: "LAST FULL COMPARISON"}}}
	for _, w := range proof.Watches {
		learnt := cmp.Or(w.Learnt, "by an earlier release")
		if w.Compared == "" {
			learnt = "not yet"
		}
		table.Rows = append(table.Rows, []string{w.Feed, learnt, cmp.Or(w.Compared, "-")})
	}
	return table
}

func blindTimes(proof Proof) (lines report.Lines) {
	for _, w := range proof.Watches {
		for _, b := range w.Blind {
			lines = append(lines, report.Line{Label: "blind", Text: fmt.Sprintf("the watch %s, from %s up to %s: %s", w.Feed, b.From, cmp.Or(b.To, "now"), b.Reason)})
		}
	}
	return lines
}

func exclusions(proof Proof) (lines report.List) {
	var reasons grouping
	for _, excluded := range proof.NotCovered {
		if !slices.ContainsFunc(proof.Watches, func(w Watched) bool { return w.Feed == excluded.Feed }) {
			reasons.add(excluded.Why, excluded.Feed)
		}
	}
	for _, why := range reasons.keys {
		lines = append(lines, fmt.Sprintf("Not covered, as %s: %s", why, strings.Join(reasons.members[why], ", ")))
	}
	return lines
}
