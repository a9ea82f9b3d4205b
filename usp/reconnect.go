package usp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const redialInterval = 5 * time.Second

// run keeps a connection open until the client is closed or refused for good.
func (c *Client) run(ctx context.Context) error {
	c.owner.log(slog.LevelInfo, "usp-client connecting")
	for {
		wait, err := c.connectOnce(ctx)
		if err != nil {
			return err
		}
		if when.Sleep(ctx, wait) != nil {
			return errClosed
		}
	}
}

// connectOnce dials, and uses the connection until it ends. It returns how long
// to wait before the next one, or the error with which the client stops.
func (c *Client) connectOnce(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	oldest := c.queue.snapshot().first
	conn, answer, err := c.dialer.dial(ctx)
	if err != nil {
		return redialInterval, c.dialFailed(ctx, err)
	}

	c.owner.log(slog.LevelInfo, "usp-client connected")
	c.setAway(nil)
	c.awayLog = logLimiter{}
	c.queue.rewind()
	_ = c.handleControl(answer) // No verb that dial accepts ends a connection.
	err = c.serve(ctx, conn)
	switch {
	case ctx.Err() != nil:
		return 0, errClosed
	case errors.Is(err, errReconnect):
		c.owner.log(slog.LevelInfo, "usp-client reconnecting, as LimaCharlie asked")
	default:
		c.owner.log(slog.LevelWarn, "usp-client lost its connection; what lacks an ack will be sent again", "error", err, "from", c.queue.describeOldest())
		c.setAway(err)
	}

	// Dial again at once, but do not spin on a cloud that only hangs up.
	replaced := errors.Is(err, errTooLarge) && c.handleOversize()
	if replaced || c.queue.snapshot().first != oldest || time.Since(began) > redialInterval {
		c.idleHangUps = 0
	} else {
		c.idleHangUps++
	}
	return min(time.Duration(c.idleHangUps)*time.Second, redialInterval), nil
}

// dialFailed reports a failure to connect. It returns nil if another try is worthwhile.
func (c *Client) dialFailed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errClosed
	}
	if errors.Is(err, ErrIdentity) || errors.Is(err, ErrOptions) {
		return err
	}
	if err := c.dialer.proxyLogins.Err(); err != nil {
		return fmt.Errorf("connect to LimaCharlie: %w", err)
	}
	if c.awayLog.allow() {
		c.owner.log(slog.LevelError, "cannot reach LimaCharlie; reading waits, and nothing is dropped", "error", err)
	}
	c.setAway(err)
	return nil
}

// logLimiter lets a recurring line be logged once a minute.
type logLimiter struct{ last time.Time }

func (l *logLimiter) allow() bool {
	if time.Since(l.last) < time.Minute {
		return false
	}
	l.last = time.Now()
	return true
}
