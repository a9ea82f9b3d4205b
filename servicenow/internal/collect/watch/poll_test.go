package watch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestQuietPollMakesOneRequest(t *testing.T) {
	for _, rows := range []int{0, 3, 300} {
		onThings(t, func(b *bench) {
			b.fill(rows)
			b.learn()
			for range 30 {
				expect.Equal(b, "the result", b.pollAfter(time.Minute), kind.Result{IsAtEnd: true})
			}
			b.expectCost("30 polls", 30, 30*10)
		})
	}
}

func TestPollOfASmallTableThatIsAllFreshMakesOneRequest(t *testing.T) {
	onThings(t, func(b *bench) {
		b.learn()
		b.insert("new", time.Now())
		b.poll()
		b.TakeRequests()
		b.pollAfter(time.Minute)
		b.expectCost("a poll", 1, 1)
	})
}

func TestMoreUpdatesThanTheNewestRowsAllShipAtTheNextPoll(t *testing.T) {
	for _, hasCounts := range []bool{true, false} {
		onThings(t, func(b *bench) {
			b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = !hasCounts, !hasCounts })
			ids := b.fill(40)
			b.learn()
			for i, id := range ids[:25] {
				b.update(id, time.Now().Add(time.Duration(i%2)*30*time.Minute)) // Some are by a fast clock.
			}
			b.step(false)
			expect.Equal(b, "events", len(b.takeEvents()), 25)

			b.TakeRequests()
			b.step(false)
			b.expectCost("a poll that lists them again, and fetches none", 4, 40)
		})
	}
}

func TestLateChangeOfABusyTableShipsWithinAQuarterOfAnHour(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(40)
		b.learn()
		for _, id := range ids[:15] {
			b.update(id, time.Now())
		}
		b.poll()
		b.TakeEvents()

		b.update(ids[20], time.Now().Add(-4*time.Minute))
		b.update(ids[21], time.Now().Add(-time.Hour))
		b.pollAfter(time.Minute)
		b.expectEvents("within the lag", "changed row 20")
		b.pollAfter(12 * time.Minute)
		b.expectEvents("before the look back")
		b.pollAfter(3 * time.Minute)
		b.expectEvents("of the look back", "changed row 21")
		expect.Equal(b, "the last look back", b.saved().Swept, b.saved().Polled)
	})
}

func TestBackdatedRowsOfOnePollShipTogether(t *testing.T) {
	onThings(t, func(b *bench) {
		b.fill(30)
		b.learn()
		b.insert("among the newest", longAgo.Add(time.Hour))
		b.insert("oldest", longAgo)
		b.step(false)
		b.expectEvents("before the count")
		b.step(true)
		b.expectEvents("after it", "added among the newest backdated", "added oldest backdated")
	})
}

func TestChangesSinceTheFirstStartShipThoughTheTableWasRefused(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.insert("just before", time.Now().Add(-2*time.Minute))
		b.Intercept(func(sim.Request) sim.Fault { return sim.Status(403) })
		b.start()
		result, err := b.tryPoll(b.Context())
		expect.Text(b, "the error", fmt.Sprint(err), "HTTP 403")
		expect.Equal(b, "the result", result, kind.Result{})

		time.Sleep(time.Minute)
		b.insert("new", time.Now())
		b.update(ids[7], time.Now())
		b.update(ids[8], time.Now().AddDate(1, 0, 0))
		b.Intercept(nil)
		b.start()
		expect.Equal(b, "it has read the table", b.feed.HasReadTable(), false)
		b.pollAfter(5 * time.Hour)
		b.expectEvents("", "added new", "changed row 7 returned")
		b.start()
		expect.Equal(b, "it has read the table by now", b.feed.HasReadTable(), true)
	})
}

