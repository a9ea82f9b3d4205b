package baseline

import (
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

const (
	// peopleOfCompany is how many must use a network in one day for it to be the company's.
	peopleOfCompany = 5
	// peopleDespiteCase is how many must do so while an open case has it for a foothold.
	peopleDespiteCase = 20
	// dormantDays is how long an account must have been unused to be dormant.
	dormantDays = 60
)

// A trail is one log's record of where accounts come from. The logs arrive minutes apart,
// so each has its own, and no verdict depends on which came first.
type trail string

const (
	requests trail = "network"
	logins   trail = "login network"
)

// Origin is how the source of a request or a login compares with its account's usual ones.
type Origin struct {
	Network activity.Standing
	// IsNewClient is never true of a person's phone, which people take to new networks all the time.
	IsNewClient bool
	// IsMachine means that the account has a history, and no browser in it.
	IsMachine bool
	// IsDormant means that this is the account's first sign after a long time.
	IsDormant bool
	Session   SessionChange

	// hasHistory means that the account or the instance has been seen for long enough to call something new.
	hasHistory bool
	// hasOwnHistory says so of the account alone. All is new to one that has none, so breadth proves little.
	hasOwnHistory bool
	// These need no history. They hold of all that is neither usual nor the account's very first.
	isOtherNetwork, isOtherClient bool
	// isBorrowed means that the session is another account's, as under an impersonation. It teaches nothing.
	isBorrowed bool
}

// Each request asks for this several times.
var historyOfRequests = keyOf("the instance", string(requests)).lasting()

func (t trail) historyKey() key {
	if t == requests {
		return historyOfRequests
	}
	return keyOf("the instance", string(t)).lasting()
}

func (t trail) accountKey(user string) key      { return keyOf(user, string(t)).lasting() }
func (t trail) networkKey(user, net string) key { return keyOf(user, string(t), net) }
func (t trail) peopleKey(network string) key    { return keyOf(network, "people", string(t)) }

// DaysToLearn returns how many more days of requests or logins it takes before novelty counts for every account.
func (b *Baseline) DaysToLearn() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	seen := max(b.usageOf(requests.historyKey()).Days, b.usageOf(logins.historyKey()).Days)
	return max(0, daysToLearn+1-int(seen))
}

// isLearning reports whether the instance's own history is still short. It needs the lock.
func (b *Baseline) isLearning(at time.Time, t trail) bool {
	return b.usageOf(t.historyKey()).daysBefore(at) < daysToLearn
}

// isCompanys needs the lock.
func (b *Baseline) isCompanys(at time.Time, t trail, network string) bool {
	people := b.usageOf(t.peopleKey(network))
	most := max(people.Peak, people.PeakToday)
	return most >= peopleDespiteCase || (most >= peopleOfCompany && !b.isInOpenCase(network, at))
}

// standingOf learns nothing. The user is empty for someone who has not signed in. It needs the lock.
func (b *Baseline) standingOf(at time.Time, t trail, user, network string) activity.Standing {
	if network == "" || b.isCompanys(at, t, network) {
		return activity.UsualNetwork
	}
	if user != "" && b.usageOf(t.networkKey(user, network)).isUsual(at) {
		return activity.UsualNetwork
	}
	if b.hasHistory(at, t, user) {
		return activity.NewNetwork
	}
	return activity.UnprovenNetwork
}

// hasHistory needs the lock.
func (b *Baseline) hasHistory(at time.Time, t trail, user string) bool {
	return !b.isLearning(at, t) || (user != "" && b.usageOf(t.accountKey(user)).isUsual(at))
}

