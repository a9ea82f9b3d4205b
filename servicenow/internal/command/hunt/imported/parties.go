package imported

import (
	"slices"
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

func (p *parties) has(account string) bool { return p.areUnknown || p.names[keyOf(account)] }

// isWanted reports whether an account is one of Options.Accounts.
func (b *Batch) isWanted(account string) bool { return b.wanted.has(account) }

// settleWhoIsNeeded returns the test of whether an account's events may bear on those of Options.Accounts.
// Any party's may, if one of those is a party too.
func (b *Batch) settleWhoIsNeeded() (isNeeded func(account string) bool, err error) {
	if !slices.ContainsFunc(b.options.Accounts, b.impersonating.has) {
		b.leftOut += b.othersReading.count
		return b.isWanted, b.othersReading.sorter.Close()
	}
	isWantedOrParty := func(account string) bool { return b.isWanted(account) || b.impersonating.has(account) }
	return isWantedOrParty, b.take(&b.othersReading)
}
