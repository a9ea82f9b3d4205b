package detect

import "encoding/binary"

// The shape of an event is the names of its members, and of theirs. A feed's events have few shapes, and most
// conditions test a member that most events lack. So the rules are narrowed once for each shape.

const (
	// shapeDepth is how many levels of a record its shape has.
	shapeDepth = 2
	// These bound the memory of an Evaluator's shapes. An event that is past them gets the whole rules.
	maxShapes    = 2000
	longestShape = 4096
)

// appendShape appends a text that only the values of one shape have.
func (v *value) appendShape(key []byte, levels int) []byte {
	if v.kind != objectKind || levels == 0 {
		return key
	}
	key = append(key, '{')
	for i := range v.parts {
		member := &v.parts[i]
		key = binary.AppendUvarint(append(key, ','), uint64(len(member.name)))
		key = member.appendShape(append(key, member.name...), levels-1)
	}
	return append(key, '}')
}

// isMissingFromShapeOf reports whether the path leads nowhere in all events that have the shape of one.
func (p path) isMissingFromShapeOf(root *value) bool {
	if p[0] != "event" {
		return false
	}
	at := root.member("event")
	for _, name := range p[1:min(len(p), 1+shapeDepth)] {
		if at.kind != objectKind || name == "*" || name == "?" {
			return false
		}
		if at = at.member(name); at == nil {
			return true
		}
	}
	return false
}

// narrowed returns those of the rules for an event's type that may match it, each in a form that is quick at that.
func (e *Evaluator) narrowed(rules []*Rule, s subject) []*Rule {
	key := append(binary.AppendUvarint(e.shape[:0], uint64(len(s.kind))), s.kind...)
	key = s.root.member("event").appendShape(key, shapeDepth)
	if len(key) > longestShape {
		return rules
	}
	e.shape = key
	known, isKnown := e.byShape[string(key)]
	switch {
	case isKnown:
		return known
	case len(e.byShape) == maxShapes:
		return rules
	}

	for _, rule := range rules {
		if rule.sequence != nil {
			known = append(known, rule)
			continue
		}
		t := rule.tree.forShapeOf(s)
		if holds, isSettled := t.settled(); holds || !isSettled {
			quick := *rule
			quick.matches = t.matcher()
			known = append(known, &quick)
		}
	}
	e.byShape[string(key)] = known
	return known
}
