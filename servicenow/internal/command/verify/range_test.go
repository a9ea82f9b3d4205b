package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestEachKindOfDifferenceIsFoundInReceiptsInTheWindowAndInTheCloud(t *testing.T) {
	const all = 24
	for name, tt := range map[string]struct {
		change  func(b *bench, ids []string, at time.Duration)
		want    totals
		byCloud *totals // if that differs
	}{
		"none": {
			change: func(*bench, []string, time.Duration) {},
			want:   totals{rows: all, isProven: true},
		},
		"one planted row": {
			change: func(b *bench, _ []string, at time.Duration) { b.insert(1, at) },
			want:   totals{rows: all + 1, missing: 1},
		},
		"more than a sum can name": {
			change: func(b *bench, _ []string, at time.Duration) { b.insert(4, at) },
			want:   totals{rows: all + 4, missing: 4},
		},
		"a delete": {
			change: func(b *bench, ids []string, _ time.Duration) { b.delete(ids...) },
			want:   totals{rows: all - 3, vanished: 3},
		},
		"a swap": {
			change: func(b *bench, ids []string, at time.Duration) {
				b.delete(ids[0])
				b.insert(1, at)
			},
			want: totals{rows: all, missing: 1, vanished: 1},
		},
		"a hidden row": {
			change: func(b *bench, ids []string, _ time.Duration) { b.hide(ids[0]) },
			want:   totals{rows: all - 1, hidden: 1},
		},
		"a row that was never readable": {
			change: func(b *bench, _ []string, at time.Duration) { b.hide(b.insert(1, at)...) },
			want:   totals{rows: all, hidden: 1, isProven: true},
		},
		"a delete beside a row that was never readable": {
			change: func(b *bench, ids []string, at time.Duration) {
				b.hide(b.insert(1, at+5*time.Minute)...)
				b.delete(ids[0])
			},
			want: totals{rows: all - 1, vanished: 1, hidden: 1},
		},
		"a delete where the instance gives no counts": {
			change: func(b *bench, ids []string, _ time.Duration) {
				b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate = true, true })
				b.delete(ids[0])
			},
			want: totals{rows: all - 1, hidden: 1},
		},
		"an update of a log's row": {
			change: func(b *bench, ids []string, _ time.Duration) {
				b.Instance.Update(b.table, ids[0], time.Now(), sim.Row{"name": "b"})
			},
			want:    totals{rows: all, isProven: true},
			byCloud: &totals{rows: all, altered: 1},
		},
		"an event that LimaCharlie has lost": {
			change:  func(b *bench, ids []string, _ time.Duration) { b.cloud.Forget(hasID(ids[0])) },
			want:    totals{rows: all, isProven: true},
			byCloud: &totals{rows: all, missing: 1},
		},
	} {
		for where, place := range map[string]int{"receipts": 2, "window": 7} {
			t.Run(name+" in the "+where, func(t *testing.T) {
				onAudit(t, func(b *bench) {
					ids := b.fill(3, 30*time.Minute)
					b.collect()
					tt.change(b, ids[place], time.Duration(place)*30*time.Minute)
					b.expectTotals("totals", byReceipts, tt.want)
					b.expectTotals("totals", byCloud, *cmp.Or(tt.byCloud, &tt.want))
					expect.Equal(b, "events", b.cloud.Count(), all)
				})
			})
		}
	}
}

func TestEachDayIsJudgedByItself(t *testing.T) {
	onTable(t, "sys_audit", 30*time.Hour, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		planted := b.insert(1, 10*time.Hour)
		var progress []float64
		proof := b.verify(Options{Progress: func(share float64) { progress = append(progress, share) }})
		adapter, queries := proof.Adapter, []string{""}
		expect.Equal(b, "the days", proof.Days, []Day{
			{Adapter: adapter, Feed: b.table, Day: "1999-12-30", Queries: queries, Rows: 6, Proven: true},
			{
				Adapter: adapter,
				Feed:    b.table,
				Day:     "1999-12-31",
				Queries: queries,
				Rows:    25,
				Missing: 1,
				IDs:     NamedRows{Missing: planted},
			},
		})
		expect.Equal(b, "the progress", progress, []float64{0.2, 1})
		expect.Equal(b, "earlier queries", proof.EarlierQueries, nil)
	})
}

