package username

import (
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

var start = strings.Repeat("é", Kept)

func TestANameIsCutByCharacters(t *testing.T) {
	expect.Equal(t, "cut", Cut(start+".com"), start)
	expect.Equal(t, "whole and cut", MayBeSame(strings.ToUpper(start), start+".com"), true)
	expect.Equal(t, "an accent apart", MayBeSame("zoe\u0308", "zoë"), true)
	expect.Equal(t, "two whole names", MayBeSame(start+".com", start+".org"), false)
	expect.Equal(t, "a shorter start", MayBeSame(start[:Kept], start+".com"), false)
}

func TestACutNameIsRestoredOnlyIfOneAccountFits(t *testing.T) {
	var names Index
	names.Learn(start + ".com")
	names.Learn(start + ".COM")
	whole, isKnown := names.Whole(start)
	expect.Equal(t, "the name", whole, start+".com")
	expect.Equal(t, "known", isKnown, true)

	names.Learn(start + ".org")
	_, isKnown = names.Whole(start)
	expect.Equal(t, "known among two", isKnown, false)
	expect.Equal(t, "shared", names.IsShared(start), true)
}

func TestANameThatJustFillsTheColumnIsNotTakenForALongerOne(t *testing.T) {
	for _, learned := range [][]string{{start}, {start, start + ".au"}, {start + ".au", start}} {
		var names Index
		for _, name := range learned {
			names.Learn(name)
		}
		_, isRestored := names.Whole(start)
		expect.Equal(t, "restored", isRestored, false)
		expect.Equal(t, "shared", names.IsShared(start), len(learned) > 1)
	}
}

func TestAnIndexOutlastsTheBufferOfANameThatItHasLearnt(t *testing.T) {
	start := strings.Repeat("a", Kept)
	buffer := []byte(start)
	var index Index
	index.Learn(start + "@example.com")
	index.Learn(msgp.UnsafeString(buffer))
	clear(buffer)
	expect.Equal(t, "two accounts share the start", index.IsShared(start), true)
}
