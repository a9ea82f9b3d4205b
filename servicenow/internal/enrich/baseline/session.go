package baseline

import (
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

// SessionChange is how a request departs from the start of its session.
type SessionChange string

// The changes.
const (
	SameSession SessionChange = ""
	// Moved means that it began on a usual network, and goes on from a new one.
	Moved SessionChange = "moved"
	// InTwoPlaces means that it is used from those two by turns.
	InTwoPlaces SessionChange = "in_two_places"
	// OtherClient means that another kind of browser or a tool has taken it up.
	OtherClient SessionChange = "other_client"
)

// atOnceMinutes is how close together a session's uses in two places must be, for that to be no journey.
const atOnceMinutes = 10

// session is what is remembered of one that a browser has begun.
type session struct {
	client, network uint32 // hashes
	beganAtHome     bool
	// lastAway is the minute of its last use from a new network.
	// returned is that of its last use from its first network, if that has followed.
	lastAway, returned uint32
}

func (s session) words() words {
	stored := words{s.client, s.network, 0, s.lastAway, s.returned}
	if s.beganAtHome {
		stored[2] = 1
	}
	return stored
}

func sessionIn(w *words) session {
	return session{client: w[0], network: w[1], beganAtHome: w[2] == 1, lastAway: w[3], returned: w[4]}
}

func sessionKey(subject string, v activity.Visit) key {
	return keyOf(subject, "session", v.SessionEnd()).brief()
}

// lenderOf finds a session that another account has begun on the same network.
// It returns that network's standing for the other account. It needs the lock.
func (b *Baseline) lenderOf(v activity.Visit, network string) (_ activity.Standing, isBorrowed bool) {
	if v.SessionEnd() == "" {
		return "", false
	}
	if isOwn := b.profiles.get(sessionKey(v.User, v)) != nil; isOwn {
		return "", false
	}
	switch lent := b.profiles.get(sessionKey(network, v)); {
	case lent == nil:
		return "", false
	case sessionIn(lent).beganAtHome:
		return activity.UsualNetwork, true
	}
	return activity.NewNetwork, true
}

// followSession needs the lock.
func (b *Baseline) followSession(
	at time.Time, v activity.Visit, network string, client activity.Client, standing activity.Standing,
) (change SessionChange) {
	if v.SessionEnd() == "" {
		return SameSession
	}
	k, until := sessionKey(v.User, v), hourOf(startOfDay(at))+brief.hoursFor(usage{})
	here := session{
		client:      uint32(hashOf(client.Name)),
		network:     uint32(hashOf(network)),
		beganAtHome: standing == activity.UsualNetwork,
	}
	stored := b.profiles.get(k)
	if stored == nil {
		if client.IsBrowser { // A tool may begin a session with each request.
			b.profiles.put(k, here.words(), until)
			if !b.isCompanys(at, requests, network) {
				b.profiles.put(sessionKey(network, v), here.words(), until)
			}
		}
		return SameSession
	}

	s, minute := sessionIn(stored), uint32(at.Unix()/60)
	switch isAway := s.beganAtHome && standing == activity.NewNetwork; {
	case isAway && minute < s.returned+atOnceMinutes:
		change, s.lastAway = InTwoPlaces, minute
	case isAway:
		change, s.lastAway = Moved, minute
	case here.network == s.network && minute < s.lastAway+atOnceMinutes:
		s.returned = minute
	}
	b.profiles.put(k, s.words(), until)

	if here.client != s.client && client.Name != "" {
		return OtherClient
	}
	return change
}
