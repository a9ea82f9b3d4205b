package e2e

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// spoilDates moves the Date of the chosen answers, which are counted from 0.
func spoilDates(w *world, offset time.Duration, isChosen func(answer int64) bool) {
	var answers atomic.Int64
	w.spoil(func(sim.Request) sim.Fault {
		if isChosen(answers.Add(1) - 1) {
			return sim.WrongDate(offset)
		}
		return nil
	})
}

// stopAheadOfTheHost collects from an instance whose clock is well ahead, stops, and returns the rows.
func stopAheadOfTheHost(w *world) []sim.Row {
	w.config.StateDir, w.config.RecheckWindow = w.TempDir(), new(time.Duration(0))
	w.config.CheckpointLag, w.config.LateWindow = 20*time.Second, new(time.Duration(0))
	w.now.Configure(func(o *sim.Options) { o.Skew = 90 * time.Minute })
	first := w.start()
	rows := liveFor(w, 5*time.Minute)
	w.pass(2 * time.Minute)
	w.stop(first)
	return rows
}

func TestStrayDatesAfterARestartNeitherRepeatNorDelayRows(t *testing.T) {
	t.Parallel()
	const every = 6
	for _, offset := range []time.Duration{-26 * time.Hour, 26 * time.Hour} {
		for first := range int64(every) {
			t.Run(fmt.Sprint(offset, " from answer ", first), func(t *testing.T) {
				inWorld(t, func(w *world) {
					before := stopAheadOfTheHost(w)
					spoilDates(w, offset, func(answer int64) bool { return answer%every == first })
					w.start()
					after := liveFor(w, 30*time.Minute)
					w.pass(2 * time.Minute)
					w.expect("sys_audit", before, after)
					expect.Equal(w, "times that the clock went back", w.said("clock has gone back"), 0)
				})
			})
		}
	}
}

func TestRowDatedInTheFutureDoesNotBearOutAStrayDate(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.start()
		before := liveFor(w, 10*time.Minute)
		w.audit(1, -10*time.Hour, 0)
		w.pass(10 * time.Minute)
		w.spoil(func(sim.Request) sim.Fault { // A quiet poll is one request, so it ends on this Date.
			w.spoil(nil)
			return sim.WrongDate(26 * time.Hour)
		})
		w.pass(10 * time.Minute)
		after := liveFor(w, 10*time.Minute)
		w.pass(2 * time.Minute)
		w.expect("sys_audit", before, after)
	})
}

func TestClockThatIsSetBackDuringAStopLosesNothing(t *testing.T) {
	t.Parallel()
	for _, skew := range []time.Duration{-3 * time.Hour, 0} {
		for wrongDates := range int64(6) {
			t.Run(fmt.Sprint("to ", skew, " behind ", wrongDates, " Dates that hide it"), func(t *testing.T) {
				inWorld(t, func(w *world) {
					before := stopAheadOfTheHost(w)
					w.now.Configure(func(o *sim.Options) { o.Skew = skew })
					meanwhile := liveFor(w, 20*time.Minute)
					spoilDates(w, 90*time.Minute-skew, func(answer int64) bool { return answer < wrongDates })
					w.start()
					after := liveFor(w, 30*time.Minute)
					w.pass(2 * time.Minute)
					w.expect("sys_audit", before, meanwhile, after)
				})
			})
		}
	}
}
