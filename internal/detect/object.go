package detect

import (
	"iter"
	"strings"

	"github.com/tinylib/msgp/msgp"
)

// Parser reads JSON objects. The zero value is ready for use.
type Parser struct{ parser parser }

// Object is a parsed JSON object. It is good until its Parser's next Parse or Reset.
type Object struct {
	value  *value
	source []byte // all that was parsed
}

// Parse reads one JSON object. The object refers to the text, which the caller must leave unchanged.
func (p *Parser) Parse(text []byte) (Object, error) {
	root, err := p.parser.parse(text)
	return Object{value: root, source: text}, err
}

// ParseAnother is Parse, but the earlier objects stay good.
func (p *Parser) ParseAnother(text []byte) (Object, error) {
	if err := validate(text); err != nil {
		return Object{}, err
	}
	return p.ParseValid(text)
}

// Reset ends the life of the objects that ParseValid has given.
func (p *Parser) Reset() { p.parser.reset() }

// ParseValid is Parse for text that has been parsed before, or that this program has written. It is much faster,
// and the objects that it gives all stay good until Reset or Parse is called.
func (p *Parser) ParseValid(text []byte) (Object, error) {
	root, err := p.parser.parseValid(text, string(text))
	return Object{value: root, source: text}, err
}

// ParseInPlace is ParseValid without a copy of the text. So even the strings that the object gives
// are good only while the text is unchanged, and whoever keeps one must clone it.
func (p *Parser) ParseInPlace(text []byte) (Object, error) {
	root, err := p.parser.parseValid(text, msgp.UnsafeString(text))
	return Object{value: root, source: text}, err
}

// IsZero reports whether there is no object.
func (o Object) IsZero() bool { return o.value == nil }

// Has reports whether a path of names leads to a value.
func (o Object) Has(path ...string) bool { return o.value.field(path) != nil }

// Text returns the string, number or boolean at a path of names, or "".
func (o Object) Text(path ...string) string {
	text, _ := o.value.field(path).asText()
	return text
}

// Texts returns copies of the texts in the list that a member holds.
func (o Object) Texts(name string) (texts []string) {
	if list := o.value.member(name); list != nil && list.kind == listKind {
		for _, item := range list.parts {
			texts = append(texts, strings.Clone(item.text))
		}
	}
	return texts
}

// Names returns the names of the object's members.
func (o Object) Names() (names []string) {
	for i := range o.Len() {
		names = append(names, o.value.parts[i].name)
	}
	return names
}

// Len returns the number of its members.
func (o Object) Len() int {
	if o.value == nil {
		return 0
	}
	return len(o.value.parts)
}

// Members gives the name and text of each member. The text of an object or a list is its JSON.
func (o Object) Members() iter.Seq2[string, string] {
	return func(yield func(name, text string) bool) {
		for i := range o.Len() {
			member := &o.value.parts[i]
			if !yield(member.name, member.text) {
				return
			}
		}
	}
}

// Object returns a member, or the zero value if that is no object.
func (o Object) Object(name string) Object {
	if member := o.value.member(name); member != nil && member.kind == objectKind {
		return Object{value: member, source: o.source}
	}
	return Object{}
}

// Member returns what Text and Object would, of one name.
func (o Object) Member(name string) (string, Object) {
	member := o.value.member(name)
	if member != nil && member.kind == objectKind {
		return "", Object{value: member, source: o.source}
	}
	text, _ := member.asText()
	return text, Object{}
}

// Objects returns the objects in the list that a member holds. isList is false if it holds no list.
func (o Object) Objects(name string) (items []Object, isList bool) {
	list := o.value.member(name)
	if list == nil || list.kind != listKind {
		return nil, false
	}
	for i := range list.parts {
		if list.parts[i].kind == objectKind {
			items = append(items, Object{value: &list.parts[i], source: o.source})
		}
	}
	return items, true
}

// With returns a copy of the event whose record is the given object.
func (e Event) With(o Object) Event {
	start := int(o.value.offset)
	end := start + len(o.value.text)
	e.Record = o.source[start:end]
	e.parsed = o.value
	return e
}

// Object returns the record of an event that With has made.
func (e Event) Object() Object { return Object{value: e.parsed} }
