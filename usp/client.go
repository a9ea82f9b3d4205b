// Package usp is a client for version 2 of LimaCharlie's Universal Sensor
// Protocol. It keeps each event until the cloud acknowledges it, and replays
// what lacks an ack on every new connection.
package usp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const redialInterval = 5 * time.Second

var errClosed = errors.New("the client is closed")

// Hooks are how a client reports. All of them are optional.
type Hooks struct {
	Logger *slog.Logger
	// Rejected receives the cloud's report that it has dropped some event. The
	// report does not say which, and acks cover the event all the same.
	Rejected func(reason string)
	// Refused receives ErrIdentity, ErrOptions or ErrProxyLogin, after which the client has stopped.
	Refused func(error)
}

// Status is how a client is doing.
type Status struct {
	Away      error         // why there is no connection, or nil
	Throttled bool          // the cloud has asked for a pause within the last minute
	Paused    time.Duration // the total of such pauses
}

// Client ships events to LimaCharlie. It is safe for concurrent use.
type Client struct {
	dialer *dialer
	hooks  Hooks
	log    *slog.Logger
	queue  *queue
	turn   chan struct{} // callers of Ship line up here, so that none is starved
	stop   context.CancelFunc
	done   chan struct{}
	err    error // why it stopped; set before done is closed

	resumed       time.Time // belongs to the sender
	saidThrottled time.Time // belongs to the receiver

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
		dialer: d, hooks: hooks, log: cmp.Or(hooks.Logger, slog.New(slog.DiscardHandler)),
		queue: newQueue(o.BufferOptions), turn: make(chan struct{}, 1),
		stop: stop, done: make(chan struct{}), away: errors.New("not yet connected"),
	}
	if uuid.Validate(string(o.Identity.InstallationKey)) != nil {
		c.log.Warn("client_options.identity.installation_key is not a UUID: LimaCharlie expects the key's UUID (its iid), and has refused the long base64 forms")
	}
	go func() {
		defer close(c.done)
		c.err = c.run(ctx)
		c.setAway(c.err)
		if ctx.Err() == nil && hooks.Refused != nil {
			hooks.Refused(c.err)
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
		if c.queue.add(batch{events, acked}) {
			return nil
		}
		select {
		case <-c.queue.roomy:
		case <-c.done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Status returns how the client is doing now.
func (c *Client) Status() Status {
	g := c.queue.gauge()
	c.mu.Lock()
	defer c.mu.Unlock()
	return Status{Away: c.away, Throttled: time.Since(g.pausedUntil) < calmPeriod, Paused: g.pausedTotal - max(0, time.Until(g.pausedUntil))}
}

// Close hangs up without waiting for acks. No hook or ack callback runs after
// it returns. It is safe to repeat.
func (c *Client) Close() {
	c.stop()
	<-c.done
}

// run keeps a connection open.
func (c *Client) run(ctx context.Context) error {
	c.log.Info("usp-client connecting")
	var saidAway time.Time
	fruitless := 0 // short connections in a row that brought no ack
	for {
		began, oldest := time.Now(), c.queue.gauge().first
		conn, answer, err := c.dialer.dial(ctx)
		if err == nil {
			c.log.Info("usp-client connected")
			c.setAway(nil)
			saidAway = time.Time{}
			c.queue.rewind()
			_ = c.obey(answer) // No verb that dial accepts ends a connection.
			err = c.serve(ctx, conn)
		}
		if ctx.Err() != nil {
			return errClosed
		}
		if errors.Is(err, ErrIdentity) || errors.Is(err, ErrOptions) {
			return err
		}
		if err := c.dialer.proxyLogins.Err(); err != nil {
			return fmt.Errorf("connect to LimaCharlie: %w", err)
		}

		wait := redialInterval
		switch {
		case errors.Is(err, errReconnect):
			c.log.Info("usp-client reconnecting, as LimaCharlie asked")
		case conn != nil:
			c.log.Warn("usp-client lost its connection; what lacks an ack will be sent again", "error", err, "from", c.queue.describeOldest())
		case time.Since(saidAway) >= time.Minute:
			saidAway = time.Now()
			c.log.Error("cannot reach LimaCharlie; reading waits, and nothing is dropped", "error", err)
		}
		if conn != nil {
			// Dial again at once, but do not spin on a cloud that only hangs up.
			if fruitless++; c.queue.gauge().first != oldest || time.Since(began) > redialInterval {
				fruitless = 0
			}
			wait = min(time.Duration(fruitless)*time.Second, redialInterval)
		}
		if !errors.Is(err, errReconnect) {
			c.setAway(err)
		}
		if when.Sleep(ctx, wait) != nil {
			return errClosed
		}
	}
}

func (c *Client) setAway(why error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.away = why
}
