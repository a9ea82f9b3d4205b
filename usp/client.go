// Package usp is a client for version 2 of LimaCharlie's Universal Sensor
// Protocol. It takes batches of events, and gives their acks in order. It keeps
// each event until the cloud acknowledges it, and replays what lacks an ack on
// every new connection.
package usp

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
)

const callbackPatience = time.Second

var errClosed = errors.New("the client is closed")

// Status is how a client is doing.
type Status struct {
	Away      error         // why there is no connection, or nil
	Throttled bool          // the cloud has asked for a pause within the last minute
	Paused    time.Duration // the total of such pauses
}

// Client ships events to LimaCharlie. It is safe for concurrent use.
type Client struct {
	dialer *dialer
	owner  callbacks
	queue  *queue
	turn   chan struct{} // callers of Ship line up here, so that none is starved
	stop   context.CancelFunc
	done   chan struct{}
	err    error // why it stopped; set before done is closed

	// These belong to the goroutine that dials and sends.
	resumed     time.Time // when the latest pause ended
	idleHangUps int       // short connections in a row that brought no ack
	awayLog     logLimiter
	oversizeLog logLimiter

	throttleLog logLimiter // belongs to the goroutine that receives

	mu   sync.Mutex
	away error
}

// Open returns a client that connects in the background, and goes on trying
// until it is closed or refused for good.
func Open(o Options, hooks Hooks) (*Client, error) {
	d, err := newDialer(o)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	c := &Client{
		dialer: d, owner: callbacks{hooks: hooks},
		queue: newQueue(o.BufferOptions), turn: make(chan struct{}, 1),
		stop: stop, done: make(chan struct{}), away: errors.New("not yet connected"),
	}
	if uuid.Validate(string(o.Identity.InstallationKey)) != nil {
		c.owner.log(slog.LevelWarn, "client_options.identity.installation_key is not a UUID: LimaCharlie expects the key's UUID (its iid), and has refused the long base64 forms")
	}
	go func() {
		defer close(c.done)
		c.err = c.run(ctx)
		c.setAway(c.err)
		if ctx.Err() == nil {
			c.owner.refused(c.err)
		}
	}()
	return c, nil
}

// Ship queues all of the events or none, and waits only if the queue is full.
// As acks arrive it calls acked, which must not block, with the number of
// further events that they cover. Calls come in order, also across batches.
// An event must not change until then.
func (c *Client) Ship(ctx context.Context, events []Event, acked func(n int)) error {
	if len(events) == 0 {
		return nil
	}
	if acked == nil {
		acked = func(int) {}
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for {
		select {
		case <-c.done:
			return c.err
		default:
		}
		if c.owner.isSilenced() {
			return errClosed
		}
		if c.queue.add(batch{events, acked}) {
			return nil
		}
		select {
		case <-c.queue.hasSpace:
		case <-c.done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Status returns how the client is doing now.
func (c *Client) Status() Status {
	queue := c.queue.snapshot()
	c.mu.Lock()
	defer c.mu.Unlock()
	return Status{
		Away:      c.away,
		Throttled: time.Since(queue.pausedUntil) < calmPeriod,
		Paused:    queue.pausedTotal - max(0, time.Until(queue.pausedUntil)),
	}
}

// Close hangs up without waiting for acks, and is safe to repeat. No hook or
// ack callback starts after it returns. It gives one that is running a second
// to finish and then returns regardless, because that one may be its caller.
func (c *Client) Close() {
	c.stop()
	select {
	case <-c.done:
	case <-time.After(callbackPatience):
		if running := c.owner.silence(); !running {
			<-c.done
		}
	}
}

func (c *Client) setAway(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.away = why
}
