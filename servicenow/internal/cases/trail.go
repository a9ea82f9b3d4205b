package cases

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// A case has only signals. Its trail is all else that was done from its footholds, without the owners' usual work.

// A trail reaches so many seconds before its case's first signal, and so many after the last.
const (
	TrailBegins = footholdLasts
	TrailEnds   = caseIsKept
)

// Act is anything that was done, whether or not a rule has found something in it.
type Act struct {
	Time int64
	// Actor is whoever really acted. It is empty if nothing tells, and guest for whoever has not signed in.
	Actor string
	// As is the account that the actor was impersonating.
	As string
	// Place is that of its request. Rival is that of another request, which may have made it instead.
	Place, Rival Place
	Signals      []string

	IsChange, IsRemoval, RunsCode bool
	// Account is the one that it hands over.
	Account  string
	Handover rules.Handover
}

// These say why an act may not be the case's.
const (
	doubtOfPlace    = "no request tells where it came from"
	doubtOfRival    = "the account was in use in two places at the time"
	doubtOfNetwork  = "it came from another unfamiliar network, which may be the owner's"
	doubtOfStranger = "it came from another address of the same network"
	doubtOfSession  = "it is of the same session, and may be ordinary work"
	doubtOfCleanUp  = "the account has no other part in the case, so this may be the clean-up"
	doubtOfUnsigned = "it names nobody, and a script ran at the time"
)

// Trail tells the acts of one case from all others. It takes them in order of time, and grows with those that are sure.
type Trail struct {
	census *Census
	// began is the time of the first signal. No act after to is the case's.
	began, to int64
	signals   map[string]bool

	// addresses and networks are the footholds.
	addresses, networks map[string]bool
	accounts            map[string]*heldAccount // by AccountKey
	// codeRan has the minutes in which it did, by their numbers.
	codeRan map[int64]bool
}

// heldAccount is one that a case has used or taken.
type heldAccount struct {
	// ownerlessFrom is when it was created, revived or planted, or 0 if someone else has it too.
	ownerlessFrom int64
	// takenFrom is when it was first used from a foothold, reset or raised, or 0.
	takenFrom int64
	sittings  []sitting
	sessions  map[string]bool
	// impersonated has the time at which the case last began to impersonate each account.
	impersonated map[string]int64
	lastSure     int64
}

// sitting is the time around an account's signals at one place, which may be unknown.
type sitting struct {
	address  string
	from, to int64
}

// TrailOf takes a case, and a census of the events in which it was found.
func TrailOf(c *Case, census *Census) *Trail {
	t := &Trail{
		census:    census,
		began:     c.Signals[0].Time,
		signals:   map[string]bool{},
		addresses: map[string]bool{},
		networks:  map[string]bool{},
		accounts:  map[string]*heldAccount{},
		codeRan:   map[int64]bool{},
	}
	hasAlarmed := map[string]bool{}
	for _, s := range c.Signals {
		t.signals[s.ID] = true
		t.to = max(t.to, s.Last+TrailEnds)
		if s.IsStrong() {
			hasAlarmed[AccountKey(s.Actor)] = true
		}
	}
	for _, s := range c.Signals {
		// An honest colleague's act may be in a case, for having handed it an account. It brings nothing else along.
		isColleagues := s.Account != "" && s.isByAccount() && !hasAlarmed[AccountKey(s.Actor)] && !t.isAway(s.Actor, s.Place)
		if s.Account != "" {
			t.handOver(s.Account, s.Handover, s.Time, isColleagues)
		}
		if !isColleagues && !s.isFaint() {
			t.takeSignal(s)
		}
	}
	return t
}

func (t *Trail) account(name string) *heldAccount {
	key := AccountKey(name)
	if t.accounts[key] == nil {
		t.accounts[key] = &heldAccount{sessions: map[string]bool{}, impersonated: map[string]int64{}}
	}
	return t.accounts[key]
}

