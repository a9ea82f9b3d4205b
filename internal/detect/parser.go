package detect

import (
	"bytes"
	"errors"

	"github.com/go-json-experiment/json/jsontext"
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
	decoder  jsontext.Decoder
	source   bytes.Buffer
	text     string  // a copy of the source, of which most texts are parts
	pending  []value // the parts of the objects and lists that are still open
	finished []value // the parts of those that are closed

	maxPending int // the greatest length of pending since the start of this text
}

// parse reads a JSON object, which is valid until the next call.
func (p *parser) parse(text []byte) (*value, error) {
	p.source = *bytes.NewBuffer(text)
	p.decoder.Reset(&p.source, lenient...)
	// Values that stayed in the buffers would each keep an earlier text alive.
	clear(p.pending[:p.maxPending])
	clear(p.finished)
	p.text = string(text)
	p.pending = p.pending[:0]
	p.finished = p.finished[:0]
	p.maxPending = 0
	if p.decoder.PeekKind() != objectKind {
		return nil, errNotObject
	}
	err := p.readValue("")
	if errors.Is(err, ErrTooWide) || errors.Is(err, ErrTooDeep) {
		return nil, err
	}
	if err != nil {
		return nil, errNotObject
	}
	rest := text[p.decoder.InputOffset():]
	if len(bytes.Trim(rest, " \t\r\n")) > 0 {
		return nil, errNotObject
	}
	return &p.pending[0], nil
}

// readValue adds the next value to those that are pending.
func (p *parser) readValue(name string) error {
	if len(p.pending)+len(p.finished) >= MaxValues {
		return ErrTooWide
	}
	kind := p.decoder.PeekKind()
	if kind == objectKind || kind == listKind {
		return p.readParts(name, kind)
	}
	text, err := p.readScalar()
	p.push(value{name: name, kind: kind, text: text})
	return err
}

func (p *parser) push(v value) {
	p.pending = append(p.pending, v)
	p.maxPending = max(p.maxPending, len(p.pending))
}

// readScalar reads a string, number, boolean or null as text. It allocates only for a string that has escapes.
func (p *parser) readScalar() (string, error) {
	written, err := p.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.decoder.InputOffset())
	start := end - len(written)
	switch {
	case written[0] != '"':
		return p.text[start:end], nil
	case bytes.IndexByte(written, '\\') < 0:
		return p.text[start+1 : end-1], nil
	}
	text, _ := jsontext.AppendUnquote(nil, written) // Its one complaint is of invalid UTF-8, which it replaces.
	return string(text), nil
}

// readParts reads an object or list, from its opening bracket to its closing one.
func (p *parser) readParts(name string, kind jsontext.Kind) error {
	if p.decoder.StackDepth() >= MaxDepth {
		return ErrTooDeep
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	offset := int(p.decoder.InputOffset()) - 1
	first := len(p.pending)
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		var partName string
		if kind == objectKind {
			var err error
			partName, err = p.readScalar()
			if err != nil {
				return err
			}
		}
		if err := p.readValue(partName); err != nil {
			return err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	start := len(p.finished)
	p.finished = append(p.finished, p.pending[first:]...)
	p.pending = p.pending[:first]
	p.push(value{
		name:   name,
		kind:   kind,
		parts:  p.finished[start:],
		text:   p.text[offset:p.decoder.InputOffset()],
		offset: offset,
	})
	return nil
}
