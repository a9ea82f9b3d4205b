// Package monitor takes a process's running adapters, and serves their health
// and metrics over HTTP.
package monitor

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/version"
)

// Monitor knows how the adapters of a process are doing.
type Monitor struct {
	server   *http.Server // nil without an address
	log      *slog.Logger
	adapters atomic.Pointer[[]watched] // nil until they have started
}

type watched struct {
	adapter.Monitored
	name string // unique in the process
}

// Listen returns a monitor that serves on the address, unless that is empty.
func Listen(address string, log *slog.Logger) (*Monitor, error) {
	m := &Monitor{log: log}
	if address == "" {
		return m, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("healthcheck: %w; free the port or choose another", err)
	}
	m.server = &http.Server{Handler: m, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	go func() { _ = m.server.Serve(listener) }() // It returns once the server is closed.
	log.Info("serving health and metrics", "address", listener.Addr().String())
	return m, nil
}

// Close stops serving.
func (m *Monitor) Close() {
	if m.server != nil {
		_ = m.server.Close()
	}
}

// Watch replaces the adapters, which must have been started.
func (m *Monitor) Watch(instances ...adapter.Instance) {
	var all []watched
	uses := map[string]int{}
	for _, instance := range instances {
		monitored, ok := instance.(adapter.Monitored)
		if !ok {
			continue
		}
		name := monitored.Health().Name
		uses[name]++
		if uses[name] > 1 {
			m.log.Warn("two adapters have the same name, so logs cannot tell them apart and metrics number them; "+
				"set name on each", "adapter", name)
			name = fmt.Sprintf("%s#%d", name, uses[name])
		}
		all = append(all, watched{Monitored: monitored, name: name})
	}
	m.adapters.Store(&all)
}

func (m *Monitor) current() (adapters []watched, started bool) {
	stored := m.adapters.Load()
	if stored == nil {
		return nil, false
	}
	return *stored, true
}

// Progress returns how far the runs that have an end have come, from 0 to 1, if there are any.
func (m *Monitor) Progress() (share float64, ok bool) {
	adapters, _ := m.current()
	sum, runs := 0.0, 0.0
	for _, a := range adapters {
		if progress := a.Health().Progress; progress != nil {
			sum += *progress
			runs++
		}
	}
	return sum / max(runs, 1), runs > 0
}

func (m *Monitor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/metrics":
		m.serveMetrics(w, r)
	case "/readyz":
		serveStatus(w, m.readiness())
	default: // Any other path says only that the process is up, as the vendor's does.
		serveStatus(w, readiness{})
	}
}

// readiness is the body of /readyz.
type readiness struct {
	Status  string   `json:"status"`
	Reasons []string `json:"reasons,omitempty"` // why it is not ready
	Notes   []string `json:"notes,omitempty"`   // such as a feed that is catching up
}

func (m *Monitor) readiness() (answer readiness) {
	adapters, started := m.current()
	if !started {
		return readiness{Reasons: []string{"starting"}}
	}
	for _, a := range adapters {
		health := a.Health()
		for _, trouble := range health.Troubles {
			answer.Reasons = append(answer.Reasons, a.name+": "+trouble)
		}
		for _, note := range health.Notes {
			answer.Notes = append(answer.Notes, a.name+": "+note)
		}
	}
	return answer
}

func serveStatus(w http.ResponseWriter, answer readiness) {
	answer.Status = "ok"
	w.Header().Set("Content-Type", "application/json")
	if len(answer.Reasons) > 0 {
		answer.Status = "unready"
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.MarshalWrite(w, answer, jsontext.AllowInvalidUTF8(true)) // The caller may have gone.
}

func (m *Monitor) serveMetrics(w http.ResponseWriter, r *http.Request) {
	registry := prometheus.NewRegistry()
	adapters, _ := m.current()
	for _, a := range adapters {
		named := prometheus.WrapRegistererWith(prometheus.Labels{"name": a.name}, registry)
		ready := prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "lc_adapter_ready",
			Help: "1 if /readyz has no reason against this adapter.",
		})
		if len(a.Health().Troubles) == 0 {
			ready.Set(1)
		}
		build := prometheus.NewGauge(prometheus.GaugeOpts{
			Name:        "lc_adapter_build_info",
			Help:        "Always 1. The label version is that of the binary.",
			ConstLabels: prometheus.Labels{"version": version.String()},
		})
		build.Set(1)
		if err := errors.Join(named.Register(a.Metrics()), named.Register(ready), named.Register(build)); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
	}
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}
