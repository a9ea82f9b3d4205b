package cases

import (
	"cmp"
	"fmt"
	"strings"
)

// A change does not say where it came from. It takes its place from the request that made it: one of the same
// account and table, within seconds. Failing that, it takes the place of the account's nearest request.

const (
	// sameActWithin is how far a change may lie from a request for its table.
	sameActWithin = Minute
	// NearbyWithin is how far it may lie from any other.
	NearbyWithin = 2 * Minute
	// slotLength is that of the slots under which requests and signals are filed, to find each other.
	slotLength = 10 * Minute
)

// Request is some that one account has made from one place, close together. It is stored as JSON.
type Request struct {
	Account string `json:"account"`
	// Table is empty unless a change of it could be a signal.
	Table  string `json:"table,omitempty"`
	Place  Place  `json:"place"`
	First  int64  `json:"first"`
	Last   int64  `json:"last"`
	Judged int64  `json:"judged"`
}

func (r *Request) id() string {
	period := r.First / slotLength * slotLength
	if r.Table != "" {
		period = r.First / Minute * Minute
	}
	return fmt.Sprint(period, " ", r.Account, " ", r.Table, " ", r.Place.Address, " ", r.Place.Session)
}

// Fit is how well a request agrees with a change.
type Fit struct {
	IsOfSameTable bool  `json:"same_table,omitzero"`
	Seconds       int64 `json:"seconds"`
}

// slot is one account's share of some minutes.
type slot struct {
	account string
	number  int64
}

func slotOf(account string, at int64) slot { return slot{account: account, number: at / slotLength} }

// withNeighbours returns all slots that can hold something which fits something in this one.
func (s slot) withNeighbours() [3]slot {
	return [3]slot{{s.account, s.number - 1}, s, {s.account, s.number + 1}}
}

// needsRequest reports whether the signal can take its place from another row.
func (s *Signal) needsRequest() bool {
	hasOwnPlace := s.Place.isKnown() && s.Fit == nil
	return s.isByAccount() && s.Timing == Done && !hasOwnPlace
}

// consider takes the place of a request of the signal's actor, if that is the best so far. It reports whether it has.
func (s *Signal) consider(r *Request) bool {
	offered, isNearby := r.FitTo(s.Table, s.Time)
	if !isNearby || (s.Fit != nil && CompareFits(offered, r.Place, *s.Fit, s.Place) >= 0) {
		return false
	}
	s.Place, s.Fit = r.Place, &offered
	return true
}

// FitTo returns how well it agrees with a change of some table. It reports false if the two lie too far apart.
func (r *Request) FitTo(table string, at int64) (_ Fit, isNearby bool) {
	seconds := max(0, r.First-at, at-r.Last)
	isOfSameTable := r.Table != "" && r.Table == table && seconds <= sameActWithin
	return Fit{IsOfSameTable: isOfSameTable, Seconds: seconds}, seconds <= NearbyWithin
}

// CompareFits puts the better first. Of two that fit alike, the one from a foothold is the more likely to matter.
func CompareFits(a Fit, ofA Place, b Fit, ofB Place) int {
	return cmp.Or(
		trueFirst(a.IsOfSameTable, b.IsOfSameTable),
		cmp.Compare(a.Seconds, b.Seconds),
		trueFirst(ofA.foothold() != "", ofB.foothold() != ""),
		strings.Compare(ofA.Address, ofB.Address),
		strings.Compare(ofA.Session, ofB.Session),
	)
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// hasSureAddress reports whether its address is that of the request which did the deed.
func (s *Signal) hasSureAddress() bool {
	return s.Place.isKnown() && (s.Fit == nil || s.Fit.IsOfSameTable)
}
