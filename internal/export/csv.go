package export

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// columnsByLabel are for a list that was exported with its columns' labels.
var columnsByLabel = map[string]string{
	"created": "sys_created_on", "created_by": "sys_created_by", "updated": "sys_updated_on", "updated_by": "sys_updated_by", "updates": "sys_mod_count",
	"table_name": "tablename", "field_name": "fieldname", "document_key": "documentkey", "old_value": "oldvalue", "new_value": "newvalue", "ip_address": "remote_ip",
}

// headerLine finds the first line that begins with the names of two columns. A title may stand above it.
var headerLine = regexp.MustCompile(`(?m)^"?[A-Za-z_][\w. ]*"?([,;\t]) *"?[A-Za-z_][\w. ]*"?([,;\t\r]|$)`)

// readCSV takes the input from its header on. Spreadsheets in much of the world separate cells by semicolons.
func (r *Reader) readCSV(input io.Reader, separator rune) error {
	bounded := &boundedReader{Reader: input, left: MaxItem}
	lines := csv.NewReader(bounded)
	lines.Comma, lines.TrimLeadingSpace, lines.FieldsPerRecord = separator, separator != '\t', -1
	linesAbove := r.number
	names, err := lines.Read()
	if err != nil {
		return err
	}
	hasLabels := !slices.Contains(names, "sys_created_on")
	for i, name := range names {
		if names[i] = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), " ", "_"); hasLabels {
			names[i] = cmp.Or(columnsByLabel[names[i]], names[i])
		}
	}
	for {
		bounded.left = MaxItem
		cells, err := lines.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if syntax, isBad := errors.AsType[*csv.ParseError](err); isBad { // Where its row ends, and the next begins, is not known.
			return fmt.Errorf("line %d has a quote that is not closed, or not doubled: mend it, or export the list again", linesAbove+syntax.StartLine)
		} else if err != nil {
			return err
		}
		line, _ := lines.FieldPos(0)
		if r.number = linesAbove + line; strings.TrimSpace(strings.Join(cells, "")) == "" {
			continue
		}
		if len(cells) != len(names) {
			r.Skip(r.number, fmt.Errorf("it has %d cells, and the header has %d", len(cells), len(names)))
			continue
		}
		columns := map[string]string{}
		for i, cell := range cells {
			columns[names[i]] = cell
		}
		delete(columns, "")
		if err := r.item(asJSON(columns)); err != nil {
			return err
		}
	}
}
