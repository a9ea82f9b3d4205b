package watch

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestCountFindsAPlantedAndARemovedRowAmongManyWithFewRequests(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(1500)
		b.learn()
		b.insert("planted", longAgo)
		b.poll()
		b.expectEvents("of the insert", "added planted backdated")
		b.expectCost("finding it", 10, 220)

		b.Instance.Delete(b.table, ids[0], ids[1499])
		b.poll()
		b.expectEvents("of the deletes", "removed row 0", "removed row 1499")
		b.expectCost("finding them", 16, 420)
	})
}

func TestRowsWhoseIDsAllBeginAlikeAreListedTogether(t *testing.T) {
	onThings(t, func(b *bench) {
		for i := range 2100 {
			b.insert("alike", longAgo, sim.Row{"sys_id": fmt.Sprint("glide", i)})
		}
		b.learn()
		b.Instance.Delete(b.table, "glide7")
		b.poll()
		b.expectEvents("of one delete", "removed alike")
		b.Instance.DeleteBefore(b.table, time.Now())
		b.poll()
		expect.Equal(b, "events once the table is emptied", len(b.TakeEvents()), 2099)
	})
}

func TestHiddenRowIsReportedOnceAndComparedWhenItIsBack(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.learn()
		b.Instance.Hide(b.table, ids[1], ids[2], ids[3], ids[29])
		b.Instance.Delete(b.table, ids[4])
		b.poll()
		b.expectEvents("of the count", "removed row 4", "rows_hidden 4")
		b.pollAfter(compareInterval)
		b.expectEvents("of a comparison")

		b.editSilently(ids[1])
		b.update(ids[2], time.Now().Add(-3*time.Hour))
		b.Instance.Show(b.table, ids[1], ids[2], ids[3], ids[29])
		b.pollAfter(compareInterval)
		b.expectEvents("once they are back", "changed row 1 backdated", "changed row 2")
		b.Instance.Hide(b.table, ids[3])
		b.pollAfter(compareInterval)
		b.expectEvents("when one is hidden again", "rows_hidden 1")
	})
}

func TestWithoutCountsAMissingRowIsOnlyHidden(t *testing.T) {
	onThings(t, func(b *bench) {
		b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = true, true })
		log := b.CaptureLog()
		ids := b.fill(30)
		odd := b.insert("odd", longAgo, sim.Row{"sys_id": "a^b"})
		b.learn()
		b.Instance.Delete(b.table, ids[4], odd)
		b.insert("planted", longAgo)
		b.pollAfter(time.Minute)
		b.expectEvents("of a poll")
		b.pollAfter(compareInterval)
		b.expectEvents("of a comparison", "added planted backdated", "rows_hidden 2")
		expect.Equal(b, "warnings", strings.Count(log.String(), "gives no usable counts"), 1)

		b.TakeRequests()
		b.pollAfter(time.Hour)
		b.expectCost("a poll, which lists no ids", 2, 11)
	})
}

func TestRowWhoseIDCannotGoInAQueryIsWatchedToo(t *testing.T) {
	onThings(t, func(b *bench) {
		b.fill(5)
		removed := b.insert("removed", longAgo, sim.Row{"sys_id": "a^b"})
		hidden := b.insert("hidden", longAgo, sim.Row{"sys_id": "c^d"})
		b.learn()
		b.update(removed, time.Now())
		b.poll()
		b.expectEvents("of an update", "changed removed")
		b.Instance.Delete(b.table, removed)
		b.poll()
		b.expectEvents("of a delete", "removed removed")
		b.Instance.Hide(b.table, hidden)
		b.pollAfter(compareInterval)
		b.expectEvents("of an ACL", "rows_hidden 1")
	})
}

func TestRowThatWasAlwaysHiddenIsNotBackdatedWhenItIsShown(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(500)
		b.Instance.Hide(b.table, ids[300], ids[301])
		b.learn()
		b.pollAfter(time.Minute)
		b.expectCost("a poll that knows of the hidden rows", 1, 10)

		b.insert("planted beside them", longAgo, sim.Row{"sys_id": ids[300][:31] + "x"})
		b.poll()
		b.expectEvents("of a planted row", "added planted beside them backdated")

		b.Instance.Hide(b.table, ids[302])
		b.pollAfter(compareInterval)
		b.expectEvents("of a row that is now hidden", "rows_hidden 1")
		b.Instance.Show(b.table, ids[300])
		b.insert("planted elsewhere", longAgo, sim.Row{"sys_id": "01x"})
		b.pollAfter(compareInterval)
		b.expectEvents("once they are shown", "added planted elsewhere backdated", "added row 300")
	})
}

