package export

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strings"
)

// shardNumber ends the name of one part of a rotated table, as in sysevent0003.
var shardNumber = regexp.MustCompile(`^(sys\w+?|ecc_queue)\d{4}$`)

// readXML takes an unload, a list's ?XML, or the Table API's answer. Each child of the root is a row, and
// is named after its table. Each child of a row is a column.
func (r *Reader) readXML(input io.Reader) error {
	t := newTokens(input)
	var built rowBuilder
	_, err := t.eachChild(func(root xml.StartElement) error {
		switch strings.ToLower(root.Name.Local) {
		case "html":
			return errors.New("it is a web page, such as the instance's login page: sign in, and export the list again")
		case "unload":
			r.clock = StoredClock
		case "workbook":
			return errors.New("it is a spreadsheet saved as XML: save it as .xlsx or CSV")
		}
		_, err := t.eachChild(func(element xml.StartElement) error {
			t.nextRecord()
			built.reset()
			return r.readXMLRow(t, element, &built)
		})
		return err
	})
	return err
}

func (r *Reader) readXMLRow(t *tokens, element xml.StartElement, built *rowBuilder) error {
	r.number, _ = t.decoder.InputPos()
	text, err := t.eachChild(func(column xml.StartElement) error { return readXMLColumn(t, column, built) })
	if err != nil {
		return err
	}

	table := shardNumber.ReplaceAllString(element.Name.Local, "$1")
	switch {
	case table == "error":
		r.noteError(text + string(built.members))
		return nil
	case built.isEmpty():
		return nil
	case strings.EqualFold(attribute(element, "action"), "DELETE"):
		r.skip(errors.New("it tells an import to delete a row, and does not say who did so"))
		return nil
	case table == "result": // The Table API does not name the table.
		table = ""
	}
	return r.takeRow(built, table)
}

// readXMLColumn gives a reference in the form in which the Table API's JSON has it.
func readXMLColumn(t *tokens, column xml.StartElement, built *rowBuilder) error {
	var parts rowBuilder
	value, err := t.eachChild(func(part xml.StartElement) error {
		text, err := t.text()
		parts.add(part.Name.Local, text)
		return err
	})
	shown := cmp.Or(attribute(column, "name"), attribute(column, "display_value"))
	if shown != "" && parts.isEmpty() {
		parts.add("display_value", shown)
		parts.add("value", value)
	}
	if parts.isEmpty() {
		built.add(column.Name.Local, value)
	} else {
		built.addRow(column.Name.Local, &parts)
	}
	return err
}
