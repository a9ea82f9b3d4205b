// Package memnet is an in-memory network for tests. A goroutine waiting on a
// real socket stops the fake clock of testing/synctest; one waiting here does not.
package memnet

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/network"
)

var (
	listeners sync.Map // host name to *listener
	lastHost  atomic.Int64
)

// Install makes network.Dial reach the hosts made by Serve, on any port, and
// real loopback addresses. It refuses all others. Call it once, from TestMain.
func Install() {
	dialSocket := network.Dial
	network.Dial = func(ctx context.Context, kind, address string) (net.Conn, error) {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		if network.IsLoopback(host) {
			return dialSocket(ctx, kind, address)
		}
		if l, ok := listeners.Load(host); ok {
			return l.(*listener).dial(ctx) //nolint:forcetypeassert // The map holds nothing else.
		}
		return nil, refused(addr(address))
	}
}

func refused(a addr) error {
	return &net.OpError{Op: "dial", Net: a.Network(), Addr: a, Err: syscall.ECONNREFUSED}
}

// Serve serves h on a new host and returns its URL. When the test ends it cuts
// every connection, hijacked ones too, and waits for the handlers to return.
// Call it inside the bubble that will dial it.
func Serve(t testing.TB, h http.Handler) string {
	return ServeAs(t, fmt.Sprintf("sim-%d.test", lastHost.Add(1)), h)
}

// ServeAs is Serve on a host of the caller's choice, which saved state can name.
func ServeAs(t testing.TB, host string, h http.Handler) string {
	l := newListener(addr(host + ":80"))
	listeners.Store(host, l)

	// A bubble's clock stops when its test returns, so whatever may be asleep
	// has to be waited for before then.
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			running.Add(1)
			defer running.Done()
			h.ServeHTTP(w, r)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				running.Add(1)
			case http.StateHijacked, http.StateClosed:
				running.Done()
			}
		},
	}
	running.Go(func() { _ = server.Serve(l) })
	t.Cleanup(func() {
		listeners.Delete(host)
		_ = l.Close()
		cancel()
		running.Wait()
	})
	return "http://" + host
}
