package health

import (
	"context"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// A tail is in trouble if, for losingSamples in a row, it has been at least farBehind and has not gained.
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
	theInstance: "the ServiceNow instance is the likely bottleneck; list fewer fields, " +
		"narrow the query or raise max_concurrent_requests",
}

// delay describes a tail that is far behind.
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

// delayOf reports whether a feed is far behind. One that is only waiting for its schedule is not.
func (m *Monitor) delayOf(f *Feed) (d delay, isBehind bool) {
	s := f.read()
	ledger := f.Ledger
	waitsForAcks := ledger.CountUnacked() > 0
	isResting := time.Now().Before(s.restsUntil) && s.err == nil && !waitsForAcks
	if !f.HasPosition() || isResting {
		return d, false
	}
	d.lag = f.lag(m.Clock.Now())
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
		d.cause = failedPolls
		d.err = s.err
	case waitsForAcks && time.Since(ledger.LastAck()) > firstLagLook:
		d.cause = theCloud
	case m.Cloud != nil && (m.Cloud.Status().Away != nil || m.Cloud.Status().Throttled):
		d.cause = theCloud
	case m.Budget.IsBottleneck():
		d.cause = theBudget
	default:
		d.cause = theInstance
	}
	return d, left >= farBehind
}

// WatchLag samples the tails' lag, and says in the log which are behind.
func (m *Monitor) WatchLag(ctx context.Context) {
	var throttle when.Throttle
	tell := func(f *Feed) {
		d, isBehind := m.delayOf(f)
		switch {
		case isBehind && f.read().losing == losingSamples:
			f.Log.Warn("the feed "+d.String(), "bottleneck", d.cause)
		case isBehind && d.isGaining && throttle.Allow(f.Name, 10*time.Minute):
			f.Log.Info("the feed "+d.String(), "bottleneck", d.cause)
		}
	}
	if when.Sleep(ctx, firstLagLook) != nil {
		return
	}
	for _, f := range m.Feeds {
		tell(f)
	}
	wait := sampleEvery - firstLagLook
	for when.Sleep(ctx, wait) == nil {
		wait = sampleEvery
		for _, f := range m.Feeds {
			m.countLosing(f)
			tell(f)
			f.sampleLag(m.Clock.Now())
		}
	}
}

// countLosing counts the samples in a row in which a feed without an end is far behind and has not gained.
func (m *Monitor) countLosing(f *Feed) {
	d, isBehind := m.delayOf(f)
	f.change(func(s *feedState) {
		hasEnd := s.run.To != 0
		hasGained := d.lag < s.newer.lag
		if isBehind && !hasEnd && !hasGained {
			s.losing++
		} else {
			s.losing = 0
		}
	})
}
