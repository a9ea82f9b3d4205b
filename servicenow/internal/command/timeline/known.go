package timeline

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// These bound the memory of Known. Past them a step keeps its id, or an act shows twice.
const (
	maxParties = 150_000
	maxThings  = 50_000
)

// Known is what all events together tell of records. The zero value is ready for use.
type Known struct {
	// parties are the accounts, groups and roles, and things all other records. Both are by id.
	parties, things limited[string, named]
	grants          limited[string, grant]
	// deletions and removals are the two ways in which a watched record is seen to go.
	deletions, removals limited[record, loss]
	secrets             limited[secretPlace, string]
	roots               limited[string, string] // by instance
}

type record struct{ instance, id string }

type named struct{ name, table, targetTable string }

type grant struct {
	target, targetTable, role, group string
	isInherited                      bool
}

type loss struct {
	at      time.Time
	signals []string
}

type secretPlace struct{ instance, table, id string }

// limited is a map that takes no new keys once it is full.
type limited[K comparable, V any] map[K]V

func (m *limited[K, V]) put(key K, value V, most int) {
	if *m == nil {
		*m = limited[K, V]{}
	}
	if _, isKnown := (*m)[key]; isKnown || len(*m) < most {
		(*m)[key] = value
	}
}

// kept returns a copy of a name that is to outlast its event.
func kept(text string) string { return strings.Clone(cut(text, longestName)) }

func (k *Known) learnName(id string, n named) {
	if !sysid.HasShape(id) || n.name == "" || sysid.HasShape(n.name) || k.nameOf(id) == n {
		return
	}
	n = named{name: kept(n.name), table: kept(n.table), targetTable: kept(n.targetTable)}
	if isParty := n.table == catalog.Users || n.table == catalog.Groups || n.table == catalog.Roles; isParty {
		k.parties.put(kept(id), n, maxParties)
	} else {
		k.things.put(kept(id), n, maxThings)
	}
}

func (k *Known) nameOf(id string) named { return cmp.Or(k.parties[id], k.things[id]) }

// learn takes an event, with its activity and its step.
func (k *Known) learn(row activity.Parsed, a *activity.Activity, s *Step) {
	k.learnRoot(s)
	if s.isRequest {
		return
	}
	learnParty := func(p activity.Party) { k.learnName(p.ID, named{name: p.Name, table: p.Table, targetTable: p.Table}) }
	activity.EachReference(s.source, row, learnParty)
	for _, party := range [...]activity.Party{a.Actor, a.Target, a.Role, a.Group} {
		learnParty(party)
	}
	if !s.IsChange() || s.Record() == "" {
		return
	}

	table := catalog.TableNamed(s.Table)
	switch {
	case s.Kind == Grant && table.HoldsGrants():
		g := grant{kept(s.Target), kept(s.TargetTable), kept(s.Role), kept(s.Group), s.IsInherited}
		k.grants.put(kept(s.Record()), g, maxThings)
	case s.Kind != Grant:
		k.learnName(s.Record(), named{name: s.Target, table: s.Table, targetTable: s.TargetTable})
	}

	if s.IsRemoval() && table.Watch() != nil && !s.isRepeat {
		key := record{instance: kept(s.Instance), id: kept(s.Record())}
		if s.Verb == activity.Delete {
			k.deletions.put(key, loss{at: s.Time}, maxThings)
		} else {
			k.removals.put(key, loss{at: s.Time, signals: s.signals}, maxThings)
		}
	}
	k.learnSecrets(row, s)
}

// learnRoot takes only the address of a web page, as a page links to it.
func (k *Known) learnRoot(s *Step) {
	if s.Link == "" || k.roots[s.Instance] != "" {
		return
	}
	page, _, _ := strings.Cut(s.Link, "?")
	root, err := url.Parse(page[:max(0, strings.LastIndex(page, "/"))])
	if err == nil && root.Host != "" && (root.Scheme == "https" || root.Scheme == "http") {
		k.roots.put(kept(s.Instance), kept(root.String()), maxThings)
	}
}

