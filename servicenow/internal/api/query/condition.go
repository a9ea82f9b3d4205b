package query

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

var safeValue = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]{0,99}$`)

// IsSafe reports whether text from a record means only itself in a query, where
// a caret or a comma ends a value and javascript: starts a script.
func IsSafe(value string) bool { return safeValue.MatchString(value) }

// Join returns the query that asks for all of the terms. Empty ones are left out.
func Join(terms ...string) string {
	given := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return term == "" })
	return strings.Join(given, "^")
}

// Between is the condition for a range of time. Plain literals are UTC, where
// gs.dateGenerate would be in the user's zone.
func Between(column string, r when.Range) string {
	return column + ">=" + Stamp(r.From) + "^" + column + "<" + Stamp(r.To)
}

// In is the condition for a list of values, each of which IsSafe.
func In(column string, values []string) string { return column + "IN" + strings.Join(values, ",") }

// StartsWithAny is the condition for a list of prefixes, each of which IsSafe.
func StartsWithAny(column string, prefixes []string) string {
	term := column + "STARTSWITH"
	return term + strings.Join(prefixes, "^OR"+term)
}

// Stamp spells a Unix second as the instance does.
func Stamp(second int64) string { return time.Unix(second, 0).UTC().Format(time.DateTime) }