// originOf judges a network, and learns it. Only an account that is itself in no doubt helps to make
// a network the company's, or a thief could do so with the accounts that he has taken. It needs the lock.
func (b *Baseline) originOf(at time.Time, t trail, user, network string, isNewClient bool) Origin {
	o := Origin{
		Network:     b.standingOf(at, t, user, network),
		IsNewClient: isNewClient,
		hasHistory:  b.hasHistory(at, t, user),
	}
	b.mark(at, t.historyKey())
	account := b.mark(at, t.accountKey(user))
	o.hasOwnHistory = account.isUsual(at)
	o.IsDormant = account.Days > 0 && hourOf(at) >= account.LastHour+dormantDays*hoursInDay
	if network == "" {
		return o
	}

	k := t.networkKey(user, network)
	was := b.usageOf(k)
	isFirst := account.Days == 0 || was.isFirstOfItsKind()
	o.isOtherNetwork = o.Network == activity.NewNetwork || (o.Network == activity.UnprovenNetwork && !isFirst)

	isFoothold := o.Network == activity.NewNetwork && b.isInOpenCase(network, at)
	now := was.with(startOfDay(at), 0)
	if isFoothold {
		now.Days = max(1, was.Days)
	}
	if isFirst {
		now.FirstHour = 0
	}
	b.put(k, now)

	isEstablished := b.isLearning(at, t) || account.daysBefore(at) > 0
	if was.isUnseenOn(at) && isEstablished && !isNewClient {
		b.addToDay(at, 1, t.peopleKey(network))
	}
	return o
}

// requestOrigin needs the lock.
func (b *Baseline) requestOrigin(at time.Time, v activity.Visit, client activity.Client) Origin {
	network := activity.NetworkOf(v.Address)
	if standing, isBorrowed := b.lenderOf(v, network); isBorrowed {
		if standing != activity.UsualNetwork {
			standing = b.standingOf(at, requests, v.User, network)
		}
		return Origin{Network: standing, hasHistory: b.hasHistory(at, requests, v.User), isBorrowed: true}
	}

	clients := b.mark(at, clientsKey(v.User))
	k := keyOf(v.User, "clients", client.Name)
	was := b.usageOf(k)
	isFirst := clients.Days == 0 || was.isFirstOfItsKind()
	isPersonsPhone := client.IsPhone && !b.isMachine(at, v.User)
	isOfNoClient := client.Name == "" && network == ""
	isOther := !was.isUsual(at) && !isFirst && !isPersonsPhone && !isOfNoClient

	// Someone who seldom comes has no usual client, but is known to have used a browser.
	isLearning := b.isLearning(at, requests)
	hasTurnedToTool := client.IsTool() && b.usageOf(browsersKey(v.User)).daysBefore(at) > 0 && !isLearning
	// In the first week, an account's second browser has had no time to become usual.
	isBeingEarned := isLearning && client.IsBrowser && was.daysBefore(at) > 0
	isNew := isOther && !isBeingEarned && (clients.isUsual(at) || hasTurnedToTool)
	o := b.originOf(at, requests, v.User, network, isNew)
	o.isOtherClient = isOther
	o.IsMachine = b.isMachine(at, v.User)
	if isInDoubt := o.Network == activity.NewNetwork && b.isInOpenCase(network, at); !isInDoubt {
		now := was.with(startOfDay(at), 0)
		if isFirst {
			now.FirstHour = 0
		}
		b.put(k, now)
		if client.IsBrowser {
			b.mark(at, browsersKey(v.User))
		}
	}
	o.Session = b.followSession(at, v, network, client, o.Network)
	return o
}

func clientsKey(user string) key  { return keyOf(user, "clients") }
func browsersKey(user string) key { return keyOf(user, "client", "Mozilla") }

// isMachine reports whether an account has a history, and no browser in it. It needs the lock.
func (b *Baseline) isMachine(at time.Time, user string) bool {
	return b.usageOf(clientsKey(user)).isUsual(at) && b.usageOf(browsersKey(user)).daysBefore(at) == 0
}

// GuestOrigin returns the standing of a request's network, when nobody has signed in.
func (b *Baseline) GuestOrigin(at time.Time, address string) activity.Standing {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.standingOf(at, requests, "", activity.NetworkOf(address))
}

// HasSeen reports whether an account of some name has logged in or made a request.
func (b *Baseline) HasSeen(user string) bool {
	return b.has(logins.accountKey(user)) || b.has(requests.accountKey(user))
}
