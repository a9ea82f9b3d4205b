package servicenow

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/uspadapters/usp-adapters/internal/state"
)

const namespace = "lc_adapter"

// meters are an adapter's metrics, which docs/monitoring.md lists.
type meters struct {
	registry                                *prometheus.Registry
	read, acked, late, hidden, failed, gaps *prometheus.CounterVec
	requests                                *prometheus.CounterVec
	lateness, requestTime                   *prometheus.HistogramVec
	lastSuccess                             *prometheus.GaugeVec
	throttled                               prometheus.Counter
}

// feedMeters are those of one feed.
type feedMeters struct {
	read, acked, late, hidden, failedPolls prometheus.Counter
	gaps                                   *prometheus.CounterVec
	lateness                               prometheus.Observer
	lastSuccess                            prometheus.Gauge
}

func throttledBy(service string) prometheus.CounterOpts {
	return prometheus.CounterOpts{
		Namespace: namespace, Name: "throttled_seconds_total", Help: "Time for which a service has told the adapter to wait.",
		ConstLabels: prometheus.Labels{"by": service},
	}
}

func newMeters() *meters {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, append([]string{"feed"}, labels...))
	}
	histogram := func(name, help string, buckets ...float64) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, []string{"feed"})
	}
	return &meters{
		registry:    registry,
		read:        counter("records_read_total", "New records that were read and handed on."),
		acked:       counter("records_acknowledged_total", "Records that LimaCharlie has acknowledged."),
		late:        counter("late_rows_total", "Records that appeared after checkpoint_lag had passed."),
		hidden:      counter("hidden_rows_total", "Rows that the instance counted and ACLs withheld."),
		failed:      counter("failed_polls_total", "Polls that failed."),
		gaps:        counter("gaps_total", "Gap events: records may be gone for good.", "reason"),
		requests:    counter("requests_total", "Requests to ServiceNow, by HTTP status, or error if there was no answer.", "status"),
		lateness:    histogram("late_row_lateness_seconds", "The age of late rows when they were found.", 60, 300, 600, 900, 1800, 3600, 7200),
		requestTime: histogram("request_duration_seconds", "The time that requests to ServiceNow took.", 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
		lastSuccess: with.NewGaugeVec(prometheus.GaugeOpts{
			Namespace: namespace, Name: "last_success_timestamp_seconds", Help: "When a poll last succeeded, or 0.",
		}, []string{"feed"}),
		throttled: with.NewCounter(throttledBy("servicenow")),
	}
}

func (m *meters) feed(name string) feedMeters {
	f := feedMeters{
		read: m.read.WithLabelValues(name), acked: m.acked.WithLabelValues(name), late: m.late.WithLabelValues(name),
		hidden: m.hidden.WithLabelValues(name), failedPolls: m.failed.WithLabelValues(name),
		gaps:     m.gaps.MustCurryWith(prometheus.Labels{"feed": name}),
		lateness: m.lateness.WithLabelValues(name), lastSuccess: m.lastSuccess.WithLabelValues(name),
	}
	for _, reason := range []string{reasonRotated, reasonOversized, reasonRejected, state.ReasonSet, state.ReasonReset} {
		f.gaps.WithLabelValues(reason) // An alert on an increase needs the zero before it.
	}
	return f
}

func (m *meters) request(feed, status string, took time.Duration) {
	m.requests.WithLabelValues(feed, status).Inc()
	m.requestTime.WithLabelValues(feed).Observe(took.Seconds())
}

// measureLive adds the metrics that are read off the running adapter.
func (co *collector) measureLive() {
	with := promauto.With(co.client.meters.registry)
	for _, f := range co.positioned() {
		with.NewGaugeFunc(prometheus.GaugeOpts{
			Namespace: namespace, Name: "lag_seconds", Help: "How far the acknowledged position is behind the instance's clock.",
			ConstLabels: prometheus.Labels{"feed": f.Name},
		}, func() float64 {
			if f.vitals.read().absent {
				return 0
			}
			return f.lag().Seconds()
		})
	}
	if co.cloud != nil {
		with.NewCounterFunc(throttledBy("limacharlie"), func() float64 { return co.cloud.Status().Paused.Seconds() })
	}
}

func (co *collector) Metrics() prometheus.Collector { return co.client.meters.registry }
