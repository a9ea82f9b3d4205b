package imported

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// parties are the accounts that have impersonated another, or have been impersonated. The zero value has none.
type parties struct {
	names map[string]bool
	// areUnknown means that some are known only by their ids, or that there are too many to keep.
	areUnknown bool
}

// keyOf is the same for all names that username.MayBeSame.
func keyOf(name string) string { return strings.ToLower(username.Cut(norm.NFC.String(name))) }

func (p *parties) note(eventType string, row activity.Row) {
	const maxNames = 100_000
	if verb := activity.VerbOfEvent(row.Column("name")); verb != activity.Impersonate && verb != activity.StopImpersonating {
		return
	}
	a := activity.Read(eventType, row)
	for _, party := range []activity.Party{a.Actor, a.Target} {
		if party.Name == "" && party.ID != "" || len(p.names) == maxNames {
			p.areUnknown = true
			return
		}
		p.add(party.Name)
	}
}

func (p *parties) add(name string) {
	if p.names == nil {
		p.names = map[string]bool{}
	}
	p.names[strings.Clone(keyOf(name))] = true
}

// with returns the test of whether an account is a party, or one of some others. Without others, all pass it.
func (p *parties) with(others []string) func(account string) bool {
	for _, name := range others {
		p.add(name)
	}
	return func(account string) bool { return len(others) == 0 || p.areUnknown || p.names[keyOf(account)] }
}
