package timeline

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

const (
	// recently is how long before an impersonation the real user counts as active.
	recently = 15 * time.Minute
	// maxAddresses are remembered of one account.
	maxAddresses = 8
	maxAccounts  = 200_000
)

type account struct{ instance, name string }

// accountOf gives the same for a long name and for what sys_created_by keeps of it.
func accountOf(instance, name string) account {
	return account{instance: instance, name: strings.ToLower(username.Cut(name))}
}

// presence is where and when an account has been seen as itself.
type presence struct {
	addresses []string
	lastSeen  time.Time
}

// presences takes steps in order of time.
type presences map[account]*presence

func (all presences) note(who account, s *Step) {
	p := all[who]
	if p == nil {
		all.makeRoom(s.Time)
		p = &presence{}
		all[account{instance: strings.Clone(who.instance), name: strings.Clone(who.name)}] = p
	}
	p.lastSeen = s.Time
	if s.sureAddress() == "" || slices.Contains(p.addresses, s.Address) {
		return
	}
	if len(p.addresses) == maxAddresses {
		p.addresses = p.addresses[1:]
	}
	p.addresses = append(p.addresses, strings.Clone(s.Address))
}

// makeRoom forgets the accounts that are not active, and as many others as leave it half full.
func (all presences) makeRoom(now time.Time) {
	if len(all) < maxAccounts {
		return
	}
	maps.DeleteFunc(all, func(_ account, p *presence) bool {
		return now.Sub(p.lastSeen) > recently || len(all) > maxAccounts/2
	})
}

func (all presences) isAt(who account, address string) bool {
	return all[who] != nil && slices.Contains(all[who].addresses, address)
}

func (all presences) hasAnyAddress(who account) bool {
	return all[who] != nil && len(all[who].addresses) > 0
}

func (all presences) wasJustActive(who account, now time.Time) bool {
	return all[who] != nil && now.Sub(all[who].lastSeen) < recently
}