func TestRowsOutsideTheRangeDoNotCountThoughTheirMinuteReachesIn(t *testing.T) {
	for _, minute := range []time.Duration{time.Hour, 210 * time.Minute} {
		onAudit(t, func(b *bench) {
			b.insert(1, minute+10*time.Second)
			b.insert(1, minute+40*time.Second)
			b.collect()
			b.insert(1, minute+5*time.Second)
			b.insert(3, minute-10*time.Minute)
			b.setRange(minute+30*time.Second, 4*time.Hour)
			b.expectTotals("totals", byReceipts, totals{rows: 1, isProven: true})
		})
	}
}

func TestDayNamesAtMostAThousandIDs(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		b.insert(1001, time.Hour)
		proof := b.expectTotals("totals", byReceipts, totals{rows: 1001, missing: 1001})
		expect.Equal(b, "ids", len(proof.Days[0].IDs.Missing), 1000)
	})
}

func TestTimeThatCannotBeComparedIsUnknownAndSaysWhy(t *testing.T) {
	instance := func(change func(*sim.Options)) func(*bench) {
		return func(b *bench) { b.Instance.Configure(change) }
	}
	for name, tt := range map[string]struct {
		change  func(b *bench)
		options Options
		unknown time.Duration
		note    string
	}{
		"before the first run": {
			change:  func(b *bench) { b.setRange(-time.Hour, 4*time.Hour) },
			unknown: time.Hour, note: "^no receipt covers some of it: the feed had not begun",
		},
		"after the last poll": {
			change: func(b *bench) {
				time.Sleep(time.Hour)
				b.setRange(0, 270*time.Minute)
			},
			unknown: 30 * time.Minute, note: "^no receipt covers",
		},
		"between two runs": {
			change: func(b *bench) {
				time.Sleep(3 * time.Hour)
				b.collectRange(b.between(5*time.Hour, 7*time.Hour), b.at(6*time.Hour))
				b.setRange(0, 7*time.Hour)
			},
			unknown: time.Hour, note: "^no receipt covers",
		},
		"without a state file": {
			change:  func(b *bench) { b.Config.StateDir = b.TempDir() },
			unknown: 4 * time.Hour, note: "there is no .*state.db, so check state_dir",
		},
		"a feed that has never run": {
			change:  func(b *bench) { b.settings().Name = "other" },
			unknown: 4 * time.Hour, note: "^no receipt covers",
		},
		"a feed on another table": {
			change: func(b *bench) {
				b.Instance.CreateTable("syslog")
				*b.settings() = settings.Feed{Name: b.table, Table: "syslog"}
			},
			unknown: 4 * time.Hour, note: "its receipts are of sys_audit by sys_created_on",
		},
		"a feed on another time column": {
			change: func(b *bench) {
				b.insert(1, 0, sim.Row{"opened_at": sim.Stamp(b.start)})
				b.settings().TimestampField = "opened_at"
			},
			unknown: 4 * time.Hour, note: "its receipts are of sys_audit by sys_created_on",
		},
		"a feed that was reset to go to another table": {
			change: func(b *bench) {
				b.changePosition(func(p *state.Position) { p.Reset = true })
				b.Instance.CreateTable("syslog")
				*b.settings() = settings.Feed{Name: b.table, Table: "syslog", Query: "sys_idISNOTEMPTY"}
				b.setRange(-time.Hour, 0)
			},
			unknown: time.Hour, note: "^no receipt covers",
		},
		"a window that is kept without receipts": {
			change:  func(b *bench) { b.changePosition(func(p *state.Position) { p.ReceiptsFrom = 0 }) },
			unknown: time.Hour, note: "^no receipt covers",
		},
		"a query of which only the digest was kept": {
			change: func(b *bench) {
				b.changePosition(func(p *state.Position) { p.Filter, p.Selection = "digest", state.Selection{} })
			},
			unknown: time.Hour, note: "^no receipt covers",
		},
		"the future": {
			change:  func(b *bench) { b.setRange(0, 30*time.Hour) },
			options: byCloud,
			unknown: 26 * time.Hour, note: "^the range reaches into the future",
		},
		"a table that is refused": {
			change:  instance(func(o *sim.Options) { o.Forbidden = map[string]bool{"sys_audit": true} }),
			unknown: 4 * time.Hour, note: "HTTP 403.*grant the account",
		},
		"an account in another zone": {
			change:  instance(func(o *sim.Options) { o.Zone = time.FixedZone("west", -8*hour) }),
			unknown: 4 * time.Hour, note: "time zone to UTC",
		},
		"a gateway that drops counts and links": {
			change:  instance(func(o *sim.Options) { o.NoTotalCount, o.NoAggregate, o.NoLink = true, true, true }),
			unknown: 4 * time.Hour, note: "^nothing proves where a run of hidden rows ends",
		},
		"another hostname": {
			change:  func(b *bench) { b.Config.ClientOptions.Hostname = "other" },
			options: byCloud,
			unknown: 4 * time.Hour, note: "no sensor named",
		},
		"events that LimaCharlie reshapes": {
			change:  func(b *bench) { b.Config.ClientOptions.Mapping.EventTypePath = "name" },
			options: byCloud,
			unknown: 4 * time.Hour, note: "reshape",
		},
	} {
		t.Run(name, func(t *testing.T) {
			onAudit(t, func(b *bench) {
				b.fill(1, time.Hour)
				b.collect()
				tt.change(b)
				proof := b.verify(tt.options)
				got := totalsOf(proof)
				got.rows = 0
				expect.Equal(b, "totals", got, totals{unknown: tt.unknown})
				expect.Text(b, "notes", notesOf(proof), tt.note)
			})
		})
	}
}

