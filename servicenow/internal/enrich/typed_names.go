package enrich

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// People type passwords into the box for their name. So the name of a failed login is masked,
// unless it is shaped like a name or is known to be an account's.

// initialsAtOnce is how many first letters one query asks for.
const initialsAtOnce = 20

// newOddNames returns the lookup of the accounts whose names could be taken for passwords, in lower case.
// It asks by first letter: what was typed must not go into a query, as the instance and its gateways log each URL.
func newOddNames(source *lookup.Source) *lookup.Lookup[[]string] {
	return lookup.New(source, lookup.Spec[[]string]{
		Question:   lookup.Question{Table: catalog.Users, About: "unusual names"},
		Life:       when.Day,
		AbsentLife: when.Day,
		Read:       readOddNames,
		IsAskable:  canBeginName,
	})
}

func readOddNames(ctx context.Context, tables *reader.Tables, initials []string) (map[string][]string, error) {
	column := catalog.TableNamed(catalog.Users).NameColumn
	namesByInitial := map[string][]string{}
	keep := func(row lookup.Row) {
		if name := row[column]; transform.MayBeTakenForPassword(name) {
			initial := initialOf(name)
			namesByInitial[initial] = append(namesByInitial[initial], strings.ToLower(name))
		}
	}
	for some := range slices.Chunk(initials, initialsAtOnce) {
		condition := query.StartsWithAny(column, some)
		if _, err := tables.Each(ctx, catalog.Users, []string{column}, condition, keep); err != nil {
			return nil, err
		}
	}
	return namesByInitial, nil
}

func canBeginName(initial string) bool {
	letter, _ := utf8.DecodeRuneInString(initial)
	return unicode.IsLetter(letter) || unicode.IsDigit(letter) || strings.ContainsRune("_$#.-~+", letter)
}

func initialOf(name string) string {
	_, width := utf8.DecodeRuneInString(name)
	return strings.ToLower(name[:width])
}

// noteTypedNames marks the failed logins whose names are accounts', although they are not shaped like names.
func (e *Enricher) noteTypedNames(ctx context.Context, failures []login) {
	var doubtful []login
	var initials []string
	for _, l := range failures {
		l.user = strings.TrimSpace(l.user)
		switch {
		case transform.IsShapedLikeName(l.user):
		case e.baseline.HasSeen(l.user):
			l.set(activity.AccountKey, true)
		default:
			doubtful = append(doubtful, l)
			initials = append(initials, initialOf(l.user))
		}
	}

	names := e.oddNames.Find(ctx, initials...)
	for i, l := range doubtful {
		if slices.Contains(names.Of(initials[i]).Value, strings.ToLower(l.user)) {
			l.set(activity.AccountKey, true)
		}
	}
}
