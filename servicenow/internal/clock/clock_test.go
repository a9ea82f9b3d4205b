package clock

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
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
				clock.Observe(time.Now().Add(ahead).UTC().Format(http.TimeFormat), time.Now())
				clock.Observe("no date", time.Now())
				time.Sleep(time.Minute)
			}
			expect.Equal(t, tt.name+": skew", clock.Skew(), tt.skew)
			if dispute, isOpen := clock.dispute(); isOpen {
				clock.concede(dispute)
			}
			expect.Equal(t, tt.name+": skew once the rows have spoken", clock.Skew(), tt.afterRows)
		})
	}
}

// table is the times of some rows.
type table []int64

func (t *table) Find(ctx context.Context, times when.Range) (int64, error) {
	_, newest, err := t.Count(ctx, times)
	return newest, err
}

func (t *table) Count(_ context.Context, times when.Range) (rows int, newest int64, err error) {
	for _, at := range *t {
		if times.Contains(at) {
			rows, newest = rows+1, max(newest, at)
		}
	}
	return rows, newest, nil
}

func TestADateThatIsAlwaysSlowIsNoClockSetBack(t *testing.T) {
	const slow = -5 * time.Hour
	for name, tt := range map[string]struct {
		stamps []time.Duration // of one new row a poll, ahead of the host
		skew   time.Duration
	}{
		"an old row lies at its time":        {nil, 0},
		"a row is planted there, among live": {[]time.Duration{0, 0, slow, 0}, 0},
		"one is planted there, among none":   {[]time.Duration{slow}, 0},
		"new rows have its time":             {[]time.Duration{slow, slow, slow}, slow},
	} {
		synctest.Test(t, func(t *testing.T) {
			rows := &table{time.Now().Add(slow).Unix()}
			arbiter := Arbiter{Clock: &Clock{}, Rows: rows}
			arbiter.Clock.Recall(time.Now().Add(-3 * time.Hour))
			for poll := range 30 { // until the Date has passed the recalled time
				for range convincingAnswers {
					arbiter.Clock.Observe(time.Now().Add(slow).UTC().Format(http.TimeFormat), time.Now())
				}
				expect.NoError(t, arbiter.Settle(t.Context(), time.Now().Add(-time.Hour).Unix()))
				time.Sleep(lookEvery)
				if poll < len(tt.stamps) {
					*rows = append(*rows, time.Now().Add(tt.stamps[poll]).Unix())
				}
			}
			expect.Equal(t, name, arbiter.Clock.Skew(), tt.skew)
		})
	}
}