func TestRowWithoutItsIDMakesItsTimeUnknown(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.insert(1, time.Hour, sim.Row{"sys_id": "shown"})
		b.insert(1, 2*time.Hour)
		b.collect()
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Rows == 2 && strings.Contains(r.Params.Get("sysparm_query"), "20:00:00") {
				return sim.Body(`{"result":[{"sys_id":"shown","sys_created_on":"1999-12-31 21:00:00"},` +
					`{"sys_created_on":"1999-12-31 22:00:00"}]}`)
			}
			return nil
		})
		expect.Text(b, "notes", notesOf(b.expectTotals("totals", byReceipts, totals{rows: 2, unknown: time.Minute})),
			"field ACLs")
		expect.Text(b, "notes", notesOf(b.expectTotals("totals", byCloud, totals{rows: 2, unknown: 4 * time.Hour})),
			"field ACLs")
	})
}

func TestFeedThatCanReadNoRowIsNotProvenUnlessItHasNone(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		b.expectTotals("an empty table", byReceipts, totals{isProven: true})
		b.hide(b.insert(2, time.Hour)...)
		proof := b.expectTotals("a hidden table", byReceipts, totals{hidden: 2})
		expect.Text(b, "notes", notesOf(proof), "^ACLs hide every row")
	})
}

func TestRowThatARecheckKnowsAsHiddenExcusesNoDelete(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.insert(3, time.Hour)
		b.hide(ids[0])
		b.collect()
		b.amend([]state.Amendment{{From: b.at(time.Hour), Hidden: 1}})
		b.delete(ids[1])
		b.expectTotals("totals", byReceipts, totals{rows: 1, vanished: 1, hidden: 1})
	})
}

func TestWhatTheFeedHasReportedStillFailsItsDay(t *testing.T) {
	for name, tt := range map[string]struct {
		loss     state.Loss
		from, to time.Duration
		want     totals
		note     string
	}{
		"vanished": {
			loss: state.Loss{Vanished: 2},
			to:   time.Minute,
			want: totals{vanished: 2},
			note: `^the feed has found 2 row.*Z$`,
		},
		"hidden": {
			loss: state.Loss{Hidden: 2},
			to:   time.Minute,
			want: totals{hidden: 2},
			note: `^the feed has found 2 row.*\n2 of the hidden`,
		},
		"appeared": {
			loss: state.Loss{Appeared: 2},
			to:   time.Minute,
			want: totals{appeared: 2},
			note: `^2 row\(s\) appeared.*collected$`,
		},
		"dropped": {
			loss: state.Loss{Dropped: 2},
			to:   time.Minute,
			want: totals{missing: 2},
			note: `^2 row.*too large.*since$`,
		},
		"in doubt": {
			loss: state.Loss{InDoubt: true},
			to:   time.Minute,
			want: totals{unknown: time.Minute},
			note: `^LimaCharlie dropped`,
		},
		"before the range": {
			loss: state.Loss{Vanished: 2}, from: -time.Hour, want: totals{isProven: true}, note: `^$`,
		},
		"across its start": {
			loss: state.Loss{Vanished: 2},
			from: -time.Hour,
			to:   time.Minute,
			want: totals{unknown: time.Minute},
			note: "widen the range",
		},
		"across midnight": {
			loss: state.Loss{Vanished: 2},
			from: 5 * time.Hour,
			to:   7 * time.Hour,
			want: totals{unknown: 2 * time.Hour},
			note: "day's end",
		},
	} {
		onTable(t, "sys_audit", 30*time.Hour, func(b *bench) {
			b.insert(1, 0)
			b.collect()
			tt.loss.Range = b.between(tt.from, tt.to)
			b.amend(nil, tt.loss)
			tt.want.rows = 1
			expect.Text(b, "the notes on rows "+name, notesOf(b.expectTotals(name, byReceipts, tt.want)), tt.note)
			b.expectTotals(name, byCloud, totals{rows: 1, appeared: tt.loss.Appeared, isProven: tt.loss.Appeared == 0})
		})
	}
}

