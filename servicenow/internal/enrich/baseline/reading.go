package baseline

import (
	"math"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

const kilobyte = 1000

// These sizes are in kilobytes.
const (
	// smallAnswer is the least that can be many records, outside the Table API.
	smallAnswer = 10
	largeAnswer = 1_000
	// muchIfNew is an hour's reading that is much from a new network or client.
	muchIfNew = 50_000
	// muchAnywhere is an hour's reading that is much from any, if it is also far above the account's peak.
	muchAnywhere = 1_000_000
)

const (
	// fewPages is the answers in an hour below which reading is never much.
	fewPages = 20
	// manyPages is those of the Table API at which it is much, however small they are.
	manyPages = 500
	// timesThePeak is by how much an account must exceed its busiest hour.
	timesThePeak = 10
)

func kilobytesOf(v activity.Visit) uint32 { return uint32(min(v.Bytes/kilobyte, math.MaxUint32)) }

// IsLargeRead reports whether a request stands out by itself,
// so that it will matter whether the account is a machine's.
func IsLargeRead(v activity.Visit) bool { return kilobytesOf(v) >= largeAnswer && v.URL.ReadsInBulk() }

// Reading is how a request for records compares with its account's usual ones. It is zero for any small read.
type Reading struct {
	IsNewNetwork, IsNewClient bool
	// IsRoutine means that the account has taken large answers from this table, network and client before.
	IsRoutine bool
	// UnusualMegabytes is what the account has read in this hour, if that is far more than usual.
	UnusualMegabytes uint32
}

// Request notes one of an account that has signed in. isMachine is asked only if the request stands out.
func (b *Baseline) Request(at time.Time, v activity.Visit, isMachine func() bool) Reading {
	seen := b.addRequest(at, v)
	if !seen.isLarge && !seen.isMuch() {
		return Reading{}
	}
	return seen.judge(isMachine())
}

// seenRequest is a request, beside its account's usages.
type seenRequest struct {
	isNewNetwork, isNewClient bool
	isLarge, isOfTableAPI     bool
	client                    string

	// These have this request in them. They are zero unless it reads records.
	kilobytes, pages, ofClient usage
	// earlierExports are the large answers like this one.
	earlierExports usage
}

// addRequest learns where a request came from and, if it reads records, how much.
func (b *Baseline) addRequest(at time.Time, v activity.Visit) seenRequest {
	origin, kilobytes := NetworkOf(v.Address), kilobytesOf(v)
	seen := seenRequest{client: clientOf(v.Client), isOfTableAPI: v.URL.CallsTableAPI()}
	readsRecords := seen.isOfTableAPI || (kilobytes >= smallAnswer && v.URL.ReadsInBulk())

	b.mu.Lock()
	defer b.mu.Unlock()
	seen.isNewNetwork = b.addOrigin(at, v.User, network, origin)
	seen.isNewClient = b.addOrigin(at, v.User, client, seen.client)
	if !readsRecords {
		return seen
	}

	_, seen.kilobytes = b.add(at, kilobytes, keyOf(v.User, "reads"))
	_, seen.pages = b.add(at, 1, keyOf(v.User, "reads pages"))
	seen.ofClient = b.usages[keyOf(v.User, client, seen.client)]
	seen.isLarge = kilobytes >= largeAnswer
	if seen.isLarge {
		seen.earlierExports, _ = b.add(at, 1, keyOf(v.User, "exports", origin, seen.client, v.Table))
	}
	return seen
}

// isMuch reports whether the hour's reading would be too much from a new network or client.
func (s seenRequest) isMuch() bool {
	isMuchData := s.kilobytes.Amount >= muchIfNew && s.pages.Amount >= fewPages
	isManyPages := s.isOfTableAPI && s.pages.Amount >= manyPages
	return isMuchData || isManyPages
}

// isLeap reports whether the hour's reading is too much from anywhere. A machine's first day sets its peak.
func (s seenRequest) isLeap(isMachine bool) bool {
	read := s.kilobytes
	if isMachine && read.Peak == 0 {
		return false
	}
	return read.Amount >= muchAnywhere && uint64(read.Amount) > timesThePeak*uint64(read.Peak)
}

// isScripted reports whether a person's account is used by something that is neither a browser nor its usual tool.
func (s seenRequest) isScripted(isMachine bool) bool {
	isTool := s.client != browser && s.client != ""
	return isTool && !isMachine && s.ofClient.Days < daysToBeRoutine
}

func (s seenRequest) judge(isMachine bool) Reading {
	days := s.earlierExports.Days
	r := Reading{
		IsNewNetwork: s.isNewNetwork,
		IsNewClient:  s.isNewClient || s.isScripted(isMachine),
		IsRoutine:    days >= daysToBeRoutine || (isMachine && days > 0),
	}
	isFromNewPlace := r.IsNewNetwork || r.IsNewClient
	if s.isLeap(isMachine) || (s.isMuch() && isFromNewPlace && !r.IsRoutine) {
		r.UnusualMegabytes = max(1, s.kilobytes.Amount/kilobyte)
	}
	return r
}

// A scraper that spreads its requests makes this many in an hour, from this many addresses,
// and this far above the guests' peak.
const (
	minGuestReads      = 200
	minGuestAddresses  = 20
	timesTheGuestsPeak = 5
)

// GuestRead notes that a guest has read a record. It returns from how many addresses guests have done so
// in this hour, if they have read far more than usual, and otherwise 0.
func (b *Baseline) GuestRead(at time.Time, address string) uint32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, reads := b.add(at, 1, keyOf("guest reads"))

	var newAddresses uint32
	if was, _ := b.add(at, 1, keyOf("guest reads from", address)); was.LastHour < hourOf(at) {
		newAddresses = 1
	}
	_, addresses := b.add(at, newAddresses, keyOf("guest addresses"))

	isMuch := reads.Amount >= max(minGuestReads, timesTheGuestsPeak*reads.Peak)
	if isMuch && addresses.Amount >= minGuestAddresses {
		return addresses.Amount
	}
	return 0
}
