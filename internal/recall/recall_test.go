package recall

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestOnlyAShortTextThatComesAgainIsKept(t *testing.T) {
	for text, want := range map[string]int{"": 2, "/login.do": 2, strings.Repeat("a", longestKept+1): 10} {
		calls := 0
		lengthOf := Of(func(text string) int {
			calls++
			return len(text)
		})
		for range 10 {
			expect.Equal(t, "the result", lengthOf(text), len(text))
		}
		expect.Equal(t, "the calls", calls, want)
	}
}

func TestTextsThatShareASlotKeepTheirOwnResults(t *testing.T) {
	upper := Of(strings.ToUpper)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for n := range 30 * slots {
				number := strconv.Itoa(n / 3)
				if got := upper("text " + number); got != "TEXT "+number {
					t.Errorf("text %s gave %s", number, got)
				}
			}
		})
	}
	callers.Wait()
}

func TestWhatIsKeptOutlastsTheCallersBuffer(t *testing.T) {
	calls := 0
	firstWord := Of(func(text string) string {
		calls++
		return strings.Fields(text)[0]
	})
	buffer := []byte("one two")
	firstWord(msgp.UnsafeString(buffer))
	firstWord(msgp.UnsafeString(buffer))
	clear(buffer)
	expect.Equal(t, "the result", firstWord("one two"), "one")
	expect.Equal(t, "the calls", calls, 2)
}

func TestFunctionsThatShareATableKeepTheirOwnResults(t *testing.T) {
	var table Table[int]
	for number := range 2*slots + 1 { // So some come to the slot of an earlier one.
		numberOf := table.Of(func(string) int { return number })
		for range 3 {
			expect.Equal(t, "the result", numberOf("one text"), number)
		}
	}
}
