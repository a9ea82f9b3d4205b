package catalog

import (
	"slices"
	"strconv"
	"strings"
)

// operator is one way to compare a setting's value with its secure value.
type operator struct {
	// words come before the secure value, to tell the user which values are secure.
	words    string
	isSecure func(value, secure string) bool
}

// operators are by their names in hardening.csv.
var operators = map[string]operator{
	// Booleans too are case-sensitive, as ServiceNow treats "True" as false.
	"eq": {
		isSecure: func(value, secure string) bool { return value == secure },
	},
	"le": {
		words:    "at most ",
		isSecure: isAtMost,
	},
	"ge": {
		words:    "at least ",
		isSecure: func(value, secure string) bool { return isAtMost(secure, value) },
	},
	"range": {
		words:    "within ",
		isSecure: isWithin,
	},
	"in": {
		words:    "one of ",
		isSecure: func(value, secure string) bool { return slices.Contains(itemsOf(secure), value) },
	},
	"not_in": {
		words:    "none of ",
		isSecure: func(value, secure string) bool { return !slices.Contains(itemsOf(secure), value) },
	},
	"empty": {
		words:    "empty",
		isSecure: func(value, _ string) bool { return strings.TrimSpace(value) == "" },
	},
	"nonempty": {
		words:    "not empty",
		isSecure: func(value, _ string) bool { return strings.TrimSpace(value) != "" },
	},
	"includes": {
		words:    "a list with all of ",
		isSecure: func(value, secure string) bool { return isSubset(itemsOf(secure), itemsOf(value)) },
	},
	"subset": {
		words:    "a list that has only ",
		isSecure: func(value, secure string) bool { return isSubset(itemsOf(value), itemsOf(secure)) },
	},
	"active": {
		words:    "active",
		isSecure: func(value, _ string) bool { return IsActive(value) },
	},
}

// IsSecure reports whether a value is one that ServiceNow recommends for the setting.
func (s Setting) IsSecure(value string) bool {
	return operators[s.Op].isSecure(value, s.SecureValue)
}

// Wanted says in words which values are secure.
func (s Setting) Wanted() string {
	allowsOnlySecureValue := s.Op == "subset" || s.Op == "eq"
	if allowsOnlySecureValue && s.SecureValue == "" {
		return "empty"
	}
	return operators[s.Op].words + s.SecureValue
}

// IsActive reports whether a plugin's column active says that it is. It takes either spelling.
func IsActive(value string) bool { return value == "active" || value == "true" }

// isWithin reports whether a value lies in a range such as 1..9, ends included.
func isWithin(value, bounds string) bool {
	low, high, _ := strings.Cut(bounds, "..")
	return isAtMost(low, value) && isAtMost(value, high)
}

// isAtMost reports whether both texts are numbers, and the first is no larger than the second.
func isAtMost(a, b string) bool {
	first, isFirstNumber := parseNumber(a)
	second, isSecondNumber := parseNumber(b)
	return isFirstNumber && isSecondNumber && first <= second
}

func parseNumber(text string) (number float64, isNumber bool) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return number, err == nil
}

// itemsOf splits a list at its commas.
func itemsOf(list string) []string {
	var items []string
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isSubset(some, all []string) bool {
	for _, item := range some {
		if !slices.Contains(all, item) {
			return false
		}
	}
	return true
}
