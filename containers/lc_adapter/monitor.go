package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/secret"
)

// monitor serves the health and metrics of a process's adapters.
type monitor struct {
	server   *http.Server // nil without healthcheck
	log      *slog.Logger
	adapters atomic.Pointer[[]watched]
}

type watched struct {
	adapter.Monitored
	name string // unique in the process
}

// listenAddress reads PORT or HOST:PORT. As for the vendor, nothing or 0 is off.
func listenAddress(setting string) (string, error) {
	if setting == "" || setting == "0" {
		return "", nil
	}
	if !strings.Contains(setting, ":") {
		setting = ":" + setting
	}
	_, port, err := net.SplitHostPort(setting)
	if _, errPort := strconv.ParseUint(port, 10, 16); err != nil || errPort != nil {
		return "", errors.New("must be a port, such as 8080, or a host and port, such as 127.0.0.1:8080")
	}
	return setting, nil
}

func listen(ctx context.Context, setting string, log *slog.Logger) (*monitor, error) {
	m := &monitor{log: log}
	resolved, err := secret.Resolve(ctx, map[string]string{"healthcheck": setting}, secret.Organization{})
	if err != nil {
		return nil, err
	}
	address, err := listenAddress(resolved["healthcheck"])
	if err != nil {
		return nil, usagef("healthcheck: %w", err)
	} else if address == "" {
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

func (m *monitor) close() {
	if m.server != nil {
		_ = m.server.Close()
	}
}

// watch replaces the adapters, which must have been started.
func (m *monitor) watch(instances ...adapter.Instance) {
	var all []watched
	uses := map[string]int{}
	for _, in := range instances {
		if monitored, ok := in.(adapter.Monitored); ok {
			name := monitored.Health().Name
			if uses[name]++; uses[name] > 1 {
				m.log.Warn("two adapters have the same name, so logs cannot tell them apart and metrics number them; set name on each", "adapter", name)
				name = fmt.Sprintf("%s#%d", name, uses[name])
			}
			all = append(all, watched{monitored, name})
		}
	}
	m.adapters.Store(&all)
}

func (m *monitor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer := struct {
		Status  string   `json:"status"`
		Reasons []string `json:"reasons,omitempty"`
	}{Status: "ok"}
	var adapters []watched
	if stored := m.adapters.Load(); stored != nil {
		adapters = *stored
	} else if r.URL.Path == "/readyz" {
		answer.Reasons = []string{"starting"}
	}

	switch r.URL.Path {
	case "/metrics":
		registry := prometheus.NewRegistry()
		for _, a := range adapters {
			named := prometheus.WrapRegistererWith(prometheus.Labels{"name": a.name}, registry)
			ready := prometheus.NewGauge(prometheus.GaugeOpts{Name: "lc_adapter_ready", Help: "1 if /readyz has no reason against this adapter."})
			if len(a.Health().Troubles) == 0 {
				ready.Set(1)
			}
			if err := errors.Join(named.Register(a.Metrics()), named.Register(ready)); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
				return
			}
		}
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(w, r)
		return
	case "/readyz":
		for _, a := range adapters {
			for _, trouble := range a.Health().Troubles {
				answer.Reasons = append(answer.Reasons, a.name+": "+trouble)
			}
		}
	}
	// Any other path says only that the process is up, as the vendor's does.
	w.Header().Set("Content-Type", "application/json")
	if len(answer.Reasons) > 0 {
		answer.Status = "unready"
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.MarshalWrite(w, answer, jsontext.AllowInvalidUTF8(true)) // The caller may have gone.
}
