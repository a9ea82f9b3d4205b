package enrich

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// initialsAtOnce is how many first letters one query asks for.
const initialsAtOnce = 20

// newOddNames returns the lookup of the accounts whose names could be taken for passwords, in lower case and by their
// first letter. What was typed must not go into a query, as the instance and its gateways log each URL.
func newOddNames(source *lookup.Source) *lookup.Lookup[[]string] {
	const table, column = "sys_user", "user_name"
	read := func(ctx context.Context, tables *reader.Tables, initials []string) (map[string][]string, error) {
		names := map[string][]string{}
		keep := func(row lookup.Row) {
			if name := row[column]; transform.MayBeTakenForPassword(name) {
				names[initialOf(name)] = append(names[initialOf(name)], strings.ToLower(name))
			}
		}
		for some := range slices.Chunk(initials, initialsAtOnce) {
			if _, err := tables.Each(ctx, table, []string{column}, query.StartsWithAny(column, some), keep); err != nil {
				return nil, err
			}
		}
		return names, nil
	}
	return lookup.New(source, lookup.Spec[[]string]{
		Question:   lookup.Question{Table: table, About: "unusual names"},
		Life:       when.Day,
		AbsentLife: when.Day,
		Read:       read,
		IsAskable: func(initial string) bool {
			letter, _ := utf8.DecodeRuneInString(initial)
			return unicode.IsLetter(letter) || unicode.IsDigit(letter) || strings.ContainsRune("_$#.-~+", letter)
		},
	})
}

func initialOf(name string) string {
	_, width := utf8.DecodeRuneInString(name)
	return strings.ToLower(name[:width])
}

// noteTypedNames marks the failed logins whose names are accounts', although they are not shaped like names. Any other such name is masked.
func (e *Enricher) noteTypedNames(ctx context.Context, rows []*row) {
	var doubtful []*row
	var initials []string
	for _, r := range rows {
		typed := strings.TrimSpace(r.text("parm1"))
		switch {
		case r.text("name") != "login.failed" || transform.IsShapedLikeName(typed):
		case e.hasDoneBefore(typed, "network"):
			r.set(transform.AccountKey, true)
		default:
			doubtful = append(doubtful, r)
			initials = append(initials, initialOf(typed))
		}
	}

	names := e.oddNames.Find(ctx, initials...)
	for i, r := range doubtful {
		typed := strings.TrimSpace(r.text("parm1"))
		if slices.Contains(names.Of(initials[i]).Value, strings.ToLower(typed)) {
			r.set(transform.AccountKey, true)
		}
	}
}