// learnSecrets notes a record in whose columns the adapter has masked a credential.
func (k *Known) learnSecrets(row activity.Parsed, s *Step) {
	var what string
	if kinds := row.Texts(activity.SecretsKey); len(kinds) > 0 {
		what = "a credential in its text (" + strings.Join(kinds, ", ") + ")"
	}
	for _, column := range s.Columns {
		const anyValue = "any value"
		isSecret := !column.After.IsKnown() && transform.MaskValue(s.Table, column.Name, s.Target, anyValue) != anyValue
		if isSecret && s.Table != catalog.Users { // That has only the hash of a password.
			what = "a credential in " + column.Name
		}
	}
	if what != "" {
		k.secrets.put(secretPlace{kept(s.Instance), kept(s.Table), kept(s.Record())}, kept(what), maxThings)
	}
}

// complete gives a step the names that other events have.
func (k *Known) complete(s *Step) {
	if name := k.parties[s.ActorID].name; name != "" {
		if signer := s.Actor; signer != s.ActorID && !username.MayBeSame(signer, name) {
			s.As = signer
		}
		s.Actor, s.ActorID, s.isCertain = name, "", true
	}
	if s.Verb == activity.Delete {
		k.completeDeletion(s)
	}
	if s.isUndated && s.IsRemoval() && k.wasSeenTwice(s) {
		s.isRepeat = true
	}
	if n := k.nameOf(s.Record()); s.Target == "" && n.name != "" {
		s.Target, s.TargetTable = n.name, n.targetTable
	}
	for _, party := range [...]*string{&s.Actor, &s.Target, &s.Role, &s.Group} {
		*party = k.named(*party)
	}
}

// named returns the name of whatever has an id, or else the text as it is.
func (k *Known) named(text string) string {
	if !sysid.HasShape(text) {
		return text
	}
	return cmp.Or(k.nameOf(text).name, text)
}

// completeDeletion says what a deleted row was. The log of deletions has who and when, and a watch has what.
func (k *Known) completeDeletion(s *Step) {
	if g, isGrant := k.grants[s.Record()]; isGrant {
		s.Verb, s.Kind = activity.Revoke, Grant
		s.Target, s.TargetTable, s.Role, s.Group, s.IsInherited = g.target, g.targetTable, g.role, g.group, g.isInherited
	}
	if k.wasSeenTwice(s) {
		s.signals = append(s.signals, k.removals[record{instance: s.Instance, id: s.Record()}].signals...)
	}
}

// wasSeenTwice reports whether a watch has missed a step's record soon after that was logged as deleted.
func (k *Known) wasSeenTwice(s *Step) bool {
	const longestToNotice, earliest = 2 * when.Day, -time.Minute
	key := record{instance: s.Instance, id: s.Record()}
	deletion, wasLogged := k.deletions[key]
	removal, wasMissed := k.removals[key]
	later := removal.at.Sub(deletion.at)
	return wasLogged && wasMissed && earliest <= later && later <= longestToNotice
}

// Root returns the address of an instance, or "" if no event has a link.
func (k *Known) Root(instance string) string { return k.roots[instance] }

// IDsOfAccounts returns those that events have told, by cases.AccountKey.
func (k *Known) IDsOfAccounts() map[string]string {
	byKey := map[string]string{}
	for id, n := range k.parties {
		if key := cases.AccountKey(n.name); n.table == catalog.Users && id > byKey[key] {
			byKey[key] = id
		}
	}
	return byKey
}

// SecretsByTable returns the records of an instance in which a credential has been seen, each with what that is.
func (k *Known) SecretsByTable(instance string) map[string]map[string]string {
	byTable := map[string]map[string]string{}
	for place, what := range k.secrets {
		if place.instance != instance {
			continue
		}
		if byTable[place.table] == nil {
			byTable[place.table] = map[string]string{}
		}
		byTable[place.table][place.id] = what
	}
	return byTable
}
