package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// recently is how long before an impersonation the real user counts as active.
	recently = 15 * time.Minute
	// mostAddresses are remembered of one account.
	mostAddresses = 8
)

// presence is where and when an account has been seen as itself.
type presence struct {
	addresses []string
	lastSeen  time.Time
}

// crediting gives the steps under an impersonation to the impersonator. It takes steps in order of time.
type crediting struct {
	coming   []*impersonation
	begun    map[account][]*impersonation // by the account that is impersonated
	presence map[account]*presence
}

func newCrediting(edges []edge) *crediting {
	return &crediting{coming: pair(edges), begun: map[account][]*impersonation{}, presence: map[account]*presence{}}
}

func (c *crediting) isAt(who account, address string) bool {
	return c.presence[who] != nil && slices.Contains(c.presence[who].addresses, address)
}

func (c *crediting) notePresence(who account, s Step) {
	const mostAccounts = 200_000
	if c.presence[who] == nil {
		if len(c.presence) >= mostAccounts {
			maps.DeleteFunc(c.presence, func(_ account, p *presence) bool {
				return s.Time.Sub(p.lastSeen) > recently || len(c.presence) > mostAccounts/2
			})
		}
		c.presence[account{strings.Clone(who.instance), strings.Clone(who.name)}] = &presence{}
	}
	p := c.presence[who]
	if p.lastSeen = s.Time; s.Address != "" && !slices.Contains(p.addresses, s.Address) {
		p.addresses = append(p.addresses[max(0, len(p.addresses)-mostAddresses+1):], strings.Clone(s.Address))
	}
}

// openOn returns the impersonations of an account that have begun, and have not ended before a time.
func (c *crediting) openOn(who account, now time.Time) []*impersonation {
	open := slices.DeleteFunc(c.begun[who], func(i *impersonation) bool { return i.to.Before(now) })
	if c.begun[who] = open; len(open) == 0 {
		delete(c.begun, who)
	}
	return open
}

// beginUpTo credits an impersonation that was begun under another to the first impersonator.
func (c *crediting) beginUpTo(now time.Time) {
	for ; len(c.coming) > 0 && !c.coming[0].from.After(now); c.coming = c.coming[1:] {
		i := c.coming[0]
		if outer := c.openOn(accountOf(i.instance, i.by), i.from); len(outer) > 0 {
			i.by, i.doubt = outer[len(outer)-1].by, cmp.Or(i.doubt, outer[len(outer)-1].doubt)
		}
		target := accountOf(i.instance, i.of)
		if p := c.presence[target]; p != nil && i.from.Sub(p.lastSeen) < recently {
			i.doubt = cmp.Or(i.doubt, i.of+" was active just before")
		}
		c.begun[target] = append(c.begun[target], i)
	}
}

// credit returns the impersonation under which a step may have been done, or nil. Its doubt can grow until it ends.
func (c *crediting) credit(s *Step) *impersonation {
	c.beginUpTo(s.Time)
	who := accountOf(s.Instance, s.Actor)
	if s.isFailedLogin() || s.As != "" {
		return nil
	}
	open := c.openOn(who, s.Time)
	if len(open) == 0 || s.Kind == Login || s.isCertain {
		if s.Kind != Alert && s.Kind != Impersonation && s.ActorID == "" {
			c.notePresence(who, *s)
		}
		noteActivity(open)
		return nil
	}
	if i := slices.IndexFunc(open, func(i *impersonation) bool { return c.isAt(accountOf(s.Instance, i.by), s.Address) }); i >= 0 {
		s.Actor, s.As = open[i].by, open[i].of
		if !c.isAt(who, s.Address) { // An address that both use, such as an office's, proves nothing.
			return nil
		}
		return open[i]
	}
	under := open[len(open)-1]
	by := c.presence[accountOf(s.Instance, under.by)]
	if isElsewhere := s.Address != "" && (c.isAt(who, s.Address) || by != nil && len(by.addresses) > 0); isElsewhere {
		noteActivity(open)
		return nil
	}
	if s.Actor, s.As = under.by, under.of; open[0].by != under.by {
		under.doubt = cmp.Or(under.doubt, open[0].by+" was impersonating "+under.of+" too")
	}
	return under
}

// noteActivity follows a step of the real user.
func noteActivity(open []*impersonation) {
	for _, i := range open {
		i.doubt = cmp.Or(i.doubt, i.of+" was active at the same time")
	}
}
