package host

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/report"
)

// PrintJSON writes one indented value.
func (h *Host) PrintJSON(value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(h.Stdout, "%s\n", text)
	return err
}

// Print writes a report's documents in one format, with an empty line between them. The last ends with the version.
func (h *Host) Print(write func(io.Writer, report.Document) error, documents ...report.Document) error {
	for i, d := range documents {
		if i > 0 {
			fmt.Fprintln(h.Stdout)
		}
		if i == len(documents)-1 {
			d = d.WithVersion()
		}
		if err := write(h.Stdout, d); err != nil {
			return err
		}
	}
	return nil
}