func TestInstanceThatAnswersOnlyShortRangesIsVerifiedInPartsThatCountEachLossOnce(t *testing.T) {
	onTable(t, "sys_audit", when.Day, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		b.amend(nil, state.Loss{Range: b.between(time.Hour, 20*time.Hour), Vanished: 1})
		b.Instance.Configure(func(o *sim.Options) { o.Quota = sim.Quota{Width: 2 * time.Hour, AtOnce: true} })
		b.expectTotals("totals", byReceipts, totals{rows: 24, vanished: 1})

		b.Intercept(func(sim.Request) sim.Fault { return sim.Cancelled500 })
		b.expectTotals("where nothing is answered", byReceipts, totals{unknown: when.Day})
	})
}

func TestNoFailedRequestProvesADayOrAccusesARow(t *testing.T) {
	for _, against := range []Options{byReceipts, byCloud} {
		onAudit(t, func(b *bench) {
			ids := b.fill(2, time.Hour)
			b.collect()
			b.hide(ids[1][0])
			for n, hasFailed := 1, true; hasFailed; n++ {
				wasRefused := b.FailRequest(n)
				got := totalsOf(b.verify(against))
				hasFailed = wasRefused()
				if got != (totals{rows: 7, hidden: 1}) {
					expect.Equal(b, fmt.Sprint("totals when request ", n, " fails"), got,
						totals{unknown: 4 * time.Hour})
				}
			}
		})
	}
}

func TestTimeIsProvenUnderTheQueryByWhichItWasRead(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.insert(2, 0, sim.Row{"name": "b"})
		b.insert(4, 3*time.Hour, sim.Row{"name": "b"})
		b.settings().Query = "name=a"
		b.collectRange(b.between(0, 2*time.Hour), b.at(2*time.Hour))
		b.settings().Query = "name=b"
		b.collectRange(b.between(2*time.Hour, 4*time.Hour), b.at(3*time.Hour))
		proof := b.expectTotals("totals", byReceipts, totals{rows: 6, isProven: true})
		expect.Equal(b, "the day's queries", proof.Days[0].Queries, []string{"name=a", "name=b"})
		expect.Equal(b, "earlier queries", proof.EarlierQueries, []string{"name=a"})
	})
}

func TestRowThatAnUpdateCanMoveIsUnknownToReceiptsAndFoundByTheCloud(t *testing.T) {
	for name, tt := range map[string]struct {
		table    string
		feed     settings.Feed
		hasMoved bool
	}{
		"a whole table by its time of creation": {table: "incident"},
		"a query": {
			table:    "incident",
			feed:     settings.Feed{Query: "name=a"},
			hasMoved: true,
		},
		"another time": {
			table:    "incident",
			feed:     settings.Feed{TimestampField: "opened_at"},
			hasMoved: true,
		},
		"a query that is rechecked": {
			table: "incident",
			feed:  settings.Feed{Query: "name=a", RecheckWindow: new(time.Hour)},
		},
		"a query on a log": {table: "sys_audit", feed: settings.Feed{Query: "sys_mod_count=0"}},
	} {
		onTable(t, tt.table, 4*time.Hour, func(b *bench) {
			*b.settings() = tt.feed
			b.settings().Table = tt.table
			ids := b.insert(3, time.Hour, sim.Row{"opened_at": sim.Stamp(b.start.Add(time.Hour))})
			b.collect()
			b.hide(ids[0])
			b.expectTotals("a hidden row of "+name, byReceipts, totals{rows: 2, hidden: 1})
			b.Instance.Show(b.table, ids[0])
			b.delete(ids[0])
			b.expectTotals("a delete from "+name, byCloud, totals{rows: 2, vanished: 1})
			if !tt.hasMoved {
				b.expectTotals("a delete from "+name, byReceipts, totals{rows: 2, vanished: 1})
				return
			}
			b.expectTotals("a delete from "+name, byReceipts, totals{rows: 2, unknown: time.Minute})
			moved := sim.Row{"name": "b", "opened_at": "1990-01-01 00:00:00"}
			b.Instance.Update(b.table, ids[1], time.Now(), moved)
			b.Instance.EditSilently(b.table, ids[2], moved)
			b.expectTotals("rows that have left "+name, byCloud, totals{vanished: 1, altered: 1})
		})
	}
}

