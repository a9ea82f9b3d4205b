package e2e

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestRetryKeysSetTheAttemptsAndWaitsOfAPoll(t *testing.T) {
	t.Parallel()
	const s = time.Second
	for _, tt := range []struct {
		name   string
		fault  sim.Fault
		change func(*Config)
		waits  []time.Duration // jitter may take a fifth off each
	}{
		{"500", sim.Status(500), nil, []time.Duration{5 * s, 10 * s}},
		{"408", sim.Status(408), nil, []time.Duration{5 * s, 10 * s}},
		{"429", sim.Status(429), nil, []time.Duration{5 * s, 10 * s}},
		{"404", sim.Status(404), nil, nil},
		{"one attempt", sim.Status(503), func(c *Config) { c.MaxRetryAttempts = 1 }, nil},
		{"more attempts", sim.Status(503), func(c *Config) { c.MaxRetryAttempts = 6 }, []time.Duration{5 * s, 10 * s, 20 * s, 30 * s, 30 * s}},
		{"base delay", sim.Status(503), func(c *Config) { c.RetryBaseDelay = s }, []time.Duration{s, 2 * s}},
		{"base delay over the default cap", sim.Status(503), func(c *Config) { c.RetryBaseDelay = 50 * s }, []time.Duration{50 * s, 50 * s}},
		{"multiplier", sim.Status(503), func(c *Config) { c.RetryMultiplier = 4 }, []time.Duration{5 * s, 20 * s}},
		{"longest delay", sim.Status(503), func(c *Config) { c.MaxRetryDelay = 7 * s }, []time.Duration{5 * s, 7 * s}},
		{"listed status", sim.Status(404), func(c *Config) { c.RetryStatusCodes = []int{404} }, []time.Duration{5 * s, 10 * s}},
		{"unlisted status", sim.Status(503), func(c *Config) { c.RetryStatusCodes = []int{404} }, nil},
		{"202 needs no listing", sim.Status(202), func(c *Config) { c.RetryStatusCodes = []int{404} }, []time.Duration{5 * s, 10 * s}},
		{"Retry-After", sim.RateLimit(70 * s), nil, []time.Duration{70 * s, 70 * s}},
		{"Retry-After ignored", sim.RateLimit(70 * s), func(c *Config) { c.RetryHonorRetryAfter = new(false) }, []time.Duration{5 * s, 10 * s}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				if w.config.PollInterval = 5 * time.Minute; tt.change != nil {
					tt.change(&w.config)
				}
				rows := w.audit(3, time.Minute, s)
				w.spoil(func(sim.Request) sim.Fault { return tt.fault })
				w.start()
				w.pass(4 * time.Minute)
				requests := w.takeRequests()
				if len(requests) != len(tt.waits)+1 {
					w.Fatalf("got %d attempts, want %d", len(requests), len(tt.waits)+1)
				}
				for i, want := range tt.waits {
					if got := requests[i+1].Time.Sub(requests[i].Time); got > want || got < want*4/5 {
						w.Errorf("wait %d is %v, want %v", i+1, got, want)
					}
				}
				w.spoil(nil)
				w.pass(5 * time.Minute)
				w.expect("sys_audit", rows)
			})
		})
	}
}

func TestRetryAfterHoldsBackEveryFeed(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		signInBy(w, "basic")
		rows := w.audit(3, time.Minute, time.Second)
		w.spoil(func(sim.Request) sim.Fault { return sim.RateLimit(10 * time.Minute) })
		w.start()
		w.pass(10*time.Minute - time.Second)
		expect.Equal(w, "requests", len(w.takeRequests()), 1)
		w.spoil(nil)
		w.pass(time.Minute)
		expectInEveryFeed(w, rows)
	})
}
