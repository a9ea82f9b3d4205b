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
	single chan struct{}

	mu        sync.Mutex
	trusted   bool
	heldUntil time.Time
}

func newGate(slots int, transport http.RoundTripper) *gate {
	g := &gate{slots: make(chan *http.Client, slots), single: make(chan struct{}, 1)}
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
	alone := false
	defer func() {
		if alone {
			<-g.single
		}
	}()
	for ctx.Err() == nil {
		g.mu.Lock()
		trusted, wait := g.trusted, time.Until(g.heldUntil)
		g.mu.Unlock()
		switch {
		case wait > 0:
			_ = when.Sleep(ctx, wait)
		case trusted && alone:
			<-g.single
			alone = false
		case trusted || alone:
			return send(slot)
		default:
			select {
			case g.single <- struct{}{}:
				alone = true
			case <-ctx.Done():
			}
		}
	}
	return context.Cause(ctx)
}

func (g *gate) trust(trusted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.trusted = trusted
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
