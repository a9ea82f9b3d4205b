package usp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	pingInterval = 30 * time.Second
	silenceLimit = 5 * time.Minute
	ackLimit     = 10 * time.Minute // for a cloud that answers pings and nothing else
	longestPause = 24 * time.Hour

	// overThroughput starts the error with which the cloud hangs up on a client
	// that is too fast. It does not say for how long to stay away.
	overThroughput  = "over throughput"
	throughputPause = 15 * time.Second
)

var errReconnect = errors.New("LimaCharlie asked for a new connection")

// serve uses one connection until it fails or ctx ends, and says why.
func (c *Client) serve(ctx context.Context, conn *conn) error {
	session, end := context.WithCancelCause(ctx)
	var tasks sync.WaitGroup
	tasks.Go(func() { end(c.receive(conn)) })
	tasks.Go(func() { end(c.watchLiveness(session, conn)) })
	end(c.send(session, conn)) // It returns first, so that no data follows the close frame.
	if ctx.Err() != nil || errors.Is(context.Cause(session), errReconnect) {
		conn.close()
	} else {
		conn.drop()
	}
	tasks.Wait()
	return context.Cause(session)
}

// send writes whatever the queue allows, many frames to a system call.
func (c *Client) send(ctx context.Context, conn *conn) error {
	var next chunk
	compress := c.compressor()
	for {
		next.data = reusable(next.data)
		c.queue.take(&next)
		if len(next.ends) == 0 {
			if err := c.awaitSendable(ctx); err != nil {
				return err
			}
			continue
		}
		if err := conn.write(ctx, next, compress); err != nil {
			return err
		}
	}
}

func (c *Client) awaitSendable(ctx context.Context) error {
	var resume <-chan time.Time
	if until := c.queue.snapshot().pausedUntil; until.After(c.resumed) {
		resume = time.After(time.Until(until))
	}
	select {
	case <-c.queue.sendable:
	case <-resume:
		c.resumed = time.Now()
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

// compressor returns the function that turns a message into a frame's payload:
// its gzip under is_compressed. The payload is valid until the next call.
func (c *Client) compressor() func(message []byte) []byte {
	if !c.dialer.options.IsCompressed {
		return func(message []byte) []byte { return message }
	}
	var frame bytes.Buffer
	z, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // Only a bad level fails.
	return func(message []byte) []byte {
		frame.Reset()
		z.Reset(&frame)
		_, _ = z.Write(message) // Writing to a buffer cannot fail.
		_ = z.Close()
		return frame.Bytes()
	}
}

// receive handles the cloud's control messages until the connection is closed.
func (c *Client) receive(conn *conn) error {
	blamedSize := false // by an error report that no ack has followed
	for {
		message, err := conn.read(context.Background()) // Cancelling a read would rule out a clean close.
		if err != nil {
			if blamedSize || closedForSize(err) {
				return fmt.Errorf("%w: %w", errTooLarge, err)
			}
			return err
		}
		switch message.Verb {
		case verbError:
			blamedSize = saysTooLarge.MatchString(message.Error)
		case verbAck:
			blamedSize = false
		}
		if err := c.handleControl(message); err != nil {
			return err
		}
	}
}

func (c *Client) handleControl(message control) error {
	switch message.Verb {
	case verbReady:
	case verbAck:
		for _, b := range c.queue.release(message.Seq) {
			c.owner.run(func() { b.acked(len(b.events)) })
		}
	case verbFlow:
		c.queue.resize(message.Window)
	case verbBackOff:
		seconds := min(max(message.Seconds, 0), longestPause.Seconds())
		c.backOff(time.Duration(seconds * float64(time.Second)))
	case verbReconnect:
		return errReconnect
	case verbError:
		text := c.dialer.maskKey(message.Error)
		c.owner.log(slog.LevelError, "LimaCharlie reported an error", "error", fmt.Sprintf("%.500s", text))
		if strings.Contains(text, overThroughput) {
			c.backOff(throughputPause)
		} else {
			c.owner.rejected(text)
		}
	default:
		c.owner.log(slog.LevelWarn, "ignoring a control message that this client does not know", "verb", fmt.Sprintf("%.50s", message.Verb))
	}
	return nil
}

func (c *Client) backOff(d time.Duration) {
	total := c.queue.pause(d)
	if c.throttleLog.allow() {
		c.owner.log(slog.LevelWarn, fmt.Sprintf("backing off %.0f seconds: LimaCharlie is the bottleneck, so reading waits and nothing is dropped; "+
			"if this lasts, collect less or raise the organization's quota", d.Seconds()), "paused_in_all", when.Short(total.Round(time.Second)))
	}
}

// watchLiveness pings, and returns when the cloud seems to be gone. A busy cloud may
// leave pings unanswered, so any sign of life will do.
func (c *Client) watchLiveness(ctx context.Context, conn *conn) error {
	limit := cmp.Or(c.dialer.options.LivenessTimeout, silenceLimit)
	interval := min(pingInterval, limit/3)
	tick := time.NewTicker(interval)
	defer tick.Stop()
	silence := time.NewTimer(limit)
	defer silence.Stop()
	var pings sync.WaitGroup
	defer pings.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	var oldest uint64 // the first event that lacked an ack at the last sign of progress
	progressed := time.Now()
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-conn.alive:
			silence.Reset(limit)
		case <-silence.C:
			return fmt.Errorf("LimaCharlie has been silent for %s", when.Short(limit))
		case now := <-tick.C:
			queue := c.queue.snapshot()
			if !queue.inFlight || queue.first != oldest || now.Before(queue.pausedUntil) {
				oldest, progressed = queue.first, now
			} else if now.Sub(progressed) >= ackLimit {
				return fmt.Errorf("LimaCharlie has acknowledged nothing for %s", when.Short(ackLimit))
			}
			pings.Go(func() {
				waiting, cancel := context.WithTimeout(ctx, interval)
				defer cancel()
				_ = conn.ws.Ping(waiting) // The pong counts through conn.alive.
			})
		}
	}
}
