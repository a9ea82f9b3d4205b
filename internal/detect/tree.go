package detect

import "slices"

// typePath leads to an event's type.
const typePath = "routing/event_type"

// tree is a condition whose comparisons are ready to run. It has either a leaf or parts.
type tree struct {
	leaf  leaf
	parts []tree
	// isOr says how the parts are joined. Without any, an "or" is false and an "and" is true.
	isOr      bool
	isNegated bool
	// types, if there are any, are the only kinds of subject of which it can hold.
	types          []string
	testsTypeAlone bool
	// path is that of a leaf, which cannot hold where that leads nowhere.
	path path
}

// leaf is a comparison.
type leaf struct {
	holds matcher
	// test is what some value at its path must pass. It is nil if the comparison looks elsewhere too.
	test func(*value) bool
}

func (t tree) isLeaf() bool { return t.leaf.holds != nil }

func constant(holds bool) tree { return tree{isOr: !holds} }

// settled returns what a tree gives for every subject, if it is a constant.
func (t tree) settled() (holds, isSettled bool) {
	return t.isOr == t.isNegated, !t.isLeaf() && len(t.parts) == 0
}

// forShapeOf returns the tree for the events that have the type and the shape of one, without all that those settle.
// A rule that reads twenty feeds then costs each of them no more than its own part.
func (t tree) forShapeOf(s subject) tree {
	if len(t.types) > 0 && !slices.Contains(t.types, s.kind) {
		return constant(false)
	}
	t.types = nil
	if t.testsTypeAlone {
		return constant(t.leaf.holds(s) != t.isNegated)
	}
	if t.isLeaf() {
		return t.leafForShapeOf(s.root)
	}

	var open []tree
	for _, part := range t.parts {
		part = part.forShapeOf(s)
		switch holds, isSettled := part.settled(); {
		case !isSettled:
			open = append(open, part)
		case holds == t.isOr:
			return constant(holds != t.isNegated)
		}
	}
	t.parts = open
	return t
}

func (t tree) matcher() matcher {
	holds := t.leaf.holds
	if !t.isLeaf() {
		holds = t.matcherOfParts()
	}
	types, isNegated := t.types, t.isNegated
	if len(types) == 0 && !isNegated {
		return holds
	}
	return func(s subject) bool {
		if len(types) > 0 && !slices.Contains(types, s.kind) {
			return false
		}
		return holds(s) != isNegated
	}
}

func (t tree) matcherOfParts() matcher {
	parts := make([]matcher, len(t.parts))
	for i, part := range t.parts {
		parts[i] = part.matcher()
	}
	if len(parts) == 1 {
		return parts[0]
	}
	// An "or" is settled by the first part that is true, and an "and" by the first that is false.
	decisive := t.isOr
	return func(s subject) bool {
		for _, part := range parts {
			if part(s) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}
