package tableapi

import (
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestClockFollowsOnlyATimeThatIsBorneOut(t *testing.T) {
	const h = time.Hour
	for _, tt := range []struct {
		name            string
		dates           []time.Duration // ahead of the host
		skew, afterRows time.Duration   // before the rows bear any dispute out, and after
	}{
		{"a small skew", []time.Duration{30 * time.Second}, 30 * time.Second, 30 * time.Second},
		{"one ahead", []time.Duration{0, 0, 24 * h, 0}, 0, 0},
		{"one behind", []time.Duration{0, 0, -24 * h, 0}, 0, 0},
		{"the last behind", []time.Duration{0, 0, -24 * h}, 0, 0},
		{"the first ahead", []time.Duration{24 * h, 0}, 0, 0},
		{"the first behind", []time.Duration{-24 * h, 0, 0, 0}, 0, 0},
		{"nodes differ", []time.Duration{0, h, 0, -h, 0, h, 0}, 0, 0},
		{"always ahead", []time.Duration{5 * h, 5 * h, 5 * h, 5 * h}, 0, 5 * h},
		{"always behind", []time.Duration{-5 * h, -5 * h, -5 * h, -5 * h}, -5 * h, 0},
		{"set back", []time.Duration{0, -h, -h, -h}, 0, -h},
	} {
		synctest.Test(t, func(t *testing.T) {
			var clock Clock
			for _, ahead := range tt.dates {
				clock.observe(time.Now().Add(ahead).UTC().Format(http.TimeFormat), time.Now())
				clock.observe("no date", time.Now())
				time.Sleep(time.Minute)
			}
			expect.Equal(t, tt.name+": skew", clock.Skew(), tt.skew)
			if dispute, isOpen := clock.Dispute(); isOpen {
				clock.Concede(dispute)
			}
			expect.Equal(t, tt.name+": skew once the rows have spoken", clock.Skew(), tt.afterRows)
		})
	}
}
