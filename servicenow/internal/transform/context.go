package transform

import (
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// subject is what becomes a record's _context.
// Its texts point into the record, until the Directory fills in those that are missing.
type subject struct {
	actor, target, role, group activity.Party
	address                    string

	// isTracked means that sys_audit has an id for whoever really acted.
	// credited is then the name under which they did.
	isTracked bool
	credited  string

	at      int64 // the record's time
	isLogin bool  // the address is where the actor has just logged in from
	// hasOwnAddress means that the address of the actor's latest login must not stand in for it.
	hasOwnAddress bool
}

// subjectOf takes the activity of a row that has been redacted.
func subjectOf(a activity.Activity, at int64) subject {
	if a.Verb.IsSignIn() && !activity.IsAddress(a.Address) { // A failed login may have its reason there.
		a.Address = ""
	}
	return subject{
		actor:     shownParty(a.Actor),
		target:    shownParty(a.Target),
		role:      shownParty(a.Role),
		group:     shownParty(a.Group),
		address:   shown(a.Address),
		isTracked: a.IsTracked,
		credited:  shown(a.Credited),
		at:        at,
		isLogin:   a.Verb == activity.LogIn,
		// Anyone can type any name, and a login without an address is not the one before.
		hasOwnAddress: a.Address != "" || a.Verb.IsSignIn(),
	}
}

// shown returns a text, unless some of it has been redacted.
func shown(text string) string {
	if strings.Contains(text, Redacted) {
		return ""
	}
	return text
}

func shownParty(p activity.Party) activity.Party {
	p.Name = shown(p.Name)
	return p
}

// appendTo appends the MessagePack map of what is known.
func (s *subject) appendTo(b []byte) []byte {
	const emptyMap = 0x80 // In a map of up to 15 keys, the rest of this byte counts them.
	header := len(b)
	b = append(b, emptyMap)
	add := func(key, text string) {
		if text != "" {
			b = msgp.AppendString(msgp.AppendString(b, key), text)
			b[header]++
		}
	}

	if s.isTracked {
		add("actor", s.actor.String()) // Even a bare id tells the truth, where sys_created_by may name a victim.
		add("impersonated", s.impersonated())
	} else {
		add("actor", s.actor.Name)
	}
	add("target", s.target.Name)
	add("role", s.role.Name)
	add("group", s.group.Name)
	add("ip", s.address)
	return b
}

// impersonated returns the name under which the actor worked, if that is known to be another's.
func (s *subject) impersonated() string {
	isOwnName := strings.EqualFold(s.actor.Name, s.credited) || strings.EqualFold(username.Cut(s.actor.Name), s.credited)
	if s.actor.Name == "" || isOwnName {
		return ""
	}
	return s.credited
}
