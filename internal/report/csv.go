package report

import (
	"encoding/csv"
	"io"
	"regexp"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

// WriteCSV writes a table for a spreadsheet. A cell that one would take for a formula gets an apostrophe before it.
func WriteCSV(w io.Writer, t Table) error {
	out := csv.NewWriter(w)
	var titles []string
	for _, column := range t.Columns {
		titles = append(titles, column.Title)
	}
	for _, row := range append([][]string{titles}, t.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = formula.ReplaceAllString(printable.Line(cell), "$1'$2")
		}
		if err := out.Write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// formula also matches after a semicolon, at which spreadsheets in much of the world split a line.
var formula = regexp.MustCompile(`(^|;)([\s\p{Zs}"]*[=+\-@＝＋－＠])`)
