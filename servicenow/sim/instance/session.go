package instance

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	apiThreads = 4
	apiQueue   = 50 // overflow is answered with 429

	// A session runs one request at a time. Others get 202 once this many are
	// waiting, or once the running one has taken this long.
	sessionQueue    = 11
	sessionPatience = 120 * time.Second

	sessionCookie = "JSESSIONID"
)

// session returns the gate of the session that r's cookie names. Failing that
// it starts a session and returns nil, since nobody else can be in it yet.
func (in *Instance) session(w http.ResponseWriter, r *http.Request) *gate {
	in.mu.Lock()
	defer in.mu.Unlock()
	if n := sessionNumber(r); 0 < n && n <= in.stats.Sessions {
		if in.sessions[n] == nil {
			in.sessions[n] = newGate(1, sessionQueue)
		}
		return in.sessions[n]
	}
	in.stats.Sessions++
	if in.options.SessionsKeepRoles {
		in.sessionRoles[in.stats.Sessions] = in.options.roles().clone()
	}
	http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: fmt.Sprintf("%032d", in.stats.Sessions), Path: "/", HttpOnly: true})
	return nil
}

// sessionNumber returns the session that r's cookie names, or 0.
func sessionNumber(r *http.Request) int {
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return 0
	}
	n, _ := strconv.Atoi(cookie.Value)
	return n
}

// gate admits a few requests at a time and queues a few more.
type gate struct {
	inside    chan struct{}
	admitted  chan struct{} // inside or queued
	lastEntry atomic.Int64  // Unix nanoseconds
}

func newGate(width, queue int) *gate {
	return &gate{inside: make(chan struct{}, width), admitted: make(chan struct{}, width+queue)}
}

// enter fails if the queue is full or the client gives up.
func (g *gate) enter(ctx context.Context) bool {
	select {
	case g.admitted <- struct{}{}:
	default:
		return false
	}
	select {
	case g.inside <- struct{}{}:
		g.lastEntry.Store(time.Now().UnixNano())
		return true
	case <-ctx.Done():
		<-g.admitted
		return false
	}
}

func (g *gate) leave() {
	g.lastEntry.Store(0)
	<-g.inside
	<-g.admitted
}

// heldFor is how long the request inside a gate of width one has been there.
func (g *gate) heldFor() time.Duration {
	if entry := g.lastEntry.Load(); entry != 0 {
		return time.Since(time.Unix(0, entry))
	}
	return 0
}
