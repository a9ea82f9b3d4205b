package cases

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// An event lists no more than this.
const (
	maxListed        = 100 // accounts, addresses or merged cases
	maxSignalsListed = 20
)

// Case is the signals of one intrusion, or of one honest act that looks like one.
type Case struct {
	// ID is that of one of its signals: the Opener, unless the case has been told under another.
	ID      string
	Signals []*Signal // in order of time
	// Opener is the first strong signal, or the weak one with which there were enough.
	Opener *Signal
}

// Union returns one case that has the signals of several. The first of those is the first to have opened.
func Union(id string, parts []*Case) *Case {
	whole := &Case{ID: id, Opener: parts[0].Opener}
	for _, part := range parts {
		whole.Signals = append(whole.Signals, part.Signals...)
	}
	slices.SortFunc(whole.Signals, earlierFirst)
	whole.Signals = slices.CompactFunc(whole.Signals, func(a, b *Signal) bool { return a.ID == b.ID })
	return whole
}

// worst returns the first of the signals that have the highest priority.
func (c *Case) worst() *Signal { return slices.MinFunc(c.Signals, worstFirst) }

func worstFirst(a, b *Signal) int {
	return cmp.Or(cmp.Compare(b.Priority, a.Priority), earlierFirst(a, b))
}

// IsOfWeakSignals reports whether none of them would have opened it alone.
func (c *Case) IsOfWeakSignals() bool { return !c.worst().IsStrong() }

// Priority is that of the worst that it holds.
func (c *Case) Priority() int { return max(rules.AlertPriority, c.worst().Priority) }

// Title is one sentence.
func (c *Case) Title() string {
	if !c.IsOfWeakSignals() {
		return c.worst().Title
	}
	var titles []string
	for _, s := range heaviestOfEachKind(c.Signals) {
		titles = append(titles, s.Title)
	}
	return strings.Join(titles, ", and ")
}

// Triage is the first steps for a responder, which are those of the worst signal's rule.
func (c *Case) Triage() []string { return rules.TriageOf(c.worst().Rule) }

// Accounts are those that have acted, or have been taken over or raised, in the order in which they came in.
func (c *Case) Accounts() []string {
	var accounts listing
	for _, s := range c.Signals {
		if s.isByAccount() {
			accounts.add(AccountKey(s.Actor), s.Actor)
		}
		if s.Account != "" && !s.isFavour() {
			accounts.add(AccountKey(s.Account), s.Account)
		}
	}
	return accounts.texts
}

// Addresses are those of the requests that did the deeds.
func (c *Case) Addresses() []string { return c.addressesOf(func(*Signal) bool { return true }) }

func (c *Case) addressesOf(counts func(*Signal) bool) []string {
	var addresses listing
	for _, s := range c.Signals {
		if s.hasSureAddress() && counts(s) {
			addresses.add(s.Place.Address, s.Place.Address)
		}
	}
	return addresses.texts
}

// listing is some texts, each once, up to a limit. Of two that have one key, it keeps the longer.
type listing struct {
	keys, texts []string
}

func (l *listing) add(key, text string) {
	switch i := slices.Index(l.keys, key); {
	case i >= 0 && len(text) > len(l.texts[i]):
		l.texts[i] = text
	case i < 0 && len(l.keys) < maxListed:
		l.keys, l.texts = append(l.keys, key), append(l.texts, text)
	}
}

// distinctSignals leaves out those that only go on with a series. The worst come first.
func (c *Case) distinctSignals() (distinct []*Signal) {
	isListed := map[string]bool{}
	for _, s := range slices.SortedFunc(slices.Values(c.Signals), worstFirst) {
		if series := cmp.Or(s.Series.Key, s.ID); !isListed[series] {
			isListed[series] = true
			distinct = append(distinct, s)
		}
	}
	return distinct
}

// Event is a case as it ships.
type Event struct {
	Adapter   string        `json:"adapter"`
	Case      string        `json:"case"`
	Title     string        `json:"title"`
	Priority  int           `json:"priority"`
	Opened    string        `json:"opened"`
	Accounts  []string      `json:"accounts"`
	Addresses []string      `json:"addresses"`
	Signals   []ShownSignal `json:"signals"`
	// SignalCount includes those that Signals has no room for.
	SignalCount int      `json:"signal_count"`
	Merged      []string `json:"merged"`
	Triage      []string `json:"triage"`

	// revision tells an ack of this event from that of an earlier one.
	revision int
}

// ShownSignal is one of an Event.
type ShownSignal struct {
	Rule     string `json:"rule"`
	Priority int    `json:"priority"`
	Time     string `json:"time"`
	Title    string `json:"title"`
	Link     string `json:"link,omitempty"`
}

// IsKnownAs reports whether an id is that of the case, or of one that it has absorbed.
func (e Event) IsKnownAs(id string) bool { return e.Case == id || slices.Contains(e.Merged, id) }

// Shown returns the signal as an Event lists it.
func (s *Signal) Shown() ShownSignal {
	return ShownSignal{Rule: s.Rule, Priority: s.Priority, Time: when.Format(s.Time), Title: s.Title, Link: s.Link}
}

func (c *Case) event() Event {
	distinct := c.distinctSignals()
	e := Event{
		Case:        c.ID,
		Title:       c.Title(),
		Priority:    c.Priority(),
		Opened:      when.Format(c.Opener.Time),
		Accounts:    c.Accounts(),
		Addresses:   c.Addresses(),
		SignalCount: len(distinct),
		Triage:      c.Triage(),
	}
	for _, s := range distinct[:min(len(distinct), maxSignalsListed)] {
		e.Signals = append(e.Signals, s.Shown())
	}
	return e
}
