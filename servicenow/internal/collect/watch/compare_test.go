package watch

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestComparisonIsDueAtItsIntervalAndInASingleRun(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.learn() // That takes two hours.
		b.editSilently(ids[1])
		b.pollAfter(compareInterval - 2*time.Hour - time.Minute)
		b.expectEvents("just before")
		expect.Equal(b, "the result", b.pollAfter(2*time.Minute),
			kind.Result{FoundRows: true, LookedBack: true, IsAtEnd: true})
		b.expectEvents("just after", "changed row 1 backdated")

		b.editSilently(ids[2])
		b.Config.Once, b.Config.StateDir = true, b.TempDir()
		b.start()
		b.step(false)
		b.expectEvents("while it may not look back")
		b.poll()
		b.expectEvents("of a single run", "changed row 2 backdated")
		expect.Equal(b, "the result after that", b.poll(), kind.Result{IsAtEnd: true})
	})
}

func TestComparisonReadsOnlyTheColumnsThatCanMakeAChange(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().Fields = "sys_id,name,value,sys_created_on"
		b.fill(30)
		b.learn()
		b.pollAfter(compareInterval)
		expect.Equal(b, "hours since it was learnt", (time.Now().Unix()-b.saved().LearntAt)/3600, 8)
		requests := b.TakeRequests()
		expect.Equal(b, "requests", len(requests), 2)
		expect.Equal(b, "the columns", requests[1].Params.Get("sysparm_fields"), "sys_id,name,value")
	})
}

func TestLearningTakesStepsAndGoesOnWhereItStopped(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().PageSize = 10
		ids := b.fill(400)
		b.start()
		for range 2 {
			expect.Equal(b, "a step", b.step(true), kind.Result{LookedBack: true, HasMore: true})
		}
		expect.Equal(b, "the rows after two steps of ten pages", len(b.storedKeys()), 200)

		recent := longAgo.Add(time.Hour)
		b.insert("in the learnt half", recent, sim.Row{"sys_id": "10x"})
		b.insert("in the other", recent, sim.Row{"sys_id": "80x"})
		b.update(ids[300], time.Now())
		time.Sleep(time.Minute)
		b.step(true)
		b.expectEvents("between steps", "added in the learnt half backdated", "changed row 300 returned")

		b.TakeRequests()
		b.start()
		b.poll()
		b.expectCost("the rest", 20, 160)
		b.expectEvents("of the rest")
		expect.Equal(b, "the rows", len(b.storedKeys()), 402)
		expect.Equal(b, "when it was learnt", b.saved().LearntAt, time.Now().Unix())
	})
}

func TestChangeOfSettingsHidesNoEditOrRemoval(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*settings.Feed)
		gaps   []string
	}{
		"query":  {change: func(f *settings.Feed) { f.Query = "name!=row 3" }, gaps: []string{"watch_blind"}},
		"redact": {change: func(f *settings.Feed) { f.Redact = []settings.Redaction{{Field: "value"}} }},
		"fields": {change: func(f *settings.Feed) { f.Fields = "sys_id,name,value" }},
	} {
		onThings(t, func(b *bench) {
			ids := b.fill(30, sim.Row{"other": "x"})
			b.learn()
			b.editSilently(ids[7])
			b.Instance.Delete(b.table, ids[8])
			tt.change(b.settings())
			b.start()
			b.poll()
			b.expectEvents("after a new "+name, append([]string{"changed row 7 backdated", "removed row 8"}, tt.gaps...)...)
			b.TakeRequests()
			b.pollAfter(time.Minute)
			b.expectCost("the next poll", 1, 10)
			b.pollAfter(compareInterval)
			b.expectEvents("of the next comparison")
			for _, blind := range b.saved().Blind {
				expect.Equal(b, "the blind time has ended", blind.To != 0, true)
			}
		})
	}
}

func TestNewRedactionReachesTheStoredRowsAtOnce(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(1, sim.Row{"value": "hunter2"})
		b.learn()
		b.settings().Redact = []settings.Redaction{{Field: "value"}}
		b.start()
		b.poll()
		stored, err := b.store.WatchedRows(b.feed.options.Key, ids)
		expect.NoError(b, err)
		expect.Equal(b, "the value is stored", strings.Contains(string(stored[0]), "hunter2"), false)
	})
}

func TestWatchOnAnotherTableForgetsTheOldRowsAndSaysSo(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().Name = "things"
		b.fill(3)
		b.learn()
		b.table, b.settings().Table = "u_other", "u_other"
		id := b.insert("other", longAgo)
		b.start()
		b.poll()
		expect.Text(b, "the gap", b.onlyEvent().Columns["detail"], "its table changed from u_thing")
		expect.Equal(b, "the rows", b.storedKeys(), []string{id})
	})
}

