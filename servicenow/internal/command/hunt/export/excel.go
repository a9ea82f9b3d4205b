package export

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// An Excel file is a zip of XML parts. These bound what a small one can unpack to.
// Spreadsheet libraries load most parts whole, which is why none is used.
const (
	maxWorkbook   = 64 << 20 // the file itself, which is held in memory
	maxParts      = 10_000
	maxUnpacked   = 1 << 30  // all of its parts
	maxSharedText = 64 << 20 // the strings to which cells refer, which are held in memory
	maxCellText   = 2 << 30  // all cells, each with the string to which it refers

	// Sheets shrink to a tenth or so. A large part that shrinks far more is filler.
	maxShrinking = 200
)

func tooLargeForExcel(what string) error {
	return fmt.Errorf("%s, the limit for an Excel file: save it as CSV", what)
}

// workbook is an Excel file that is being read.
type workbook struct {
	sheets []*zip.File
	is1904 bool // its days count from 1904, as in old files from a Mac

	sharedText []byte
	sharedEnds []int32 // of each string in sharedText
	cellText   int64   // the length of all cells so far
}

// readExcel reads the rows of every sheet, because an instance begins another sheet after 32,000 rows.
func (r *Reader) readExcel(input io.Reader) error {
	r.clock = UsersClock
	archive, err := openArchive(input)
	if err != nil {
		return err
	}
	book, err := openWorkbook(archive)
	if err != nil {
		return err
	}
	for _, part := range book.sheets {
		s := sheet{Reader: r, book: book}
		if err := readPart(part, s.read); err != nil {
			return err
		}
		if s.list != nil || s.maxCells == 0 {
			continue
		}
		name := strings.TrimSuffix(path.Base(part.Name), ".xml")
		r.number = 1
		r.skip(fmt.Errorf("%.40s has no column Created or sys_created_on: export that column too", name))
		if s.maxCells > 1 { // A sheet of titles or notes has one cell in each row.
			r.incomplete = cmp.Or[error](r.incomplete, errSheet)
		}
	}
	return nil
}

// openArchive opens a zip file. It refuses one that is past a limit, before anything is unpacked.
func openArchive(input io.Reader) (*zip.Reader, error) {
	const partHeader = "PK\x01\x02"
	packed, err := io.ReadAll(io.LimitReader(input, maxWorkbook+1))
	switch {
	case err != nil:
		return nil, err
	case len(packed) > maxWorkbook:
		return nil, tooLargeForExcel("it is over 64 MiB")
	case bytes.Count(packed, []byte(partHeader)) > maxParts:
		return nil, tooLargeForExcel("it has over 10,000 parts")
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, errors.New("it is a zip or Excel file that is cut short or damaged")
	}

	var total uint64 // Package zip fails a part that is longer than it says.
	for _, part := range archive.File {
		total += min(part.UncompressedSize64, maxUnpacked+1)
		isLarge := part.UncompressedSize64 > MaxItem
		shrinksTooMuch := part.UncompressedSize64/maxShrinking > part.CompressedSize64
		if isLarge && shrinksTooMuch {
			return nil, tooLargeForExcel("it unpacks to over 200 times its size")
		}
	}
	if total > maxUnpacked {
		return nil, tooLargeForExcel("it unpacks to over 1 GiB")
	}
	return archive, nil
}

// openWorkbook finds the sheets, and reads what they share.
func openWorkbook(archive *zip.Reader) (*workbook, error) {
	book := &workbook{}
	for _, part := range archive.File {
		var err error
		name := strings.ToLower(strings.TrimPrefix(part.Name, "/"))
		switch {
		case name == "xl/workbook.xml":
			err = readPart(part, book.readSetting)
		case name == "xl/sharedstrings.xml":
			err = readPart(part, book.readSharedString)
		case path.Dir(name) == "xl/worksheets" && path.Ext(name) == ".xml":
			book.sheets = append(book.sheets, part)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(book.sheets) == 0 {
		return nil, errors.New("it is a zip file with no Excel sheet: unpack it, or save it as .xlsx or CSV")
	}
	slices.SortFunc(book.sheets, func(a, b *zip.File) int { // so that sheet2 comes before sheet10
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return book, nil
}

// readPart gives visit each child of a part's root.
func readPart(part *zip.File, visit func(*tokens, xml.StartElement) error) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	t := newTokens(config.TextReader(content))
	_, err = t.eachChild(func(xml.StartElement) error {
		_, err := t.eachChild(func(child xml.StartElement) error {
			t.nextRecord()
			return visit(t, child)
		})
		return err
	})
	return err
}

func (book *workbook) readSetting(_ *tokens, element xml.StartElement) error {
	if element.Name.Local == "workbookPr" {
		book.is1904, _ = strconv.ParseBool(attribute(element, "date1904"))
	}
	return nil
}

func (book *workbook) readSharedString(t *tokens, element xml.StartElement) error {
	const bytesOfAnEnd = 4
	if element.Name.Local != "si" {
		return nil
	}
	text, err := readRichText(t)
	if err != nil {
		return err
	}
	if len(book.sharedText)+len(text)+bytesOfAnEnd*len(book.sharedEnds) > maxSharedText {
		return tooLargeForExcel("its distinct texts take over 64 MiB")
	}
	book.sharedText = append(book.sharedText, text...)
	book.sharedEnds = append(book.sharedEnds, int32(len(book.sharedText)))
	return nil
}

func (book *workbook) sharedString(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(book.sharedEnds) {
		return "", errors.New("it is damaged: a cell refers to a text that the file lacks")
	}
	var start int32
	if i > 0 {
		start = book.sharedEnds[i-1]
	}
	return string(book.sharedText[start:book.sharedEnds[i]]), nil
}
