package servicenow

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/inspect"
)

// A tail is in trouble if it is farBehind, and has not gained, in losingSamples in a row.
const (
	farBehind     = 15 * time.Minute
	losingSamples = 3
	sampleEvery   = time.Minute
	firstLagLook  = 10 * time.Second // by when a backlog shows its pace
)

// bottleneck is why a feed is behind.
type bottleneck string

const (
	failedPolls bottleneck = "failures"
	theCloud    bottleneck = "limacharlie"
	theBudget   bottleneck = "budget"
	theInstance bottleneck = "instance"
)

var bottleneckAdvice = map[bottleneck]string{
	failedPolls: "its polls fail",
	theCloud:    "LimaCharlie is the bottleneck",
	theBudget:   "the budget is the bottleneck; raise max_requests_per_hour or max_load_percent",
	theInstance: "the ServiceNow instance is the likely bottleneck; list fewer fields, narrow the query or raise max_concurrent_requests",
}

// delay is how a tail that is far behind stands.
type delay struct {
	lag       time.Duration
	cause     bottleneck
	err       error // of its polls, if they are the cause
	isGaining bool
	catchUp   time.Duration // at its recent pace, if it is gaining
}

func (d delay) String() string {
	outlook := "not gaining"
	if d.isGaining {
		outlook = "will have caught up in about " + when.Short(d.catchUp)
	}
	text := fmt.Sprintf("is %s behind and %s: %s", when.Short(d.lag), outlook, bottleneckAdvice[d.cause])
	if d.err != nil {
		text += ": " + d.err.Error()
	}
	return text
}

// lag is how far a tail's acknowledged position is behind the instance's clock.
func (f *feed) lag() time.Duration {
	head := time.Unix(f.outlet.Ledger.Position().Head, 0)
	return max(0, f.outlet.Clock.Now().Sub(head)).Truncate(time.Second)
}

// delayOf reports whether a feed is far behind. One that is only waiting for its schedule is not.
func (c *collector) delayOf(f *feed) (d delay, isBehind bool) {
	s, ledger := f.status.read(), f.outlet.Ledger
	waitsForAcks := ledger.CountUnacked() > 0
	isResting := time.Now().Before(s.restsUntil) && s.err == nil && !waitsForAcks
	if !f.settings.isTail() || s.isAbsent || isResting {
		return d, false
	}
	d.lag = f.lag()
	left := d.lag
	if s.run.To != 0 {
		left = time.Duration(s.run.To-ledger.Position().Head) * time.Second
	}
	d.isGaining = !s.older.taken.IsZero() && s.older.lag > d.lag
	if d.isGaining {
		d.catchUp = s.timeToGain(left, d.lag)
	}

	switch {
	case s.err != nil:
		d.cause, d.err = failedPolls, s.err
	case waitsForAcks && time.Since(ledger.LastAck()) > firstLagLook,
		c.cloud != nil && (c.cloud.Status().Away != nil || c.cloud.Status().Throttled):
		d.cause = theCloud
	case c.lineage.budget.IsBottleneck():
		d.cause = theBudget
	default:
		d.cause = theInstance
	}
	return d, left >= farBehind
}

// watchLag samples the tails' lag, and says in the log which are behind.
func (c *collector) watchLag(ctx context.Context) {
	var throttle when.Throttle
	tell := func(f *feed) {
		d, isBehind := c.delayOf(f)
		switch {
		case isBehind && f.status.read().losing == losingSamples:
			f.log.Warn("the feed "+d.String(), "bottleneck", d.cause)
		case isBehind && d.isGaining && throttle.Allow(f.settings.Name, 10*time.Minute):
			f.log.Info("the feed "+d.String(), "bottleneck", d.cause)
		}
	}
	if when.Sleep(ctx, firstLagLook) != nil {
		return
	}
	for _, f := range c.feeds {
		tell(f)
	}
	for wait := sampleEvery - firstLagLook; when.Sleep(ctx, wait) == nil; wait = sampleEvery {
		for _, f := range c.feeds {
			c.countLosing(f)
			tell(f)
			c.sampleLag(f)
		}
	}
}

