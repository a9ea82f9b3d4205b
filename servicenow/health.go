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

func (in *instance) watchLag(ctx context.Context) {
	for when.Sleep(ctx, sampleEvery) == nil {
		for _, f := range in.positioned() {
			unacked, _ := f.ledger.unacked()
			lag := f.lag()
			if f.vitals.sampleLag(lag, unacked > 0) == losingSamples {
				f.log.Warn("the feed is far behind and not gaining: "+in.bottleneck(f), "lag", when.Short(lag))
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

func (in *instance) bottleneck(f *feed) string {
	if err := f.vitals.read().err; err != nil {
		return "its polls fail: " + err.Error()
	}
	if unacked, _ := f.ledger.unacked(); unacked > 0 && time.Since(f.ledger.lastAck()) > sampleEvery {
		return "LimaCharlie is the bottleneck"
	}
	if in.cloud != nil {
		if status := in.cloud.Status(); status.Away != nil || status.Throttled {
			return "LimaCharlie is the bottleneck"
		}
	}
	return "ServiceNow is the likely bottleneck; list fewer fields, narrow the query or raise max_concurrent_requests"
}

const noTables = "the instance lets this account see none of the preset's tables, so nothing is collected"

func (in *instance) allAbsent() bool {
	return !slices.ContainsFunc(in.feeds, func(f *feed) bool { return !f.vitals.read().absent })
}

func (in *instance) Health() adapter.Health {
	h := adapter.Health{Name: in.config.Name, Progress: in.progress()}
	add := func(format string, args ...any) { h.Troubles = append(h.Troubles, fmt.Sprintf(format, args...)) }
	select {
	case <-in.done:
		if add("the adapter has stopped"); in.err != nil {
			h.Troubles[0] += ": " + in.err.Error()
		}
		return h
	default:
	}
	if in.cloud != nil {
		if why := in.cloud.Status().Away; why != nil {
			add("LimaCharlie is away: %v", why)
		}
	}
	if in.saver != nil {
		if err := in.saver.lastError(); err != nil {
			add("state cannot be saved: %v", err)
		}
	}
	if in.allAbsent() {
		add(noTables)
	}
	for _, f := range in.feeds {
		switch v := f.vitals.read(); {
		case v.refused:
			add("feed %q is refused: %v", f.Name, v.err)
		case v.failures >= failedPollsAllowed:
			add("feed %q has failed %d polls in a row: %v", f.Name, v.failures, v.err)
		case v.losing >= losingSamples:
			add("feed %q is %s behind and not gaining: %s", f.Name, when.Short(f.lag()), in.bottleneck(f))
		}
	}
	return h
}

// progress is the share of a run's time range that has been acknowledged.
func (in *instance) progress() *float64 {
	feeds := in.positioned()
	if !in.config.bounded() || len(feeds) == 0 || in.config.Output == outputStdout && term.IsTerminal(int(os.Stdout.Fd())) {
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
