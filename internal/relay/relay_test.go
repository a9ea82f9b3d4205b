package relay

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

type batch struct{ number, doubled int }

func double(b *batch) error {
	for range b.number % 7 { // Then batches overtake each other.
		runtime.Gosched()
	}
	b.doubled = 2 * b.number
	return nil
}

func TestAStageInOrderGetsEachBatchInOrder(t *testing.T) {
	var got, want []int
	keep := func(b *batch) error {
		got = append(got, b.doubled)
		*b = batch{}
		return nil
	}
	r := Start(AnyOrder(double), InOrder(keep))
	for number := 1; number <= 1000; number++ {
		r.Current.number = number
		want = append(want, 2*number)
		if number%100 != 0 {
			expect.NoError(t, r.Pass())
			continue
		}
		expect.NoError(t, r.Drain())
		expect.Equal(t, "batches done after a drain", len(got), number)
	}
	r.Current.number = 7
	expect.NoError(t, r.Close())
	expect.Equal(t, "the results", got, append(want, 14))
}

func TestAFailureStopsAllLaterBatches(t *testing.T) {
	const fatal = 50
	errFatal := errors.New("fatal")
	var got []int
	keep := func(b *batch) error {
		got = append(got, b.number)
		if b.number == fatal {
			return errFatal
		}
		return nil
	}
	r := Start(AnyOrder(double), InOrder(keep))
	for number := 1; r.Pass() == nil; number++ {
		r.Current.number = number
	}
	expect.Equal(t, "has failed", errors.Is(r.Close(), errFatal), true)
	expect.Equal(t, "the last batch", slices.Max(got), fatal)
}

func TestAHugeBatchIsNotUsedAgain(t *testing.T) {
	r := Start(AnyOrder(func(*[]byte) error { return nil }))
	huge := r.Current
	*huge = make([]byte, 1<<20)
	expect.NoError(t, r.PassHuge())
	expect.Equal(t, "its memory", cap(*huge), 0)
	expect.NoError(t, r.Close())
}
