package export

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// columnsByLabel are for a list that was exported with its columns' labels.
var columnsByLabel = map[string]string{
	"created": "sys_created_on", "created_by": "sys_created_by", "updated": "sys_updated_on", "updated_by": "sys_updated_by", "updates": "sys_mod_count",
	"table_name": "tablename", "field_name": "fieldname", "document_key": "documentkey", "old_value": "oldvalue", "new_value": "newvalue", "ip_address": "remote_ip",
}

// readCSV takes the separator that comes first in the header, as spreadsheets in much of the world write semicolons.
func (r *Reader) readCSV(input io.Reader, head []byte) error {
	bounded := &boundedReader{Reader: input, left: MaxItem}
	lines := csv.NewReader(bounded)
	lines.Comma, lines.LazyQuotes, lines.FieldsPerRecord = rune(head[bytes.IndexAny(head, ",;\t")]), true, -1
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
		} else if err != nil {
			return err
		}
		if r.number, _ = lines.FieldPos(0); strings.TrimSpace(strings.Join(cells, "")) == "" {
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
