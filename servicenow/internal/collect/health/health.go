// Package health works out how an adapter is doing, from what its running feeds report.
// It serves the log, the readiness probe, the metrics and the heartbeat.
package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/metrics"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// Monitor looks at the feeds of one running adapter.
type Monitor struct {
	Adapter   string
	Feeds     []*Feed
	Clock     *clock.Clock
	Budget    *tableapi.Budget
	Cloud     *usp.Client // nil unless that is the sink
	Enricher  Enricher    // nil if nothing is looked up
	HasPreset bool
	Tier      int
}

// Enricher is what a Monitor asks about lookups and the baseline.
type Enricher interface {
	RefusedTables() []string
	DaysToLearn() int
}

// coverage is what the adapter can see now. A feed that waits for its first poll counts as read.
func (m *Monitor) coverage() coverage.Coverage {
	c := coverage.Coverage{HasPreset: m.HasPreset, Tier: m.Tier}
	if m.Enricher != nil {
		c.RefusedLookups = m.Enricher.RefusedTables()
	}
	if m.HasPreset {
		c.DaysToLearn = m.Enricher.DaysToLearn()
	}
	for _, f := range m.Feeds {
		s := f.read()
		if s.isAbsent || reader.IsRefusal(s.err) || s.failures >= FailedPollsAllowed || m.isTableRefusedSincePoll(f) {
			c.Unread = append(c.Unread, f.Name)
		} else {
			c.Read = append(c.Read, f.Name)
		}
		c.AddUnreadColumns(f.Table, s.unreadColumns)
	}
	return c
}

// isTableRefusedSincePoll reports whether another feed has lost access to f's table, and f has not polled since.
func (m *Monitor) isTableRefusedSincePoll(f *Feed) bool {
	succeededAt := f.read().succeededAt
	return slices.ContainsFunc(m.Feeds, func(other *Feed) bool {
		if other.Table != f.Table {
			return false
		}
		s := other.read()
		return tableapi.Is(s.err, tableapi.Forbidden) && s.failingSince.After(succeededAt)
	})
}

// AllAbsent reports whether the instance has none of the feeds' tables.
func (m *Monitor) AllAbsent() bool {
	return !slices.ContainsFunc(m.Feeds, func(f *Feed) bool { return !f.read().isAbsent })
}

// Report adds to h what is wrong with the cloud or a feed.
func (m *Monitor) Report(h *adapter.Health) {
	trouble := func(format string, args ...any) { h.Troubles = append(h.Troubles, fmt.Sprintf(format, args...)) }
	if m.Cloud != nil && m.Cloud.Status().Away != nil {
		trouble("LimaCharlie is away: %v", m.Cloud.Status().Away)
	}
	if m.AllAbsent() {
		trouble(plan.NoTables)
	}
	if refused := m.describeRefusals(); refused != "" {
		trouble("%s", refused)
	}
	if c := m.coverage(); c.HasPreset || c.HasGaps() {
		h.Notes = append(h.Notes, "coverage: "+c.String())
	}
	for _, f := range m.Feeds {
		s := f.read()
		d, isBehind := m.delayOf(f)
		switch {
		case reader.IsRefusal(s.err): // It has been told.
		case s.failures >= FailedPollsAllowed:
			trouble("feed %q has failed %d polls in a row: %v", f.Name, s.failures, s.err)
		case isBehind && s.losing >= losingSamples:
			trouble("feed %q %s", f.Name, d)
		case isBehind:
			h.Notes = append(h.Notes, fmt.Sprintf("feed %q %s", f.Name, d))
		}
		if s.recheckErr != nil {
			h.Notes = append(h.Notes, fmt.Sprintf("feed %q: %s", f.Name, reader.Brief(s.recheckErr)))
		}
	}
}

// describeRefusals gives one line to all the feeds that the instance refuses, or "" if there are none.
func (m *Monitor) describeRefusals() string {
	const maxNamed = 3
	var names, tables []string
	var first error
	for _, f := range m.Feeds {
		if err := f.read().err; reader.IsRefusal(err) {
			names = append(names, f.Name)
			tables = append(tables, f.Table)
			first = cmp.Or(first, err)
		}
	}
	switch len(names) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("feed %q is refused: %s", names[0], reader.Brief(first))
	}
	return fmt.Sprintf("%d feeds are refused, which read %s; lc_adapter check gives the fixes",
		len(names), report.Some(distinct.Sorted(tables), maxNamed))
}

// Progress is the share of a run's time range that has been acknowledged. It is nil if no feed has one.
func (m *Monitor) Progress() *float64 {
	tails := slices.DeleteFunc(slices.Clone(m.Feeds), func(f *Feed) bool { return f.TimeField == "" })
	if len(tails) == 0 {
		return nil
	}
	sum := 0.0
	for _, f := range tails {
		s := f.read()
		hasEnd := s.run.To != 0
		switch {
		case s.isAbsent || (hasEnd && s.run.IsEmpty()): // It has nothing to read, so it is done.
			sum++
		case hasEnd:
			acknowledged := f.Ledger.Position().Head - s.run.From
			sum += float64(acknowledged) / float64(s.run.Width())
		}
	}
	return new(sum / float64(len(tails)))
}

// Measure adds the metrics that are read off the running adapter.
func (m *Monitor) Measure(to *metrics.Adapter) {
	for _, f := range m.Feeds {
		if f.TimeField == "" {
			continue
		}
		to.MeasureLag(f.Name, func() time.Duration {
			if f.read().isAbsent {
				return 0
			}
			return f.lag(m.Clock.Now())
		})
	}
	to.MeasureWaits("budget", m.Budget.Waited)
	if m.Cloud != nil {
		to.MeasureWaits("limacharlie", func() time.Duration { return m.Cloud.Status().Paused })
	}
}