func (c *collector) countLosing(f *feed) {
	d, isBehind := c.delayOf(f)
	f.status.change(func(s *feedState) {
		s.losing++
		if !isBehind || s.run.To != 0 || d.lag < s.newer.lag {
			s.losing = 0
		}
	})
}

func (c *collector) sampleLag(f *feed) {
	sample := lagSample{time.Now(), f.lag()}
	f.status.change(func(s *feedState) { s.addSample(sample) })
}

func (c *collector) allAbsent() bool {
	return !slices.ContainsFunc(c.feeds, func(f *feed) bool { return !f.status.read().isAbsent })
}

func (c *collector) Health() adapter.Health {
	h := adapter.Health{Name: c.config.Name, Progress: c.progress()}
	trouble := func(format string, args ...any) { h.Troubles = append(h.Troubles, fmt.Sprintf(format, args...)) }
	select {
	case <-c.done:
		trouble("the adapter has stopped")
		if c.err != nil {
			h.Troubles[0] += ": " + c.err.Error()
		}
		return h
	default:
	}
	feeds := c.runningFeeds()
	if len(feeds) == 0 {
		trouble("the adapter is starting")
		return h
	}
	if c.cloud != nil && c.cloud.Status().Away != nil {
		trouble("LimaCharlie is away: %v", c.cloud.Status().Away)
	}
	if c.store != nil && c.store.FlushError() != nil {
		trouble("state cannot be saved: %v", c.store.FlushError())
	}
	if c.allAbsent() {
		trouble(inspect.NoTables)
	}
	for _, f := range feeds {
		s := f.status.read()
		d, isBehind := c.delayOf(f)
		switch {
		case needsPerson(s.err):
			trouble("feed %q is refused: %v", f.settings.Name, s.err)
		case s.failures >= failedPollsAllowed:
			trouble("feed %q has failed %d polls in a row: %v", f.settings.Name, s.failures, s.err)
		case isBehind && s.losing >= losingSamples:
			trouble("feed %q %s", f.settings.Name, d)
		case isBehind:
			h.Notes = append(h.Notes, fmt.Sprintf("feed %q %s", f.settings.Name, d))
		}
		if s.recheckErr != nil {
			h.Notes = append(h.Notes, fmt.Sprintf("feed %q: %v", f.settings.Name, s.recheckErr))
		}
	}
	return h
}

// progress is the share of a run's time range that has been acknowledged.
func (c *collector) progress() *float64 {
	tails := slices.DeleteFunc(slices.Clone(c.runningFeeds()), func(f *feed) bool { return !f.settings.isTail() })
	writesToTerminal := c.config.Output == outputStdout && term.IsTerminal(int(os.Stdout.Fd()))
	if !c.config.bounded() || len(tails) == 0 || writesToTerminal {
		return nil
	}
	sum := 0.0
	for _, f := range tails {
		s := f.status.read()
		if s.isAbsent || s.run.To != 0 && s.run.IsEmpty() {
			sum++
		} else if s.run.To != 0 {
			sum += float64(f.outlet.Ledger.Position().Head-s.run.From) / float64(s.run.Width())
		}
	}
	return new(sum / float64(len(tails)))
}

// measure adds the metrics that are read off the running adapter.
func (c *collector) measure() {
	for _, f := range c.feeds {
		if !f.settings.isTail() {
			continue
		}
		c.metrics.MeasureLag(f.settings.Name, func() time.Duration {
			if f.status.read().isAbsent {
				return 0
			}
			return f.lag()
		})
	}
	c.metrics.MeasureWaits("budget", c.lineage.budget.Waited)
	if c.cloud != nil {
		c.metrics.MeasureWaits("limacharlie", func() time.Duration { return c.cloud.Status().Paused })
	}
}

func (c *collector) Metrics() prometheus.Collector { return c.metrics.Collector() }
