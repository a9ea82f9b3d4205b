package timeline

import (
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
)

// crediting gives the steps under an impersonation to the impersonator. It takes steps in order of time.
type crediting struct {
	// coming have not begun yet.
	coming []*impersonation
	// begun are by the account that is impersonated.
	begun     map[account][]*impersonation
	presences presences
}

func newCrediting(edges []edge) *crediting {
	return &crediting{coming: pair(edges), begun: map[account][]*impersonation{}, presences: presences{}}
}

// openOn returns the impersonations of an account that have begun, and have not ended before a time.
func (c *crediting) openOn(who account, now time.Time) []*impersonation {
	open := slices.DeleteFunc(c.begun[who], func(i *impersonation) bool { return i.to.Before(now) })
	if len(open) == 0 {
		delete(c.begun, who)
	} else {
		c.begun[who] = open
	}
	return open
}

// beginUpTo opens the impersonations that have started by a time.
func (c *crediting) beginUpTo(now time.Time) {
	for len(c.coming) > 0 && !c.coming[0].from.After(now) {
		c.begin(c.coming[0])
		c.coming = c.coming[1:]
	}
}

// begin credits an impersonation that was begun under another to the first impersonator.
func (c *crediting) begin(i *impersonation) {
	if open := c.openOn(accountOf(i.instance, i.by), i.from); len(open) > 0 {
		outer := open[len(open)-1]
		i.by = outer.by
		i.addDoubt(outer.doubt)
	}
	target := accountOf(i.instance, i.of)
	if c.presences.wasJustActive(target, i.from) {
		i.addDoubt(i.of + " was active just before")
	}
	i.impersonator = accountOf(i.instance, i.by)
	open := c.begun[target]
	c.begun[target] = append(open[max(0, len(open)-maxOpen+1):], i)
}

// credit gives a step to whoever really took it. If that is not certain, it returns the impersonation
// under which the step may have been taken. That one's doubt can grow until it ends.
func (c *crediting) credit(s *Step) *impersonation {
	c.beginUpTo(s.Time)
	if s.Verb.IsFailure() || s.As != "" {
		return nil
	}
	who := accountOf(s.Instance, s.Actor)
	open := c.openOn(who, s.Time)

	if isOwn := len(open) == 0 || s.Kind == Login || s.isCertain; isOwn {
		if showsPresence := s.Kind != "" && !s.isRepeat && s.Kind != Impersonation && s.ActorID == ""; showsPresence {
			c.presences.note(who, s)
		}
		noteRealUser(open)
		return nil
	}

	address := s.sureAddress()
	isAtOwnAddress := c.presences.isAt(who, address)
	for _, i := range open {
		if address == "" || !c.presences.isAt(i.impersonator, address) {
			continue
		}
		s.Actor, s.As = i.by, i.of
		if isAtOwnAddress { // An address that both use, such as an office's, proves nothing.
			return i
		}
		return nil
	}

	latest := open[len(open)-1]
	isImpersonatorElsewhere := c.presences.hasAnyAddress(latest.impersonator)
	if address != "" && (isAtOwnAddress || isImpersonatorElsewhere) {
		noteRealUser(open)
		return nil
	}
	s.Actor, s.As = latest.by, latest.of
	if isOwnersAddress := s.IsAddressLikely && isImpersonatorElsewhere && !c.presences.isAt(latest.impersonator, s.Address); isOwnersAddress {
		s.leaveUnplaced()
	}
	if first := open[0]; first.by != latest.by {
		latest.addDoubt(first.by + " was impersonating " + latest.of + " too")
	}
	return latest
}

// noteRealUser follows a step that the impersonated user has taken themselves.
func noteRealUser(open []*impersonation) {
	for _, i := range open {
		if i.doubt == "" {
			i.doubt = i.of + " was active at the same time"
		}
	}
}

// sureAddress returns "" for one that is only likely.
func (s *Step) sureAddress() string {
	if s.IsAddressLikely {
		return ""
	}
	return s.Address
}

func (s *Step) leaveUnplaced() {
	s.Address, s.Session, s.Client, s.IsAddressLikely = "", "", "", false
	s.standing, s.rival = activity.UsualNetwork, cases.Place{}
}
