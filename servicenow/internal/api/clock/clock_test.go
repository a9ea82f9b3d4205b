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
		{"ahead, but the first behind", []time.Duration{-24 * h, 5 * h, 5 * h, 5 * h}, 0, 5 * h},
		{"ahead, but the second behind", []time.Duration{5 * h, -24 * h, 5 * h, 5 * h, 5 * h}, 0, 5 * h},
		{"ahead, but the last behind", []time.Duration{5 * h, 5 * h, 5 * h, -24 * h}, 0, 0},
		{"behind, but the first few ahead", []time.Duration{5 * h, 5 * h, 5 * h, -2 * h, -2 * h}, -2 * h, 0},
		{"set back", []time.Duration{0, -h, -h, -h}, 0, -h},
	} {
		synctest.Test(t, func(t *testing.T) {
			var clock Clock
			for _, ahead := range tt.dates {
				observe(&clock, ahead)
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

func TestScatteredSlowDatesAreNoClockSetBack(t *testing.T) {
	const ahead, slow = 90 * time.Minute, -24 * time.Hour
	for first := range 5 {
		synctest.Test(t, func(t *testing.T) {
			var clock Clock
			head := time.Now().Add(ahead).Unix()
			for answer := range 50 {
				offset := ahead
				if answer%5 == first {
					offset = slow
				}
				observe(&clock, offset)
				if clock.IsBackBefore(head) {
					t.Fatalf("answer %d set the clock back, with every fifth Date slow from answer %d", answer, first)
				}
				time.Sleep(time.Minute)
			}
		})
	}
}

// observe gives the clock a Date that is ahead of the host's by an offset.
func observe(clock *Clock, offset time.Duration) {
	clock.Observe(time.Now().Add(offset).UTC().Format(http.TimeFormat), time.Now())
}

// answering is a table whose answers have these Dates in turn.
type answering struct {
	table
	clock *Clock
	dates []time.Duration
}

func (a *answering) Find(ctx context.Context, times when.Range) (int64, error) {
	observe(a.clock, a.dates[0])
	a.dates = a.dates[1:]
	return a.table.Find(ctx, times)
}

func TestARowBearsOutOnlyTheNearestTimeThatIsClaimed(t *testing.T) {
	const ahead, stray = 90 * time.Minute, 26 * time.Hour
	synctest.Test(t, func(t *testing.T) {
		clock := &Clock{}
		rows := &answering{table{time.Now().Add(ahead).Unix()}, clock, []time.Duration{ahead, ahead, stray}}
		arbiter := Arbiter{Clock: clock, Rows: rows}
		observe(clock, stray)
		expect.NoError(t, arbiter.Settle(t.Context(), 0))
		expect.Equal(t, "skew", clock.Skew(), ahead)
	})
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
					observe(arbiter.Clock, slow)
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
