package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// TimeColumns are those whose times the commands read.
var TimeColumns = []string{"sys_created_on", "sys_updated_on", "start_time", "end_time", "last_login_time"}

// columnsByLabel are for a list that was exported with its columns' labels, as Excel files are.
var columnsByLabel = map[string]string{
	"created":      "sys_created_on",
	"created_by":   "sys_created_by",
	"updated":      "sys_updated_on",
	"updated_by":   "sys_updated_by",
	"updates":      "sys_mod_count",
	"table_name":   "tablename",
	"field_name":   "fieldname",
	"document_key": "documentkey",
	"old_value":    "oldvalue",
	"new_value":    "newvalue",
	"ip_address":   "remote_ip",
	"user_id":      "user_name",
	"session_id":   "session",
}

// list turns the cells of CSV or of a sheet into records.
type list struct {
	headings []string // as they are written
	columns  []string // their names; "" for one to leave out
	built    rowBuilder
}

// wordsOf spells a heading as a column's name: "Created By" becomes created_by.
func wordsOf(heading string) string {
	heading = strings.Trim(strings.TrimPrefix(heading, byteOrderMark), `"`)
	return strings.ToLower(strings.Join(strings.Fields(heading), "_"))
}

// isHeader reports whether some cells name a column of a row's time, or Splunk's raw event.
func isHeader(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool {
		const longestHeading = 100
		return len(cell) < longestHeading && timeHeading.MatchString(wordsOf(cell)+",")
	})
}

func newList(headings []string) (*list, error) {
	if len(headings) > detect.MaxValues {
		return nil, errors.New("its header has more than 100,000 columns")
	}
	l := &list{headings: slices.Clone(headings)}
	isNamed := map[string]bool{}
	for _, heading := range headings {
		l.columns = append(l.columns, wordsOf(heading))
		isNamed[wordsOf(heading)] = true
	}

	hasLabels := !isNamed["sys_created_on"] && !isNamed["sys_updated_on"]
	isTaken := map[string]bool{}
	for i, name := range l.columns {
		column := columnsByLabel[name]
		if hasLabels && column != "" && !isNamed[column] {
			name = column
		}
		if isTaken[name] { // A label repeats where a referenced row's column is shown too.
			name = ""
		}
		l.columns[i] = name
		isTaken[name] = true
	}
	return l, nil
}

// isRepeatedHeader reports whether some cells are the header again, as in files that were joined.
func (l *list) isRepeatedHeader(cells []string) bool {
	return slices.EqualFunc(cells, l.headings, func(cell, heading string) bool {
		return cell == heading || strings.Trim(strings.TrimPrefix(cell, byteOrderMark), `"`) == heading
	})
}

func countFilled(cells []string) (filled int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			filled++
		}
	}
	return filled
}

// takeCells takes one line of a list. A spreadsheet may leave out, or add, empty cells at its end.
func (r *Reader) takeCells(l *list, cells []string) error {
	filled := countFilled(cells)
	beyondHeader := cells[min(len(cells), len(l.columns)):]
	switch {
	case filled == 0 || l.isRepeatedHeader(cells):
		return nil
	case filled == 1 && len(l.columns) > 1:
		if !r.noteLastWords(strings.Join(cells, "")) {
			r.skip(errors.New("it has only one cell, as a note or a total has"))
		}
		return nil
	case strings.TrimSpace(strings.Join(beyondHeader, "")) != "":
		r.skip(Unusable{
			Cause: fmt.Errorf("it has %d cells, and the header has %d", len(cells), len(l.columns)),
		})
		return nil
	}

	l.built.reset()
	for i, name := range l.columns {
		switch {
		case name == "": // The column is left out.
		case i < len(cells):
			l.built.add(name, valueOf(cells[i]))
		default:
			l.built.add(name, "")
		}
	}
	return r.takeRow(&l.built, "")
}

// valueOf undoes what an instance and a spreadsheet do to a cell.
func valueOf(cell string) string {
	cell = strings.TrimSpace(cell)
	// The instance puts an apostrophe before what a spreadsheet would take for a formula.
	isEscapedFormula := len(cell) > 1 && cell[0] == '\'' && strings.ContainsRune("=+-@", rune(cell[1]))
	switch {
	case isEscapedFormula:
		return cell[1:]
	case cell == "TRUE" || cell == "FALSE":
		return strings.ToLower(cell)
	}
	return cell
}
