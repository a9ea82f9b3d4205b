// Package sysid takes a sys_id, and gives the time at which it was made. That an
// id holds this time is undocumented, and was worked out from published records.
package sysid

import (
	"strings"
	"time"
)

// An id counts ticks of 1,024 ms since 2011.
const (
	epochMillis = 1293840000000
	tickMillis  = 1024
)

// timeDigit is a hex digit of an id whose low bits hold a part of the ticks.
type timeDigit struct{ at, bits int }

// timeDigits are all of them, the least significant first.
var timeDigits = []timeDigit{
	{at: 0, bits: 2}, {at: 1, bits: 2}, {at: 2, bits: 4}, {at: 3, bits: 4},
	{at: 4, bits: 2}, {at: 5, bits: 2}, {at: 6, bits: 2}, {at: 7, bits: 2},
	{at: 10, bits: 2}, {at: 11, bits: 2}, {at: 12, bits: 2}, {at: 13, bits: 2},
	{at: 14, bits: 2}, {at: 15, bits: 2},
}

const (
	// An id is made when a form opens, so it may be up to maxLead older than its row.
	maxLead = time.Hour
	// It may be up to maxLag younger, and still agree with the row's date.
	maxLag = 5 * time.Second
	// An id that is over suspectLag younger than its row's date speaks against that date.
	suspectLag = 24 * time.Hour
	// An id that says a time more than maxClockError from now on holds no time at all.
	maxClockError = time.Hour
)

const noDigit = -1

// digitValues are those of the characters of an id.
var digitValues = func() (values [256]int8) {
	for c := range values {
		values[c] = int8(strings.IndexByte("0123456789abcdef", byte(c)))
	}
	return values
}()

// HasShape reports whether a text is like the ids that the platform makes: 32 hexadecimal digits, in lower case.
// A row can be given any other id.
func HasShape[Text string | []byte](text Text) bool {
	const length = 32
	if len(text) != length {
		return false
	}
	for i := range length {
		if digitValues[text[i]] == noDigit {
			return false
		}
	}
	return true
}

// Time returns when an id says that it was made, or the zero time for one of another shape.
// One in nine random ids says a date in the past, so see Nodes before believing it.
func Time(id string) time.Time {
	if !HasShape(id) {
		return time.Time{}
	}
	var ticks, shift int64
	for _, digit := range timeDigits {
		value := int64(digitValues[id[digit.at]])
		lowBits := int64(1)<<digit.bits - 1
		ticks |= (value & lowBits) << shift
		shift += int64(digit.bits)
	}
	return time.UnixMilli(epochMillis + tickMillis*ticks).UTC()
}

// Nodes are the servers that are known to put the time into their ids. Eight digits of an id name its node.
type Nodes map[string]bool

// NodeOf returns the node that has made an id. The id must have the usual shape.
func NodeOf(id string) string { return id[8:10] + id[24:30] }

// Agrees reports whether an id bears out its row's date.
func Agrees(id string, created time.Time) bool {
	if created.IsZero() {
		return false
	}
	lead := created.Sub(Time(id))
	return -maxLag <= lead && lead <= maxLead
}

// Learn notes the node of a row whose id bears out its date, and reports whether it does.
func (n Nodes) Learn(id string, created time.Time) bool {
	if !Agrees(id, created) {
		return false
	}
	n[NodeOf(id)] = true
	return true
}

// IsYounger reports whether an id says a time that has passed, and is over a day later than its row's date.
func IsYounger(id string, created, now time.Time) bool {
	if created.IsZero() {
		return false
	}
	made := Time(id)
	isMuchLater := made.After(created.Add(suspectLag))
	hasPassed := made.Before(now.Add(maxClockError))
	return isMuchLater && hasPassed
}

// IsBackdated reports whether a row was made later than it claims, by an id that can be believed.
func (n Nodes) IsBackdated(id string, created, now time.Time) bool {
	return IsYounger(id, created, now) && n[NodeOf(id)]
}
