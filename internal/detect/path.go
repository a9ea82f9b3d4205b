package detect

import (
	"strconv"
	"strings"
)

// path leads to values in an event. It splits only at slashes, so a dot is part
// of a name. ? is any one level, * any number of levels, and [N] a list's item.
// A list that is not indexed is searched item by item.
type path []string

func parsePath(text string) path { return strings.Split(strings.Trim(text, "/"), "/") }

// reaches reports whether the path leads from start to a value that passes the test.
func (p path) reaches(start *value, test func(*value) bool) bool {
	for len(p) > 0 && start.kind == objectKind && p[0] != "*" && p[0] != "?" {
		start = start.member(p[0])
		p = p[1:]
		if start == nil {
			return false
		}
	}
	if len(p) == 0 {
		return test(start)
	}
	step := p[0]
	rest := p[1:]
	switch {
	case step == "*":
		return rest.reaches(start, test) || p.reachesFromPart(start, test)
	case step == "?":
		return rest.reachesFromPart(start, test)
	case start.kind != listKind:
		return false
	}
	index, err := strconv.Atoi(strings.Trim(step, "[]"))
	if err != nil {
		return p.reachesFromPart(start, test)
	}
	return 0 <= index && index < len(start.parts) && rest.reaches(&start.parts[index], test)
}

func (p path) reachesFromPart(whole *value, test func(*value) bool) bool {
	for i := range whole.parts {
		if p.reaches(&whole.parts[i], test) {
			return true
		}
	}
	return false
}

// orAnyItem applies a test to a value or, if that is a list, to each of its items.
func orAnyItem(test func(*value) bool) func(*value) bool {
	return func(v *value) bool {
		if v.kind == listKind {
			return path{}.reachesFromPart(v, test)
		}
		return test(v)
	}
}
