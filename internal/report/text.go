package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

// WriteText writes a document for a terminal.
func WriteText(w io.Writer, d Document) error {
	var blocks []string
	if d.Title != "" {
		blocks = append(blocks, printable.Line(d.Title)+"\n")
	}
	for _, b := range d.Blocks {
		if lines := textLines(b); len(lines) > 0 {
			blocks = append(blocks, strings.Join(lines, "\n")+"\n")
		}
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n"))
	return err
}

func textLines(block Block) (lines []string) {
	switch b := block.(type) {
	case Heading:
		lines = []string{string(b)}
	case Paragraph:
		lines = []string{b.Lead + b.Text}
	case Verdict:
		lines = []string{b.Word + ": " + b.Text}
	case List:
		lines = slices.Clone(b)
	case Steps:
		for i, step := range b {
			lines = append(lines, fmt.Sprintf("%d. %s", i+1, step))
		}
	case Lines:
		for _, line := range b {
			lines = append(lines, fmt.Sprintf("%-8s %s", line.Label, line.Text))
		}
	case Facts:
		width := 0
		for _, fact := range b {
			width = max(width, len(fact.Label)+1)
		}
		for _, fact := range b {
			lines = append(lines, fmt.Sprintf("%-*s  %s", width, fact.Label+":", fact.Text))
		}
	case Cards:
		for _, c := range b.Cards {
			lines = append(lines, fmt.Sprintf("%-8s %s  [%s]", c.Label, c.Title, c.Aside), fmt.Sprintf("%-8s %s", "", c.Text))
			if c.Next.Text != "" {
				lines = append(lines, fmt.Sprintf("%-8s %s: %s", "", c.Next.Label, c.Next.Text))
			}
		}
	case Chains:
		for _, c := range b {
			var steps []string
			for _, step := range c.Steps {
				steps = append(steps, step.Label+" "+step.Text)
			}
			lines = append(lines, strings.TrimSuffix(strings.Join(steps, " > ")+": "+c.Note, ": "))
		}
	case Table:
		for _, cells := range b.padded(printable.Line) {
			lines = append(lines, strings.TrimRight(strings.Join(cells, "  "), " "))
		}
	}
	for i := range lines {
		lines[i] = printable.Line(lines[i])
	}
	return lines
}

// padded returns the titles and then the rows, escaped, with each column of one width.
func (t Table) padded(escape func(string) string) [][]string {
	rows := make([][]string, 1+len(t.Rows))
	for i, column := range t.Columns {
		cells := []string{escape(column.Title)}
		for _, row := range t.Rows {
			cells = append(cells, escape(row[i]))
		}
		width := 0
		for _, cell := range cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		if !column.IsNumber {
			width = -width
		}
		for j, cell := range cells {
			rows[j] = append(rows[j], fmt.Sprintf("%*s", width, cell))
		}
	}
	return rows
}
