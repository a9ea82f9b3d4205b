package baseline

import (
	"math"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
)

const kilobyte = 1000

// These sizes are in kilobytes.
const (
	// smallAnswer is the least that can be many records, outside the Table API.
	smallAnswer = 10
	largeAnswer = 1_000
)

// Level is how far some reading departs from the usual.
type Level int

// The levels.
const (
	Ordinary Level = iota
	// Odd is what honest people often do.
	Odd
	// Suspect is what they seldom do.
	Suspect
	// Theft is worth a case by itself.
	Theft
)

func (l Level) String() string { return [...]string{"", "odd", "suspect", "theft"}[l] }

// Doubt is one way in which an account's reading departs from the usual.
type Doubt struct {
	Level Level
	// What follows the account's name in a sentence.
	What string
	// IsOfVolume means that it is about how much was read, and not about what.
	IsOfVolume bool
}

// Request is one of an account that has signed in.
type Request struct {
	activity.Visit
	// TableRead is the one whose rows it reads, or "". Sensitivity is that table's.
	TableRead   string
	Sensitivity Sensitivity
	// IsExcepted means that the site expects this much reading, so it counts toward no volume.
	IsExcepted bool
}

// Verdict is how a request compares with its account's usual ones.
type Verdict struct {
	Origin
	// IsRoutine means that the account takes large answers from this table, network and client, day after day.
	IsRoutine bool
	// UnusualMegabytes is what the account has read in this hour, if that alone makes it a Theft.
	UnusualMegabytes uint32
	// Doubt is the worst.
	Doubt Doubt
}

func kilobytesOf(v activity.Visit) uint32 { return uint32(min(v.Bytes/kilobyte, math.MaxUint32)) }

// IsLargeRead reports whether a request stands out by itself,
// so that it will matter whether the account is a machine's.
func IsLargeRead(v activity.Visit) bool { return kilobytesOf(v) >= largeAnswer && v.URL.ReadsInBulk() }

// reading is a request, beside what is known of its account.
type reading struct {
	Request
	at     time.Time
	origin Origin
	client activity.Client

	volume volume
	// earlierExports are the large answers like this one. wasExportedBeforeUpgrade says so of state format 3.
	earlierExports           usage
	wasExportedBeforeUpgrade bool
	// toolDays is on how many days the account has used this tool, if it is one.
	toolDays uint32
}

// isAway reports whether the reading is in too much doubt to teach what is usual.
func (r *reading) isAway() bool {
	return r.origin.Network == activity.NewNetwork || r.origin.IsNewClient
}

// Request notes one. isMachine is asked only if the request stands out, and then without the lock.
func (b *Baseline) Request(at time.Time, request Request, isMachine func() bool) Verdict {
	r, doubts := b.addRequest(at, request)
	v := Verdict{Origin: r.origin}
	if r.volume.isLarge || r.volume.isMuch() {
		machine := isMachine()
		v.IsRoutine = r.earlierExports.isUsual(at) || (machine && r.wasExportedBeforeUpgrade)
		var ofVolume Doubt
		ofVolume, v.UnusualMegabytes = r.judgeVolume(machine, v.IsRoutine)
		ofVolume.IsOfVolume = true
		doubts = append([]Doubt{ofVolume}, doubts...)
	}
	for _, doubt := range doubts {
		if doubt.Level > v.Doubt.Level {
			v.Doubt = doubt
		}
	}
	return v
}

// addRequest learns where a request came from and what it read. It returns the doubts that need no lookup.
func (b *Baseline) addRequest(at time.Time, request Request) (r reading, doubts []Doubt) {
	r = reading{Request: request, at: at, client: activity.ClientOf(request.Client)}
	b.mu.Lock()
	defer b.mu.Unlock()
	r.origin = b.requestOrigin(at, request.Visit, r.client)
	if !request.IsExcepted {
		b.addAmount(&r)
	}
	for _, doubt := range [...]Doubt{b.judgeTable(&r), b.judgeSearch(&r), b.judgeAttachments(&r), b.judgeBatch(&r)} {
		if doubt.Level > Ordinary {
			doubts = append(doubts, doubt)
		}
	}
	return r, doubts
}

// addAmount learns how much a request has read. It needs the lock.
func (b *Baseline) addAmount(r *reading) {
	// These keys have a tool by the first word of its name, as in state format 3.
	tool, _, _ := strings.Cut(r.Client, "/")
	if r.client.IsTool() {
		r.toolDays = b.mark(r.at, keyOf(r.User, "client", tool)).daysBefore(r.at) + 1
	}
	r.volume = b.addVolume(r)
	if r.volume.isLarge {
		k := keyOf(r.User, "exports", activity.NetworkOf(r.Address), tool, r.Table)
		r.earlierExports = b.usageOf(k)
		r.wasExportedBeforeUpgrade = b.former[k.hash].Days > 0
		if r.origin.Network != activity.NewNetwork {
			b.add(r.at, 1, k)
		}
	}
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
	fromAddress := keyOf("guest reads from", address).about(address).brief()
	if was, _ := b.add(at, 0, fromAddress); was.LastHour < hourOf(at) {
		newAddresses = 1
	}
	_, addresses := b.add(at, newAddresses, keyOf("guest addresses"))

	isMuch := reads.Amount >= max(minGuestReads, timesTheGuestsPeak*reads.Peak)
	if isMuch && addresses.Amount >= minGuestAddresses {
		return addresses.Amount
	}
	return 0
}
