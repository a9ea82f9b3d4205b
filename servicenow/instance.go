package servicenow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/usp"
)

var errStopped = errors.New("stopped on request")

// instance is one adapter from opening to stopping.
type instance struct {
	config     *Config // as it is in effect
	log        *slog.Logger
	client     *client
	feeds      []*feed
	saver      *saver // nil without state
	notices    *ledger
	rejections *rejections
	cloud      *usp.Client // nil unless that is the sink
	began      time.Time
	previous   *instance

	// The two stages of stopping. They outlive any one call, so they are fields.
	reading      context.Context
	stopReading  context.CancelCauseFunc
	draining     context.Context
	stopDraining context.CancelFunc

	started sync.Once
	done    chan struct{}
	err     error // set before done is closed
}

func (in *instance) Start() {
	in.started.Do(func() {
		closeSink, err := in.openSink()
		if err != nil {
			in.finish(err)
			return
		}
		if err := in.restore(); err != nil {
			closeSink()
			in.finish(err)
			return
		}
		in.measureLive()
		in.log.Info("collecting", "instance", in.client.root, "feeds", len(in.feeds), "auth", in.config.Auth)
		go func() { in.finish(in.run(closeSink)) }()
	})
}

func (in *instance) Wait() error {
	<-in.done
	return in.err
}

func (in *instance) Shutdown(ctx context.Context) error {
	in.started.Do(func() { in.finish(nil) })
	in.stopReading(errStopped)
	defer context.AfterFunc(ctx, in.stopDraining)()
	return in.Wait()
}

func (in *instance) openSink() (closeSink func(), err error) {
	abort := func(err error) { // No ack can come any more.
		in.stopReading(err)
		in.stopDraining()
	}
	sink := in.config.Sink
	switch closeSink = func() {}; {
	case sink != nil:
	case in.config.Output == outputStdout:
		lines := newLineSink(os.Stdout, abort)
		sink, closeSink = lines, lines.Close
	default:
		hooks := usp.Hooks{Logger: in.log, Rejected: in.rejections.note, Refused: func(err error) { abort(cloudError(err)) }}
		if in.cloud, err = usp.Open(in.config.ClientOptions, hooks); err != nil {
			return nil, err
		}
		sink, closeSink = in.cloud, in.cloud.Close
	}
	in.notices.sink = sink
	for _, f := range in.feeds {
		f.ledger.sink = sink
	}
	return closeSink, nil
}

// run runs the feeds until they stop, waits for acks, and returns the outcome.
func (in *instance) run(closeSink func()) error {
	var feeds, reporters, saving sync.WaitGroup
	reporting, stopReporting := context.WithCancel(context.Background())
	reporters.Go(func() { in.reportRejections(reporting) })
	reporters.Go(func() { in.sendHeartbeats(reporting) })
	reporters.Go(func() { in.watchLag(reporting) })
	keeping, stopKeeping := context.WithCancel(context.Background())
	if in.saver != nil {
		saving.Go(func() { in.saver.run(keeping) })
	}

	outcomes := make([]error, len(in.feeds))
	for i, f := range in.feeds {
		feeds.Go(func() {
			outcomes[i] = f.run(in.reading)
			if errors.Is(outcomes[i], ErrCredentials) || errors.Is(outcomes[i], errSink) {
				in.stopReading(cloudError(outcomes[i]))
			}
		})
	}
	feeds.Wait()
	if cause := context.Cause(in.reading); cause != nil && !errors.Is(cause, errStopped) {
		defer time.AfterFunc(drainLimit, in.stopDraining).Stop()
	} else if limit := in.config.PollTimeout; cause == nil && limit > 0 {
		defer time.AfterFunc(limit, in.stopDraining).Stop()
	}
	for _, f := range in.feeds {
		_ = f.ledger.await(in.draining, 0) // What still lacks an ack is counted below.
	}
	stopReporting()
	reporters.Wait()
	if *in.config.Heartbeat > 0 && (in.cloud == nil || in.cloud.Status().Away == nil) {
		_ = in.sendStatuses(in.draining) // So that the next run's ranges follow on.
	}
	_ = in.notices.await(in.draining, 0)
	in.reportRejected()
	_ = in.notices.await(in.draining, 0)
	closeSink()
	stopKeeping()
	saving.Wait()

	err := in.outcome(outcomes)
	if in.saver != nil {
		if saveErr := in.saver.save(); saveErr != nil {
			err = errors.Join(err, fmt.Errorf("progress was not saved, so the next run will repeat records: %w", saveErr))
		}
	}
	return err
}

func (in *instance) finish(err error) {
	in.stopReading(errStopped)
	in.stopDraining()
	in.client.transport.CloseIdleConnections()
	if in.saver != nil {
		err = errors.Join(err, in.saver.close())
	}
	in.err = err
	close(in.done)
}
