package detect

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/jsonscan"
)

// errNotObject quotes nothing, because the text can hold a secret.
var errNotObject = errors.New("it is not one JSON object")

// A parsed value takes far more memory than its text, so these bound what one object may hold.
const (
	MaxValues = 100_000
	MaxDepth  = 100
)

// The errors for an object that is past those limits.
var (
	ErrTooWide = errors.New("it has more than 100,000 values")
	ErrTooDeep = errors.New("it is nested more than 100 levels deep")
)

// lenient accepts whatever the adapter passes on from the instance.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// parser builds values from JSON, in buffers that it reuses.
type parser struct {
	scanner  jsonscan.Scanner
	source   []byte
	text     string  // the same as the source, of which most texts are parts
	pending  []value // the parts of the objects and lists that are still open
	finished []value // the parts of those that are closed
	// earlier is how many of the finished belong to earlier texts.
	earlier int

	maxPending int // the greatest length of pending since the last reset
}

// reset ends the life of all that has been parsed.
func (p *parser) reset() {
	// Values that stayed in the buffers would each keep an earlier text alive.
	clear(p.pending[:p.maxPending])
	clear(p.finished)
	p.finished = p.finished[:0]
	p.maxPending = 0
}

// parse reads a JSON object, which is valid until the next call.
func (p *parser) parse(text []byte) (*value, error) {
	if err := validate(text); err != nil {
		return nil, err
	}
	p.reset()
	return p.parseValid(text, string(text))
}

// validate tells an object that is too deep even for jsontext from one that is broken.
func validate(text []byte) error {
	if jsontext.Value(text).IsValid(lenient...) {
		return nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), lenient...)
	if decoder.PeekKind() != objectKind {
		return errNotObject
	}
	for decoder.StackDepth() <= MaxDepth {
		if _, err := decoder.ReadToken(); err != nil {
			return errNotObject
		}
	}
	return ErrTooDeep
}

// parseValid reads an object from JSON that is known to be valid. It is given that twice: as bytes, and as
// the string of which its texts are to be parts. The result is good until the next reset.
func (p *parser) parseValid(source []byte, text string) (*value, error) {
	p.scanner.Reset(source)
	if p.scanner.Peek() != '{' {
		return nil, errNotObject
	}
	p.source, p.text = source, text
	p.pending = p.pending[:0]
	p.earlier = len(p.finished)
	if err := p.readValue("", 0); err != nil {
		return nil, err
	}
	p.finished = append(p.finished, p.pending[0])
	return &p.finished[len(p.finished)-1], nil
}

// readValue adds the next value to those that are pending.
func (p *parser) readValue(name string, depth int) error {
	if len(p.pending)+len(p.finished)-p.earlier >= MaxValues {
		return ErrTooWide
	}
	switch kind := jsontext.Kind(p.scanner.Peek()); kind {
	case objectKind, listKind:
		return p.readParts(name, kind, depth)
	case stringKind:
		p.push(name, kind, p.readString())
	default:
		start, end := p.scanner.Word()
		p.push(name, jsontext.Value(p.source[start:end]).Kind(), p.text[start:end])
	}
	return nil
}

func (p *parser) push(name string, kind jsontext.Kind, text string) *value {
	place := len(p.pending)
	p.pending = slices.Grow(p.pending, 1)[:place+1]
	p.maxPending = max(p.maxPending, len(p.pending))
	v := &p.pending[place]
	v.name, v.kind, v.text, v.parts = name, kind, text, nil
	return v
}

// readString allocates only for one that has escapes.
func (p *parser) readString() string {
	start, end, hasEscapes := p.scanner.Quoted()
	if !hasEscapes {
		return p.text[start+1 : end-1]
	}
	text, _ := jsontext.AppendUnquote(nil, p.source[start:end]) // Its one complaint is of invalid UTF-8, which it replaces.
	return string(text)
}

// readParts reads an object or list, from its opening bracket to its closing one.
func (p *parser) readParts(name string, kind jsontext.Kind, depth int) error {
	if depth >= MaxDepth {
		return ErrTooDeep
	}
	offset := p.scanner.Offset()
	first := len(p.pending)
	for p.scanner.Enter(); p.scanner.More(); {
		var partName string
		if kind == objectKind {
			partName = p.readString()
		}
		if err := p.readValue(partName, depth+1); err != nil {
			return err
		}
	}
	start := len(p.finished)
	p.finished = append(p.finished, p.pending[first:]...)
	p.pending = p.pending[:first]
	whole := p.push(name, kind, p.text[offset:p.scanner.Offset()])
	whole.parts, whole.offset = slices.Clip(p.finished[start:]), int32(offset)
	whole.lacks = namesLacking(whole.parts)
	return nil
}
