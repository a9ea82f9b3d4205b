package supervisor

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

// worker is one adapter under one config, from opening to stopping.
type worker struct {
	job        load.Job
	name       string
	written    []string          // its settings
	references [sha256.Size]byte // of what they refer to
	claims     []string

	predecessor *worker // the one that it is to replace, until it has started
	instance    adapter.Instance

	stop context.CancelFunc // asks a started worker to drain and stop
	done chan struct{}      // nil until it has started
	err  error              // set before done is closed

	removed    bool  // by a reload, with no successor
	removalErr error // of the stop that its removal caused
}

func newWorker(ctx context.Context, job load.Job) *worker {
	return &worker{
		job:        job,
		name:       job.Name(),
		written:    job.Written(),
		references: job.ReferencesDigest(ctx),
		claims:     job.Claims(ctx),
	}
}

// changesNothing reports whether the predecessor can stay in this worker's
// place. One that has failed cannot, so that a reload gives it another try.
func (w *worker) changesNothing() bool {
	old := w.predecessor
	switch {
	case old == nil || old.removed || !slices.Equal(w.written, old.written):
		return false
	case old.running():
		return w.references == old.references
	}
	return old.err == nil // A run that is complete would only be repeated.
}

func (w *worker) open(ctx context.Context) error {
	var previous adapter.Instance
	if w.predecessor != nil {
		previous = w.predecessor.instance
	}
	instance, err := w.job.Open(ctx, previous)
	if err == nil {
		w.instance = instance
	}
	return err
}

// start runs the adapter until it stops, ctx ends or stop is called. It then
// leaves a note in stopped, unless one is waiting there.
func (w *worker) start(ctx context.Context, stopped chan<- struct{}) {
	ctx, w.stop = context.WithCancel(ctx)
	w.predecessor = nil
	w.done = make(chan struct{})
	w.instance.Start()
	go func() {
		w.err = w.watch(ctx)
		close(w.done)
		select {
		case stopped <- struct{}{}:
		default:
		}
	}()
}

// watch waits for the adapter, shuts it down if ctx ends first, and logs the outcome.
func (w *worker) watch(ctx context.Context) error {
	log := w.job.Logger()
	if monitored, ok := w.instance.(adapter.Monitored); ok {
		log = log.With("adapter", monitored.Health().Name)
	}
	cancelShutdown := context.AfterFunc(ctx, func() {
		log.Info("stopping, once what was sent has been acknowledged")
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), adapter.DrainLimit)
		defer cancel()
		_ = w.instance.Shutdown(draining) // Wait returns the same.
	})
	err := w.instance.Wait()
	cancelShutdown()

	if err != nil {
		log.Error("adapter stopped", "error", err)
	} else {
		log.Info("adapter stopped")
	}
	if w.job.EndedByRecord && ctx.Err() == nil {
		log.Info("the managed record gave this run an end; nothing is collected until the record changes")
	}
	return err
}

func (w *worker) started() bool { return w.done != nil }

func (w *worker) running() bool {
	select {
	case <-w.done:
		return false
	default:
		return w.started()
	}
}

// wait returns the outcome of a started worker, once it has stopped.
func (w *worker) wait() error {
	<-w.done
	return w.err
}
