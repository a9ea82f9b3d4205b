// Package relay passes batches of work through some stages, in order. Each stage has a goroutine of its own,
// so that work which must keep its order can still use several cores.
package relay

import (
	"sync"
	"sync/atomic"
)

// Relay has a fixed number of batches, which it uses again and again. One goroutine may call its methods.
type Relay[Batch any] struct {
	first, free chan *Batch
	underWay    sync.WaitGroup // the batches
	stages      sync.WaitGroup
	err         atomic.Pointer[error]
}

// Start returns one that must be closed. Once a stage has failed, no stage is called again.
func Start[Batch any](stages ...func(*Batch) error) *Relay[Batch] {
	batches := 2 * (len(stages) + 1) // One in the hands of each goroutine, and one that waits for it.
	r := &Relay[Batch]{first: make(chan *Batch, batches), free: make(chan *Batch, batches)}
	for range batches {
		r.free <- new(Batch)
	}

	next := r.first
	for _, stage := range stages {
		in, out := next, make(chan *Batch, batches)
		r.stages.Go(func() { r.run(stage, in, out) })
		next = out
	}
	r.stages.Go(func() {
		for done := range next {
			r.free <- done
			r.underWay.Done()
		}
	})
	return r
}

func (r *Relay[Batch]) run(stage func(*Batch) error, in <-chan *Batch, out chan<- *Batch) {
	defer close(out)
	for batch := range in {
		if r.Err() == nil {
			if err := stage(batch); err != nil {
				r.err.CompareAndSwap(nil, &err)
			}
		}
		out <- batch
	}
}

// Take waits for a batch that is free. It is as the last stage has left it.
func (r *Relay[Batch]) Take() *Batch { return <-r.free }

// Pass gives the first stage a batch that Take has returned.
func (r *Relay[Batch]) Pass(batch *Batch) {
	r.underWay.Add(1)
	r.first <- batch
}

// Drain waits until all stages are idle. Until the next Pass, the caller may then use what is theirs.
func (r *Relay[Batch]) Drain() error {
	r.underWay.Wait()
	return r.Err()
}

// Err returns the first error of any stage so far.
func (r *Relay[Batch]) Err() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Close is Drain for the last time.
func (r *Relay[Batch]) Close() error {
	close(r.first)
	r.stages.Wait()
	return r.Err()
}
