package usp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"github.com/coder/websocket"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
)

func TestEventsArriveIntactWithAndWithoutGzip(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		inWorld(t, func(w *world) {
			w.options.IsCompressed = compressed
			w.open()
			expect.Equal(w, "Ship", w.client.Ship(w.Context(), []Event{jane}, nil), nil)
			w.ship(2, 3<<20)
			w.expect("afterwards", 3, 2, 1)
			events := w.cloud.Events()
			expect.Equal(w, "the first", events[0], cloud.Event{
				Seq: 1, AckRequested: true, Type: "sys_audit", Time: jane.Time, Arrived: time.Now(), Record: map[string]any{"user": "jane"},
			})
			expect.Equal(w, "the size of the last", len(fmt.Sprint(events[2].Record["pad"])), 3<<20)
			expect.Equal(w, "is_compressed", w.cloud.Handshakes()[0].IsCompressed, compressed)
		})
	}
}

func TestAcksAreAskedForAtHalfWindowsAndTheEndOfABatch(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cloud.Configure(func(o *cloud.Options) { o.Window = 20 })
		w.open()
		for _, n := range []int{1, 14, 3, 14} {
			w.ship(n, 0)
		}
		_, asked := w.numbers()
		expect.Equal(w, "asked", asked, []uint64{1, 10, 15, 18, 20, 30, 32})
		w.expect("with no time passed", 32, 32, 1)
	})
}

func TestWindowIsNeverOverrunAndWhatFillsItAsksForAnAck(t *testing.T) {
	for _, window := range []int{1, 2, 7} {
		inWorld(t, func(w *world) {
			w.cloud.Configure(func(o *cloud.Options) { o.Window = window })
			w.open()
			w.ship(100, 0)
			w.expect("with no time passed", 100, 100, 1)
		})
	}
}

func TestWindowOfZeroHoldsEverythingBack(t *testing.T) {
	inWorld(t, func(w *world) {
		w.open()
		w.ship(1, 0)
		w.send(`{"v":"fl"}`)
		w.ship(5, 0)
		w.pass(time.Hour)
		w.expect("while shut", 1, 1, 1)
		w.send(`{"v":"fl","win":2}`)
		w.expect("once open", 6, 6, 1)
	})
}

func TestOnlyAnAckOfSomethingInFlightCounts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cloud.Configure(func(o *cloud.Options) { o.Window = 4 })
		w.judge(2, cloud.Swallow)
		w.open()
		w.ship(1, 0)
		w.ship(9, 0) // 2 to 5 go out.
		for _, step := range []struct{ seq, acked int }{{0, 1}, {1, 1}, {6, 1}, {99, 1}, {3, 3}, {3, 3}, {2, 3}, {7, 7}} {
			w.send(fmt.Sprintf(`{"v":"ack","x":%d}`, step.seq))
			w.expect(fmt.Sprint("after an ack of ", step.seq), 1, step.acked, 1)
		}
	})
}

func TestReplayKeepsItsNumbersAndInstanceID(t *testing.T) {
	for verdict, want := range map[cloud.Verdict][]uint64{
		cloud.HangUp:         {1, 2, 3, 2, 3, 4, 5},
		cloud.Reconnect:      {1, 2, 3, 2, 3, 4, 5},
		cloud.StoreAndHangUp: {1, 2, 3, 4, 2, 3, 4, 5},
		cloud.Swallow:        {1, 2, 3, 4, 5}, // The periodic ack covers 2 and 3, and pings are still answered.
	} {
		inWorld(t, func(w *world) {
			w.judge(4, verdict)
			w.open()
			w.ship(1, 0)
			w.ship(4, 0)
			w.pass(ackLimit + time.Minute)
			kept, _ := w.numbers()
			expect.Equal(w, fmt.Sprint("numbers under verdict ", verdict), kept, want)
			w.expect("afterwards", len(want), 5, 2)
			for _, e := range w.cloud.Events() {
				expect.Equal(w, "the record's number", fmt.Sprint(e.Record["n"]), fmt.Sprint(e.Seq))
			}
			h := w.cloud.Handshakes()
			expect.Equal(w, "the second handshake", h[len(h)-1], h[0])
		})
	}
}

