package export

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxSheetColumns is Excel's own limit.
const maxSheetColumns = 16_384

// sheet reads one sheet of a workbook. Rows above its header are passed over.
type sheet struct {
	*Reader
	book     *workbook
	list     *list // nil until the header is found
	maxCells int   // that are filled in one row

	cells     []string // of the current row
	rowLength int
}

// read takes one child of the sheet's root.
func (s *sheet) read(t *tokens, element xml.StartElement) error {
	if element.Name.Local != "sheetData" {
		return nil
	}
	s.number = 0
	_, err := t.eachChild(func(row xml.StartElement) error {
		t.nextRecord()
		s.number++
		if number, err := strconv.Atoi(attribute(row, "r")); err == nil {
			s.number = number
		}
		return s.readRow(t)
	})
	return err
}

func (s *sheet) readRow(t *tokens) error {
	clear(s.cells)
	s.cells = s.cells[:0]
	s.rowLength = 0
	_, err := t.eachChild(func(cell xml.StartElement) error { return s.readCell(t, cell) })
	if err != nil {
		return err
	}
	s.book.cellText += int64(s.rowLength + len(s.cells))
	if s.book.cellText > maxCellText {
		return tooLargeForExcel("its cells hold over 2 GiB")
	}

	s.maxCells = max(s.maxCells, countFilled(s.cells))
	switch {
	case s.list != nil:
		return s.takeCells(s.list, s.cells)
	case isHeader(s.cells) && !isCaption([]byte(strings.Join(s.cells, " "))):
		s.list, err = newList(s.cells)
	}
	return err
}

// readCell reads a cell, and puts it in its place in the row. A file leaves out the cells that are empty.
func (s *sheet) readCell(t *tokens, cell xml.StartElement) error {
	if cell.Name.Local != "c" {
		return nil
	}
	column := max(columnOf(attribute(cell, "r")), len(s.cells))
	if column >= maxSheetColumns {
		return errors.New("it is damaged: a row has more columns than Excel allows")
	}

	var text string
	_, err := t.eachChild(func(part xml.StartElement) (err error) {
		switch part.Name.Local {
		case "v":
			text, err = t.text()
		case "is":
			text, err = readRichText(t)
		}
		return err
	})
	if err != nil {
		return err
	}
	text, err = s.valueOf(text, attribute(cell, "t"), column)
	if err != nil {
		return err
	}

	s.rowLength += len(text)
	if s.rowLength > MaxItem {
		return fmt.Errorf("row %d: %w", s.number, errTooLong)
	}
	s.cells = append(s.cells, make([]string, column-len(s.cells))...)
	s.cells = append(s.cells, text)
	return nil
}

// columnOf takes a cell's address, such as AB7, and returns its column, counted from 0. It returns -1 for "".
func columnOf(address string) int {
	column := 0
	for _, letter := range strings.ToUpper(address) {
		if letter < 'A' || letter > 'Z' || column > maxSheetColumns {
			break
		}
		column = column*26 + int(letter-'A') + 1
	}
	return column - 1
}

// valueOf returns the text of a cell, by the type that the file gives it.
func (s *sheet) valueOf(stored, cellType string, column int) (string, error) {
	switch {
	case stored == "":
		return "", nil
	case cellType == "s":
		return s.book.sharedString(stored)
	case cellType == "b":
		return strconv.FormatBool(stored == "1"), nil
	case cellType != "" && cellType != "n":
		return stored, nil
	}
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored, nil //nolint:nilerr // What is no number is taken as it is written.
	}
	isTime := s.list != nil && column < len(s.list.columns) && slices.Contains(TimeColumns, s.list.columns[column])
	if isTime && number > 0 && number < lastExcelDay {
		return s.book.timeOf(number), nil
	}
	return strconv.FormatFloat(number, 'f', -1, 64), nil
}

// lastExcelDay is in the year 9999.
const lastExcelDay = 2_958_466

// timeOf returns, as text, the time that a cell gives as a number of days. Excel keeps no zone.
func (book *workbook) timeOf(days float64) string {
	const daysUntil1904 = 1462
	if book.is1904 {
		days += daysUntil1904
	}
	return SpreadsheetTime(days).Format(time.DateTime)
}

// SpreadsheetTime returns the time that spreadsheets keep as a number of days, to the nearest second.
func SpreadsheetTime(days float64) time.Time {
	const secondsInADay = 24 * 60 * 60
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	return time.Unix(epoch.Unix()+int64(math.Round(days*secondsInADay)), 0).UTC()
}

// readRichText returns a string whose parts may each have a font of their own.
func readRichText(t *tokens) (string, error) {
	var whole strings.Builder
	var addPart func(xml.StartElement) error
	addPart = func(element xml.StartElement) (err error) {
		switch element.Name.Local {
		case "t":
			var text string
			text, err = t.text()
			whole.WriteString(text)
		case "r":
			_, err = t.eachChild(addPart)
		}
		return err
	}
	_, err := t.eachChild(addPart)
	return unescapeCell(whole.String()), err
}

// cellEscape is how Excel writes a character that XML cannot hold, such as _x000D_.
var cellEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return cellEscape.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16) // The pattern has checked the digits.
		return string(rune(code))
	})
}
