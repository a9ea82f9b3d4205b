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

// Admits reports whether a row of an export may match. It knows the operators of the presets. A condition
// that it does not know holds, and so does one on a column that the row lacks, unless that is a search of it.
func (f Filter) Admits(row map[string]string) bool {
	return len(f.branches) == 0 || slices.ContainsFunc(f.branches, func(branch string) bool {
		holds := true // the alternatives in hand
		for _, part := range split(branch) {
			term, isAlternative := strings.CutPrefix(part, "OR")
			if !isAlternative && !holds {
				return false
			}
			holds = (isAlternative && holds) || admits(term, row)
		}
		return holds
	})
}

func admits(term string, row map[string]string) bool {
	column, operator, operand, isSimple := cutTerm(term)
	if !isSimple {
		return true
	}
	value, isThere := row[column]
	value, operand = strings.ToLower(value), strings.ToLower(operand)
	switch {
	case operator == "LIKE", operator == "NOT LIKE":
		return strings.Contains(value, operand) == (operator == "LIKE")
	case !isThere:
		return true
	case operator == "IN":
		return slices.Contains(strings.Split(operand, ","), value)
	case operator == "STARTSWITH":
		return strings.HasPrefix(value, operand)
	}
	return (value == operand) == (operator == "=" || operator == "ISEMPTY")
}