func TestWatchIsBlindForAsLongAsAColumnIsHidden(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.learn()
		b.hideColumn("sys_created_on", true)
		b.pollAfter(compareInterval)
		b.expectEvents("of a column that is not compared")

		b.hideColumn("value", true)
		b.editSilently(ids[7])
		b.pollAfter(compareInterval)
		b.pollAfter(compareInterval)
		b.expectEvents("while it is hidden", "watch_blind")
		expect.Equal(b, "the end of the blind time", b.saved().Blind[0].To, 0)

		b.hideColumn("value", false)
		b.pollAfter(compareInterval)
		b.expectEvents("once it is back", "changed row 7 backdated")
		expect.Equal(b, "the end by then", b.saved().Blind[0].To, time.Now().Unix())
	})
}

// withMemberships runs a test on a learnt table of 31 memberships, of which one is in a group that has admin.
// Its table counts as large above manyRows.
func withMemberships(t *testing.T, manyRows int, test func(b *bench, vital, ordinary string)) {
	onTable(t, "sys_user_grmember", func(b *bench) {
		for table, columns := range access.Columns() {
			b.Instance.CreateTable(table,
				slices.DeleteFunc(columns, func(c string) bool { return strings.Contains(c, ".") })...)
		}
		b.Instance.Insert("sys_user_role", longAgo, sim.Row{"sys_id": catalog.AdminID, "name": "admin"})
		b.Instance.Insert("sys_group_has_role", longAgo, sim.Row{"group": "admins", "role": catalog.AdminID})
		ordinary := b.fill(30, sim.Row{"group": "staff"})[0]
		vital := b.insert("vital", longAgo, sim.Row{"group": "admins"})
		b.adjust = func(o *Options) { o.ManyRows = manyRows }
		b.learn()
		test(b, vital, ordinary)
	})
}

func TestLargeTableOfMembershipsHasItsVitalRowsComparedEachTimeAndAllOnceADay(t *testing.T) {
	withMemberships(t, 30, func(b *bench, vital, ordinary string) {
		b.editSilently(vital)
		b.editSilently(ordinary)
		b.pollAfter(compareInterval)
		b.expectEvents("of the first comparison", "changed vital backdated")
		b.TakeRequests()
		b.pollAfter(time.Minute)
		b.expectCost("the next poll", 1, 10)

		b.Instance.EditSilently(b.table, b.Instance.Rows(b.table)[5]["sys_id"], sim.Row{"group": "admins"})
		b.pollAfter(15 * time.Hour)
		b.expectEvents("of a row that was moved into the group", "changed row 4 backdated")
		b.pollAfter(compareInterval + time.Minute)
		b.expectEvents("after a day", "changed row 0 backdated")
	})
}

func TestAllMembershipsAreComparedUnlessTheVitalOnesAreEnough(t *testing.T) {
	for name, tt := range map[string]struct {
		manyRows int
		change   func(b *bench)
	}{
		"the table is not large": {manyRows: 31, change: func(*bench) {}},
		"the groups' roles cannot be read": {manyRows: 30, change: func(b *bench) {
			b.Instance.Configure(func(o *sim.Options) { o.Forbidden = map[string]bool{"sys_group_has_role": true} })
		}},
		"the rows are to be stored anew": {manyRows: 30, change: func(b *bench) {
			b.settings().Redact = []settings.Redaction{{Field: "other"}}
			b.start()
		}},
	} {
		withMemberships(t, tt.manyRows, func(b *bench, _, ordinary string) {
			b.editSilently(ordinary)
			tt.change(b)
			b.pollAfter(compareInterval)
			b.expectEvents("if "+name, "changed row 0 backdated")
		})
	}
}

func TestComparisonOfVitalRowsThatFailsIsTriedAgain(t *testing.T) {
	withMemberships(t, 30, func(b *bench, vital, _ string) {
		b.editSilently(vital)
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Table == b.table && strings.Contains(r.Params.Get("sysparm_query"), "admins") {
				return sim.Status(503)
			}
			return nil
		})
		time.Sleep(compareInterval)
		_, err := b.tryPoll(b.Context())
		expect.Text(b, "the error", fmt.Sprint(err), "HTTP 503")
		b.Intercept(nil)
		b.pollAfter(time.Minute)
		b.expectEvents("", "changed vital backdated")
	})
}

