package servicenow

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// gate decides when a request may go. Requests pass in the order in which they
// came, so a feed with a backlog cannot starve another.
type gate struct {
	// Each slot has its own cookies. Returning them saves the instance a new
	// HTTP session a request, but one session runs one request at a time.
	slots chan *http.Client
	// Until a login has succeeded, and after one has failed, requests go
	// singly, because five failures lock the account.
	// After a lull the password may have changed, so only a few go at once.
	single, few chan struct{}

	mu        sync.Mutex
	trustedAt time.Time // zero after a failed login
	heldUntil time.Time
}

func newGate(slots int, transport http.RoundTripper) *gate {
	g := &gate{slots: make(chan *http.Client, slots), single: make(chan struct{}, 1), few: make(chan struct{}, maxFailedLogins)}
	for range slots {
		slot := network.Client(transport)
		slot.Jar, _ = cookiejar.New(nil) // It never fails.
		g.slots <- slot
	}
	return g
}

// pass calls send when a request may go.
func (g *gate) pass(ctx context.Context, send func(*http.Client) error) error {
	var slot *http.Client
	select {
	case slot = <-g.slots:
		defer func() { g.slots <- slot }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	var held chan struct{}
	take := func(permits chan struct{}) {
		if held != nil {
			<-held
			held = nil
		}
		if permits != nil {
			select {
			case permits <- struct{}{}:
				held = permits
			case <-ctx.Done():
			}
		}
	}
	defer take(nil)
	for ctx.Err() == nil {
		switch needed, wait := g.terms(); {
		case wait > 0:
			_ = when.Sleep(ctx, wait)
		case needed != held:
			take(needed)
		default:
			return send(slot)
		}
	}
	return context.Cause(ctx)
}

// terms returns the permit, if any, that a request needs now, and how long it must wait.
func (g *gate) terms() (permits chan struct{}, wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.trustedAt.IsZero() {
		permits = g.single
	} else if time.Since(g.trustedAt) > 250*time.Millisecond {
		permits = g.few
	}
	return permits, time.Until(g.heldUntil)
}

func (g *gate) trust(trusted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.trustedAt = (time.Time{}); trusted {
		g.trustedAt = time.Now()
	}
}

// hold keeps every request back for d, and returns the wait that this adds.
func (g *gate) hold(d time.Duration) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	added := max(0, d-max(0, time.Until(g.heldUntil)))
	if added > 0 {
		g.heldUntil = time.Now().Add(d)
	}
	return added
}
