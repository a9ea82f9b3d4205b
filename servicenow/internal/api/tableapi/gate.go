package tableapi

import (
	"context"
	"net/http"
	"net/http/cookiejar"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// sessionLife is how long cookies are kept. An HTTP session may keep the roles
// that the account had when it began, so a new grant needs a new session.
const sessionLife = 5 * time.Minute

// slot is the right to make one request at a time. Each has its own cookies.
// Returning them saves the instance a new HTTP session a request, but one
// session runs one request at a time.
type slot struct {
	session    *http.Client
	began      time.Time
	generation int
}

// gate decides when a request may go.
type gate struct {
	slots  *slotQueue
	budget *Budget
	// Until a login has succeeded, and after one has failed, requests go
	// singly, because five failures lock the account.
	// After a lull the password may have changed, so only a few go at once.
	single, few chan struct{}

	mu         sync.Mutex
	trustedAt  time.Time // zero after a failed login
	heldUntil  time.Time
	generation int // of sessions
}

func newGate(slots int, transport http.RoundTripper, budget *Budget) *gate {
	g := &gate{
		slots:  &slotQueue{},
		budget: budget,
		single: make(chan struct{}, 1),
		few:    make(chan struct{}, MaxFailedLogins),
	}
	for range slots {
		g.slots.release(&slot{session: network.Client(transport)})
	}
	return g
}

// pass calls send when a request may go.
func (g *gate) pass(ctx context.Context, send func(*http.Client) error) error {
	slot, err := g.slots.acquire(ctx)
	if err != nil {
		return err
	}
	defer g.slots.release(slot)
	var held permit
	defer held.release()
	for ctx.Err() == nil {
		needed, wait := g.terms()
		wait = max(wait, g.budget.delay(false))
		switch {
		case wait > 0:
			_ = when.Sleep(ctx, wait)
		case needed != held.of:
			held.release()
			held.acquire(ctx, needed)
		default:
			return send(g.freshSession(slot))
		}
	}
	return context.Cause(ctx)
}

// permit is a place in one of the gate's channels, or in none.
type permit struct{ of chan struct{} }

func (p *permit) acquire(ctx context.Context, permits chan struct{}) {
	if permits == nil {
		return
	}
	select {
	case permits <- struct{}{}:
		p.of = permits
	case <-ctx.Done():
	}
}

func (p *permit) release() {
	if p.of != nil {
		<-p.of
		p.of = nil
	}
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

// freshSession returns the slot's session, without its cookies if they are stale.
func (g *gate) freshSession(s *slot) *http.Client {
	g.mu.Lock()
	defer g.mu.Unlock()
	if s.generation != g.generation || time.Since(s.began) >= sessionLife {
		s.session.Jar, _ = cookiejar.New(nil) // It never fails.
		s.generation, s.began = g.generation, time.Now()
	}
	return s.session
}

// endSessions makes every slot drop its cookies before its next request.
func (g *gate) endSessions() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.generation++
}

func (g *gate) trust(trusted bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.trustedAt = time.Time{}
	if trusted {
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
