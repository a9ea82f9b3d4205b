package enrich

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"maps"
	"math"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// mostHabits bounds the memory of what is usual, at about 4 MiB. Those that were seen longest ago go first.
const mostHabits = 60_000

// habit is what is remembered of one thing that an account does, such as coming from a network.
// Its encoding is a part of the state format. Hours and days are counted from 1970.
type habit struct {
	FirstHour, LastHour uint32
	Days                uint32 // on which it was seen
	// How much of it there was in the last hour in which it was seen, and in the busiest before the last day.
	Amount, Peak, PeakToday uint32
}

type habits struct {
	known     map[uint64]habit
	isChanged bool
}

func newHabits() *habits { return &habits{known: map[uint64]habit{}} }

func keyOf(words []string) uint64 {
	hash := fnv.New64a()
	for _, word := range words {
		_, _ = hash.Write(append([]byte(strings.ToLower(word)), 0))
	}
	return hash.Sum64()
}

func hourOf(at time.Time) uint32 { return uint32(max(0, at.Unix()/3600)) }

// peek returns a habit, or the zero value.
func (h *habits) peek(words ...string) habit { return h.known[keyOf(words)] }

// forget drops a habit, if there is one.
func (h *habits) forget(words ...string) {
	if _, isKnown := h.known[keyOf(words)]; isKnown {
		delete(h.known, keyOf(words))
		h.isChanged = true
	}
}

// see notes an amount of something, and returns its habit as it was and as it is.
func (h *habits) see(at time.Time, amount uint32, words ...string) (was, now habit) {
	key, hour := keyOf(words), hourOf(at)
	was = h.known[key]
	now = was
	switch {
	case was.Days == 0:
		now = habit{FirstHour: hour, LastHour: hour, Days: 1}
	case hour/24 > was.LastHour/24:
		now = habit{FirstHour: was.FirstHour, LastHour: hour, Days: was.Days + 1, Peak: max(was.Peak-was.Peak/30, was.PeakToday)}
	case hour > was.LastHour:
		now.LastHour, now.Amount = hour, 0
	}
	now.Amount += min(amount, math.MaxUint32-now.Amount)
	now.PeakToday = max(now.PeakToday, now.Amount)
	if h.known[key], h.isChanged = now, true; len(h.known) > mostHabits {
		h.forgetOldest()
	}
	return was, now
}

// seeOneOf notes one of an account's networks or clients, and reports whether it was first seen within
// a day. The account's very first is never new, as nothing was usual before it.
func (h *habits) seeOneOf(at time.Time, user, kind, value string) (isNew bool) {
	before, _ := h.see(at, 1, user, kind)
	_, now := h.see(at, 1, user, kind, value)
	if before.Days == 0 {
		now.FirstHour = 0
		h.known[keyOf([]string{user, kind, value})] = now
	}
	return hourOf(at) < now.FirstHour+24
}

// isFirstOfDay takes a habit as it was.
func (h habit) isFirstOfDay(at time.Time) bool { return h.Days == 0 || hourOf(at)/24 > h.LastHour/24 }

// forgetOldest drops a tenth. Those that were seen on one day only go first, so that a flood of names washes out no real habit.
func (h *habits) forgetOldest() {
	keys := slices.SortedFunc(maps.Keys(h.known), func(a, b uint64) int {
		x, y := h.known[a], h.known[b]
		return cmp.Or(cmp.Compare(min(x.Days, 2), min(y.Days, 2)), cmp.Compare(x.LastHour, y.LastHour))
	})
	for _, key := range keys[:len(keys)/10] {
		delete(h.known, key)
	}
}

type storedHabit struct {
	Key   uint64
	Habit habit
}

func (h *habits) encode() []byte {
	stored := make([]storedHabit, 0, len(h.known))
	for key, one := range h.known {
		stored = append(stored, storedHabit{key, one})
	}
	encoded, _ := binary.Append(nil, binary.BigEndian, stored) // All of its fields have a fixed size.
	return encoded
}

func (h *habits) decode(encoded []byte) error {
	stored := make([]storedHabit, len(encoded)/binary.Size(storedHabit{}))
	_, err := binary.Decode(encoded, binary.BigEndian, stored)
	for _, one := range stored {
		h.known[one.Key] = one.Habit
	}
	return err
}

// networkOf returns the /24 or /48 of an address, or "".
func networkOf(text string) string {
	address, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	bits := 48
	if address = address.Unmap(); address.Is4() {
		bits = 24
	}
	network, _ := address.Prefix(bits)
	return network.String()
}

// clientOf leaves out the version, which changes with each update.
func clientOf(userAgent string) string {
	name, _, _ := strings.Cut(userAgent, "/")
	return name
}
