package usp

import (
	"context"
	"log/slog"
	"sync"
)

// Hooks are how a client reports. All of them are optional. They run on the
// client's goroutines, so they should return soon. Any of them may call Close.
type Hooks struct {
	Logger *slog.Logger
	// Rejected receives the cloud's report that it has dropped some event. The
	// report does not say which, and acks cover the event all the same.
	Rejected func(reason string)
	// Refused receives ErrIdentity, ErrOptions or ErrProxyLogin, after which the
	// client has stopped.
	Refused func(error)
	// Replace receives an event that the cloud keeps refusing for its size, and
	// returns a small one to send instead. That one takes its sequence number,
	// and its ack is reported as the original's. It is not replaced in turn.
	//
	// If Replace is nil, or returns an event with no payload, nothing is dropped:
	// the client logs the cause and goes on trying, and later events wait.
	Replace func(Event) Event
}

// callbacks runs all of the owner's code: hooks, the logger and ack callbacks.
// So Close can tell that it may have been called from there.
type callbacks struct {
	hooks Hooks

	mu       sync.Mutex
	running  int
	silenced bool
}

// run calls f, unless the callbacks have been silenced.
func (c *callbacks) run(f func()) {
	if !c.enter() {
		return
	}
	defer c.leave()
	f()
}

func (c *callbacks) enter() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.silenced {
		return false
	}
	c.running++
	return true
}

func (c *callbacks) leave() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running--
}

// silence lets no further callback start, and reports whether one is still running.
func (c *callbacks) silence() (running bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.silenced = true
	return c.running > 0
}

func (c *callbacks) isSilenced() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.silenced
}

func (c *callbacks) log(level slog.Level, message string, attributes ...any) {
	if c.hooks.Logger != nil {
		c.run(func() { c.hooks.Logger.Log(context.Background(), level, message, attributes...) })
	}
}

func (c *callbacks) rejected(reason string) {
	if c.hooks.Rejected != nil {
		c.run(func() { c.hooks.Rejected(reason) })
	}
}

func (c *callbacks) refused(err error) {
	if c.hooks.Refused != nil {
		c.run(func() { c.hooks.Refused(err) })
	}
}

// replace returns the event to send instead of e, if the owner offers one.
func (c *callbacks) replace(e Event) (replacement Event, offered bool) {
	if c.hooks.Replace != nil {
		c.run(func() { replacement = c.hooks.Replace(e) })
	}
	return replacement, len(replacement.Payload) > 0
}
