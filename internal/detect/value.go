package detect

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// value is a JSON value. A record has few columns and is judged once, so a list
// of them is faster to build and search than a map.
type value struct {
	name   string  // in the object that holds it
	text   string  // a string's content, or any other value as it is written
	parts  []value // an object's members, or a list's items
	offset int32   // of an object or list, in what was parsed
	kind   jsontext.Kind
	// lacks has the nameBit of each name that no member of a parsed object can have. Most names that are asked for are such.
	lacks uint64
}

// nameBit is a quick hash of a name.
func nameBit(name string) uint64 {
	if name == "" {
		return 1
	}
	return 1 << ((uint(len(name))*11 + uint(name[0]) + uint(name[len(name)-1])*5) % 64)
}

// namesLacking returns the lacks of an object.
func namesLacking(members []value) uint64 {
	var has uint64
	for i := range members {
		has |= nameBit(members[i].name)
	}
	return ^has
}

const (
	objectKind jsontext.Kind = '{'
	listKind   jsontext.Kind = '['
	stringKind jsontext.Kind = '"'
	numberKind jsontext.Kind = '0'
	nullKind   jsontext.Kind = 'n'
)

// member returns an object's member, or nil. It can be called on nil.
func (v *value) member(name string) *value {
	if v == nil || v.kind != objectKind || v.lacks&nameBit(name) != 0 {
		return nil
	}
	last := len(name) - 1
	for i := range v.parts {
		// Names of one length, such as sys_created_on and sys_created_by, mostly differ at their ends.
		other := v.parts[i].name
		if len(other) == len(name) && (last < 0 || other[last] == name[last]) && other == name {
			return &v.parts[i]
		}
	}
	return nil
}

// field follows the names of a template's field, as in .event.user. It returns nil if one is missing.
func (v *value) field(names []string) *value {
	for _, name := range names {
		v = v.member(name)
	}
	return v
}

func (v *value) named(name string) value {
	renamed := *v
	renamed.name = name
	return renamed
}

func object(members ...value) *value { return &value{kind: objectKind, parts: members} }

// asText returns a string, number or boolean as text. It can be called on nil.
func (v *value) asText() (text string, ok bool) {
	if v == nil || v.kind == objectKind || v.kind == listKind || v.kind == nullKind {
		return "", false
	}
	return v.text, true
}

// asNumber returns a JSON number. It refuses a number in a string, as LimaCharlie's published reader of numbers does.
func (v *value) asNumber() (n float64, ok bool) {
	if v.kind != numberKind {
		return 0, false
	}
	n, _ = strconv.ParseFloat(v.text, 64) // One that is too large is infinite.
	return n, true
}

// clone returns a copy that outlives the parser's next use.
func (v *value) clone() *value {
	copied := *v
	copied.parts = make([]value, len(v.parts))
	for i := range v.parts {
		copied.parts[i] = *v.parts[i].clone()
	}
	return &copied
}

// size returns about how many bytes it takes, apart from its text.
func (v *value) size() int {
	const bytesOfOneValue = 72
	total := bytesOfOneValue
	for i := range v.parts {
		total += v.parts[i].size()
	}
	return total
}

// forTemplate returns the value as maps, slices and scalars.
func (v *value) forTemplate() any {
	switch v.kind {
	case objectKind:
		members := make(map[string]any, len(v.parts))
		for i := range slices.Backward(v.parts) { // Of two with one name the first counts, as in a condition.
			members[v.parts[i].name] = v.parts[i].forTemplate()
		}
		return members
	case listKind:
		items := make([]any, len(v.parts))
		for i := range v.parts {
			items[i] = v.parts[i].forTemplate()
		}
		return items
	case stringKind:
		return v.text
	case numberKind:
		if whole, err := strconv.ParseInt(v.text, 10, 64); err == nil {
			return whole // which never prints with an exponent
		}
		fraction, _ := v.asNumber()
		return fraction
	case nullKind:
		return nil
	}
	return v.text == "true"
}
