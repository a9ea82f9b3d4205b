package feedtest

import (
	"net/http"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// Intercept has the instance ask fault about each table request, and notes the requests for TakeRequests.
// With nil, it spoils none.
func (b *Bench) Intercept(fault func(sim.Request) sim.Fault) {
	b.tap.SetFault(fault)
	b.Instance.Configure(func(o *sim.Options) { o.Fault = b.tap.Answer })
}

// FailRequest has the instance refuse only the nth table request from now, counted from 1.
// It returns a function that reports whether that request has come.
func (b *Bench) FailRequest(n int) (hasFailed func() bool) {
	failing := b.Instance.Stats().Requests + n
	b.Intercept(func(r sim.Request) sim.Fault {
		if r.N == failing {
			return sim.Status(http.StatusServiceUnavailable)
		}
		return nil
	})
	return func() bool { return b.Instance.Stats().Requests >= failing }
}

// TakeRequests returns those that Intercept has noted since the last call.
func (b *Bench) TakeRequests() []sim.Request { return b.tap.TakeRequests() }

// TakeCost returns how many requests Intercept has noted since the last call, and how many rows their answers had.
func (b *Bench) TakeCost() (requests, rows int) {
	for _, r := range b.TakeRequests() {
		requests++
		rows += r.Rows
	}
	return requests, rows
}