func TestBackoffOutlastsAReconnect(t *testing.T) {
	inWorld(t, func(w *world) {
		w.open()
		w.send(`{"v":"bo","dur":100}`)
		w.send(`{"v":"bo","dur":1}`)
		w.ship(3, 0)
		w.send(`{"v":"re"}`)
		w.pass(99 * time.Second)
		w.expect("during the pause", 0, 0, 2)
		expect.Equal(w, "status", w.client.Status(), Status{Throttled: true, Paused: 99 * time.Second})
		expect.Equal(w, "pings", w.cloud.Pings(), 3)
		w.pass(time.Second)
		w.expect("after it", 3, 3, 2)
		w.expectLog("backing off 100 seconds", 1)
		w.pass(calmPeriod)
		expect.Equal(w, "status", w.client.Status(), Status{Paused: 100 * time.Second})
	})
}

func TestReportsAndUnknownVerbsLeaveTheConnectionOpen(t *testing.T) {
	inWorld(t, func(w *world) {
		w.judge(2, cloud.Reject)
		w.open()
		w.send(`{"v":"new"}`)
		w.send(`not JSON`)
		w.send(`{"v":"error","err":"over throughput of 10240 bytes/s for free tier, come back later"}`)
		w.ship(3, 0)
		w.expect("when told to come back later", 0, 0, 1)
		w.pass(throughputPause)
		w.expect("later", 2, 3, 1)
		w.expectLog("does not know", 2)
		w.client.Close()
		expect.Equal(w, "rejections", w.rejected, []string{"failed to process event"})
	})
}

func TestSilenceEndsAConnectionAndAnySignOfLifeKeepsIt(t *testing.T) {
	for setting, limit := range map[time.Duration]time.Duration{0: 5 * time.Minute, time.Minute: time.Minute} {
		inWorld(t, func(w *world) {
			w.options.LivenessTimeout = setting
			w.open()
			w.pass(time.Hour)
			w.expect("idle, with pongs", 0, 0, 1)
			expect.Equal(w, "pings", w.cloud.Pings(), int(time.Hour/min(30*time.Second, limit/3)))

			w.stopReadingAt(1)
			w.ship(1, 0)
			w.pass(limit - time.Second)
			w.send(`{"v":"rd"}`)
			w.pass(limit - time.Second)
			w.expect("just within the limit", 0, 0, 1)
			w.pass(2 * time.Second)
			w.expect("past it", 1, 1, 2)
			w.expectLog("has been silent", 1)
		})
	}
}

// stopReadingAt has the cloud stall on the n-th event until resume is called or the test ends.
func (w *world) stopReadingAt(n int) (resume func()) {
	stalled, resume := context.WithCancel(w.Context())
	w.cloud.Configure(func(o *cloud.Options) {
		o.Judge = func(i int, _ cloud.Event) cloud.Verdict {
			if i == n {
				<-stalled.Done()
			}
			return cloud.Store
		}
	})
	return resume
}

// clog leaves the client with more in flight than the network holds.
func (w *world) clog() (resume func()) {
	resume = w.stopReadingAt(201)
	w.open()
	w.ship(200, 10_000) // Their acks raise the bytes allowed in flight.
	w.ship(200, 10_000)
	return resume
}

func TestCloudThatStopsReadingIsWaitedFor(t *testing.T) {
	inWorld(t, func(w *world) {
		resume := w.clog()
		w.pass(4 * time.Minute)
		w.expect("while stalled", 200, 200, 1)
		resume()
		w.pass(0)
		w.expect("afterwards", 400, 400, 1)
	})
}

