package e2e

import (
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// liveHeap is the bytes that are in use.
func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	return memory.HeapAlloc
}

// peakHeap samples the live heap at every twentieth request, and returns a function for its peak so far, in MiB.
func (w *world) peakHeap() func() float64 {
	var peak atomic.Uint64
	w.spoil(func(r sim.Request) sim.Fault {
		if r.N%20 == 0 {
			w.takeRequests()
			time.Sleep(time.Millisecond) // Fake time moves only once all other work has come to rest.
			peak.Store(max(peak.Load(), liveHeap()))
		}
		return nil
	})
	return func() float64 { return float64(peak.Load()) / (1 << 20) }
}

func TestScaleVerifyTakesNoMoreMemoryForALongerRange(t *testing.T) {
	inWorld(t, func(w *world) {
		days := scale(4, 30)
		w.now.Generate("syslog", w.now.Now().Add(-time.Duration(days)*when.Day), 1, func(int) sim.Row { return nil })
		w.config.StateDir, w.config.Once, w.config.Feeds = w.TempDir(), true, []Feed{{Table: "syslog"}}
		w.config.Backfill = time.Duration(days) * when.Day
		w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
		runToEnd(w)
		var peaks []float64
		for _, days := range []int{1, days} {
			peak := w.peakHeap()
			earliest := time.Date(2000, 1, 1-days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
			w.expectTotals(earliest, "2000-01-01", byReceipts, totals{Rows: days * 86400, Proven: true})
			w.Logf("%d days: heap %.1f MiB", days, peak())
			peaks = append(peaks, peak())
		}
		if peaks[1] > peaks[0]+3 {
			w.Error("the heap grows with the range")
		}
	})
}

func TestScaleWatchTakesNoMoreMemoryForALargerTable(t *testing.T) {
	var peaks []float64
	for _, rows := range []int{40_000, scale(120_000, 990_000)} {
		inWorld(t, func(w *world) {
			w.now.Generate("grants", w.now.Now().Add(-time.Duration(rows)*time.Second), 1, func(i int) sim.Row {
				return sim.Row{"user": fmt.Sprintf("%032x", i), "role": fmt.Sprintf("%032x", i%50)}
			})
			w.now.SpreadIDs("grants", rows+1000)
			w.config.StateDir, w.config.Once, w.config.Feeds = w.TempDir(), true, []Feed{{Table: "grants", Watch: true}}
			peak := w.peakHeap()
			runToEnd(w)
			runToEnd(w)
			file, err := os.Stat(state.File(w.config.StateDir, false))
			expect.NoError(w, err)
			w.Logf("%d rows: heap %.1f MiB, state file %d MiB, %d requests", rows, peak(), file.Size()>>20, w.now.Stats().Requests)
			peaks = append(peaks, peak())
		})
	}
	if peaks[1] > peaks[0]+3 {
		t.Error("the heap grows with the table")
	}
}