func TestOnlyOutsideTheLogsMayMissingRowsHaveComeWithOldDates(t *testing.T) {
	for table, note := range map[string]string{"incident": "^the missing rows may have come with old dates", "sys_audit": "^$"} {
		onTable(t, table, 4*time.Hour, func(b *bench) {
			b.collect()
			expect.Equal(b, "the notes while none is missing", notesOf(b.verify(byReceipts)), "")
			b.insert(1, time.Hour)
			expect.Text(b, "the notes on "+table, notesOf(b.verify(byReceipts)), note)
		})
	}
}

func TestDayThatThePlatformHasEmptiedIsProvenAsOfItsLastRecheck(t *testing.T) {
	onTable(t, "sysevent", 2*when.Day, func(b *bench) { // It keeps six days.
		ids := b.fill(1, 12*time.Hour)
		b.collect()
		b.store.Agree(b.parts.Feed.Key, b.parts.Feed.Identity, b.between(12*time.Hour, 2*when.Day), b.at(3*when.Day))
		b.amend([]state.Amendment{{From: b.at(when.Day + time.Hour), Expired: 5}})
		time.Sleep(5*when.Day + time.Minute)
		b.delete(ids[0][0], ids[1][0])

		proof := b.expectTotals("totals", byReceipts, totals{rows: 2, expired: 7, isProven: true})
		asOf := []string{proof.Days[0].AsOf, proof.Days[1].AsOf}
		expect.Equal(b, "as of", asOf, []string{"2000-01-01T00:00:00Z", "2000-01-02T00:00:00Z"})
		proof = b.expectTotals("totals", byCloud, totals{rows: 1, unknown: 25 * time.Hour})
		expect.Text(b, "notes", notesOf(proof), "the receipts can prove it")

		b.delete(ids[3][0])
		b.expectTotals("with a younger row gone", byReceipts, totals{rows: 1, expired: 7, vanished: 1})
	})
}

func TestRowsThatACleanerHasRemovedAreUnknownToTheCloud(t *testing.T) {
	onAudit(t, func(b *bench) {
		cleaner := sim.Row{"tablename": b.table, "age": "9000", "active": "true", "conditions": ""}
		b.Instance.Insert("sys_auto_flush", b.start, cleaner)
		ids := b.fill(1, time.Hour)
		b.collect()
		b.delete(ids[0][0], ids[1][0], ids[3][0])
		b.expectTotals("totals", byCloud, totals{rows: 1, vanished: 1, unknown: time.Hour + time.Second})
	})
}

func TestEmptyTimeThatWasReadAfterItsTableMayHaveEmptiedItIsUnknown(t *testing.T) {
	for name, tt := range map[string]struct {
		table    string
		firstRow time.Duration
		want     totals
	}{
		"a table that drops nothing": {
			table:    "sys_audit",
			firstRow: 20 * time.Hour,
			want:     totals{rows: 1, isProven: true},
		},
		"no row in that time": {
			table:    "sysevent",
			firstRow: 20 * time.Hour,
			want:     totals{rows: 1, unknown: 10 * time.Hour},
		},
		"a row within it": {
			table:    "sysevent",
			firstRow: 4 * time.Hour,
			want:     totals{rows: 1, unknown: 4 * time.Hour},
		},
		"a row before it": {table: "sysevent", firstRow: -time.Hour, want: totals{isProven: true}},
	} {
		onTable(t, tt.table, 6*when.Day+10*time.Hour, func(b *bench) {
			b.insert(1, tt.firstRow)
			b.collect()
			time.Sleep(3 * time.Hour)
			b.setRange(0, 30*time.Hour)
			b.expectTotals(name, byReceipts, tt.want)
		})
	}
}

