package detect

import (
	"encoding/binary"
	"slices"
)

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

// leafForShapeOf follows a leaf's path as far as the shape of an event settles it. The leaf then needs no search for those names.
func (t tree) leafForShapeOf(root *value) tree {
	if t.path[0] != "event" {
		return t
	}
	var places []int
	at := root
	for _, name := range t.path[:min(len(t.path), 1+shapeDepth)] {
		if at.kind != objectKind || name == "*" || name == "?" {
			break
		}
		place := slices.IndexFunc(at.parts, func(member value) bool { return member.name == name })
		if place < 0 {
			return constant(t.isNegated)
		}
		places, at = append(places, place), &at.parts[place]
	}

	rest, test := t.path[len(places):], t.leaf.test
	if test != nil {
		t.leaf.holds = func(s subject) bool {
			at := s.root
			for _, place := range places {
				at = &at.parts[place]
			}
			return rest.reaches(at, test)
		}
	}
	return t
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
