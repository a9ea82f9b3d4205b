package instance

import (
	"slices"
	"strings"
	"time"
)

// term is one condition. Its operands are in lower case, and dates in UTC.
type term struct {
	column, operator, operand string
	list                      map[string]bool // for IN and NOT IN
}

// operators has each one ahead of any that is a prefix of it.
var operators = []string{
	"!=", ">=", "<=", "=", ">", "<", "ISEMPTY", "ISNOTEMPTY",
	"IN", "NOT IN", "LIKE", "NOT LIKE", "STARTSWITH", "ENDSWITH",
}

func parseTerm(text string, zone *time.Location) (term, bool) {
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz0123456789_.")
	i := slices.IndexFunc(operators, func(operator string) bool { return strings.HasPrefix(rest, operator) })
	if i < 0 {
		return term{}, false
	}
	t := term{
		column:   strings.TrimSuffix(text, rest),
		operator: operators[i],
		operand:  strings.ToLower(rest[len(operators[i]):]),
	}
	switch t.operator {
	case "IN", "NOT IN":
		t.list = map[string]bool{}
		for item := range strings.SplitSeq(t.operand, ",") {
			item, _ = literal(item, zone)
			if item != "" {
				t.list[item] = true
			}
		}
	case "=", "!=", ">", ">=", "<", "<=":
		dated := t.column == createdColumn || t.column == updatedColumn
		if dated && len(t.operand) == len(time.DateOnly) {
			t.operand += " 00:00:00"
		}
		var isDate bool
		t.operand, isDate = literal(t.operand, zone)
		return t, isDate || !dated
	}
	return t, true
}

// literal converts text to UTC if it is a date and time.
func literal(text string, zone *time.Location) (value string, isDate bool) {
	t, err := time.ParseInLocation(time.DateTime, text, zone)
	if err != nil {
		return text, false
	}
	return Stamp(t), true
}

// needsRange reports whether the term needs query_range rather than query_match.
func (t term) needsRange() bool {
	return !slices.Contains([]string{"=", "!=", "IN", "NOT IN", "ISEMPTY", "ISNOTEMPTY"}, t.operator)
}

func (t term) matches(value string) bool {
	value = strings.ToLower(value)
	if value == "" { // As in SQL, it is in no range and differs from no value.
		return t.operator == "ISEMPTY" || t.operator == "=" && t.operand == ""
	}
	switch t.operator {
	case "=":
		return value == t.operand
	case "!=":
		return value != t.operand
	case "ISEMPTY":
		return false
	case "ISNOTEMPTY":
		return true
	case "IN":
		return t.list[value]
	case "NOT IN":
		return !t.list[value]
	case "LIKE":
		return strings.Contains(value, t.operand)
	case "NOT LIKE":
		return !strings.Contains(value, t.operand)
	case "STARTSWITH":
		return strings.HasPrefix(value, t.operand)
	case "ENDSWITH":
		return strings.HasSuffix(value, t.operand)
	}
	c := compare(t.column, value, t.operand)
	switch t.operator {
	case ">":
		return c > 0
	case ">=":
		return c >= 0
	case "<":
		return c < 0
	default:
		return c <= 0
	}
}
