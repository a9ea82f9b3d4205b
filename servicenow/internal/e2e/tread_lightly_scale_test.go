package e2e

import (
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// These run on fake time, so what they hold to is load and delay, not speed.
// With FULL_SCALE=1 and -v they give the figures in docs/performance.md.

func scale[T any](usual, full T) T {
	if os.Getenv("FULL_SCALE") != "" {
		return full
	}
	return usual
}

// takeTime makes each request cost about what it does on a real instance.
func takeTime(o *sim.Options) {
	o.Latency = func(values int) time.Duration { return 50*time.Millisecond + time.Duration(values)*55*time.Microsecond }
}

func TestScaleCatchUpKeepsTheRequestSlotsBusy(t *testing.T) {
	for _, test := range []struct {
		name            string
		bursts, rows    int
		every, apart    time.Duration
		within          time.Duration
		allowedRequests int
	}{
		{"even", 1, 40_000, 6 * time.Hour, 540 * time.Millisecond, 8900 * time.Millisecond, 55},
		// Two seconds fill a page exactly, which looks like a count of the page alone and takes a request to rule out.
		{"bursts", 8, 5000, 45 * time.Minute, 2 * time.Millisecond, 12 * time.Second, 89},
		{"sparse year", 1, 2000, 8760 * time.Hour, 8760 * time.Hour / 2000, 2 * time.Second, 15},
	} {
		t.Run(test.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.MaxConcurrentRequests, w.config.Backfill = 4, time.Duration(test.bursts)*test.every+time.Hour
				w.now.Configure(takeTime)
				w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
				for i := range test.bursts {
					w.audit(test.rows, time.Duration(i+1)*test.every+10*time.Minute, test.apart)
				}
				began := time.Now()
				w.start()
				for w.cloud.Count() < test.bursts*test.rows && time.Since(began) <= test.within {
					w.pass(50 * time.Millisecond)
				}
				took, stats := time.Since(began), w.now.Stats()
				if w.Logf("%v, %d requests", took, stats.Requests); took > test.within || stats.Requests > test.allowedRequests || stats.MaxAtOnce > 4 {
					w.Errorf("%v and %d requests are allowed, and 4 at once; there were %d at once", test.within, test.allowedRequests, stats.MaxAtOnce)
				}
			})
		})
	}
}

func TestScaleBusyFeedReadsLittleMoreThanItShips(t *testing.T) {
	inWorld(t, func(w *world) {
		const polls, columns = 180, 12
		w.now.Generate("busy", w.now.Now(), 3, sim.Audit)
		w.config.Feeds = []Feed{{Table: "busy"}}
		w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
		w.start()
		w.pass(75 * time.Minute) // until rows are leaving the late window
		before, shipped := w.now.Stats(), w.cloud.Count()
		w.pass(polls * time.Minute)
		after := w.now.Stats()
		ratio := float64(after.Values-before.Values) / float64((w.cloud.Count()-shipped)*columns)
		requests := float64(after.Requests-before.Requests) / polls
		if w.Logf("%.2f values read a value shipped, in %.1f requests a poll", ratio, requests); ratio < 1 || ratio > 1.4 || requests > 5 {
			w.Error("1.4 values and 5 requests are allowed")
		}
	})
}

func TestScaleQuietFeedCostsAboutARequestAPoll(t *testing.T) {
	const polls = 100
	for rows, most := range map[int]int{0: 108, 20: 120} {
		inWorld(t, func(w *world) {
			w.audit(rows, 10*time.Minute, time.Second)
			w.start()
			w.pass(time.Second)
			w.takeRequests()
			w.pass(polls * time.Minute)
			n := len(w.takeRequests())
			if w.Logf("%d rows in the window: %.2f requests a poll", rows, float64(n)/polls); n < polls || n > most {
				w.Errorf("%d requests are allowed", most)
			}
		})
	}
}

