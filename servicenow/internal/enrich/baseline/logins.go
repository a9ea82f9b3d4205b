package baseline

import "time"

const (
	// manyNames is how many an address must try in a day to be spraying.
	manyNames = 15
	// namesForEachPerson is how many an office may try, for each of the people who do log in from it.
	namesForEachPerson = 3
	// manyAddresses is from how many a name must be tried in a day.
	manyAddresses = 8
)

// Login notes one that worked. It reports whether that is the first sign of the account in a new network.
func (b *Baseline) Login(at time.Time, user, address string) (isNewNetwork bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	origin := NetworkOf(address)
	isFirstFromThere := b.usages[keyOf(user, network, origin)].Days == 0
	isNew := b.addOrigin(at, user, network, origin)

	if was, _ := b.add(at, 1, keyOf(user, "logs in from", address)); was.isUnseenOn(at) {
		b.add(startOfDay(at), 1, keyOf("people at", address))
	}
	return isNew && isFirstFromThere && origin != ""
}

// Guessing is what a day's failed logins add up to. A count that is usual is 0.
type Guessing struct {
	// Names is how many the address has tried.
	Names uint32
	// Addresses is from how many the name has been tried.
	Addresses uint32
}

// FailedLogin notes one. Only the day's first failure of a name from an address can be news.
func (b *Baseline) FailedLogin(at time.Time, name, address string) (unusual Guessing) {
	b.mu.Lock()
	defer b.mu.Unlock()
	was, _ := b.add(at, 1, keyOf(name, "fails from", address))
	if address == "" || !was.isUnseenOn(at) {
		return unusual
	}

	_, names := b.add(startOfDay(at), 1, keyOf("names tried from", address))
	people := b.usages[keyOf("people at", address)]
	if names.Amount >= max(manyNames, namesForEachPerson*max(people.Peak, people.PeakToday)) {
		unusual.Names = names.Amount
	}

	_, addresses := b.add(startOfDay(at), 1, keyOf(name, "is tried"))
	if addresses.Amount >= manyAddresses {
		unusual.Addresses = addresses.Amount
	}
	return unusual
}
