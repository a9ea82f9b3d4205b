package instance

import (
	"slices"
	"strings"
	"time"
)

// query is a parsed encoded query. A row matches if any branch does.
type query struct {
	branches []branch
	order    []sortKey
	invalid  bool // something was dropped because it made no sense
	denied   bool // something was dropped for lack of query_range
}

type (
	branch []clause // joined by ^, between two ^NQ
	clause []term   // joined by ^OR
)

type sortKey struct {
	column     string
	descending bool
}

// schema is what parsing needs to know of the table and the user.
type schema struct {
	has     func(column string) bool
	noRange func(column string) bool
	zone    *time.Location
}

func (s schema) parse(encoded string) query {
	q := query{branches: []branch{{nil}}}
	ended := false
	for _, part := range splitCarets(encoded) {
		if column, ok := strings.CutPrefix(part, "ORDERBY"); ok {
			column, descending := strings.CutPrefix(column, "DESC")
			if s.admits(&q, column, true) {
				q.order = append(q.order, sortKey{column, descending})
			}
			continue
		}
		ended = ended || part == "EQ"
		if ended || part == "" || strings.HasPrefix(part, "GROUPBY") {
			continue
		}
		part, newBranch := strings.CutPrefix(part, "NQ")
		if newBranch {
			q.branches = append(q.branches, branch{nil})
		}
		b := &q.branches[len(q.branches)-1]
		part, alternative := strings.CutPrefix(part, "OR")
		if !alternative {
			*b = append(*b, nil)
		}
		t, ok := parseTerm(part, s.zone)
		q.invalid = q.invalid || !ok
		if ok && s.admits(&q, t.column, t.needsRange()) {
			last := &(*b)[len(*b)-1]
			*last = append(*last, t)
		}
	}
	for i, b := range q.branches {
		q.branches[i] = slices.DeleteFunc(b, func(c clause) bool { return len(c) == 0 })
	}
	return q
}

// admits reports whether column can be used, and if not notes why in q.
func (s schema) admits(q *query, column string, needsRange bool) bool {
	switch {
	case !s.has(column):
		q.invalid = true
	case needsRange && s.noRange(column):
		q.denied = true
	default:
		return true
	}
	return false
}

// splitCarets splits at each ^, except that ^^ is a literal one.
func splitCarets(encoded string) []string {
	var parts []string
	var part []byte
	for i := 0; i < len(encoded); i++ {
		switch {
		case encoded[i] != '^':
			part = append(part, encoded[i])
		case strings.HasPrefix(encoded[i:], "^^"):
			part = append(part, '^')
			i++
		default:
			parts, part = append(parts, string(part)), part[:0]
		}
	}
	return append(parts, string(part))
}

// keepToGlobalDomain leaves out the rows of other domains.
func (q *query) keepToGlobalDomain() {
	global := clause{{column: domainColumn, operator: "IN", list: map[string]bool{"": true, "global": true}}}
	for i, b := range q.branches {
		q.branches[i] = append(b, global)
	}
}

func (q *query) matches(t table, i int) bool {
	holds := func(x term) bool { return x.matches(t.value(i, x.column)) }
	fails := func(c clause) bool { return !slices.ContainsFunc(c, holds) }
	return slices.ContainsFunc(q.branches, func(b branch) bool { return !slices.ContainsFunc(b, fails) })
}