func TestLargeTableWithoutVitalRowsIsComparedInFull(t *testing.T) {
	onThings(t, func(b *bench) {
		b.adjust = func(o *Options) {
			o.ManyRows = 10
			o.VitalValues = func(context.Context) ([]string, error) { return nil, nil }
		}
		ids := b.fill(30)
		b.learn()
		b.editSilently(ids[0])
		b.pollAfter(compareInterval)
		b.expectEvents("", "changed row 0 backdated")
	})
}

func TestScopeFollowsTheTablesCount(t *testing.T) {
	for _, tt := range []struct {
		table string
		rows  int
		want  state.Scope
	}{
		{table: "sys_user_has_role", rows: 200_000, want: state.AllRows},
		{table: "sys_user_has_role", rows: 200_001, want: state.FocusRows},
		{table: "u_thing", rows: 1_000_000, want: state.AllRows},
		{table: "u_thing", rows: 1_000_001, want: state.NoRows},
	} {
		onTable(t, tt.table, func(b *bench) {
			b.fill(30)
			b.Intercept(func(sim.Request) sim.Fault { return sim.CountedAs(tt.rows) })
			b.start()
			b.step(false)
			expect.Equal(b, fmt.Sprint("the scope of ", tt.table, " at ", tt.rows), b.saved().Scope, tt.want)
		})
	}
}

func TestLargeTableOfGrantsIsComparedWhereItMatters(t *testing.T) {
	inherited := sim.Row{"role": "itil", "inherited": "true"}
	direct := sim.Row{"role": "itil", "inherited": "false"}
	for _, growsLater := range []bool{false, true} {
		onTable(t, "sys_user_has_role", func(b *bench) {
			b.settings().Fields = "sys_id,name,value"
			ids := b.fill(30, inherited)
			removed, disguised := b.insert("removed", longAgo, direct), b.insert("disguised", longAgo, direct)
			if growsLater {
				b.learn()
			}
			b.adjust = func(o *Options) { o.ManyRows = 20 }
			b.learn()
			expect.Equal(b, "the rows", len(b.storedKeys()), 2)

			b.insert("honest", time.Now(), inherited)
			b.update(ids[2], time.Now())
			b.Instance.Update(b.table, ids[3], time.Now(), direct)
			b.pollAfter(time.Minute)
			b.expectEvents("by their times", "added honest", "added row 3", "changed row 2 returned")
			b.TakeRequests()
			b.pollAfter(time.Minute)
			b.expectCost("a poll that lists them again", 2, 6)

			b.insert("planted", longAgo, direct)
			b.insert("planted as inherited", longAgo, inherited, sim.Row{"role": catalog.AdminID})
			b.insert("unseen", longAgo, inherited)
			b.Instance.Delete(b.table, ids[1], removed)
			b.Instance.EditSilently(b.table, disguised, sim.Row{"inherited": "true", "value": "new"})
			b.Instance.Delete(b.table, ids[3])
			b.pollAfter(10 * time.Minute)
			b.expectEvents("by the count", "added planted as inherited backdated", "added planted backdated",
				"changed disguised backdated", "removed removed", "removed row 3")

			b.pollAfter(compareInterval)
			expect.Equal(b, "the rows, with three that are out of scope", len(b.storedKeys()), 7)
			b.pollAfter(when.Day)
			expect.Equal(b, "the rows after a day", len(b.storedKeys()), 4)
			b.expectEvents("after that")
		})
	}
}

func TestTableThatIsTooLargeIsFollowedByItsTimestampsAndStaysBlind(t *testing.T) {
	for name, tt := range map[string]struct {
		table     string
		hasCounts bool
	}{
		"by its count":                {table: "u_thing", hasCounts: true},
		"by the count of its focus":   {table: "sys_user_has_role", hasCounts: true},
		"by the rows that are learnt": {table: "u_thing"},
	} {
		onTable(t, tt.table, func(b *bench) {
			b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = !tt.hasCounts, !tt.hasCounts })
			b.adjust = func(o *Options) { o.ManyRows, o.MaxRows = 10, 20 }
			ids := b.fill(30, sim.Row{"role": "itil", "inherited": "false"})
			b.start()
			b.poll()
			b.expectEvents("of a table that is too large "+name, "watch_blind")
			expect.Equal(b, "the rows", b.storedKeys(), nil)
			if tt.hasCounts {
				b.expectCost("finding that out", 5, 12)
			}

			b.TakeRequests()
			b.insert("new", time.Now())
			b.Instance.Delete(b.table, ids[0])
			b.pollAfter(compareInterval + time.Minute)
			b.expectEvents("after that", "added new")
			b.expectCost("a poll", 15, 6)
			expect.Equal(b, "the end of the blind time", b.saved().Blind[0].To, 0)
		})
	}
}

