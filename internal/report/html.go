package report

import (
	_ "embed"
	"html/template"
	"io"
	"reflect"

	"github.com/uspadapters/usp-adapters/internal/printable"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"kind":  func(b Block) string { return reflect.TypeOf(b).Name() },
	"style": func() template.CSS { return template.CSS(pageStyle) }, //nolint:gosec // It is our own.
}).Parse(pageTemplate))

// WriteHTML writes a document as one page that loads nothing from elsewhere.
func WriteHTML(w io.Writer, d Document) error { return page.Execute(printable.NewWriter(w), d) }
