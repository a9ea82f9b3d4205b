package baseline

import (
	"net/netip"
	"strings"
	"time"
)

// The kinds of origin that an account has.
const (
	network = "network"
	client  = "client"
)

// browser is the client of everyone who uses one.
const browser = "Mozilla"

// NetworkOf returns the /24 or the /48 of an address, or "".
func NetworkOf(text string) string {
	const bitsOfIPv4, bitsOfIPv6 = 24, 48
	address, err := netip.ParseAddr(text)
	if err != nil {
		return ""
	}
	address = address.Unmap()
	bits := bitsOfIPv6
	if address.Is4() {
		bits = bitsOfIPv4
	}
	prefix, _ := address.Prefix(bits)
	return prefix.String()
}

// clientOf leaves out the version, which changes with each update.
func clientOf(userAgent string) string {
	name, _, _ := strings.Cut(userAgent, "/")
	return name
}

// addOrigin notes one of an account's networks or clients, and reports whether that was first seen
// within a day. The account's very first is never new, as nothing was usual before it. It needs the lock.
func (b *Baseline) addOrigin(at time.Time, user, kind, origin string) (isNew bool) {
	ofAnyOrigin, _ := b.add(at, 1, keyOf(user, kind))
	k := keyOf(user, kind, origin)
	_, now := b.add(at, 1, k)
	if ofAnyOrigin.Days == 0 {
		now.FirstHour = 0
		b.usages[k] = now
	}
	return hourOf(at) < now.FirstHour+hoursInDay
}

// HasSeen reports whether an account of some name has logged in or made a request.
func (b *Baseline) HasSeen(user string) bool { return b.has(keyOf(user, network)) }