func TestResendShipsMissingRowsOnceAndTheirDayStaysUnproven(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		b.insert(1, 10*time.Minute)  // The sum names it.
		b.insert(3, time.Hour)       // It cannot name these, so their minute ships.
		b.insert(1, 210*time.Minute) // This is in the late window.
		resend := Options{Resend: true}
		proof := b.expectTotals("totals", resend, totals{rows: 9, missing: 5})
		expect.Equal(b, "resent", proof.Resent, 6)
		expect.Equal(b, "events, with one mismatch", b.cloud.Count(), 4+6+1)

		proof = b.expectTotals("totals afterwards", resend, totals{rows: 9, appeared: 4})
		expect.Equal(b, "resent afterwards", proof.Resent, 0)
		b.expectTotals("totals afterwards", byCloud, totals{rows: 9, appeared: 4})
	})
}

func TestResendShipsTheMinuteOfASwapAndNothingForOneThatIsGone(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.fill(2, time.Hour)
		b.collect()
		b.delete(ids[0]...)
		b.delete(ids[3][0])
		b.verify(Options{Resend: true})
		expect.Equal(b, "events after deletes", b.cloud.Count(), 8)
		b.delete(ids[1][0])
		b.insert(1, time.Hour)
		expect.Equal(b, "resent after a swap", b.verify(Options{Resend: true}).Resent, 2)
	})
}

func TestResendByTheCloudShipsOnlyWhatThatLacks(t *testing.T) {
	for _, hasState := range []bool{true, false} {
		onAudit(t, func(b *bench) {
			ids := b.fill(2, time.Hour)
			b.collect()
			b.cloud.Forget(hasID(ids[0][0], ids[3][0]))
			b.insert(3, time.Hour)
			after := totals{rows: 11, appeared: 3}
			if !hasState {
				b.Config.StateDir = ""
				after = totals{rows: 11, isProven: true}
			}
			proof := b.expectTotals("totals", Options{Cloud: true, Resend: true}, totals{rows: 11, missing: 5})
			expect.Equal(b, "resent", proof.Resent, 5)
			b.expectTotals("totals afterwards", byCloud, after)
		})
	}
}

func TestResendFailsIfLimaCharlieDropsARow(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		b.insert(1, time.Hour)
		b.cloud.Configure(func(o *cloud.Options) { o.Judge = func(int, cloud.Event) cloud.Verdict { return cloud.Reject } })
		_, err := b.tryVerify(Options{Resend: true})
		expect.Text(b, "the error", fmt.Sprint(err), "dropped a row that was sent again")
		b.expectTotals("totals afterwards", byReceipts, totals{rows: 1, missing: 1})
	})
}

func TestResendOfAPreviewWritesLines(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.Output = "stdout"
		b.store = b.OpenStore()
		b.collect()
		id := b.insert(1, 210*time.Minute)[0]
		var lines strings.Builder
		proof := b.verify(Options{Resend: true, Stdout: &lines})
		expect.Text(b, "the lines", lines.String(), `^.*`+id+`.*\n$`)
		expect.Equal(b, "is of stdout", proof.IsOfStdout, true)
	})
}

func TestVerifyRefusesWhatItCannotDo(t *testing.T) {
	for want, tt := range map[string]struct {
		change  func(*settings.Config)
		options Options
		kind    error
	}{
		"state_dir: is required": {change: func(c *settings.Config) { c.StateDir = "" }, kind: adapter.ErrConfig},
		"nothing for --cloud": {
			change:  func(c *settings.Config) { c.Output = "stdout" },
			options: byCloud,
			kind:    adapter.ErrConfig,
		},
		"leave out --json": {
			change:  func(c *settings.Config) { c.Output = "stdout" },
			options: Options{Resend: true},
			kind:    adapter.ErrConfig,
		},
		"401": {change: func(c *settings.Config) { c.Password = "mistaken" }, kind: adapter.ErrCredentials},
	} {
		onAudit(t, func(b *bench) {
			tt.change(&b.Config)
			_, err := b.tryVerify(tt.options)
			expect.Text(b, "the error", fmt.Sprint(err), want)
			expect.Equal(b, want+" is of its kind", errors.Is(err, tt.kind), true)
		})
	}
}

