package main

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/report"
)

func (p *program) printJSON(value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(p.stdout, "%s\n", text)
	return err
}

// print writes documents in one format, with an empty line between them.
func (p *program) print(write func(io.Writer, report.Document) error, documents ...report.Document) error {
	for i, d := range documents {
		if i > 0 {
			fmt.Fprintln(p.stdout)
		}
		if err := write(p.stdout, d); err != nil {
			return err
		}
	}
	return nil
}
