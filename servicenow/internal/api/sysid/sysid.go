// Package sysid takes a sys_id, and gives the time at which it was made. That an
// id holds this time is undocumented, and was worked out from published records.
package sysid

import (
	"regexp"
	"strconv"
	"time"
)

// An id counts ticks of 1,024 ms since 2011.
const (
	epochMillis = 1293840000000
	tickMillis  = 1024
)

// timeDigits are the hex digits that hold the ticks, least significant first, and how many low bits of each do.
var timeDigits = []struct{ at, bits int }{
	{0, 2}, {1, 2}, {2, 4}, {3, 4}, {4, 2}, {5, 2}, {6, 2}, {7, 2}, {10, 2}, {11, 2}, {12, 2}, {13, 2}, {14, 2}, {15, 2},
}

// Shape matches the ids that the platform makes. A row can be given any other.
var Shape = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Time returns what an id says, or the zero time for one of another shape.
// One in nine random ids says a date in the past, so see Nodes before believing it.
func Time(id string) time.Time {
	if !Shape.MatchString(id) {
		return time.Time{}
	}
	var ticks, shift int64
	for _, digit := range timeDigits {
		value, _ := strconv.ParseInt(id[digit.at:digit.at+1], 16, 64)
		ticks |= value & (1<<digit.bits - 1) << shift
		shift += int64(digit.bits)
	}
	return time.UnixMilli(epochMillis + tickMillis*ticks).UTC()
}

// Nodes are those that are known to put the time into their ids. Eight digits of an id name its node.
type Nodes map[string]bool

// NodeOf takes an id that has a Time.
func NodeOf(id string) string { return id[8:10] + id[24:30] }

// Agrees reports whether an id bears out its row's date. It is made when the form opens, so it may be older.
func Agrees(id string, created time.Time) bool {
	lead := created.Sub(Time(id))
	return -5*time.Second <= lead && lead <= time.Hour && !created.IsZero()
}

// Learn takes in a row, and reports whether its id bears out its date.
func (n Nodes) Learn(id string, created time.Time) bool {
	if !Agrees(id, created) {
		return false
	}
	n[NodeOf(id)] = true
	return true
}

// IsYounger reports whether an id says a time that has passed, and is over a day later than its row's date.
func IsYounger(id string, created, now time.Time) bool {
	made := Time(id)
	return !created.IsZero() && made.After(created.Add(24*time.Hour)) && made.Before(now.Add(time.Hour))
}

// IsBackdated reports whether a row was made later than it claims, by an id that can be believed.
func (n Nodes) IsBackdated(id string, created, now time.Time) bool {
	return IsYounger(id, created, now) && n[NodeOf(id)]
}