func TestFullQueueMakesShipWaitAndDropsNothing(t *testing.T) {
	for _, limits := range []BufferOptions{{BufferCapacity: 10}, {MaxBytes: 1000}} {
		inWorld(t, func(w *world) {
			w.options.BufferOptions = limits
			w.cloud.Configure(func(o *cloud.Options) { o.Down = true })
			w.open()
			w.ship(5, 100)
			w.ship(5, 100)
			impatient, cancel := context.WithTimeout(w.Context(), time.Minute)
			defer cancel()
			expectError(w, w.client.Ship(impatient, w.events(1, 0), nil), "deadline exceeded")
			expectError(w, w.client.Status().Away, "503")

			w.cloud.Configure(func(o *cloud.Options) { o.Down = false })
			w.ship(50, 100)
			w.expect("once the cloud is back", 60, 60, 1)
			expect.Equal(w, "away", w.client.Status().Away, nil)
		})
	}
}

func TestFreeTierKeepsOneConnectionAndLosesNothing(t *testing.T) {
	for _, quietPolls := range []int{0, 100} {
		inWorld(t, func(w *world) {
			w.cloud.Configure(func(o *cloud.Options) { o.BytesPerSecond = 10_240 })
			w.open()
			for range quietPolls {
				w.ship(5, 450)
				w.pass(time.Minute)
			}
			w.ship(2000, 450) // 100 seconds' worth.
			w.pass(50 * time.Second)
			expect.Equal(w, "throttled", w.client.Status().Throttled, true)
			w.pass(time.Minute)
			w.expect("afterwards", w.shipped, w.shipped, 1)
			w.expectLog("LimaCharlie is the bottleneck", 2) // Once a minute.
		})
	}
}

func TestCloseAtAnyStageIsPromptAndLeavesNothingRunning(t *testing.T) {
	silent := func(w *world) string { return memnet.Serve(w, http.HandlerFunc(neverAnswer)) }
	for stage, reach := range map[string]func(w *world){
		"looking up": func(w *world) { w.Setenv("LC_API_URL", silent(w)); w.options.DestURL = ""; w.open() },
		"tunnelling": func(w *world) { w.options.Proxy.URL = silent(w); w.open() },
		"upgrading":  func(w *world) { w.options.DestURL = socketURL(silent(w)); w.open() },
		"greeting": func(w *world) {
			w.options.DestURL = socketURL(memnet.Serve(w, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
				if ws, err := websocket.Accept(rw, r, nil); err == nil {
					defer func() { _ = ws.CloseNow() }()
					neverAnswer(rw, r)
				}
			})))
			w.open()
		},
		"between attempts": func(w *world) { w.cloud.Configure(func(o *cloud.Options) { o.Down = true }); w.open() },
		"idle":             func(w *world) { w.open() },
		"backing off":      func(w *world) { w.open(); w.send(`{"v":"bo","dur":3600}`); w.ship(1, 0) },
		"awaiting an ack":  func(w *world) { w.judge(1, cloud.Swallow); w.open(); w.ship(1, 0) },
		"writing":          func(w *world) { w.clog(); w.pass(time.Minute) },
	} {
		t.Run(stage, func(t *testing.T) {
			inWorld(t, func(w *world) {
				reach(w)
				began := time.Now()
				w.client.Close()
				w.client.Close()
				synctest.Wait()
				if took := time.Since(began); took > 2*time.Second {
					w.Errorf("Close took %v of fake time", took)
				}
				expect.Equal(w, "Ship says so", errors.Is(w.client.Ship(w.Context(), w.events(1, 0), nil), errClosed), true)
				expect.Equal(w, "Refused", w.refused, nil)
			})
		})
	}
}

func TestCloseReleasesAWaitingShip(t *testing.T) {
	inWorld(t, func(w *world) {
		w.options.BufferOptions.BufferCapacity = 1
		w.judge(1, cloud.Swallow)
		w.open()
		w.ship(1, 0)
		time.AfterFunc(time.Second, w.client.Close)
		expectError(w, w.client.Ship(w.Context(), w.events(1, 0), nil), "closed")
	})
}