func (t *Trail) handOver(name string, handover rules.Handover, at int64, isByColleague bool) {
	switch account := t.account(name); {
	case handover == rules.Impersonated: // What is done under its name is credited to the impersonator.
	case handover == rules.Created && !isByColleague:
		account.ownerlessFrom = earliest(account.ownerlessFrom, at-echoLasts)
	default:
		account.takenFrom = earliest(account.takenFrom, at-echoLasts)
	}
}

// earliest takes a time that may be 0, for none.
func earliest(known, at int64) int64 {
	if known == 0 {
		return at
	}
	return min(known, at)
}

func (t *Trail) takeSignal(s *Signal) {
	if s.RunsCode {
		t.codeRan[s.Time/Minute] = true
	}
	isAway := t.isAway(s.Actor, s.Place)
	if isAway {
		t.addFoothold(s.Place)
	}
	if !s.isByAccount() || s.Timing != Done {
		return
	}

	account := t.account(s.Actor)
	if isAway {
		account.takenFrom = earliest(account.takenFrom, s.Time-Day)
	}
	if s.Place.Session != "" {
		account.sessions[s.Place.Session] = true
	}
	account.sit(sitting{address: s.Place.Address, from: s.Time - sittingLasts, to: s.Last + sittingLasts})
}

// sit takes the sittings in order of time, and joins those that overlap.
func (a *heldAccount) sit(fresh sitting) {
	goesOn := func(s sitting) bool { return s.address == fresh.address && s.to >= fresh.from }
	if i := slices.IndexFunc(a.sittings, goesOn); i >= 0 {
		a.sittings[i].to = max(a.sittings[i].to, fresh.to)
		return
	}
	a.sittings = append(a.sittings, fresh)
}

// isAway reports whether a place is other than where an account's owner works.
// Without history that is any address but the account's first, and those that many share.
func (t *Trail) isAway(actor string, p Place) bool {
	switch {
	case !p.isKnown() || p.isUsual():
		return false
	case p.isNew():
		return true
	}
	return !t.census.isShared(p.Address) && !t.census.isHomeOf(actor, p.Address, t.began)
}

func (t *Trail) addFoothold(p Place) {
	t.addresses[p.Address] = true
	if p.isNew() {
		t.networks[p.foothold()] = true
	}
}

// HasSignal reports whether the case has the one with an id.
func (t *Trail) HasSignal(id string) bool { return t.signals[id] }

// HasAccount is false of a colleague who has only handed the case an account.
func (t *Trail) HasAccount(name string) bool { return t.accounts[AccountKey(name)] != nil }

// IsFoothold reports whether the intruder is taken to have an address to himself.
func (t *Trail) IsFoothold(address string) bool { return t.addresses[address] }

// Follow reports whether an act is the case's. If it only may be, it says why it may not.
func (t *Trail) Follow(act Act) (belongs bool, doubt string) {
	if slices.ContainsFunc(act.Signals, t.HasSignal) && !t.isCleanUp(act) {
		if act.IsRemoval && t.isByOutsider(act) {
			return true, doubtOfCleanUp
		}
		t.noteTime(act)
		return true, ""
	}
	if act.Time < t.began-TrailBegins || act.Time > t.to {
		return false, ""
	}

	belongs, doubt = t.judge(act)
	switch {
	case belongs && doubt == "" && act.Rival.isKnown() && !t.belongsAt(act, act.Rival):
		return true, doubtOfRival
	case belongs && doubt == "":
		t.grow(act)
	case !belongs && act.Rival.isKnown() && t.belongsAt(act, act.Rival):
		return true, doubtOfRival
	}
	return belongs, doubt
}

// isCleanUp takes an act that has one of the case's signals. A watch does not see who has removed a row,
// so its signal joins the case that made the row, although a log shows that a colleague did it, from a usual place.
func (t *Trail) isCleanUp(act Act) bool {
	isAtHome := act.Place.isKnown() && !t.isAway(act.Actor, act.Place)
	return isAtHome && t.isByOutsider(act)
}