func TestFeedsWithoutAFixedPastAreNamedAndProveNothing(t *testing.T) {
	onTable(t, "incident", 4*time.Hour, func(b *bench) {
		b.Config.Feeds = []settings.Feed{
			{Name: "off", Table: b.table, Enabled: new(false)},
			{Name: "watch", Table: b.table, Watch: true},
			{Name: "updates", Table: b.table, TimestampField: "sys_updated_on"},
		}
		proof := b.expectTotals("totals", byReceipts, totals{})
		expect.Text(b, "not covered", fmt.Sprint(proof.NotCovered),
			`^\[{off the config disables it} {watch a watch .*} {updates .* only --cloud can compare them}\]$`)
	})
}

func TestAbsentTableIsPassedOverOnlyIfItIsThePresetsAndWasNeverRead(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.Preset, b.Config.Feeds = "security", []settings.Feed{{Table: "u_absent"}}
		feeds := b.Connect(plan.ToVerify).Feeds
		wasRead := feeds[slices.IndexFunc(feeds, func(f *plan.Feed) bool { return f.Table == "sysevent" })]
		position := state.Position{Table: wasRead.Table, TimeField: wasRead.TimeField, TableRead: true}
		expect.NoError(b, b.store.Save(state.Update{Key: wasRead.Key, Position: position}))
		var compared []string
		for _, d := range b.verify(byReceipts).Days {
			compared = append(compared, d.Feed)
		}
		expect.Equal(b, "the feeds that have days", compared,
			[]string{"sys_audit", "secret_changes", wasRead.Name, "u_absent"})
	})
}

func TestWatchesAreListedWithTheBlindTimesThatReachIntoTheRange(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.Feeds = []settings.Feed{
			{Name: "watch", Table: "incident", Watch: true},
			{Name: "tail", Table: b.table},
			{Name: "new", Table: "incident", Watch: true},
		}
		saved := state.Watch{Compared: b.at(0), Blind: []state.Gap{
			{Range: b.between(-time.Hour, 0), Reason: "before"},
			{Range: b.between(-time.Hour, time.Second), Reason: "into"},
			{Range: when.Range{From: b.at(-time.Hour)}, Reason: "open"},
			{Range: b.between(4*time.Hour, 5*time.Hour), Reason: "after"},
		}}
		for _, f := range b.Connect(plan.ToVerify).Feeds[:2] {
			b.store.RecordWatch(state.WatchUpdate{Key: f.Key, Watch: saved})
		}
		expect.NoError(b, b.store.Flush())
		expect.Equal(b, "the watches", b.verify(byReceipts).Watches, []Watched{{
			Feed:       "watch",
			ComparedAt: "1999-12-31T20:00:00Z",
			Blind: []BlindTime{
				{From: "1999-12-31T19:00:00Z", To: "1999-12-31T20:00:01Z", Reason: "into"},
				{From: "1999-12-31T19:00:00Z", Reason: "open"},
			},
		}})
	})
}

func TestWholeMinuteBetweenTwoLossesKeepsItsHiddenRowFromExcusingThem(t *testing.T) {
	onAudit(t, func(b *bench) {
		lost := slices.Concat(b.insert(1, 0), b.insert(1, 2*time.Minute))
		b.hide(b.insert(2, time.Minute)[0])
		b.collect()
		b.delete(lost...)
		b.expectTotals("totals", byReceipts, totals{rows: 1, vanished: 2, hidden: 1})
	})
}

func TestExpiredRowsOfAReceiptCountOnceThoughItsTimeIsComparedInParts(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		evidence := &receipts{times: new(b.between(10*time.Minute, time.Hour))}
		run := coveredRun{receipts: []state.Receipt{{Range: b.between(0, time.Hour), Expired: 5, Agreed: 7}}}
		whole := &comparison{}
		for _, part := range []when.Range{b.between(10*time.Minute, 30*time.Minute), b.between(30*time.Minute, time.Hour)} {
			found := &comparison{}
			evidence.addExpiredEarlier(run, part, found)
			whole.add(found)
		}
		day := whole.verdict(hour)
		expect.Equal(b, "the expired rows", day.Expired, 5)
		expect.Equal(b, "as of", day.AsOf, "1970-01-01T00:00:07Z")
	})
}

func TestNoteOfSeveralMinutesIsGivenOnce(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		b.insert(3, 0)
		b.insert(3, time.Hour)
		expect.Text(b, "notes", notesOf(b.verify(byReceipts)),
			`^the receipts show that rows are missing, and not which.*$`)
	})
}

