package delivery

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestABatchInAPipeIsAckedOnlyOnceItsReaderHasGoneWellPastIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, isClosed, acked := 0, false, ""
		h := &heldAcks{look: func() (int, bool) { return unread, isClosed }}
		step := func(what string, wait time.Duration, want string) {
			t.Helper()
			time.Sleep(wait)
			expect.NoError(t, h.release())
			expect.Equal(t, what, acked, want)
		}
		write := func(name string, bytes int) { h.hold(bytes, func() { acked += name }); unread = min(bytes, 1000) }

		write("a", 100)
		step("unread", time.Hour, "")
		write("b", 2*readerBuffer)
		step("far behind", 0, "a")
		unread = 0
		step("just read", 0, "a")
		step("read, and the reader is still there", readerPatience, "ab")
		write("c", 100)
		unread = 0
		step("just read", 0, "ab")
		isClosed = true
		time.Sleep(time.Hour)
		expect.Equal(t, "after the reader has quit", fmt.Sprint(h.release(), acked), fmt.Sprint(ErrReaderGone, "ab"))
	})
}
