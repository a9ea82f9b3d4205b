package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestBarIsDrawnOnlyForWorkThatLasts(t *testing.T) {
	for lasts, want := range map[time.Duration]bool{100 * time.Millisecond: false, 2 * time.Second: true} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			remove := draw(&screen, "reading", func() (float64, bool) { return 0.4, true })
			time.Sleep(lasts)
			remove()
			if got := strings.Contains(screen.String(), "reading  40%"); got != want {
				t.Errorf("after %s the screen holds %q", lasts, screen.String())
			}
		})
	}
}

func TestNoBarIsDrawnOffATerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		set, remove := NewBar(&log, "reading")
		set(0.4)
		time.Sleep(time.Minute)
		remove()
		if log.Len() > 0 {
			t.Errorf("the log holds %q", log.String())
		}
	})
}
