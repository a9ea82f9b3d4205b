package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// longestImpersonation ends one whose end was not logged, as when its session timed out.
	longestImpersonation = 8 * time.Hour
	// recently is how long before an impersonation the real user counts as active.
	recently = 15 * time.Minute
	// mostAddresses are remembered of one account.
	mostAddresses = 8
)

type account struct{ instance, name string }

func accountOf(instance, name string) account { return account{instance, strings.ToLower(name)} }

// presence is where and when an account has been seen as itself.
type presence struct {
	addresses []string
	lastSeen  time.Time
}

// impersonation is one that has begun.
type impersonation struct {
	by, of string
	// loggedBy is who the log says began it. If someone was impersonating that account, by names them.
	loggedBy account
	began    time.Time
	doubt    string // why steps under it may be the real user's
	isOver   bool
	// followsAnother is true if it has ended another of the same account, whose end may be logged in the same second.
	followsAnother bool
	hasLoggedOut   bool // from this session or another
}

// crediting gives the steps under an impersonation to the impersonator. It takes steps in order of time.
type crediting struct {
	open     map[account][]*impersonation // by the account that is impersonated
	presence map[account]*presence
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

// endAll ends those of an instance's impersonations that are due.
func (c *crediting) endAll(isDue func(of account, i *impersonation) bool) {
	for of, open := range c.open {
		for _, i := range open {
			i.isOver = i.isOver || isDue(of, i)
		}
		if c.open[of] = slices.DeleteFunc(open, func(i *impersonation) bool { return i.isOver }); len(c.open[of]) == 0 {
			delete(c.open, of)
		}
	}
}

// credit returns the impersonation under which a step may have been done, or nil. Its doubt can grow until it is over.
func (c *crediting) credit(s *Step) *impersonation {
	who := accountOf(s.Instance, s.Actor)
	if s.Kind == Login && !strings.HasPrefix(s.What, "failed") {
		c.noteLogin(who, *s)
	}
	under := c.creditImpersonator(who, s)
	if s.Kind == Impersonation {
		c.beginOrEnd(who, *s, under)
	}
	return under
}

// noteLogin doubts an impersonation from its impersonator's logout on, and ends it if the real user then logs in.
func (c *crediting) noteLogin(who account, s Step) {
	if !s.isEnd {
		c.endAll(func(of account, i *impersonation) bool { return of == who && i.hasLoggedOut })
		return
	}
	for _, open := range c.open {
		for at, i := range open {
			if i.loggedBy == who && !i.isOver {
				rest := *i
				rest.doubt, rest.hasLoggedOut = s.Actor+" had logged out", true
				open[at], i.isOver = &rest, true
			}
		}
	}
}

func (c *crediting) creditImpersonator(who account, s *Step) *impersonation {
	open := slices.DeleteFunc(slices.Clone(c.open[who]), func(i *impersonation) bool { return i.hasLapsed(s.Time) })
	if len(open) == 0 {
		if s.Kind != Alert && !strings.HasPrefix(s.What, "failed") {
			c.notePresence(who, *s)
		}
		return nil
	}
	under := open[len(open)-1]
	if i := slices.IndexFunc(open, func(i *impersonation) bool { return c.isAt(accountOf(s.Instance, i.by), s.Address) }); i >= 0 && s.Kind != Login {
		s.Actor, s.As = open[i].by, open[i].of
		if !c.isAt(who, s.Address) { // An address that both use, such as an office's, proves nothing.
			return nil
		}
		return open[i]
	}
	by := c.presence[accountOf(s.Instance, under.by)]
	if isElsewhere := s.Address != "" && (c.isAt(who, s.Address) || by != nil && len(by.addresses) > 0); s.Kind == Login || isElsewhere {
		for _, i := range open {
			i.doubt = cmp.Or(i.doubt, i.of+" was active at the same time")
		}
		return nil
	}
	if s.Actor, s.As = under.by, under.of; len(open) > 1 {
		under.doubt = cmp.Or(under.doubt, open[0].by+" was impersonating "+under.of+" too")
	}
	return under
}

func (i *impersonation) hasLapsed(now time.Time) bool {
	if !i.isOver && now.Sub(i.began) > longestImpersonation {
		i.isOver, i.doubt = true, cmp.Or(i.doubt, "no end of the impersonation was logged")
	}
	return i.isOver
}

// beginOrEnd takes it that one account impersonates one other at a time. The step may itself be under an impersonation.
func (c *crediting) beginOrEnd(who account, s Step, under *impersonation) {
	target := accountOf(s.Instance, s.Target)
	followsAnother := false
	c.endAll(func(of account, i *impersonation) bool {
		switch {
		case i.loggedBy != who:
			return i.hasLapsed(s.Time)
		case !s.isEnd:
			followsAnother = of == target
			return true
		case i.began.Equal(s.Time) && (of != target || i.followsAnother): // This is the end of the one before.
			i.followsAnother = false
			return false
		}
		return true
	})
	if s.isEnd || target == who {
		return
	}
	begun := &impersonation{by: s.Actor, of: s.Target, loggedBy: who, began: s.Time, followsAnother: followsAnother}
	if p := c.presence[target]; p != nil && s.Time.Sub(p.lastSeen) < recently {
		begun.doubt = s.Target + " was active just before"
	} else if under != nil {
		begun.doubt = under.doubt
	}
	c.open[target] = append(c.open[target], begun)
}
