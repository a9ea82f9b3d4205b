// Package query takes the encoded queries that users write, and gives queries
// in which the adapter's own conditions bind every branch.
package query

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Filter is a user's encoded query. ^NQ is the loosest operator and there are
// no parentheses, so any condition that we add must go into every branch. The
// zero value matches every row.
type Filter struct {
	branches []string
	terms    []string // the conditions, without what joins them
}

// Parse reads an encoded query, and refuses one that could hide rows from a feed.
func Parse(text string) (Filter, error) {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "\r\n\x00") {
		return Filter{}, errors.New("must be one line, because a line break would become part of a value")
	}
	text = fromURL(text)
	var f Filter
	startsBranch, ended := true, false
	for _, part := range split(text) {
		for strings.HasPrefix(part, "NQ") {
			part, startsBranch = part[2:], true
		}
		term, isOr := strings.CutPrefix(part, "OR")
		switch {
		case strings.HasPrefix(part, "ORDERBY"):
			return Filter{}, errors.New("must not have ORDERBY: a feed keeps its place by reading in order of time " +
				"and id (a snapshot has sort_by)")
		case strings.HasPrefix(part, "GROUPBY"):
			return Filter{}, errors.New("must not have GROUPBY: it is for lists on screen, " +
				"and could hide rows from a feed")
		case part == "EQ":
			ended = true
			continue
		case term == "":
			continue
		case ended:
			return Filter{}, fmt.Errorf("has %q after ^EQ, where ServiceNow would ignore it: remove the ^EQ", term)
		case strings.HasPrefix(term, "^"):
			return Filter{}, fmt.Errorf("has %q where a column's name should be: remove the extra carets", term)
		case startsBranch && isOr:
			return Filter{}, fmt.Errorf("has ^OR with no condition before it, at %q: remove the OR", term)
		case startsBranch:
			f.branches = append(f.branches, part)
			startsBranch = false
		default:
			f.branches[len(f.branches)-1] += "^" + part
		}
		f.terms = append(f.terms, term)
	}
	return f, nil
}

// split cuts a query at each caret, except at ^^, which is a literal one.
func split(text string) []string {
	parts := strings.Split(strings.ReplaceAll(text, "^^", "\x00"), "^")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, "\x00", "^^")
	}
	return parts
}

// String is the query in one spelling, without ^EQ and empty conditions.
func (f Filter) String() string { return strings.Join(f.branches, "^NQ") }

// Branches is the number of times that And repeats its conditions.
func (f Filter) Branches() int { return max(1, len(f.branches)) }

// And returns the query for the rows that match both the filter and all of the
// conditions. They lead each branch, where nothing that the user wrote can
// reach them. They must hold no ^OR, so that one which the instance drops widens
// the result, which shows, and never narrows it.
func (f Filter) And(conditions ...string) string {
	lead := Join(conditions...)
	if len(f.branches) == 0 {
		return lead
	}
	branches := make([]string, len(f.branches))
	for i, branch := range f.branches {
		branches[i] = Join(lead, branch)
	}
	return strings.Join(branches, "^NQ")
}

// Narrow returns the filter for the rows that match both filters.
func (f Filter) Narrow(other Filter) Filter {
	if len(other.branches) == 0 {
		return f
	}
	if len(f.branches) == 0 {
		return other
	}
	both := Filter{terms: slices.Concat(f.terms, other.terms)}
	for _, own := range f.branches {
		for _, extra := range other.branches {
			both.branches = append(both.branches, Join(own, extra))
		}
	}
	return both
}
