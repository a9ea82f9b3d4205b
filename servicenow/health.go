package servicenow

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// A feed is in trouble if it is farBehind, and has not gained, in losingSamples in a row.
const (
	farBehind     = 15 * time.Minute
	losingSamples = 3
	sampleEvery   = time.Minute
)

// lag is how far the feed's acknowledged position is behind the instance's clock.
func (f *feed) lag() time.Duration {
	return max(0, f.clock.now().Sub(time.Unix(f.ledger.position().Head, 0))).Truncate(time.Second)
}

func (co *collector) watchLag(ctx context.Context) {
	for when.Sleep(ctx, sampleEvery) == nil {
		for _, f := range co.positioned() {
			unacked, _ := f.ledger.unacked()
			lag := f.lag()
			if f.vitals.sampleLag(lag, unacked > 0) == losingSamples {
				f.log.Warn("the feed is far behind and not gaining: "+co.bottleneck(f), "lag", when.Short(lag))
			}
		}
	}
}

// sampleLag returns for how many samples the feed has been losing. One that is
// only waiting for its schedule is not.
func (v *vitals) sampleLag(lag time.Duration, waitsForAcks bool) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	resting := time.Now().Before(v.restsUntil) && v.err == nil && !waitsForAcks
	if v.losing++; resting || v.until != 0 || lag < farBehind || lag < v.lastLag {
		v.losing = 0
	}
	v.lastLag = lag
	return v.losing
}

func (co *collector) bottleneck(f *feed) string {
	if err := f.vitals.read().err; err != nil {
		return "its polls fail: " + err.Error()
	}
	if unacked, _ := f.ledger.unacked(); unacked > 0 && time.Since(f.ledger.lastAck()) > sampleEvery {
		return "LimaCharlie is the bottleneck"
	}
	if co.cloud != nil {
		if status := co.cloud.Status(); status.Away != nil || status.Throttled {
			return "LimaCharlie is the bottleneck"
		}
	}
	return "ServiceNow is the likely bottleneck; list fewer fields, narrow the query or raise max_concurrent_requests"
}

const noTables = "the instance lets this account see none of the preset's tables, so nothing is collected"

func (co *collector) allAbsent() bool {
	return !slices.ContainsFunc(co.feeds, func(f *feed) bool { return !f.vitals.read().absent })
}

func (co *collector) Health() adapter.Health {
	h := adapter.Health{Name: co.config.Name, Progress: co.progress()}
	add := func(format string, args ...any) { h.Troubles = append(h.Troubles, fmt.Sprintf(format, args...)) }
	select {
	case <-co.done:
		if add("the adapter has stopped"); co.err != nil {
			h.Troubles[0] += ": " + co.err.Error()
		}
		return h
	default:
	}
	if co.cloud != nil {
		if why := co.cloud.Status().Away; why != nil {
			add("LimaCharlie is away: %v", why)
		}
	}
	if co.saver != nil {
		if err := co.saver.lastError(); err != nil {
			add("state cannot be saved: %v", err)
		}
	}
	if co.allAbsent() {
		add(noTables)
	}
	for _, f := range co.feeds {
		switch v := f.vitals.read(); {
		case v.refused:
			add("feed %q is refused: %v", f.Name, v.err)
		case v.failures >= failedPollsAllowed:
			add("feed %q has failed %d polls in a row: %v", f.Name, v.failures, v.err)
		case v.losing >= losingSamples:
			add("feed %q is %s behind and not gaining: %s", f.Name, when.Short(f.lag()), co.bottleneck(f))
		}
	}
	return h
}

// progress is the share of a run's time range that has been acknowledged.
func (co *collector) progress() *float64 {
	feeds := co.positioned()
	if !co.config.bounded() || len(feeds) == 0 || co.config.Output == outputStdout && term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	sum := 0.0
	for _, f := range feeds {
		if v := f.vitals.read(); v.absent || v.until != 0 && v.until <= v.from {
			sum++
		} else if v.until != 0 {
			sum += float64(f.ledger.position().Head-v.from) / float64(v.until-v.from)
		}
	}
	return new(sum / float64(len(feeds)))
}
