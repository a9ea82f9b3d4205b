// Package relay passes batches of work through some stages, on several cores, although some stages must keep their order.
// One goroutine takes a batch through all stages, so that the batch stays in one core's cache.
package relay

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Stage is one of a Relay's.
type Stage[Batch any] struct {
	do func(*Batch) error
	// turns is nil for one that takes several batches at once.
	turns *turns
}

// InOrder returns a stage that takes one batch at a time, in the order in which they were passed.
func InOrder[Batch any](do func(*Batch) error) Stage[Batch] {
	t := &turns{}
	t.changed.L = &t.mu
	return Stage[Batch]{do: do, turns: t}
}

// AnyOrder returns a stage that takes several batches at once.
func AnyOrder[Batch any](do func(*Batch) error) Stage[Batch] { return Stage[Batch]{do: do} }

type turns struct {
	mu      sync.Mutex
	changed sync.Cond
	next    int
}

func (t *turns) await(number int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.next != number {
		t.changed.Wait()
	}
}

func (t *turns) advance() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.next++
	t.changed.Broadcast()
}

// Relay has a fixed number of batches, which it uses again and again. One goroutine may call its methods.
type Relay[Batch any] struct {
	// Current is the batch that is being filled. It is new, or as the last stage has left it.
	Current *Batch

	stages   []Stage[Batch]
	passed   chan numbered[Batch]
	count    int
	free     chan *Batch
	underWay sync.WaitGroup // the batches
	workers  sync.WaitGroup
	err      atomic.Pointer[error]
}

type numbered[Batch any] struct {
	batch  *Batch
	number int
}

// maxWorkers is more than the stages that keep their order can feed.
const maxWorkers = 5

// Start returns one that must be closed. Once a stage has failed, no stage is called again.
func Start[Batch any](stages ...Stage[Batch]) *Relay[Batch] {
	workers := min(runtime.GOMAXPROCS(0)+1, maxWorkers) // One more than the cores, as some wait for their turns.
	spare := 2 * workers
	r := &Relay[Batch]{
		Current: new(Batch),
		stages:  stages,
		passed:  make(chan numbered[Batch], spare+1),
		free:    make(chan *Batch, spare+1),
	}
	for range spare {
		r.free <- new(Batch)
	}
	for range workers {
		r.workers.Go(r.work)
	}
	return r
}

func (r *Relay[Batch]) work() {
	for next := range r.passed {
		for _, stage := range r.stages {
			r.run(stage, next)
		}
		r.free <- next.batch
		r.underWay.Done()
	}
}

func (r *Relay[Batch]) run(stage Stage[Batch], next numbered[Batch]) {
	if stage.turns != nil {
		stage.turns.await(next.number)
		defer stage.turns.advance()
	}
	if r.failure() != nil {
		return
	}
	if err := stage.do(next.batch); err != nil {
		r.err.CompareAndSwap(nil, &err)
	}
}

func (r *Relay[Batch]) failure() error {
	if err := r.err.Load(); err != nil {
		return *err
	}
	return nil
}

// Pass gives the stages the current batch, and waits for another. It returns the first error of any stage so far.
func (r *Relay[Batch]) Pass() error {
	r.underWay.Add(1)
	r.passed <- numbered[Batch]{batch: r.Current, number: r.count}
	r.count++
	r.Current = <-r.free
	return r.failure()
}

// Drain is Pass, and waits until all stages are idle. Until the next Pass, the caller may then use what is theirs.
func (r *Relay[Batch]) Drain() error {
	_ = r.Pass() // Its error comes again.
	r.underWay.Wait()
	return r.failure()
}

// PassHuge is Drain for a batch that has grown far beyond the usual. It then frees that batch's memory.
func (r *Relay[Batch]) PassHuge() error {
	huge := r.Current
	err := r.Drain()
	var empty Batch
	*huge = empty
	return err
}

// Close is Drain for the last time.
func (r *Relay[Batch]) Close() error {
	err := r.Drain()
	close(r.passed)
	r.workers.Wait()
	return err
}
