package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Proof is the page that an auditor can file.
func Proof(proof adapter.Proof) (d report.Document) {
	against := map[string]string{"receipts": "the adapter's receipts", "limacharlie": "the events that LimaCharlie stores"}[proof.Against]
	d.Add(report.Facts{
		{Label: "Instance", Text: fmt.Sprintf("%s (adapter %s)", proof.Instance, proof.Adapter)},
		{Label: "Range", Text: proof.From + " up to " + proof.To},
		{Label: "Checked", Text: proof.CheckedAt + ", against " + against},
	}, daysOf(proof), remarksOn(proof), report.Textf("%s", conclusion(proof)))
	return d
}

func daysOf(proof adapter.Proof) (table report.Table) {
	for title := range strings.FieldsSeq("FEED DAY ROWS MISSING VANISHED ALTERED HIDDEN UNKNOWN RESULT") {
		table.Columns = append(table.Columns, report.Column{Title: title})
	}
	for _, d := range proof.Days {
		altered, result := strconv.Itoa(d.Altered), "proven"
		if proof.Against == "receipts" { // They hold no values.
			altered = "-"
		}
		if !d.Proven {
			result = "NOT PROVEN"
		}
		unknown := when.Short(time.Duration(d.Unknown) * time.Second)
		table.Rows = append(table.Rows, []string{d.Feed, d.Day, strconv.Itoa(d.Rows), strconv.Itoa(d.Missing), strconv.Itoa(d.Vanished), altered, strconv.Itoa(d.Hidden), unknown, result})
	}
	return table
}

// remarksOn names the rows that differ, and says each note once for all its days and feeds.
func remarksOn(proof adapter.Proof) (lines report.List) {
	say := func(format string, args ...any) {
		if line := fmt.Sprintf(format, args...); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, d := range proof.Days {
		name := func(kind string, ids []string) {
			if len(ids) > 0 {
				say("%s, %s, %s: %s", d.Feed, d.Day, kind, strings.Join(ids, " "))
			}
		}
		name("missing", d.IDs.Missing)
		name("vanished", d.IDs.Vanished)
		name("altered", d.IDs.Altered)
		name("hidden", d.IDs.Hidden)
	}
	for _, d := range proof.Days {
		for _, note := range d.Notes {
			say("%s: %s", strings.Join(feedsWithNote(proof.Days, note), ", "), note)
		}
	}
	for _, excluded := range proof.NotCovered {
		var feeds []string
		for _, other := range proof.NotCovered {
			if other.Why == excluded.Why {
				feeds = append(feeds, other.Feed)
			}
		}
		say("Not covered, as %s: %s", excluded.Why, strings.Join(feeds, ", "))
	}
	return lines
}

func feedsWithNote(days []adapter.Day, note string) (feeds []string) {
	for _, d := range days {
		if slices.Contains(d.Notes, note) {
			feeds = append(feeds, d.Feed)
		}
	}
	return slices.Compact(feeds)
}

func conclusion(proof adapter.Proof) string {
	rows, unproven := 0, 0
	for _, d := range proof.Days {
		rows += d.Rows
		if !d.Proven {
			unproven++
		}
	}
	switch {
	case proof.IsProven():
		return fmt.Sprintf("PROVEN: all %d readable rows of these feeds were delivered, and none has gone since.", rows)
	case len(proof.Days) == 0:
		return "NOT PROVEN: no feed has a past that can be compared."
	case proof.Resent > 0:
		return fmt.Sprintf("NOT PROVEN: %d of %d lines differ or are unknown. %d missing row(s) have now been sent again, which only --cloud can confirm.", unproven, len(proof.Days), proof.Resent)
	}
	return fmt.Sprintf("NOT PROVEN: %d of %d lines differ or are unknown.", unproven, len(proof.Days))
}
