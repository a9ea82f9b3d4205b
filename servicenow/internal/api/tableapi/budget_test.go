package tableapi

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func budgetOf(limits Limits) *Budget {
	b := NewBudget()
	b.SetLimits(limits, slog.New(slog.DiscardHandler))
	return b
}

// crowd has callers of the given priorities ask without a pause, and returns how many answers each priority got.
func crowd(t *testing.T, c *Client, d time.Duration, callers map[Priority]int) (answers [3]int64) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	var running sync.WaitGroup
	for priority, n := range callers {
		for range n {
			running.Go(func() {
				for ctx.Err() == nil {
					if ask(WithPriority(ctx, priority), c) == nil {
						atomic.AddInt64(&answers[priority], 1)
					} else {
						time.Sleep(time.Second)
					}
				}
			})
		}
	}
	running.Wait()
	return answers
}

func TestNoHourHoldsMoreRequestsThanTheCap(t *testing.T) {
	for _, perHour := range []int{3, 7, 100} {
		for _, method := range []string{AuthBasic, AuthPassword} {
			synctest.Test(t, func(t *testing.T) {
				instance := instanceWith(func(r sim.Request) sim.Fault {
					return map[int]sim.Fault{3: sim.RateLimit(20 * time.Minute), 5: sim.Status(http.StatusBadGateway)}[r.N%40]
				})
				var mu sync.Mutex
				var arrivals []time.Time
				c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					mu.Lock()
					arrivals = append(arrivals, time.Now())
					mu.Unlock()
					instance.ServeHTTP(w, r)
				}), func(o *Options) {
					o.Slots, o.Login.Method, o.Retry.Attempts, o.Budget = 8, method, 3, budgetOf(Limits{RequestsPerHour: perHour})
				})
				for range 2 { // A lull earns no more than a burst.
					crowd(t, c, 3*time.Hour, map[Priority]int{Live: 6, Backlog: 6})
					time.Sleep(5 * time.Hour)
				}
				for i := perHour; i < len(arrivals); i++ {
					if span := arrivals[i].Sub(arrivals[i-perHour]); span <= time.Hour {
						t.Fatalf("%s: %d requests came within %s", method, perHour+1, span)
					}
				}
				expect.Equal(t, fmt.Sprint("half of a cap of ", perHour, " is used"), len(arrivals) >= 3*perHour, true)
			})
		}
	}
}

func takingASecond() *sim.Instance {
	instance := instanceWith(nil)
	instance.Configure(func(o *sim.Options) { o.Latency = func(int) time.Duration { return time.Second } })
	return instance
}

func TestInstanceSpendsItsShareOfOneThreadAtAnyConcurrency(t *testing.T) {
	for _, slots := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			budget := budgetOf(Limits{LoadPercent: 5})
			c := clientOf(t, takingASecond(), func(o *Options) { o.Slots, o.Budget = slots, budget })
			if seconds := crowd(t, c, time.Hour, map[Priority]int{Live: 8})[Live]; seconds < 175 || seconds > 185 {
				t.Errorf("with %d slots the instance spent %d s of an hour, want about 180", slots, seconds)
			}
			expect.Equal(t, "the budget is the bottleneck", budget.IsBottleneck(), true)
			time.Sleep(5 * time.Minute)
			expect.Equal(t, "it still is after a lull", budget.IsBottleneck(), false)
		})
	}
}

func TestLiveGoesBeforeBacklogBeforeRecheckAndNoneStarves(t *testing.T) {
	for _, limits := range []Limits{{}, {RequestsPerHour: 360}, {LoadPercent: 10}} {
		for _, slots := range []int{2, 16} {
			if limits == (Limits{}) && slots > 2 {
				continue // Nothing waits.
			}
			synctest.Test(t, func(t *testing.T) {
				c := clientOf(t, takingASecond(), func(o *Options) { o.Slots, o.Budget = slots, budgetOf(limits) })
				n := crowd(t, c, 20*time.Minute, map[Priority]int{Live: 4, Backlog: 4, Recheck: 4})
				if n[Live] < 2*n[Backlog] || n[Backlog] <= n[Recheck] || n[Recheck] < n[Live]/10 {
					t.Errorf("with %+v and %d slots, live, backlog and recheck got %v turns", limits, slots, n)
				}
			})
		}
	}
}