func TestTailThatBecomesAWatchGoesOnFromItsPosition(t *testing.T) {
	for name, tt := range map[string]struct {
		position state.Position
		want     []string
	}{
		"the same table": {
			position: state.Position{Table: "u_thing", TableRead: true},
			want:     []string{"added since"},
		},
		"another table":    {position: state.Position{Table: "u_other", TableRead: true}},
		"a table not read": {position: state.Position{Table: "u_thing"}},
		"a reset":          {position: state.Position{Table: "u_thing", TableRead: true, Reset: true}},
	} {
		onThings(t, func(b *bench) {
			at, stopped := tt.position, time.Now().Unix()
			at.Start, at.Floor, at.Checkpoint, at.Head = stopped, stopped, stopped, stopped
			b.store.Record(state.Update{Key: b.Parts(b.store).Feed.Key, Position: at})
			b.insert("before", time.Now().Add(-time.Minute))
			b.insert("since", time.Now().Add(time.Hour))
			time.Sleep(5 * time.Hour)
			b.start()
			expect.Equal(b, "it has read the table, after "+name, b.feed.HasReadTable(), tt.want != nil)
			b.poll()
			b.expectEvents("after "+name, tt.want...)
		})
	}
}

func TestEventThatLacksItsAckShipsAgainAfterARestart(t *testing.T) {
	onThings(t, func(b *bench) {
		b.learn()
		id := b.insert("brief", time.Now())
		b.pollWithoutAcks()
		b.pollWithoutAcks()
		b.expectEvents("before the stop", "added brief")

		b.Instance.Delete(b.table, id)
		b.start()
		b.poll()
		b.expectEvents("after it", "added brief", "removed brief")
		b.start()
		b.poll()
		b.expectEvents("after another")
	})
}

func TestNoticeThatLacksItsAckShipsAgainOnlyAfterARestart(t *testing.T) {
	onThings(t, func(b *bench) {
		b.fill(3)
		b.learn()
		b.settings().Query = "name!=row 2"
		b.start()
		b.pollWithoutAcks()
		b.pollWithoutAcks()
		b.expectEvents("before the stop", "watch_blind")
		b.start()
		b.poll()
		b.expectEvents("after it", "watch_blind")
		b.start()
		b.poll()
		b.expectEvents("after another")
	})
}

// pollWithoutAcks polls until it is stopped, while it waits for acks that never come.
func (b *bench) pollWithoutAcks() {
	b.Helper()
	b.WithholdAcks(true)
	defer b.WithholdAcks(false)
	ctx, cancel := context.WithTimeout(b.Context(), time.Second)
	defer cancel()
	_, err := b.tryPoll(ctx)
	expect.Equal(b, "the poll has waited", errors.Is(err, context.DeadlineExceeded), true)
}

func TestManyChangesShipBeforeTheirComparisonEnds(t *testing.T) {
	for name, tt := range map[string]struct{ rows, bytes int }{
		"many":  {rows: 700, bytes: 1},
		"large": {rows: 100, bytes: 60_000},
	} {
		onThings(t, func(b *bench) {
			b.settings().PageSize = tt.rows / 20
			ids := b.fill(tt.rows)
			b.learn()
			for _, id := range ids {
				b.Instance.EditSilently(b.table, id, sim.Row{"value": strings.Repeat("x", tt.bytes)})
			}
			b.feed.owesComparison = true
			b.step(true)
			expect.Equal(b, name+" events of the first half", len(b.TakeEvents()), 0)
			b.pollWithoutAcks()
			first := len(b.TakeEvents())
			expect.Equal(b, name+" events ship in parts", tt.rows/2 < first && first < tt.rows, true)
		})
	}
}

func TestRecordThatIsTooLargeHasOneGapEventForEachComparison(t *testing.T) {
	onThings(t, func(b *bench) {
		b.Config.MaxRecordBytes = 4000
		b.fill(3)
		b.learn()
		b.insert("large", time.Now(), sim.Row{"value": strings.Repeat("x", 50_000)})
		for range 3 {
			b.pollAfter(time.Minute)
		}
		b.expectEvents("of three polls", "record_too_large")
		b.pollAfter(compareInterval)
		b.expectEvents("of a comparison", "record_too_large")
	})
}

