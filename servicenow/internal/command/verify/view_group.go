package verify

import (
	"slices"
	"strconv"
)

// grouping gathers names under keys, each once and in order of arrival.
type grouping struct {
	keys    []string
	members map[string][]string
}

func (g *grouping) add(key, member string) {
	if g.members == nil {
		g.members = map[string][]string{}
	}
	if g.members[key] == nil {
		g.keys = append(g.keys, key)
	}
	if !slices.Contains(g.members[key], member) {
		g.members[key] = append(g.members[key], member)
	}
}

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

// spanOf returns the span from the least of some dates to the greatest.
func spanOf(dates []string) string { return span(slices.Min(dates), slices.Max(dates)) }

func numbers(values ...int) (texts []string) {
	for _, n := range values {
		texts = append(texts, strconv.Itoa(n))
	}
	return texts
}