func TestScaleMemoryGoroutinesAndStateLevelOff(t *testing.T) {
	inWorld(t, func(w *world) {
		perSecond, hours := scale(10, 1000), scale(8, 24)
		w.now.Generate("busy", w.now.Now(), perSecond, func(int) sim.Row { return nil })
		w.config.Feeds, w.config.StateDir = []Feed{{Table: "busy"}}, w.TempDir()
		w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
		w.start()
		w.pass(30 * time.Second)

		type reading struct{ heap, file, goroutines int }
		var full reading
		for hour := 1; hour <= hours; hour++ {
			w.pass(time.Hour)
			w.takeRequests()
			info, err := os.Stat(state.File(w.config.StateDir, false))
			if err != nil {
				w.Fatal(err)
			}
			now := reading{int(liveHeap()), int(info.Size()), runtime.NumGoroutine()}
			w.Logf("hour %d: heap %.1f MiB, state file %.1f MiB, %d goroutines", hour, float64(now.heap)/(1<<20), float64(now.file)/(1<<20), now.goroutines)
			if hour <= 3 { // Receipts add a kilobyte an hour, and the file grows by doubling.
				full = now
			} else if now.heap > full.heap+full.heap/10+1<<19 || now.file > 2*full.file || now.goroutines > full.goroutines+8 {
				w.Fatalf("it has grown from %+v to %+v", full, now)
			}
		}
		expect.Equal(w, "records", w.cloud.Count(), perSecond*hours*3600)
	})
}

func TestScaleBacklogDoesNotStarveLiveFeeds(t *testing.T) {
	inWorld(t, func(w *world) {
		const interval, liveFeeds = time.Minute, 199
		backlog, minutes := scale(100_000, 1_000_000), scale(3, 20)
		span := time.Duration(backlog/10) * time.Second
		w.now.Generate("backlog", w.now.Now().Add(-span), 10, sim.Audit)
		w.now.Configure(takeTime)
		w.config.Backfill, w.config.Feeds = span, []Feed{{Table: "backlog"}}
		for i := range liveFeeds {
			w.config.Feeds = append(w.config.Feeds, Feed{Table: fmt.Sprint("live", i)})
			w.now.CreateTable(fmt.Sprint("live", i))
		}
		var mu sync.Mutex
		var slowest time.Duration
		var live, drained int
		w.cloud.Configure(func(o *cloud.Options) {
			o.Sink = func(e cloud.Event) {
				mu.Lock()
				defer mu.Unlock()
				if e.Type == "backlog" {
					drained++
				} else {
					live, slowest = live+1, max(slowest, e.Arrived.Sub(e.Time))
				}
			}
		})
		a := w.start()
		for range minutes {
			w.pass(interval - time.Second)
			for i := range liveFeeds {
				w.now.Insert(fmt.Sprint("live", i), w.now.Now(), nil)
			}
		}
		w.pass(2 * interval)
		w.stop(a)
		if w.Logf("%d rows drained; the slowest of %d live rows took %v", drained, live, slowest); drained < backlog || live != minutes*liveFeeds || slowest > 2*interval {
			w.Errorf("%d and %d rows are due, each live one within %v", backlog, minutes*liveFeeds, 2*interval)
		}
	})
}

// BenchmarkRowsOfOneSecond should show the same time for a row at each size.
func BenchmarkRowsOfOneSecond(b *testing.B) {
	for _, rows := range []int{25_000, 100_000, 400_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			w := newWorld(b)
			w.cloud.Configure(func(o *cloud.Options) { o.Discard = true })
			second := time.Now().Add(-time.Hour).Truncate(time.Second)
			w.now.Generate("bench", second, rows, func(int) sim.Row { return nil })
			w.config.Feeds, w.config.Earliest, w.config.Latest = []Feed{{Table: "bench"}}, when.Format(second.Unix()), when.Format(second.Unix()+1)
			for b.Loop() {
				runToEnd(w)
			}
			expect.Equal(b, "events", w.cloud.Count(), b.N*rows)
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