// isByOutsider reports whether the case has neither an act's account nor its address, and gains no account by it.
func (t *Trail) isByOutsider(act Act) bool {
	return catalog.IsAccount(act.Actor) && !t.HasAccount(act.Actor) && !t.addresses[act.Place.Address] && act.Account == ""
}

func (t *Trail) belongsAt(act Act, place Place) bool {
	act.Place = place
	belongs, doubt := t.judge(act)
	return belongs && doubt == ""
}

func (t *Trail) judge(act Act) (belongs bool, doubt string) {
	if act.Actor == "" {
		minute := act.Time / Minute
		hasCodeRun := t.codeRan[minute-1] || t.codeRan[minute] || t.codeRan[minute+1]
		return act.IsChange && hasCodeRun, doubtOfUnsigned
	}
	account := t.accounts[AccountKey(act.Actor)]
	if account == nil {
		return t.judgeStranger(act)
	}

	place := act.Place
	isOwnerless := account.ownerlessFrom != 0 && act.Time >= account.ownerlessFrom
	isTaken := account.takenFrom != 0 && act.Time >= account.takenFrom
	isAway := t.isAway(act.Actor, place)
	isImpersonating := act.As != "" && act.Time-account.impersonated[AccountKey(act.As)] <= sessionLasts
	isOfSession := account.sessions[place.Session]
	isSitting := func(s sitting) bool { return s.from <= act.Time && act.Time <= s.to && s.address == place.Address }
	isSittingAnywhere := func(s sitting) bool { return s.from <= act.Time && act.Time <= s.to }

	switch {
	case isOwnerless, isImpersonating, t.addresses[place.Address]:
		return true, ""
	case isAway && (isOfSession || t.networks[place.foothold()]):
		return true, ""
	case !place.isKnown() && isTaken:
		isJustAfter := act.Time-account.lastSure <= sittingLasts
		return isJustAfter || slices.ContainsFunc(account.sittings, isSittingAnywhere), doubtOfPlace
	case !place.isKnown():
		return slices.ContainsFunc(account.sittings, isSittingAnywhere), ""
	case slices.ContainsFunc(account.sittings, isSitting):
		return true, ""
	case isTaken: // The owner goes on working, and a stolen cookie's session is the owner's too.
		return isAway, doubtOfNetwork
	case slices.ContainsFunc(account.sittings, func(s sitting) bool { return s.address == "" && isSittingAnywhere(s) }):
		return true, ""
	}
	return isOfSession, doubtOfSession
}

// judgeStranger is for a guest, and for an account that the case does not have yet.
func (t *Trail) judgeStranger(act Act) (belongs bool, doubt string) {
	place := act.Place
	isGuest := act.Actor == catalog.Guest
	if t.addresses[place.Address] {
		return isGuest || t.isAway(act.Actor, place), ""
	}
	return place.isNew() && t.networks[activity.NetworkOf(place.Address)], doubtOfStranger
}

// grow adds what a sure act shows the intruder to hold.
func (t *Trail) grow(act Act) {
	if t.isAway(act.Actor, act.Place) {
		t.addFoothold(act.Place)
		if catalog.IsAccount(act.Actor) {
			account := t.account(act.Actor)
			account.takenFrom = earliest(account.takenFrom, act.Time)
		}
	}
	if act.RunsCode {
		t.codeRan[act.Time/Minute] = true
	}
	if act.Account != "" {
		t.handOver(act.Account, act.Handover, act.Time, !t.addresses[act.Place.Address] && !t.isOwnerless(act.Actor))
	}
	t.noteTime(act)
}

func (t *Trail) isOwnerless(name string) bool {
	account := t.accounts[AccountKey(name)]
	return account != nil && account.ownerlessFrom != 0
}

func (t *Trail) noteTime(act Act) {
	account := t.accounts[AccountKey(act.Actor)]
	if account == nil {
		return
	}
	account.lastSure = act.Time
	if act.Handover == rules.Impersonated {
		account.impersonated[AccountKey(act.Account)] = act.Time
	}
}
