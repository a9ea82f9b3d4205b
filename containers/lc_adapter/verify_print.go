package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// printProofs writes, for each adapter, the page that an auditor can file.
func printProofs(w io.Writer, proofs []adapter.Proof) error {
	var pages []string
	for _, proof := range proofs {
		var page strings.Builder
		against := map[string]string{"receipts": "the adapter's receipts", "limacharlie": "the events that LimaCharlie stores"}[proof.Against]
		fmt.Fprintf(&page, "Instance:  %s (adapter %s)\n", proof.Instance, printable.Line(proof.Adapter))
		fmt.Fprintf(&page, "Range:     %s up to %s\n", proof.From, proof.To)
		fmt.Fprintf(&page, "Checked:   %s, against %s\n\n", proof.CheckedAt, against)
		printDays(&page, proof)
		printRemarks(&page, proof)
		fmt.Fprintf(&page, "\n%s\n", conclusion(proof))
		pages = append(pages, page.String())
	}
	_, err := io.WriteString(w, strings.Join(pages, "\n"))
	return err
}

func printDays(page *strings.Builder, proof adapter.Proof) {
	table := tabwriter.NewWriter(page, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FEED\tDAY\tROWS\tMISSING\tVANISHED\tALTERED\tHIDDEN\tUNKNOWN\tRESULT")
	for _, d := range proof.Days {
		altered, result := strconv.Itoa(d.Altered), "proven"
		if proof.Against == "receipts" { // They hold no values.
			altered = "-"
		}
		if !d.Proven {
			result = "NOT PROVEN"
		}
		unknown := when.Short(time.Duration(d.Unknown) * time.Second)
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\t%d\t%s\t%s\n", d.Feed, d.Day, d.Rows, d.Missing, d.Vanished, altered, d.Hidden, unknown, result)
	}
	_ = table.Flush() // A strings.Builder never fails.
}

// printRemarks names the rows that differ, and says each note once for all its days and feeds.
func printRemarks(page *strings.Builder, proof adapter.Proof) {
	var lines []string
	say := func(format string, args ...any) {
		if line := printable.Line(fmt.Sprintf(format, args...)); !slices.Contains(lines, line) {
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
	if len(lines) > 0 {
		fmt.Fprintf(page, "\n%s\n", strings.Join(lines, "\n"))
	}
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