func TestRowOfAnEarlierReleaseIsComparedAsThatMaskedIt(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().Redact = []settings.Redaction{{Field: "value", Pattern: `\d+`}}
		same := b.insert("same", longAgo, sim.Row{"value": "pin 1234"})
		edited := b.insert("edited", longAgo, sim.Row{"value": "pin 1234"})
		b.learn()
		memories, err := b.feed.watch.recall([]string{same, edited})
		expect.NoError(b, err)
		for i, id := range []string{same, edited} {
			m := memories[i]
			m.lacksDigests, m.cell("value").digest = true, 0
			b.feed.watch.record(state.WatchedRow{ID: id, Value: m.encode(id)})
		}

		b.Instance.EditSilently(b.table, edited, sim.Row{"value": "key 1234"})
		b.pollAfter(compareInterval)
		b.expectEvents("of the first comparison", "changed edited backdated")
		b.Instance.EditSilently(b.table, same, sim.Row{"value": "pin 4321"})
		b.pollAfter(compareInterval)
		b.expectEvents("of an edit that only a digest shows", "changed same backdated")
	})
}

func TestOneMorePollFollowsLearningToCountTheHiddenRows(t *testing.T) {
	onThings(t, func(b *bench) {
		b.Instance.Hide(b.table, b.fill(30)[0])
		b.start()
		expect.Equal(b, "the result of learning", b.step(true), kind.Result{LookedBack: true, HasMore: true})
		expect.Equal(b, "the next result", b.step(true), kind.Result{IsAtEnd: true})
		expect.Equal(b, "the surplus", b.saved().Surplus, map[int]int{0: 1})
	})
}

func TestComparisonThatHasBegunGoesOnThoughItIsNotDue(t *testing.T) {
	onThings(t, func(b *bench) {
		b.settings().PageSize = 10
		b.fill(200)
		b.learn()
		w := b.feed.watch
		expect.Equal(b, "it is owed at first", w.OwesComparison(compareInterval), false)
		expect.NoError(b, w.Compare(b.Context()))
		expect.Equal(b, "it is owed after a step", w.OwesComparison(compareInterval), true)
		expect.Equal(b, "how far learning has come", b.saved().LearntTo, 0)
	})
}

func TestLearningTakesShortStepsWhereNothingTellsTheTablesSize(t *testing.T) {
	onThings(t, func(b *bench) {
		b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = true, true })
		b.fill(30)
		b.start()
		b.step(true)
		expect.Equal(b, "the buckets of a step", b.saved().LearntTo, 25)
	})
}

func TestGrantKeepsItsPlaceInTheFocusThoughTheFeedDoesNotShipWhatDecidesThat(t *testing.T) {
	onTable(t, "sys_user_has_role", func(b *bench) {
		b.settings().Fields = "sys_id,name"
		b.fill(30, sim.Row{"role": "itil", "inherited": "true"})
		admin := b.insert("admin", longAgo, sim.Row{"role": catalog.AdminID, "inherited": "true"})
		b.learn()
		b.adjust = func(o *Options) { o.ManyRows = 20 }
		b.start()
		b.step(false)
		expect.Equal(b, "the rows", b.storedKeys(), []string{admin})
	})
}

func TestNarrowingForgetsMoreRowsThanItHoldsAtOnce(t *testing.T) {
	onThings(t, func(b *bench) {
		b.learn()
		w := b.feed.watch
		var rows commit
		for i := range 10_001 {
			rows.remember(fmt.Sprint(i), nil, &memory{})
		}
		w.keep(&rows)
		_, err := w.fitScope(w.MaxRows + 1)
		expect.NoError(b, err)
		expect.Equal(b, "the rows", len(b.storedKeys()), 0)
	})
}

func TestRowThatHasGrownTooLargeUnseenHasAGapEvent(t *testing.T) {
	onThings(t, func(b *bench) {
		b.Config.MaxRecordBytes = 4000
		ids := b.fill(30)
		b.learn()
		b.Instance.EditSilently(b.table, ids[0], sim.Row{"value": strings.Repeat("x", 50_000)})
		b.pollAfter(compareInterval)
		b.expectEvents("", "record_too_large")
	})
}

func TestComparisonFetchesNoRowWhoseDatesAloneHaveMoved(t *testing.T) {
	onThings(t, func(b *bench) {
		ids := b.fill(30)
		b.learn()
		b.Instance.Update(b.table, ids[0], longAgo, nil)
		b.pollAfter(compareInterval)
		b.expectCost("a poll and a comparison", 2, 40)
	})
}
