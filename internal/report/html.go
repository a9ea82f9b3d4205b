package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"reflect"
	"slices"
	"strconv"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"kind":          func(b Block) string { return reflect.TypeOf(b).Name() },
	"runsOfCards":   Cards.runs,
	"runOfChains":   Chains.run,
	"layOutDrawing": Drawing.layout,
	"layOutAxis":    Axis.layout,
	"rounded":       func(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) },
	"beginsGroup":   func(filters []Filter, i int) bool { return i == 0 || filters[i-1].Group != filters[i].Group },
	"isLast":        func(steps []Line, i int) bool { return i == len(steps)-1 },
	"style":         func() template.CSS { return template.CSS(pageStyle + filterStyle()) }, //nolint:gosec // It is our own.
}).Parse(pageTemplate))

// WriteHTML writes a document as one page that loads nothing from elsewhere.
func WriteHTML(w io.Writer, d Document) error { return page.Execute(printable.NewWriter(w), d) }

// filterStyle hides the cards of each box that is not ticked, so that the page needs no script.
func filterStyle() (style string) {
	for i := range 16 {
		style += fmt.Sprintf(".cards:has(.box%d:not(:checked)) .tag%[1]d { display: none; }\n", i)
	}
	return style
}

func tagClasses(filters []Filter, tags []string) (classes string) {
	for i, filter := range filters {
		if slices.Contains(tags, filter.Tag) {
			classes += fmt.Sprint(" tag", i)
		}
	}
	return classes
}
