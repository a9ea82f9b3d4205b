package usp

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
)

const sizeLimit = 100_000

// replaceWithGaps has the client replace an event by one of the type gap, and
// returns the payload sizes of those replaced.
func (w *world) replaceWithGaps() *[]int {
	var sizes []int
	w.replace = func(e Event) Event {
		w.locked(func() { sizes = append(sizes, len(e.Payload)) })
		return Event{Type: "gap", Payload: jane.Payload}
	}
	return &sizes
}

func (w *world) limitSize(bytes int) {
	w.cloud.Configure(func(o *cloud.Options) { o.MaxMessage = bytes })
}

// gaps returns the sequence numbers under which the cloud has kept a gap, and
// fails the test unless it has kept something under every number.
func (w *world) gaps() (gaps []uint64) {
	w.Helper()
	kept := map[uint64]bool{}
	for _, e := range w.cloud.Events() {
		if e.Type == "gap" && !kept[e.Seq] {
			gaps = append(gaps, e.Seq)
		}
		kept[e.Seq] = true
	}
	expect.Equal(w, "kept and acked", []int{len(kept), int(w.acked.Load())}, []int{w.shipped, w.shipped})
	return gaps
}

func TestOnlyTheEventsThatAreTooLargeAreReplaced(t *testing.T) {
	inWorld(t, func(w *world) {
		w.limitSize(sizeLimit)
		replaced := w.replaceWithGaps()
		w.open()
		w.ship(500, 1000) // Their acks allow many messages in flight.
		events := slices.Concat(w.events(3, 10), w.events(1, sizeLimit-100), w.events(1, 3*sizeLimit),
			w.events(2, 10), w.events(1, sizeLimit), w.events(20, 4*sizeLimit), w.events(2, 10))
		shipped := slices.Clone(events)
		expect.Equal(w, "Ship", w.client.Ship(w.Context(), events, func(n int) { w.acked.Add(int64(n)) }), nil)
		w.pass(9 * time.Second) // Too soon for an ack that nobody asked for.

		want := []uint64{505}
		for seq := range uint64(21) {
			want = append(want, 508+seq)
		}
		expect.Equal(w, "gaps", w.gaps(), want)
		expect.Equal(w, "calls of Replace", len(*replaced), len(want))
		expect.Equal(w, "the shipped slice is unchanged", reflect.DeepEqual(events, shipped), true)
		expect.Equal(w, "bytes still queued", w.client.queue.bytes, 0)
	})
}

func TestUnderCompressionTheCulpritNeedNotBeTheLargestPayload(t *testing.T) {
	inWorld(t, func(w *world) {
		w.options.IsCompressed = true
		w.limitSize(sizeLimit)
		w.replaceWithGaps()
		w.open()
		w.ship(2000, 1000)
		noise := make([]byte, 2*sizeLimit)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		events := slices.Concat(w.events(2, 10), w.events(2, 8*sizeLimit))
		events[1].Payload, _ = msgp.AppendMapStrIntf(nil, map[string]any{"noise": noise})
		expect.Equal(w, "Ship", w.client.Ship(w.Context(), events, func(n int) { w.acked.Add(int64(n)) }), nil)
		w.pass(time.Minute)
		expect.Equal(w, "gaps", w.gaps(), []uint64{2002})
	})
}

func TestAFlakyConnectionNeverCostsAnEvent(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cloud.Configure(func(o *cloud.Options) { o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.HangUp } })
		w.replaceWithGaps()
		w.open()
		w.ship(1, 2*sizeLimit)
		w.pass(10 * time.Minute)
		w.judge(0, cloud.Store)
		w.pass(time.Minute)
		expect.Equal(w, "gaps", w.gaps(), nil)
	})
}

func TestARefusalThatPassesOrMakesNoSenseCostsNoEvent(t *testing.T) {
	for _, c := range []struct {
		size  int
		lasts time.Duration
	}{{2 * sizeLimit, 2 * time.Second}, {100, time.Hour}} {
		inWorld(t, func(w *world) {
			w.limitSize(1)
			w.replaceWithGaps()
			w.open()
			w.ship(2, c.size)
			w.pass(c.lasts)
			w.limitSize(0)
			w.pass(time.Minute)
			expect.Equal(w, "gaps", w.gaps(), nil)
		})
	}
}

func TestAnErrorAboutSizeBeforeAHangUpIsARefusalToo(t *testing.T) {
	inWorld(t, func(w *world) {
		w.cloud.Configure(func(o *cloud.Options) {
			o.Judge = func(_ int, e cloud.Event) cloud.Verdict {
				if len(fmt.Sprint(e.Record)) < sizeLimit {
					return cloud.Store
				}
				return cloud.TooLarge
			}
		})
		w.replaceWithGaps()
		w.open()
		w.ship(1, sizeLimit)
		w.pass(time.Minute)
		expect.Equal(w, "gaps", w.gaps(), []uint64{1})
	})
}

func TestWithoutAUsableReplacementTheEventIsKeptAndTheCauseLogged(t *testing.T) {
	for _, replace := range []func(Event) Event{nil, func(Event) Event { return Event{} }} {
		inWorld(t, func(w *world) {
			w.limitSize(sizeLimit)
			w.replace = replace
			w.open()
			w.ship(1, sizeLimit)
			w.ship(1, 0)
			w.pass(time.Minute)
			w.expectLog("later events wait, and nothing is dropped", 1)
			expect.Equal(w, "acked", w.acked.Load(), 0)
			w.limitSize(0)
			w.pass(time.Minute)
			expect.Equal(w, "gaps", w.gaps(), nil)
		})
	}
}

func TestAReplacementIsNotReplaced(t *testing.T) {
	inWorld(t, func(w *world) {
		w.limitSize(sizeLimit)
		calls := 0
		w.replace = func(e Event) Event {
			w.locked(func() { calls++ })
			return e
		}
		w.open()
		w.ship(1, sizeLimit)
		w.pass(time.Minute)
		w.locked(func() { expect.Equal(w, "calls of Replace", calls, 1) })
		if n := len(w.cloud.Handshakes()); n > 20 {
			w.Errorf("%d connections in a minute", n)
		}
	})
}
