// Package metrics keeps an adapter's Prometheus metrics, which docs/monitoring.md lists.
package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const namespace = "lc_adapter"

// Adapter is the metrics of one adapter. They lack the label that names it, which the binary adds.
type Adapter struct {
	registry *prometheus.Registry

	read       *prometheus.CounterVec
	acked      *prometheus.CounterVec
	late       *prometheus.CounterVec
	hidden     *prometheus.CounterVec
	failed     *prometheus.CounterVec
	gaps       *prometheus.CounterVec
	mismatches *prometheus.CounterVec
	requests   *prometheus.CounterVec

	lateness    *prometheus.HistogramVec
	requestTime *prometheus.HistogramVec

	lastSuccess *prometheus.GaugeVec
	lastRecheck *prometheus.GaugeVec

	throttled prometheus.Counter
}

// Feed is the metrics of one feed.
type Feed struct {
	Read        prometheus.Counter
	Acked       prometheus.Counter
	Late        prometheus.Counter
	Hidden      prometheus.Counter
	FailedPolls prometheus.Counter
	Gaps        *prometheus.CounterVec // by reason
	Mismatches  *prometheus.CounterVec // by reason
	Lateness    prometheus.Observer
	LastSuccess prometheus.Gauge
}

// New returns metrics that have no feed yet.
func New() *Adapter {
	registry := prometheus.NewRegistry()
	with := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		options := prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}
		return with.NewCounterVec(options, append([]string{"feed"}, labels...))
	}
	histogram := func(name, help string, buckets ...float64) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}
		return with.NewHistogramVec(options, []string{"feed"})
	}
	gauge := func(name, help string) *prometheus.GaugeVec {
		options := prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help}
		return with.NewGaugeVec(options, []string{"feed"})
	}
	return &Adapter{
		registry: registry,
		read:     counter("records_read_total", "New records that were read and handed on."),
		acked:    counter("records_acknowledged_total", "Records that LimaCharlie has acknowledged."),
		late:     counter("late_rows_total", "Records that appeared after checkpoint_lag had passed."),
		hidden:   counter("hidden_rows_total", "Rows that the instance counted and ACLs withheld."),
		failed:   counter("failed_polls_total", "Polls that failed."),
		gaps:     counter("gaps_total", "Gap events: records may be gone for good.", "reason"),
		mismatches: counter("mismatched_rows_total",
			"Rows in mismatch events: the instance no longer agrees with what was delivered.", "reason"),
		requests: counter("requests_total",
			"Requests to ServiceNow, by HTTP status, or error if there was no answer.", "status"),
		lateness: histogram("late_row_lateness_seconds",
			"The age of late rows when they were found.", 60, 300, 600, 900, 1800, 3600, 7200),
		requestTime: histogram("request_duration_seconds",
			"The time that requests to ServiceNow took.", 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60),
		lastSuccess: gauge("last_success_timestamp_seconds", "When a poll last succeeded, or 0."),
		lastRecheck: gauge("last_recheck_timestamp_seconds",
			"When a recheck, or a watch's full comparison, last finished, or 0."),
		throttled: with.NewCounter(throttledBy("servicenow")),
	}
}

func throttledBy(cause string) prometheus.CounterOpts {
	return prometheus.CounterOpts{
		Namespace:   namespace,
		Name:        "throttled_seconds_total",
		Help:        "Time for which a service or the budget has made the adapter wait.",
		ConstLabels: prometheus.Labels{"by": cause},
	}
}

// Collector returns all the metrics.
func (a *Adapter) Collector() prometheus.Collector { return a.registry }

// Feed returns the metrics of a feed. The counter of each reason starts at zero, so that an alert on an increase
// sees the first one.
func (a *Adapter) Feed(name string, gapReasons, mismatchReasons []string) Feed {
	label := prometheus.Labels{"feed": name}
	f := Feed{
		Read:        a.read.With(label),
		Acked:       a.acked.With(label),
		Late:        a.late.With(label),
		Hidden:      a.hidden.With(label),
		FailedPolls: a.failed.With(label),
		Gaps:        a.gaps.MustCurryWith(label),
		Mismatches:  a.mismatches.MustCurryWith(label),
		Lateness:    a.lateness.With(label),
		LastSuccess: a.lastSuccess.With(label),
	}
	for _, reason := range gapReasons {
		f.Gaps.WithLabelValues(reason)
	}
	for _, reason := range mismatchReasons {
		f.Mismatches.WithLabelValues(reason)
	}
	return f
}

// LastRecheck returns the gauge of a feed that rechecks or compares.
func (a *Adapter) LastRecheck(feed string) prometheus.Gauge {
	return a.lastRecheck.WithLabelValues(feed)
}

// Requested counts one exchange with the instance.
func (a *Adapter) Requested(feed, status string, took time.Duration) {
	a.requests.WithLabelValues(feed, status).Inc()
	a.requestTime.WithLabelValues(feed).Observe(took.Seconds())
}

// Throttled counts a wait that the instance has asked for.
func (a *Adapter) Throttled(wait time.Duration) { a.throttled.Add(wait.Seconds()) }

// MeasureWaits adds the total of the waits for some other cause, which is read when it is scraped.
func (a *Adapter) MeasureWaits(cause string, total func() time.Duration) {
	promauto.With(a.registry).NewCounterFunc(throttledBy(cause), func() float64 { return total().Seconds() })
}

// MeasureLag adds a feed's lag, which is read when it is scraped.
func (a *Adapter) MeasureLag(feed string, lag func() time.Duration) {
	promauto.With(a.registry).NewGaugeFunc(prometheus.GaugeOpts{
		Namespace:   namespace,
		Name:        "lag_seconds",
		Help:        "How far the acknowledged position is behind the instance's clock.",
		ConstLabels: prometheus.Labels{"feed": feed},
	}, func() float64 { return lag().Seconds() })
}
