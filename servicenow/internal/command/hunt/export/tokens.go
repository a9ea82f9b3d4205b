package export

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/transform"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// tokens reads XML in bounded memory. Its user calls nextRecord before each record.
type tokens struct {
	boundedReader
	decoder *xml.Decoder
	depth   int // how many elements are open
}

func newTokens(text io.Reader) *tokens {
	allowed := transform.NewReader(text, &controlHider{})
	t := &tokens{boundedReader: boundedReader{source: allowed, mark: []byte("=")}}
	t.decoder = xml.NewDecoder(bufio.NewReader(&t.boundedReader))
	// The text is UTF-8 by now, whatever its declaration says.
	t.decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	return t
}

// next returns io.EOF only at the end of a whole document. Its errors quote nothing, as that could be a secret.
func (t *tokens) next() (xml.Token, error) {
	token, err := t.decoder.Token()
	line, _ := t.decoder.InputPos()
	switch token.(type) {
	case xml.StartElement:
		t.depth++
	case xml.EndElement:
		t.depth--
	}

	_, isBroken := errors.AsType[*xml.SyntaxError](err)
	switch {
	case t.err != nil:
		return nil, fmt.Errorf("line %d: %w", line, t.err)
	case t.depth > detect.MaxDepth:
		return nil, fmt.Errorf("line %d: %w", line, detect.ErrTooDeep)
	case isBroken:
		return nil, fmt.Errorf("its XML is cut short or broken at line %d", line)
	}
	return token, err
}

// eachChild gives visit each element inside the one that was just opened, or in the document if none is open.
// Whatever visit leaves unread of a child is passed over. It returns the text of an element without children.
func (t *tokens) eachChild(visit func(xml.StartElement) error) (string, error) {
	var text []byte
	depth := t.depth
	for {
		token, err := t.next()
		isClosed := err == nil && t.depth < depth
		if isClosed || errors.Is(err, io.EOF) {
			return withControls(string(text)), nil
		}
		if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.CharData:
			if t.depth == depth && len(text) <= MaxItem {
				text = append(text, token...)
			}
		case xml.StartElement:
			if t.depth == depth+1 {
				text = text[:0] // An element with children has no text of its own.
				if err := visit(token); err != nil {
					return "", err
				}
			}
		}
	}
}

// text returns the text of the element that was just opened.
func (t *tokens) text() (string, error) {
	return t.eachChild(func(xml.StartElement) error { return nil })
}

// attribute returns the value of an element's attribute, or "".
func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return withControls(a.Value)
		}
	}
	return ""
}
