package verify

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/report"
)

// textOf returns a proof as verify prints it, with each run of white space as one space.
func textOf(t *testing.T, proof Proof) string {
	t.Helper()
	var text strings.Builder
	expect.NoError(t, report.WriteText(&text, Text(proof)))
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestTextSaysWhatIsNotProvenAndNothingElse(t *testing.T) {
	proven := Day{Feed: "logs", Day: "03-01", Proven: true, Rows: 5, Queries: []string{""}}
	emptied := Day{Feed: "logs", Day: "03-02", Proven: true, Expired: 2, AsOf: "03-08"}
	for name, tt := range map[string]struct {
		proof      Proof
		has, lacks string
	}{
		"proven": {
			proof: Proof{Against: againstReceipts, Days: []Day{proven}},
			has:   `^PROVEN.* all 5 readable rows of 1 feed were delivered, and none has gone since\. .*adapter's receipts$`,
			lacks: `NOT|03-01`,
		},
		"emptied": {
			proof: Proof{Days: []Day{proven, emptied}},
			has:   `all 7 readable .* but for 2 that .* logs, 03-02: since emptied by the platform, and proven as of 03-08$`,
			lacks: `03-01`,
		},
		"emptied, and not proven": {
			proof: Proof{Days: []Day{{Feed: "logs", Expired: 2, AsOf: "03-08", Vanished: 1}}},
			has:   `vanished: delivered rows were deleted`,
			lacks: `as of|sent again|missing|appeared|altered|hidden`,
		},
		"no days": {has: `^NOT PROVEN.* no feed has a past`, lacks: `days differ`},
		"receipts": {
			proof: Proof{Against: againstReceipts, IsOfStdout: true, Resent: 2, Days: []Day{proven, {
				Feed: "logs", Day: "03-02", Rows: 9, Missing: 1, Appeared: 2, Vanished: 3, Hidden: 4, UnknownSeconds: 60,
			}}},
			has:   `1 of 2 days differ.* 2 rows have now been sent again.* logs 03-02 9 1 2 3 - 4 1m .*standard output`,
			lacks: `03-01|altered`,
		},
		"the cloud": {
			proof: Proof{Against: againstCloud, Days: []Day{
				{
					Feed:    "a",
					Day:     "03-01",
					Altered: 1,
					IDs:     NamedRows{Altered: []string{"id1"}},
					Notes:   []string{"a note"},
				},
				{Feed: "a", Day: "03-02", Notes: []string{"a note"}},
				{Feed: "b", Day: "03-01", Notes: []string{"a note"}},
			}},
			has:   `a 03-01 0 0 0 0 1 0 .* a, 03-01, altered: id1 \W*a, b: a note altered: rows differ.*LimaCharlie stores$`,
			lacks: `missing`,
		},
		"an earlier query": {
			proof: Proof{EarlierQueries: []string{"x=1"}, Days: []Day{
				{Feed: "a", Day: "03-01", Proven: true, Queries: []string{"x=1"}},
				{Feed: "a", Day: "03-02", Proven: true, Queries: []string{"x=1", ""}},
				{Feed: "b", Day: "03-01", Proven: true, Queries: []string{"y=1"}},
			}},
			has:   `a, 03-01 to 03-02: read under the query x=1 \W*a, 03-02: read with no query$`,
			lacks: `y=1`,
		},
		"watches": {
			proof: Proof{
				Watches: []Watched{
					{Feed: "new"},
					{Feed: "old", ComparedAt: "03-02", Blind: []BlindTime{{From: "03-01", Reason: "why"}}},
				},
				NotCovered: []Exclusion{{Feed: "old", Why: "it is a watch"}, {Feed: "off", Why: "it is off"}},
			},
			has:   `watch old, from 03-01 up to now: why .* new not yet - old by an earlier release 03-02 .*as it is off: off$`,
			lacks: `it is a watch`,
		},
	} {
		text := textOf(t, tt.proof)
		expect.Text(t, name, text, tt.has)
		expect.Equal(t, name+" should not say", regexp.MustCompile(tt.lacks).FindString(text), "")
	}
}

func TestGridMarksEachDayByWhatWasFound(t *testing.T) {
	var days []Day
	for i, d := range []Day{
		{Proven: true}, {Proven: true, AsOf: "then"}, {UnknownSeconds: 1}, {Hidden: 1},
		{
			UnknownSeconds: 1,
			Missing:        1}, {UnknownSeconds: 1,
			Appeared: 1}, {UnknownSeconds: 1,
			Vanished: 1,
			AsOf:     "then"}, {UnknownSeconds: 1,
			Altered: 1,
		},
	} {
		d.Feed, d.Day = fmt.Sprint("feed ", i/4), fmt.Sprint("day ", i%4)
		days = append(days, d)
	}
	grid := gridOf(Proof{Days: days})
	var rows []string
	for _, row := range grid.Rows {
		marks := row.Title + " "
		for _, cell := range row.Cells {
			marks += cell.Mark
		}
		rows = append(rows, marks)
	}
	expect.Equal(t, "the columns", grid.Columns, []string{"day 0", "day 1", "day 2", "day 3"})
	expect.Equal(t, "the rows", rows, []string{"feed 0 ✓◆?✗", "feed 1 ✗✗✗✗"})
}

func TestLinesHaveEachCountUnderItsTitle(t *testing.T) {
	d := Day{Rows: 1, Missing: 2, Appeared: 3, Vanished: 4, Altered: 5, Hidden: 6, Expired: 7, UnknownSeconds: 8}
	table := Lines([]Proof{{Days: []Day{d}}})
	var cells []string
	for i, column := range table.Columns {
		if cell := table.Rows[0][i]; cell != "" {
			cells = append(cells, column.Title+"="+cell)
		}
	}
	expect.Equal(t, "the line", strings.Join(cells, " "),
		"proven=false rows=1 missing=2 appeared=3 vanished=4 altered=5 hidden=6 expired=7 unknown_seconds=8")
}
