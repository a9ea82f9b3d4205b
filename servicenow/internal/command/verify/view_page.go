package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/report"
)

// Page is the page that an auditor can file.
func Page(proofs []Proof) report.Document {
	d := report.Document{Title: "Proof of log collection"}
	for _, proof := range proofs {
		unproven := unprovenDays(proof)
		d.Add(verdictOn(proof), factsOf(proof))
		d.Section("Feeds by day, in UTC", gridOf(proof))
		d.Section("What is not proven", proofTable(unproven, proof.Against), remarksOn(unproven), adviceOn(unproven))
		d.Section("Days that the platform has since emptied", emptiedDays(proof))
		d.Section("Watches", watchTable(proof), blindTimes(proof))
		d.Section("Filters", queriesOf(proof, func([]querySpan) bool { return true }), exclusions(proof))
		d.Section("Method", report.List(methods[proof.Against]))
	}
	return d
}

// Lines is every feed's every day, for a spreadsheet.
func Lines(proofs []Proof) (table report.Table) {
	table.Columns = report.Columns("adapter instance feed day proven " +
		"rows missing appeared vanished altered hidden expired unknown_seconds as_of queries notes")
	for _, proof := range proofs {
		for _, d := range proof.Days {
			table.Rows = append(table.Rows, slices.Concat(
				[]string{d.Adapter, proof.Instance, d.Feed, d.Day, strconv.FormatBool(d.Proven)},
				numbers(d.Rows, d.Missing, d.Appeared, d.Vanished, d.Altered, d.Hidden, d.Expired, int(d.UnknownSeconds)),
				[]string{d.AsOf, strings.Join(d.Queries, " | "), strings.Join(d.Notes, " | ")},
			))
		}
	}
	return table
}

// methods explain how a proof was made, by what it was held against.
var methods = map[string][]string{
	againstReceipts: {
		"For each minute, the adapter keeps a receipt: " +
			"how many rows LimaCharlie acknowledged, and a keyed sum of their ids.",
		"This check listed every id that the instance has in the range, " +
			"under the query by which that time was read, and held each minute against its receipt.",
		"A day is proven only if all of its time was compared, " +
			"and no row is missing, has appeared since, has vanished or can no longer be read.",
		"A day that the platform has emptied on schedule " +
			"is proven as of the last time that the instance agreed with its receipts.",
		"Receipts cover ids and times, not values. Rows that the account has never been able to read are not covered.",
	},
	againstCloud: {
		"This check read every record that the instance has in the range, " +
			"and held it against the event that LimaCharlie stores, column by column.",
		"A day is proven only if all of its time was compared, " +
			"and no row is missing, altered, has appeared since, has vanished or can no longer be read.",
		"Rows that the account has never been able to read are not covered, nor is what was redacted.",
	},
}

var (
	provenCell  = report.Cell{Tone: report.Good, Mark: "✓", Detail: "proven"}
	emptiedCell = report.Cell{Tone: report.Neutral, Mark: "◆", Detail: "proven before the platform emptied it"}
	unknownCell = report.Cell{Tone: report.Caution, Mark: "?", Detail: "not all of it could be compared"}
	differsCell = report.Cell{Tone: report.Bad, Mark: "✗", Detail: "it differs"}
)

// gridOf has a row for each feed and a column for each day. The days come feed by feed, and every feed has the same.
func gridOf(proof Proof) report.Grid {
	grid := report.Grid{Corner: "Feed", Legend: []report.Cell{provenCell, emptiedCell, unknownCell, differsCell}}
	for _, d := range proof.Days {
		if n := len(grid.Rows); n == 0 || grid.Rows[n-1].Title != d.Feed {
			grid.Rows = append(grid.Rows, report.GridRow{Title: d.Feed})
		}
		if isFirstFeed := len(grid.Rows) == 1; isFirstFeed {
			grid.Columns = append(grid.Columns, d.Day)
		}
		row := &grid.Rows[len(grid.Rows)-1]
		row.Cells = append(row.Cells, cellOf(d))
	}
	return grid
}

func cellOf(d Day) report.Cell {
	cell := differsCell
	switch {
	case d.Proven && d.AsOf != "":
		cell = emptiedCell
		cell.Detail = "proven as of " + d.AsOf
	case d.Proven:
		cell = provenCell
	case d.UnknownSeconds > 0 && !d.differs():
		cell = unknownCell
	}
	cell.Detail = fmt.Sprintf("%s, %s: %s, %s", d.Feed, d.Day, report.Count(d.Rows+d.Expired, "row"), cell.Detail)
	return cell
}