func TestRefusedTableIsNotAskedAgain(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		refused := 0
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Rows < 4 {
				return nil
			}
			refused++
			return sim.Status(403)
		})
		b.expectTotals("totals", byReceipts, totals{unknown: 4 * time.Hour})
		expect.Equal(b, "refused requests", refused, 1)
	})
}

func TestPasswordThatStopsWorkingEndsTheCommand(t *testing.T) {
	onTable(t, "sys_audit", 2*when.Day, func(b *bench) {
		b.collect()
		_, err := b.tryVerify(Options{Progress: func(float64) {
			b.Intercept(func(sim.Request) sim.Fault { return sim.Status(401) })
		}})
		expect.Equal(b, "is ErrCredentials", errors.Is(err, adapter.ErrCredentials), true)
	})
}

func TestOnlyErrorsThatEveryFeedWouldMeetEndTheCommand(t *testing.T) {
	for _, err := range []error{adapter.ErrCredentials, adapter.ErrConfig, delivery.ErrSink} {
		expect.Equal(t, err.Error(), stopsVerify(t.Context(), err), true)
	}
	expect.Equal(t, "another", stopsVerify(t.Context(), errCloud), false)
}

func TestPresetIsVerifiedByTheCloudWithoutAnyState(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.insert(1, time.Hour, sim.Row{"tablename": "incident", "fieldname": "state"})
		b.Config.Preset, b.Config.Feeds = "security", nil
		b.collect()
		b.Config.StateDir = ""
		b.expectTotals("totals", byCloud, totals{rows: 1, isProven: true})
	})
}

func TestResentRowHasItsContextOnlyIfItsFeedHas(t *testing.T) {
	for _, hasContext := range []bool{true, false} {
		onAudit(t, func(b *bench) {
			b.settings().Context = &hasContext
			b.collect()
			b.insert(1, 210*time.Minute, sim.Row{"user": "ann", "sys_created_by": "ann"})
			b.verify(Options{Resend: true})
			_, isThere := b.cloud.Events()[0].Record["_context"]
			expect.Equal(b, "it has _context", isThere, hasContext)
		})
	}
}

func TestResendPostsOnlyTheRowsOfTheLateWindowAsSeen(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		b.insert(1, time.Hour)
		b.insert(1, 210*time.Minute)
		b.verify(Options{Resend: true})
		var times []int64
		b.store.TakeSeen(b.parts.Feed.Key, func(versions []state.Version) {
			for _, v := range versions {
				times = append(times, v.At)
			}
		})
		expect.Equal(b, "their times", times, []int64{b.at(210 * time.Minute)})
	})
}

func TestTimeBetweenTwoRunsOfOneDayIsUnknown(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.collectRange(b.between(0, time.Hour), b.at(time.Hour))
		b.collectRange(b.between(2*time.Hour, 4*time.Hour), b.at(3*time.Hour))
		b.expectTotals("totals", byReceipts, totals{rows: 4, unknown: time.Hour})
	})
}

func TestDamagedStateFileEndsTheCommand(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.StateDir = b.TempDir()
		expect.NoError(b, os.WriteFile(state.File(b.Config.StateDir, false), []byte("damaged"), 0o600))
		_, err := b.tryVerify(byReceipts)
		expect.Equal(b, "is ErrConfig", errors.Is(err, adapter.ErrConfig), true)
	})
}

func TestInterruptionEndsTheCommandWithItsCause(t *testing.T) {
	onTable(t, "sys_audit", 2*when.Day, func(b *bench) {
		b.collect()
		ctx, cancel := context.WithCancel(b.Context())
		defer cancel()
		_, err := Range(ctx, b.Connect(plan.ToVerify), Options{Progress: func(float64) { cancel() }})
		expect.Equal(b, "is context.Canceled", errors.Is(err, context.Canceled), true)
	})
}

func TestSecondThatIsUnknownForTwoReasonsCountsOnce(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		doubt := state.Loss{Range: b.between(0, 4*time.Hour), InDoubt: true}
		b.amend(nil, doubt, doubt)
		b.expectTotals("totals", byReceipts, totals{unknown: 4 * time.Hour})
	})
}

func TestReceiptsComeBeforeTheWindowOfAFeedThatWasMovedBack(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, time.Hour)
		b.collect()
		b.changePosition(func(p *state.Position) { p.Floor = b.at(time.Hour) })
		b.expectTotals("totals", byReceipts, totals{rows: 4, isProven: true})
	})
}
