package respond

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

const (
	// maxHeld bounds the accounts of a case, its addresses, and its keys.
	maxHeld = 1000
	// maxSessionsNamed are those of one account at one address. A tool may begin one with each request.
	maxSessionsNamed = 3
)

// holdings are what the intruder has used or taken. Only steps that are not in doubt count.
type holdings struct {
	accounts  []*account // in the order in which they came in
	byKey     map[string]*account
	addresses tally
	// keys are the steps that have added one, or an OAuth client.
	keys []timeline.Step
}

type account struct {
	name     string
	sittings []*sitting
	hasActed bool
	// handovers are the first step of each kind that has given someone the use of it.
	handovers []timeline.Step
	// closed is the change by which someone has since locked or removed it, unless its time is zero.
	closed touch
}

// sitting is an account's use from one address, which may be unknown.
type sitting struct {
	address  string
	sessions []string
	last     time.Time
}

func newHoldings() holdings { return holdings{byKey: map[string]*account{}, addresses: tally{}} }

// accountNamed returns one that is not kept if there is no room for it.
func (h *holdings) accountNamed(name string) *account {
	key := cases.AccountKey(name)
	a := h.byKey[key]
	if a == nil {
		a = &account{name: name}
	}
	if h.byKey[key] == nil && len(h.accounts) < maxHeld {
		h.byKey[key], h.accounts = a, append(h.accounts, a)
	}
	return a
}

// keyTables hold the ways in that need no password.
var keyTables = []string{timeline.APIKeys, "oauth_entity", "oauth_credential"}

func (h *holdings) add(s *timeline.Step) {
	if s.Doubt != "" {
		return
	}
	if !s.IsAddressLikely {
		h.addresses.add(s.Address, 0)
	}
	if s.IsByAccount() {
		h.accountNamed(s.Actor).act(s)
	}
	if handover := s.Handover(); handover != "" {
		a := h.accountNamed(s.Target)
		if !slices.ContainsFunc(a.handovers, func(earlier timeline.Step) bool { return earlier.Handover() == handover }) {
			a.handovers = append(a.handovers, *s)
		}
		a.closed = touch{}
	}
	mayBeNew := s.IsChange() && (s.Verb == activity.Add || s.Verb == activity.Save)
	if mayBeNew && slices.Contains(keyTables, s.Table) && len(h.keys) < maxHeld {
		h.keys = append(h.keys, *s)
	}
}

func (a *account) act(s *timeline.Step) {
	a.hasActed, a.closed = true, touch{}
	i := slices.IndexFunc(a.sittings, func(known *sitting) bool { return known.address == s.Address })
	if i < 0 && len(a.sittings) == maxHeld {
		return
	}
	if i < 0 {
		i, a.sittings = len(a.sittings), append(a.sittings, &sitting{address: s.Address})
	}
	here := a.sittings[i]
	here.last = s.Time
	if s.Session != "" && len(here.sessions) <= maxSessionsNamed && !slices.Contains(here.sessions, s.Session) {
		here.sessions = append(here.sessions, s.Session)
	}
}

// addOther takes a change that is not the case's.
func (h *holdings) addOther(s *timeline.Step) {
	a := h.byKey[cases.AccountKey(s.Target)]
	if a == nil || s.Table != catalog.Users {
		return
	}
	// The platform locks an account after failed logins, and opens it again later. That contains nothing.
	closes := s.IsRemoval()
	for _, column := range s.Columns {
		if column.Name != "locked_out" {
			continue
		}
		closes = column.After.Is(true)
		if !closes {
			a.closed = touch{}
		}
	}
	isByAnother := catalog.IsAccount(s.Actor) && h.byKey[cases.AccountKey(s.Actor)] != a
	if closes && isByAnother && a.closed.at.IsZero() {
		a.closed = touch{at: s.Time, by: s.Actor}
	}
}

// isOnlyImpersonated means that its own ways in are still its owner's.
func (a *account) isOnlyImpersonated() bool {
	return !a.hasActed && len(a.handovers) == 1 && a.handovers[0].Handover() == rules.Impersonated
}

// isColleagues reports whether an account's only part in the case is an honest favour, such as a reset at the help desk.
func (r *Response) isColleagues(a *account) bool { return a.hasActed && !r.Trail.HasAccount(a.name) }

// containList has the sessions, the accounts, the tokens and keys, and last the addresses.
func (r *Response) containList() []Item {
	var sessions, accounts, keys []Item
	ids := r.known.IDsOfAccounts()
	for _, a := range r.holdings.accounts {
		if a.isOnlyImpersonated() || r.isColleagues(a) {
			continue
		}
		sessions = append(sessions, r.sessionItems(a)...)
		accounts = append(accounts, r.accountItem(a, ids[cases.AccountKey(a.name)]))
		keys = append(keys, r.tokenItems(a)...)
	}
	for _, s := range r.holdings.keys {
		item := Item{Status: ToDo, What: "Revoke " + cmp.Or(s.Thing(), "a row of "+s.Table), Time: s.Time, Table: s.Table, Record: s.Record()}
		item.Notes = []string{sentence(headlineOf(&s, false))}
		item.Link = r.linkTo(s.Instance, s.Table, s.Record())
		if c := r.undoing.byKey[keyOf(&s)]; c != nil && (c.isGone || c.isInactive) {
			item.Status = Done
		}
		keys = append(keys, item)
	}
	return slices.Concat(sessions, accounts, keys, r.addressItems())
}

