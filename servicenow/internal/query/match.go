package query

import (
	"regexp"
	"slices"
	"strings"
)

var simpleTerm = regexp.MustCompile(`(?s)^([a-z0-9_.]+)(!=|=|ISNOTEMPTY|ISEMPTY|IN|STARTSWITH|NOT LIKE|LIKE)(.*)$`)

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
			holds = isAlternative && holds || admits(term, row)
		}
		return holds
	})
}

func admits(term string, row map[string]string) bool {
	parts := simpleTerm.FindStringSubmatch(term)
	if parts == nil {
		return true
	}
	value, isThere := row[parts[1]]
	value, operator, operand := strings.ToLower(value), parts[2], strings.ToLower(parts[3])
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
