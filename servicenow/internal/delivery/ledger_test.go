package delivery

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/usp"
)

// heldSink keeps the ack function of each batch, for the test to call.
type heldSink struct {
	acks    []func(int)
	refusal error
}

func (s *heldSink) Ship(_ context.Context, _ []usp.Event, acked func(int)) error {
	if s.refusal == nil {
		s.acks = append(s.acks, acked)
	}
	return s.refusal
}

// batchAt returns some records of one second.
func batchAt(second int64, records int) Batch {
	b := Batch{AreRecords: true}
	for i := range records {
		b.Events = append(b.Events, usp.Event{Time: time.Unix(second, 0)})
		b.Versions = append(b.Versions, state.Version{At: second, Digest: uint64(i)})
	}
	return b
}

func markAt(head int64) Mark { return Mark{Position: state.Position{Table: "sys_audit", Head: head}} }

func TestPositionNeverPassesARecordWithoutAnAck(t *testing.T) {
	const records = 5
	random := rand.New(rand.NewPCG(1, 2))
	for name, arrange := range map[string]func(turns []int){
		"ordered":  func([]int) {},
		"reversed": slices.Reverse[[]int],
		"shuffled": func(turns []int) {
			random.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
		},
	} {
		t.Run(name, func(t *testing.T) {
			sink, store, key := &heldSink{}, state.InMemory(), state.Key{Feed: "audit"}
			ledger := NewLedger(Options{Sink: sink, Store: store, Key: key})
			var unacked, released []int // by batch
			for range 20 {
				var turns []int // the batch that gets each ack
				for range maxBatches {
					n := len(unacked)
					batch := batchAt(int64(n), records)
					batch.Release = func() { released = append(released, n) }
					expect.NoError(t, ledger.Send(t.Context(), batch))
					ledger.Move(markAt(int64(n + 1)))
					unacked, turns = append(unacked, records), append(turns, slices.Repeat([]int{n}, records)...)
				}
				arrange(turns)
				for i, n := range turns {
					sink.acks[n](1)
					unacked[n]--
					whole := slices.IndexFunc(append(slices.Clip(unacked), 1), func(left int) bool { return left > 0 })
					remembered := 0
					saved, err := store.Load(key, func(state.Version) { remembered++ })
					expect.NoError(t, err)
					expect.Equal(t, "position", ledger.Position().Head, int64(whole))
					expect.Equal(t, "saved position", saved.Head, int64(whole))
					expect.Equal(t, "batches released", len(released), whole)
					expect.Equal(t, "events without an ack", ledger.CountUnacked(), len(turns)-i-1)
					expect.Equal(t, "versions saved", remembered, len(unacked)*records-ledger.CountUnacked())
				}
			}
			expect.Equal(t, "released in order", slices.IsSorted(released), true)
		})
	}
}

func TestSurplusAcksCountForNothing(t *testing.T) {
	sink, counted := &heldSink{}, 0
	ledger := NewLedger(Options{Sink: sink, OnAck: func(n int) { counted += n }})
	for second := range int64(2) {
		expect.NoError(t, ledger.Send(t.Context(), batchAt(second, 3)))
		ledger.Move(markAt(second + 1))
	}
	for _, n := range []int{-1, 0, 100, 1} {
		sink.acks[0](n)
	}
	sink.acks[1](1)
	expect.Equal(t, "records counted", counted, 4)
	expect.Equal(t, "position", ledger.Position().Head, 1)
	expect.Equal(t, "versions left", ledger.Unacked()[0].Versions, batchAt(1, 3).Versions[1:])
}

func TestFullLedgerMakesTheFeedWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink := &heldSink{}
		ledger := NewLedger(Options{Sink: sink})
		for range maxBatches {
			expect.NoError(t, ledger.Send(t.Context(), batchAt(0, 1)))
		}
		impatient, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		expect.Equal(t, "a wait that is called off", errors.Is(ledger.Send(impatient, batchAt(1, 1)), context.DeadlineExceeded), true)
		first := sink.acks[0]
		time.AfterFunc(time.Hour, func() { first(1) })
		expect.NoError(t, ledger.Send(t.Context(), batchAt(1, 1)))
		expect.Equal(t, "batches shipped", len(sink.acks), maxBatches+1)
		expect.Equal(t, "time waited", ledger.Waited(), time.Hour+time.Minute)
	})
}

func TestRefusedBatchLeavesNoTrace(t *testing.T) {
	ledger := NewLedger(Options{Sink: &heldSink{refusal: io.ErrClosedPipe}})
	err := ledger.Send(t.Context(), batchAt(0, 3))
	expect.Equal(t, "the error is the sink's", errors.Is(err, ErrSink) && errors.Is(err, io.ErrClosedPipe), true)
	expect.Equal(t, "events without an ack", ledger.CountUnacked(), 0)

	stopped, stop := context.WithCancel(t.Context())
	stop()
	expect.Equal(t, "a stop is blamed on the sink", errors.Is(ledger.Send(stopped, batchAt(0, 3)), ErrSink), false)
}

func TestRejectionIsBlamedOnTheFeedsThatWereBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sink, rejections := &heldSink{}, NewRejections()
		for i, feed := range []string{"long ago", "lately", "in flight"} {
			ledger := NewLedger(Options{Sink: sink})
			rejections.Watch(feed, ledger)
			expect.NoError(t, ledger.Send(t.Context(), batchAt(int64(10+i), 1)))
		}
		sink.acks[0](1)
		time.Sleep(rejectionDelay)
		sink.acks[1](1)
		rejections.Note("bad event")
		expect.Equal(t, "the report", rejections.Take(), Rejected{
			Count: 1, Reason: "bad event", Feeds: map[string]bool{"lately": true, "in flight": true}, Times: when.Range{From: 11, To: 13},
		})
	})
}

type failingWriter struct{ error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.error }

func TestLineThatWasNotWrittenGetsNoAck(t *testing.T) {
	for cause, want := range map[error]error{syscall.EPIPE: ErrReaderGone, syscall.ENOSPC: syscall.ENOSPC} {
		failed := make(chan error)
		lines := NewLines(failingWriter{cause}, "test", false, func(err error) { failed <- err })
		gap := Notice{Type: catalog.GapEvent}.Event(time.Now())
		expect.NoError(t, lines.Ship(t.Context(), []usp.Event{gap}, func(int) { t.Error("the line got an ack") }))
		expect.Equal(t, "the error is "+want.Error(), errors.Is(<-failed, want), true)
		lines.Close()
	}
}
