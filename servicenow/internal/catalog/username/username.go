// Package username deals with the names of accounts that an instance has cut short. A name may be longer than
// the columns that say who made a row, such as sys_created_by, and those keep only its start.
package username

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kept is how many characters of a name those columns keep.
const Kept = 40

// IsLong reports whether those columns would cut a name.
func IsLong(name string) bool { return len(name) > Kept && utf8.RuneCountInString(name) > Kept }

// MayBeCut reports whether a name fills those columns, and so may be the start of a longer one.
func MayBeCut(name string) bool { return len(name) >= Kept && utf8.RuneCountInString(name) == Kept }

// Cut returns what those columns keep of a name.
func Cut(name string) string {
	if !IsLong(name) {
		return name
	}
	return string([]rune(name)[:Kept])
}

// MayBeSame reports whether two names are equal, or one is the other cut short. Case does not count, nor whether
// an accent is a character of its own, as a Mac may type it.
func MayBeSame(a, b string) bool {
	a, b = norm.NFC.String(a), norm.NFC.String(b)
	if MayBeCut(a) || MayBeCut(b) {
		return strings.EqualFold(Cut(a), Cut(b))
	}
	return strings.EqualFold(a, b)
}

// Index finds the whole name for one that was cut. The zero value is ready for use.
type Index struct {
	byCut  map[string]entry // in lower case
	isFull bool
}

type entry struct {
	whole    string
	isShared bool // by several accounts
}

// These bound the memory of an Index.
const (
	maxNames    = 100_000
	longestName = 255 // in bytes
)

// Learn takes in the whole name of an account. One that just fills the columns counts too, as a row that has it
// may be that account's, and not a longer one's.
func (x *Index) Learn(name string) {
	fillsColumns := IsLong(name) || MayBeCut(name)
	if len(name) > longestName || !fillsColumns {
		return
	}
	cut := strings.ToLower(Cut(name))
	known, isKnown := x.byCut[cut]
	switch {
	case !isKnown && len(x.byCut) == maxNames:
		x.isFull = true
		return
	case !isKnown:
		known.whole = strings.Clone(name)
	case !strings.EqualFold(known.whole, name):
		known.isShared = true
	case name > known.whole: // Of several spellings the same one wins, in whatever order they come.
		known.whole = strings.Clone(name)
	}
	if x.byCut == nil {
		x.byCut = map[string]entry{}
	}
	x.byCut[strings.Clone(cut)] = known
}

// Whole returns the one longer name of which a name is the start. It reports false if no account fits, or several.
func (x *Index) Whole(name string) (string, bool) {
	if x.isFull || !MayBeCut(name) { // What a full index holds depends on the order of its names.
		return "", false
	}
	known := x.byCut[strings.ToLower(name)]
	return known.whole, IsLong(known.whole) && !known.isShared
}

// IsShared reports whether a name is the start of several known ones.
func (x *Index) IsShared(name string) bool {
	return MayBeCut(name) && x.byCut[strings.ToLower(name)].isShared
}