func TestNewRowThatIsCountedAndNotShownMakesTheWatchBlind(t *testing.T) {
	onThings(t, func(b *bench) {
		b.fill(30)
		b.learn()
		b.Instance.InsertHidden(b.table, time.Now(), nil)
		b.poll()
		expect.Text(b, "the gap", b.onlyEvent().Columns["detail"], "counts new rows that it does not show")
		b.TakeRequests()
		b.pollAfter(time.Minute)
		b.expectEvents("of the next poll")
		b.expectCost("the next poll", 1, 10)
	})
}

func TestRowThatIsRemovedDuringAListingIsNotTakenForAHiddenOne(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(60)
		b.Instance.Configure(func(o *sim.Options) { o.MaxLimit, o.NoLink = 10, true })
		b.learn()
		b.Intercept(func(r sim.Request) sim.Fault {
			if strings.HasPrefix(r.Params.Get("sysparm_query"), "sys_id>"+ids[10]) {
				b.Instance.Delete(b.table, ids[2], ids[59]) // One has been listed, and one has not.
			}
			return nil
		})
		b.Instance.Delete(b.table, ids[0])
		b.poll()
		b.pollAfter(time.Minute)
		b.expectEvents("", "removed row 0", "removed row 2", "removed row 59")
	})
}

func TestWatchGoesOnWhereOnlyNarrowQueriesAreAnswered(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(400)
		b.Instance.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Rows: 120, AtOnce: true} })
		b.start()
		pollFor := func(minutes int) {
			for range minutes {
				time.Sleep(time.Minute)
				_, _ = b.tryPoll(b.Context()) // It finds the limit by failing.
			}
		}
		pollFor(10)
		expect.Equal(b, "it has learnt the table", b.saved().Learned, true)
		refused := b.Instance.Stats().OverQuota
		b.update(ids[7], time.Now())
		b.insert("planted", longAgo)
		pollFor(1)
		b.expectEvents("of the next poll", "changed row 7")
		pollFor(10)
		b.expectEvents("within 10 minutes", "added planted backdated")
		expect.Equal(b, "requests over the quota", b.Instance.Stats().OverQuota, refused)
	})
}

func TestInstanceThatIgnoresRangesOfIDsIsAnErrorAndRemovesNothing(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(500)
		b.learn()
		b.Instance.Delete(b.table, ids[7])
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Rows < 100 {
				return nil
			}
			return sim.Body(`{"result":[{"sys_id":"` + ids[499] + `"}]}`)
		})
		_, err := b.tryPoll(b.Context())
		expect.Text(b, "the error", fmt.Sprint(err), "ignores ranges on sys_id")
		b.expectEvents("")
	})
}

func TestRowWithAnIDThatCannotBeStoredIsPassedOver(t *testing.T) {
	onThings(t, func(b *bench) {
		b.insert("longest", longAgo, sim.Row{"sys_id": strings.Repeat("a", 512)})
		b.insert("too long", longAgo, sim.Row{"sys_id": strings.Repeat("b", 513)})
		b.insert("like the outbox", longAgo, sim.Row{"sys_id": outboxKey})
		b.learn()
		expect.Equal(b, "the rows", b.storedKeys(), []string{strings.Repeat("a", 512)})
	})
}

func TestRowThatStopsMatchingTheQueryIsRemoved(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().Query = "value=old"
		ids := b.fill(3)
		b.learn()
		b.editSilently(ids[1])
		b.poll()
		b.expectEvents("", "removed row 1")
	})
}

func TestRowThatIsHiddenWhileTheQueryChangesIsReported(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(3)
		b.learn()
		b.Instance.Hide(b.table, ids[1])
		b.settings().Query = "value=old"
		b.start()
		b.poll()
		b.expectEvents("", "rows_hidden 1", "watch_blind")
	})
}