func TestFollowingKeepsItsPlaceWhenARequestFails(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().PageSize = 10
		ids := b.fill(60)
		b.learn()
		for _, id := range ids {
			time.Sleep(time.Minute)
			b.update(id, time.Now())
		}
		time.Sleep(time.Hour)
		b.Intercept(func(r sim.Request) sim.Fault {
			if strings.Contains(r.Params.Get("sysparm_query"), ids[40]) {
				return sim.Status(503)
			}
			return nil
		})
		result, err := b.tryPoll(b.Context())
		expect.Text(b, "the error", fmt.Sprint(err), "HTTP 503")
		expect.Equal(b, "it has made progress", result.MadeProgress, true)
		before := len(b.TakeEvents())
		expect.Equal(b, "it has shipped what it found", before > 30, true)

		b.Intercept(nil)
		b.TakeRequests()
		b.step(false)
		expect.Equal(b, "events in all", before+len(b.TakeEvents()), len(ids))
		b.expectCost("the rest", 12, 75)
	})
}

func TestNoFailedRequestLosesAChangeOrMakesOne(t *testing.T) {
	for n, hasFailed := 1, true; hasFailed; n++ {
		onThings(t, func(b *bench) {
			ids := b.fill(20)
			b.Instance.Hide(b.table, ids[5])
			b.learn()
			b.update(ids[1], time.Now())
			b.editSilently(ids[2])
			b.Instance.Delete(b.table, ids[3])
			b.Instance.Hide(b.table, ids[4])
			b.insert("new", longAgo)
			b.insert("newer", longAgo)

			wasRefused := b.FailRequest(n)
			time.Sleep(compareInterval)
			_, err := b.tryPoll(b.Context())
			hasFailed = wasRefused()
			expect.Equal(b, fmt.Sprint("an error for request ", n), err != nil, hasFailed)
			b.Intercept(nil)
			b.pollAfter(time.Minute)
			b.expectEvents(fmt.Sprint("when request ", n, " fails"), "added new backdated", "added newer backdated",
				"changed row 1", "changed row 2 backdated", "removed row 3", "rows_hidden 1")
		})
	}
}

func TestNewestRowsThatReachBackOnlyPastTheLagAreNoLookBack(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(40)
		b.learn()
		for _, id := range ids[:15] {
			b.update(id, time.Now().Add(-20*time.Minute))
		}
		b.update(ids[20], time.Now().Add(-time.Hour))
		swept := b.saved().Swept
		b.pollAfter(time.Minute)
		expect.Equal(b, "the last look back", b.saved().Swept, swept)
		b.pollAfter(15 * time.Minute)
		expect.Equal(b, "the late change has shipped", slices.Contains(b.takeEvents(), "changed row 20"), true)

		b.pollAfter(2 * time.Hour)
		b.pollAfter(time.Minute)
		expect.Equal(b, "the last look back, once they reach all the way", b.saved().Swept, b.saved().Polled)
	})
}

func TestPollGoesOnByTimeWhenTheNewestRowsTakeTooLong(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.learn()
		b.update(ids[7], time.Now())
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Params.Get("sysparm_query") == "ORDERBYDESCsys_updated_on" {
				return sim.Cancelled500
			}
			return nil
		})
		b.step(false)
		b.expectEvents("", "changed row 7")
	})
}

func TestOutageDoesNotNarrowTheQueries(t *testing.T) {
	onThings(t, func(b *bench) {
		b.fill(30)
		b.learn()
		b.FailRequest(1)
		_, err := b.tryPoll(b.Context())
		expect.Text(b, "the error", fmt.Sprint(err), "HTTP 503")
		b.TakeRequests()
		b.pollAfter(time.Minute)
		expect.Equal(b, "the next query", b.TakeRequests()[0].Params.Get("sysparm_query"), "ORDERBYDESCsys_updated_on")
	})
}
