package servicenow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/usp"
)

var errStopped = errors.New("stopped on request")

// collector is one adapter from opening to stopping.
type collector struct {
	config     *Config // as it is in effect
	log        *slog.Logger
	client     *client
	feeds      []*feed
	saver      *saver // nil without state
	notices    *ledger
	rejections *rejections
	cloud      *usp.Client // nil unless that is the sink
	began      time.Time
	previous   *collector

	// The two stages of stopping. They outlive any one call, so they are fields.
	reading      context.Context
	stopReading  context.CancelCauseFunc
	draining     context.Context
	stopDraining context.CancelFunc

	started sync.Once
	done    chan struct{}
	err     error // set before done is closed
}

func (co *collector) Start() {
	co.started.Do(func() {
		closeSink, err := co.openSink()
		if err != nil {
			co.finish(err)
			return
		}
		if err := co.restore(); err != nil {
			closeSink()
			co.finish(err)
			return
		}
		co.measureLive()
		co.log.Info("collecting", "instance", co.client.root, "feeds", len(co.feeds), "auth", co.config.Auth)
		go func() { co.finish(co.run(closeSink)) }()
	})
}

func (co *collector) Wait() error {
	<-co.done
	return co.err
}

func (co *collector) Shutdown(ctx context.Context) error {
	co.started.Do(func() { co.finish(nil) })
	co.stopReading(errStopped)
	defer context.AfterFunc(ctx, co.stopDraining)()
	return co.Wait()
}

func (co *collector) openSink() (closeSink func(), err error) {
	abort := func(err error) { // No ack can come any more.
		co.stopReading(err)
		co.stopDraining()
	}
	sink := co.config.Sink
	switch closeSink = func() {}; {
	case sink != nil:
	case co.config.Output == outputStdout:
		lines := newLineSink(os.Stdout, abort)
		sink, closeSink = lines, lines.Close
	default:
		hooks := usp.Hooks{Logger: co.log, Rejected: co.noteRejection, Refused: func(err error) { abort(cloudError(err)) }}
		if co.cloud, err = usp.Open(co.config.ClientOptions, hooks); err != nil {
			return nil, err
		}
		sink, closeSink = co.cloud, co.cloud.Close
	}
	co.notices.sink = sink
	for _, f := range co.feeds {
		f.ledger.sink = sink
	}
	return closeSink, nil
}

// run runs the feeds until they stop, waits for acks, and returns the outcome.
func (co *collector) run(closeSink func()) error {
	var feeds, reporters, saving sync.WaitGroup
	reporting, stopReporting := context.WithCancel(context.Background())
	reporters.Go(func() { co.reportRejections(reporting) })
	reporters.Go(func() { co.sendHeartbeats(reporting) })
	reporters.Go(func() { co.watchLag(reporting) })
	keeping, stopKeeping := context.WithCancel(context.Background())
	if co.saver != nil {
		saving.Go(func() { co.saver.run(keeping) })
	}

	outcomes := make([]error, len(co.feeds))
	for i, f := range co.feeds {
		feeds.Go(func() {
			outcomes[i] = f.run(co.reading)
			if errors.Is(outcomes[i], ErrCredentials) || errors.Is(outcomes[i], errSink) {
				co.stopReading(cloudError(outcomes[i]))
			}
		})
	}
	feeds.Wait()
	if cause := context.Cause(co.reading); cause != nil && !errors.Is(cause, errStopped) {
		defer time.AfterFunc(adapter.DrainLimit, co.stopDraining).Stop()
	} else if limit := co.config.PollTimeout; cause == nil && limit > 0 {
		defer time.AfterFunc(limit, co.stopDraining).Stop()
	}
	for _, f := range co.feeds {
		_ = f.ledger.await(co.draining, 0) // What still lacks an ack is counted below.
	}
	stopReporting()
	reporters.Wait()
	if *co.config.Heartbeat > 0 && (co.cloud == nil || co.cloud.Status().Away == nil) {
		_ = co.sendStatuses(co.draining) // So that the next run's ranges follow on.
	}
	_ = co.notices.await(co.draining, 0)
	co.reportRejected()
	_ = co.notices.await(co.draining, 0)
	closeSink()
	stopKeeping()
	saving.Wait()

	err := co.outcome(outcomes)
	if co.saver != nil {
		if saveErr := co.saver.save(); saveErr != nil {
			err = errors.Join(err, fmt.Errorf("progress was not saved, so the next run will repeat records: %w", saveErr))
		}
	}
	return err
}

func (co *collector) finish(err error) {
	co.stopReading(errStopped)
	co.stopDraining()
	co.client.transport.CloseIdleConnections()
	if co.saver != nil {
		err = errors.Join(err, co.saver.close())
	}
	co.err = err
	close(co.done)
}
