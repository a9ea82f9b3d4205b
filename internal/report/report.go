// Package report takes a document, and gives it as text, Markdown or another format.
// A document holds only plain text, and each renderer escapes all of it. So text
// from an instance or a record can never become markup, a formula or a terminal's command.
package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/version"
)

// Document is what a command has to say.
type Document struct {
	Title  string
	Blocks []Block
}

// Block is one of the types that follow.
type Block interface{ isEmpty() bool }

// Add appends those of the blocks that have anything in them.
func (d *Document) Add(blocks ...Block) {
	for _, b := range blocks {
		if !b.isEmpty() {
			d.Blocks = append(d.Blocks, b)
		}
	}
}

// Section adds blocks under a heading, unless they are all empty.
func (d *Document) Section(heading string, blocks ...Block) {
	if slices.ContainsFunc(blocks, func(b Block) bool { return !b.isEmpty() }) {
		d.Add(Heading(heading))
		d.Add(blocks...)
	}
}

// WithVersion returns the document with a last line that says which build has made it.
func (d Document) WithVersion() Document {
	d.Blocks = append(slices.Clip(d.Blocks), Textf("Made by %s.", version.Product()))
	return d
}

// WithVersion returns the table with a last column that says the same, as a spreadsheet has no place for a last line.
func (t Table) WithVersion() Table {
	extended := Table{Columns: append(slices.Clip(t.Columns), Column{Title: "version"})}
	for _, row := range t.Rows {
		extended.Rows = append(extended.Rows, append(slices.Clip(row), version.String()))
	}
	return extended
}

// Heading begins a section.
type Heading string

// Paragraph is running text. Its Lead, if it has one, stands out.
type Paragraph struct{ Lead, Text string }

// Textf returns a paragraph without a lead.
func Textf(format string, args ...any) Paragraph {
	return Paragraph{Text: fmt.Sprintf(format, args...)}
}

// List is items without an order.
type List []string

// Steps are items to be done in order.
type Steps []string

// Lines are results, one to a line, whose labels form a column.
type Lines []Line

// Line is one of Lines.
type Line struct{ Label, Text string }

// Facts are names with their values.
type Facts []Line

// Table is rows of cells, as many as it has columns.
type Table struct {
	Columns []Column
	Rows    [][]string
}

// Column heads one of a Table's.
type Column struct {
	Title    string
	IsNumber bool
}

// Tone says how good something is. It is always given in words too.
type Tone string

// The tones.
const (
	Good    Tone = "good"
	Caution Tone = "caution"
	Bad     Tone = "bad"
	Neutral Tone = "neutral"
)

// Verdict is the answer with which a document begins.
type Verdict struct {
	Tone       Tone
	Word, Text string
}

// Grid is a mark for each of some things at each of some times. Only a page shows it.
type Grid struct {
	Corner  string
	Columns []string
	Rows    []GridRow
	Legend  []Cell
}

// GridRow is one thing's marks.
type GridRow struct {
	Title string
	Cells []Cell
}

// Cell is a mark, and what it means.
type Cell struct {
	Tone         Tone
	Mark, Detail string
}

// Cards are findings or steps. A page lets its reader hide those that have some tag.
type Cards struct {
	Filters []Filter // at most 16
	Cards   []Card
}

// Filter is a box to tick. Those of one group stand together.
type Filter struct {
	Group, Tag string
	IsOn       bool
}

// Card is one of Cards.
type Card struct {
	Tone                      Tone
	Label, Title, Aside, Text string
	Link                      string   // a URL for the title, or empty
	Anchor                    string   // by which the page's drawings can link to it, or empty
	Notes                     []string // further lines
	Next                      Line
	Tags                      []string
	// Series, if it is set, says what the card is one of. A page folds most of a long run of one series away.
	Series string
}

// Chains are paths, drawn step by step.
type Chains []Chain

// Chain is one of Chains. Its first step may have a Link, and its last has the Tone.
type Chain struct {
	Steps      []Line
	Link, Note string
	Tone       Tone
}

func (c Cards) isEmpty() bool     { return len(c.Cards) == 0 }
func (c Chains) isEmpty() bool    { return len(c) == 0 }
func (v Verdict) isEmpty() bool   { return v.Word == "" }
func (g Grid) isEmpty() bool      { return len(g.Rows) == 0 }
func (h Heading) isEmpty() bool   { return h == "" }
func (p Paragraph) isEmpty() bool { return p == Paragraph{} }
func (l List) isEmpty() bool      { return len(l) == 0 }
func (s Steps) isEmpty() bool     { return len(s) == 0 }
func (l Lines) isEmpty() bool     { return len(l) == 0 }
func (f Facts) isEmpty() bool     { return len(f) == 0 }
func (t Table) isEmpty() bool     { return len(t.Rows) == 0 }

// Count spells a number of things, as in "1 row" and "2,500 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(int64(n)) + " " + noun + "s"
}

// Number spells one that is not negative with commas.
func Number(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Columns returns one for each word of a text.
func Columns(titles string) (columns []Column) {
	for title := range strings.FieldsSeq(titles) {
		columns = append(columns, Column{Title: title})
	}
	return columns
}

// Some names the first few of some things, and counts the others, as in "a, b, c and 4 more".
func Some(names []string, maxNamed int) string {
	if len(names) <= maxNamed+1 { // One more name is no longer than its count.
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:maxNamed], ", "), Number(int64(len(names)-maxNamed)))
}