func (r *Response) sessionItems(a *account) (items []Item) {
	for _, here := range a.sittings {
		if here.address == "" && len(a.sittings) > 1 {
			continue
		}
		item := Item{Status: ToDo, What: "End the sessions of " + a.name, Link: r.linkTo(r.Instance, "v_user_session", "")}
		if here.address != "" {
			item.What += " from " + here.address
		}
		note := "Last seen at " + stamp(here.last) + "."
		if len(here.sessions) > 0 {
			note += " Look for an id that ends in " + listed(here.sessions, maxSessionsNamed) + "."
		}
		item.Notes = []string{note}
		a.markIfClosed(&item)
		items = append(items, item)
	}
	return items
}

func (a *account) markIfClosed(item *Item) {
	if !a.closed.at.IsZero() {
		item.Status = Done
		item.Notes = append(item.Notes, "The account was locked or removed at "+stamp(a.closed.at)+" by "+cmp.Or(a.closed.by, "someone")+".")
	}
}

func (r *Response) accountItem(a *account, id string) Item {
	item := Item{Status: ToDo, What: "Lock the account " + a.name, Table: catalog.Users, Record: id}
	item.Notes = []string{sentence("It was " + a.fate())}
	item.Link = r.listOf(catalog.Users, "user_name", a.name)
	if id != "" {
		item.Link = r.linkTo(r.Instance, catalog.Users, id)
	}
	switch {
	case a.wasCreated():
	case !a.hasActed && !a.was(rules.Reset):
		item.Status = ToCheck
		item.Notes = append(item.Notes, "It has not been seen to act for the intruder.")
	default:
		item.Notes = append(item.Notes, "Give it a new password and second factor before it is unlocked.")
	}
	a.markIfClosed(&item)
	return item
}

func (a *account) was(handover rules.Handover) bool {
	return slices.ContainsFunc(a.handovers, func(s timeline.Step) bool { return s.Handover() == handover })
}

func (a *account) wasCreated() bool { return a.was(rules.Created) }

// fate goes on from "it was".
func (a *account) fate() string {
	var parts, addresses []string
	for _, s := range a.handovers {
		words := handoverWords(&s)
		if s.Actor != "" {
			words += " by " + s.Actor
		}
		parts = append(parts, words)
	}
	for _, here := range a.sittings {
		if here.address != "" {
			addresses = append(addresses, here.address)
		}
	}
	switch {
	case len(addresses) > 0:
		parts = append(parts, "used from "+listed(addresses, maxNamedInStory))
	case a.hasActed:
		parts = append(parts, "used")
	}
	return listed(parts, len(parts))
}

func handoverWords(s *timeline.Step) string {
	switch {
	case s.IsPlanted && s.Verb != activity.Grant:
		return "planted"
	case s.Handover() == rules.Created && s.Verb != activity.Add:
		return "revived"
	case s.Table == timeline.APIKeys:
		return "given an API key"
	case s.Handover() == rules.Raised:
		return "given " + s.Given()
	}
	return string(s.Handover())
}

// tokenItems are needed beside a lock, as it is not known that one stops them.
func (r *Response) tokenItems(a *account) []Item {
	if !a.hasActed && !a.wasCreated() && !a.was(rules.Reset) {
		return nil
	}
	return []Item{
		{Status: ToDo, What: "Revoke any OAuth tokens of " + a.name, Link: r.listOf("oauth_credential", "user.user_name", a.name)},
		{Status: ToDo, What: "Revoke any API keys of " + a.name, Link: r.listOf(timeline.APIKeys, "user.user_name", a.name)},
	}
}

func (r *Response) addressItems() []Item {
	const maxNamed = 20
	var addresses []string
	for _, c := range r.holdings.addresses.sorted() {
		if r.Trail.IsFoothold(c.Name) {
			addresses = append(addresses, c.Name)
		}
	}
	if len(addresses) == 0 {
		return nil
	}
	return []Item{{
		Status: ToCheck,
		What:   "Block " + listed(addresses, maxNamed),
		Notes:  []string{"First see that none is your own. Look for each in your other logs."},
		Link:   r.linkTo(r.Instance, "ip_access", ""),
	}}
}

// plainName has nothing that an encoded query gives a meaning to. An intruder may choose an account's name.
var plainName = regexp.MustCompile(`^[\pL\pN._@+' -]+$`)

// listOf returns the address of the rows of a table that have a name in some column, or else of all its rows.
func (r *Response) listOf(table, column, name string) string {
	list := r.linkTo(r.Instance, table, "")
	if list == "" || !plainName.MatchString(name) {
		return list
	}
	return list + "?sysparm_query=" + strings.ReplaceAll(url.QueryEscape(column+"="+name), "+", "%20")
}
