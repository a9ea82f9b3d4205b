package query

import (
	"slices"
	"strings"
)

var simpleOperators = []string{"!=", "=", "ISNOTEMPTY", "ISEMPTY", "IN", "STARTSWITH", "NOT LIKE", "LIKE"}

// cutTerm takes apart a condition whose operator is one of those.
func cutTerm(term string) (column, operator, operand string, isSimple bool) {
	rest := strings.TrimLeft(term, "abcdefghijklmnopqrstuvwxyz0123456789_.")
	column = term[:len(term)-len(rest)]
	for _, operator := range simpleOperators {
		if operand, isCut := strings.CutPrefix(rest, operator); isCut {
			return column, operator, operand, column != ""
		}
	}
	return "", "", "", false
}

// Sieve tells the rows of an export that may match a filter. It knows the operators of the presets.
// A condition that it does not know holds, and so does one on a column that the row lacks, unless that is a search of it.
type Sieve struct{ branches [][]condition }

// condition has its operands in lower case. One that is not known has no column.
type condition struct {
	isAlternative    bool
	column, operator string
	operands         []string
}

// Sieve returns the filter's.
func (f Filter) Sieve() (s Sieve) {
	for _, branch := range f.branches {
		var conditions []condition
		for _, part := range split(branch) {
			conditions = append(conditions, conditionOf(part))
		}
		s.branches = append(s.branches, conditions)
	}
	return s
}

func conditionOf(part string) (c condition) {
	term, isAlternative := strings.CutPrefix(part, "OR")
	c.isAlternative = isAlternative
	column, operator, operand, isSimple := cutTerm(term)
	if !isSimple {
		return c
	}
	c.column, c.operator, c.operands = column, operator, []string{strings.ToLower(operand)}
	if operator == "IN" {
		c.operands = strings.Split(c.operands[0], ",")
	}
	return c
}

// Admits takes a row as a function that gives the value of a column.
func (s Sieve) Admits(valueOf func(column string) (value string, isThere bool)) bool {
	row := lowerCaseRow{valueOf: valueOf}
	for _, branch := range s.branches {
		if row.meets(branch) {
			return true
		}
	}
	return len(s.branches) == 0
}

// lowerCaseRow keeps the last column that it was asked for, as conditions on one column stand together.
type lowerCaseRow struct {
	valueOf       func(string) (string, bool)
	column, value string
	isThere       bool
}

func (r *lowerCaseRow) meets(branch []condition) bool {
	holds := true // the alternatives in hand
	for i := range branch {
		c := &branch[i]
		if !c.isAlternative && !holds {
			return false
		}
		holds = (c.isAlternative && holds) || r.passes(c)
	}
	return holds
}

func (r *lowerCaseRow) passes(c *condition) bool {
	if c.column == "" {
		return true
	}
	if c.column != r.column {
		value, isThere := r.valueOf(c.column)
		r.column, r.value, r.isThere = c.column, strings.ToLower(value), isThere
	}
	switch {
	case c.operator == "LIKE", c.operator == "NOT LIKE":
		return strings.Contains(r.value, c.operands[0]) == (c.operator == "LIKE")
	case !r.isThere:
		return true
	case c.operator == "STARTSWITH":
		return strings.HasPrefix(r.value, c.operands[0])
	}
	wantsEqual := c.operator == "=" || c.operator == "IN" || c.operator == "ISEMPTY"
	return slices.Contains(c.operands, r.value) == wantsEqual
}
