package proof

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestRecheckReportsEachChangeOnceAndShipsOnlyWhatItMust(t *testing.T) {
	const full, empty = 70 * time.Minute, 75 * time.Minute // a minute that has rows, and one that has none
	for name, tt := range map[string]struct {
		change     func(b *bench, old []string) (toShip []string)
		mismatches []string
		losses     state.Loss
	}{
		"nothing": {change: func(*bench, []string) []string { return nil }},
		"two planted rows, which the sum names": {
			change:     func(b *bench, _ []string) []string { return b.insert(2, full) },
			mismatches: []string{"rows_appeared 2"},
			losses:     state.Loss{Appeared: 2},
		},
		"three, which it cannot": {
			change:     func(b *bench, old []string) []string { return append(b.insert(3, full), old...) },
			mismatches: []string{"rows_appeared 3"},
			losses:     state.Loss{Appeared: 3},
		},
		"rows in empty minutes, on both sides of a full one": {
			change: func(b *bench, _ []string) []string {
				return slices.Concat(b.insert(3, full-time.Minute), b.insert(3, empty), b.insert(1, empty+time.Minute))
			},
			mismatches: []string{"rows_appeared 7"},
			losses:     state.Loss{Appeared: 7},
		},
		"a delete": {
			change: func(b *bench, old []string) []string {
				b.delete(old[0])
				return old[1:]
			},
			mismatches: []string{"rows_vanished 1"},
			losses:     state.Loss{Vanished: 1},
		},
		"a whole minute deleted": {
			change: func(b *bench, old []string) []string {
				b.delete(old...)
				return nil
			},
			mismatches: []string{"rows_vanished 3"},
			losses:     state.Loss{Vanished: 3},
		},
		"a swap": {
			change: func(b *bench, old []string) []string {
				b.delete(old[0])
				return append(b.insert(1, full), old[1:]...)
			},
			mismatches: []string{"rows_appeared 1", "rows_vanished 1"},
			losses:     state.Loss{Appeared: 1, Vanished: 1},
		},
		"rows hidden and deleted": {
			change: func(b *bench, old []string) []string {
				b.hide(old[0], old[1])
				b.delete(old[2])
				return nil
			},
			mismatches: []string{"rows_vanished 1", "rows_hidden 2"},
			losses:     state.Loss{Vanished: 1, Hidden: 2},
		},
		"a delete, and a row elsewhere that was always hidden": {
			change: func(b *bench, old []string) []string {
				b.hide(b.insert(1, empty)...)
				b.delete(old[0])
				return old[1:]
			},
			mismatches: []string{"rows_vanished 1"},
			losses:     state.Loss{Vanished: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			onAudit(t, func(b *bench) {
				ids := b.fill(3, 10*time.Minute)
				b.collect()
				toShip := tt.change(b, ids[7])
				b.recheck()
				b.expectEvents("of the recheck", toShip, tt.mismatches...)
				expect.Equal(b, "the losses", b.losses(), tt.losses)
				b.recheck()
				b.repair()
				b.expectEvents("after that", nil)
			})
		})
	}
}

func TestMismatchSpansTheMinutesOfItsOwnReason(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.fill(1, 10*time.Minute)
		b.collect()
		b.delete(ids[1][0], ids[7][0])
		b.insert(1, 3*time.Hour)
		b.recheck()
		events := b.TakeEvents()
		vanished := events[len(events)-1].Columns
		expect.Equal(b, "the event", []string{vanished["reason"], vanished["from"], vanished["to"]},
			[]string{"rows_vanished", "1999-12-31T20:10:00Z", "1999-12-31T21:11:00Z"})
	})
}

func TestHiddenRowsAreKeptWithTheirReceiptsAndAreNoNewsWhenShown(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.fill(2, 10*time.Minute)
		early, late := b.insert(1, 5*time.Minute), b.insert(2, 125*time.Minute)
		b.hide(slices.Concat(early, late)...)
		b.collect()
		b.recheck()
		b.expectEvents("of rows that were always hidden", nil)
		expect.Equal(b, "hidden rows", b.hiddenByReceipt(), []int{1, 0, 2, 0})

		b.hide(ids[7]...)
		b.recheck()
		b.expectEvents("of delivered rows", nil, "rows_hidden 2")
		expect.Equal(b, "hidden rows after that", b.hiddenByReceipt(), []int{1, 2, 2, 0})

		b.Instance.Show(b.table, slices.Concat(late, ids[7])...)
		planted := b.insert(1, 15*time.Minute)
		b.repair()
		b.expectEvents("once some are shown", slices.Concat(late, ids[7], planted), "rows_appeared 1")
		expect.Equal(b, "hidden rows by then", b.hiddenByReceipt(), []int{1, 0, 0, 0})
		expect.Equal(b, "the losses", b.losses(), state.Loss{Appeared: 1})

		b.Instance.Show(b.table, early...)
		b.recheck()
		b.expectEvents("once all are", early)
		expect.Equal(b, "hidden rows at last", b.hiddenByReceipt(), []int{0, 0, 0, 0})
	})
}

func TestTableThatIsHiddenAllAtOnceNeedsNoSearch(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.fill(1, 10*time.Minute)
		b.collect()
		b.hide(slices.Concat(ids...)...)
		b.repair()
		b.expectEvents("", nil, "rows_hidden 24")
		b.expectCost("the repair", 4, 0)
	})
}

func TestWithoutCountsLostRowsAreOnlyHidden(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.withoutCounts()
		ids := b.fill(1, 10*time.Minute)
		b.collect()
		b.delete(ids[7]...)
		b.recheck()
		b.expectEvents("of a small table", nil, "rows_hidden 1")
	})
}

func TestWithoutCountsEachRecheckListsOnePage(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.withoutCounts()
		log := b.CaptureLog()
		b.Config.PageSize = 20
		b.fill(1, time.Minute)
		b.collect()
		planted := b.insert(1, 30*time.Minute)
		b.recheck()
		b.expectEvents("of the first page", nil)
		b.expectCost("a recheck", 10, 25)
		b.recheck()
		b.expectEvents("of the second", planted, "rows_appeared 1")
		expect.Equal(b, "warnings", strings.Count(log.String(), "gives no usable counts"), 1)
	})
}

func TestRowWithoutItsIDMakesNoMismatch(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.fill(1, 10*time.Minute)
		b.collect()
		b.Intercept(func(r sim.Request) sim.Fault {
			if r.Rows < 24 {
				return nil
			}
			var rows []sim.Row
			for _, row := range b.Instance.Rows(b.table) {
				rows = append(rows, sim.Row{"sys_id": row["sys_id"], "sys_created_on": row["sys_created_on"]})
			}
			delete(rows[3], "sys_id")
			delete(rows[7], "sys_created_on")
			body, _ := json.Marshal(map[string]any{"result": rows})
			return sim.Body(string(body))
		})
		b.repair()
		b.expectEvents("", nil)
	})
}

func TestCountsFindARowAmongManyWithFewRequests(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 50
		ids := b.fill(5, time.Minute)
		b.collect()
		b.recheck()
		b.expectCost("a quiet recheck", 2, 50)

		planted := b.insert(1, 200*time.Minute)
		b.recheck()
		b.expectEvents("of a planted row", planted, "rows_appeared 1")
		b.expectCost("finding it", 10, 100)

		for _, minute := range ids {
			b.delete(minute[:4]...)
		}
		b.rechecker.Shipper = nil
		b.recheck()
		b.expectEvents("of a mass deletion", nil, "rows_vanished 960")
		b.expectCost("listing it at once", 16, 330)
	})
}

func TestMinuteOfSeveralPagesIsListedWhenItsCountDiffers(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 10
		b.insert(50, time.Hour)
		b.collect()
		planted := b.insert(1, time.Hour)
		b.recheck()
		b.expectEvents("", planted, "rows_appeared 1")
	})
}

// swap replaces a row with another of the same minute, which no count shows.
func (b *bench) swap(id string, after time.Duration) {
	b.delete(id)
	b.insert(1, after)
}

// rechecksUntilAnEvent returns how many it takes to find a mismatch.
func (b *bench) rechecksUntilAnEvent() int {
	for n := 1; n <= 50; n++ {
		b.recheck()
		if _, mismatches := b.takeEvents(); mismatches != nil {
			return n
		}
	}
	return 0
}

func TestSpotChecksGoRoundThePagesThatHaveRows(t *testing.T) {
	onTable(t, "sys_audit", 5*when.Day, func(b *bench) {
		b.Config.PageSize = 20 // So a page has up to 18 rows, and at most a day.
		first := b.insert(18, 0)
		b.insert(2, time.Minute)
		last := b.insert(1, 4*when.Day)
		b.collect()
		b.swap(last[0], 4*when.Day)
		n := b.rechecksUntilAnEvent()
		expect.Equal(b, "rechecks until the last page", n, 3)
		b.swap(first[0], 0)
		n = b.rechecksUntilAnEvent()
		expect.Equal(b, "rechecks until the first again", n, 1)
	})
}

func TestSpotCheckOfAMinuteOfThreePagesWaitsForThreeRechecks(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 10
		ids := b.insert(30, 0)
		b.insert(1, time.Hour)
		b.collect()
		b.swap(ids[0], 0)
		n := b.rechecksUntilAnEvent()
		expect.Equal(b, "rechecks", n, 3)
	})
}

func TestSpotCheckGoesOnBothWaysWhileThePagesHaveChanged(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 10
		ids := b.fill(9, 20*time.Minute) // Each is a page.
		b.collect()
		for range 5 {
			b.recheck()
		}
		for _, page := range []int{1, 3, 4, 5, 6, 7, 9} {
			b.swap(ids[page][0], time.Duration(page)*20*time.Minute)
		}
		b.recheck()
		_, mismatches := b.takeEvents()
		expect.Equal(b, "the mismatches", mismatches, []string{"rows_appeared 5", "rows_vanished 5"})
	})
}

func TestOnALargeTableADeleteAndAnInsertFarApartAreFoundByCountingAPart(t *testing.T) {
	for pages, want := range map[int]int{24: 8, 25: 2} {
		onTable(t, "sys_audit", time.Duration(pages)*time.Minute, func(b *bench) {
			b.Config.PageSize = 10
			ids := b.fill(8, time.Minute)
			b.collect()
			b.swap(ids[7][0], 22*time.Minute)
			n := b.rechecksUntilAnEvent()
			expect.Equal(b, fmt.Sprint("rechecks of ", pages, " pages"), n, want)
		})
	}
}

func TestRecheckKeepsToItsWindowItsLabelAndWhatTheTableRetains(t *testing.T) {
	for name, tt := range map[string]struct {
		table  string
		change func(*Rechecker)
		want   []string
	}{
		"all": {table: "sys_audit", change: func(*Rechecker) {}, want: []string{"rows_appeared 2"}},
		"a short window": {
			table:  "sys_audit",
			change: func(r *Rechecker) { r.Window = 3 * when.Day },
			want:   []string{"rows_appeared 1"},
		},
		"six days kept": {table: "sysevent", change: func(*Rechecker) {}, want: []string{"rows_appeared 1"}},
		"another label": {table: "sys_audit", change: func(r *Rechecker) { r.Label = "other" }},
	} {
		onTable(t, tt.table, 7*when.Day, func(b *bench) {
			b.collect()
			tt.change(b.rechecker)
			b.insert(1, time.Hour)
			b.insert(1, 5*when.Day)
			time.Sleep(time.Minute)
			b.recheck()
			_, mismatches := b.takeEvents()
			expect.Equal(b, name, mismatches, tt.want)

			receipts := b.receipts()
			hasAgreed := func(r state.Receipt) bool { return r.Agreed == time.Now().Unix() }
			expect.Equal(b, name+": the first is agreed", hasAgreed(receipts[0]), name == "all")
			expect.Equal(b, name+": the last is agreed", hasAgreed(receipts[len(receipts)-1]), tt.want != nil)
		})
	}
}

func TestReceiptsAreAmendedOnlyOnTheAck(t *testing.T) {
	for name, change := range map[string]func(b *bench, hidden []string){
		"a mismatch":  func(b *bench, _ []string) { b.insert(1, 0) },
		"a row alone": func(b *bench, hidden []string) { b.Instance.Show(b.table, hidden...) },
	} {
		onAudit(t, func(b *bench) {
			b.insert(1, 0)
			hidden := b.insert(1, time.Hour)
			b.hide(hidden...)
			b.collect()
			b.recheck()
			before := b.receipts()

			change(b, hidden)
			b.WithholdAcks(true)
			ctx, cancel := context.WithTimeout(b.Context(), time.Second)
			defer cancel()
			err := b.rechecker.Recheck(ctx)
			expect.Equal(b, "it waits for "+name, errors.Is(err, context.DeadlineExceeded), true)
			expect.Equal(b, "the receipts without the ack of "+name, b.receipts(), before)
		})
	}
}

func TestRecheckTakesInWhatVerifyHasRepaired(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		planted := b.insert(1, time.Hour)
		command := *b.rechecker
		command.Amend = func(repair state.Repair) {
			expect.NoError(b, state.PostRepair(b.parts.Session.StateFile, command.Key, repair))
		}
		expect.NoError(b, command.Repair(b.Context(), b.past()))
		b.expectEvents("of the command", planted, "rows_appeared 1")
		b.recheck()
		b.expectEvents("of the service", nil)
	})
}

func TestNoFailedRequestLosesAChangeOrMakesOne(t *testing.T) {
	for n, hasFailed := 1, true; hasFailed; n++ {
		onAudit(t, func(b *bench) {
			b.Config.PageSize = 20
			ids := b.fill(1, 5*time.Minute)
			b.collect()
			b.delete(ids[3]...)
			b.delete(ids[20]...)
			b.hide(ids[21]...)
			planted := b.insert(1, 3*time.Hour)

			wasRefused := b.FailRequest(n)
			err := b.rechecker.Recheck(b.Context())
			hasFailed = wasRefused()
			b.Intercept(nil)
			for range 5 {
				b.recheck()
			}
			what := fmt.Sprint(" when request ", n, " fails with ", err)
			expect.Equal(b, "the losses"+what, b.losses(), state.Loss{Appeared: 1, Vanished: 2, Hidden: 1})
			shipped, _ := b.takeEvents()
			expect.Equal(b, "the rows"+what, slices.Compact(shipped), planted)
		})
	}
}

func TestRecheckThatFailsGoesOnWhereItStopped(t *testing.T) {
	onTable(t, "sysevent", 4*when.Day, func(b *bench) { // It is counted a day at a time.
		b.fill(1, when.Day)
		b.collect()
		b.FailRequest(4)
		expect.Text(b, "the error", fmt.Sprint(b.rechecker.Recheck(b.Context())), "HTTP 503")
		b.TakeRequests()
		b.recheck()
		resumed, _ := b.TakeCost()
		b.recheck()
		whole, _ := b.TakeCost()
		expect.Equal(b, "it takes fewer requests than a whole one", resumed < whole, true)
	})
}

func TestSelectionsAreThePresentOneAndThoseThatCanBeReadAgain(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.Feeds[0].Query = "name=a"
		b.collect()
		store, key := b.parts.Store, b.parts.Feed.Key
		unknown := state.Position{Table: b.table, TimeField: "sys_created_on", Filter: "unknown", ReceiptsFrom: 1}
		expect.NoError(b, store.Save(state.Update{Key: key, Position: unknown}))

		b.Config.Feeds[0].Query = "sys_mod_count=0" // A row can stop matching that.
		now := b.Parts(store)
		selections, err := SelectionsOf(now.Session.Plan, now.Feed, store)
		expect.NoError(b, err)
		got := map[string]string{}
		for label, s := range selections {
			got[label] = fmt.Sprintf("%s fixed=%t current=%t", s.Spec.Filter, s.IsFixed, s.IsCurrent)
		}
		expect.Equal(b, "the selections", got, map[string]string{
			b.parts.Feed.Identity: "name=a fixed=true current=false",
			now.Feed.Identity:     "sys_mod_count=0 fixed=false current=true",
		})
	})
}

func TestSpotChecksComeRoundThoughTheLastPageKeepsGrowing(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 10
		first := b.insert(9, 0)
		b.insert(1, time.Hour)
		b.collect()
		b.recheck()
		b.recheck()

		later := when.Range{From: time.Now().Unix(), To: time.Now().Add(time.Hour).Unix()}
		time.Sleep(time.Hour)
		b.Remember(b.parts, later, later.To)
		b.swap(first[0], 0)
		n := b.rechecksUntilAnEvent()
		expect.Equal(b, "rechecks", n, 1)
	})
}

func TestOnALargeTableEveryOtherSpotCheckStillListsAPage(t *testing.T) {
	onTable(t, "sys_audit", 25*time.Minute, func(b *bench) {
		b.Config.PageSize = 10
		ids := b.fill(8, time.Minute)
		b.collect()
		b.swap(ids[2][0], 2*time.Minute)
		n := b.rechecksUntilAnEvent()
		expect.Equal(b, "rechecks until the third page", n, 5)
	})
}

func TestFewRowsAreListedAtOnceOnlyWithinADay(t *testing.T) {
	for width, want := range map[time.Duration]bool{when.Day: true, when.Day + time.Hour: false} {
		onTable(t, "sys_audit", width, func(b *bench) {
			b.Config.PageSize = 100
			b.insert(99, 0)
			b.collect()
			run := stretchesOf(b.receipts(), b.past())[0]
			expect.Equal(b, fmt.Sprint("a page in ", width), b.rechecker.isWorthListing(run, 100), want)
			expect.Equal(b, fmt.Sprint("two rows a page in ", width), b.rechecker.isWorthListing(run, 102), true)
			expect.Equal(b, fmt.Sprint("over a page in ", width), b.rechecker.isWorthListing(run, 101), false)
		})
	}
}

func TestHiddenRowsThatAreShownAgainAreKnownByTheirSum(t *testing.T) {
	onAudit(t, func(b *bench) {
		ids := b.fill(1, 90*time.Minute)
		b.collect()
		b.hide(ids[0]...)
		b.delete(ids[2]...)
		b.repair()
		losses, err := b.parts.Store.Losses(b.parts.Feed.Key)
		expect.NoError(b, err)
		hasSums := []bool{losses[0].HiddenSum != 0, losses[1].HiddenSum != 0}
		expect.Equal(b, "the sums of the hidden and the deleted row", hasSums, []bool{true, false})
	})
}

func TestNeighbouringMinutesThatShipWholeAreReadTogether(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.collect()
		var planted []string
		for minute := range 20 {
			planted = append(planted, b.insert(3, time.Duration(2*minute)*time.Minute)...)
		}
		b.repair()
		b.expectEvents("", planted, "rows_appeared 60")
		b.expectCost("listing and reading them", 6, 125)
	})
}

func TestQuietRecheckAmendsNothing(t *testing.T) {
	for _, rows := range []int{0, 1} {
		onAudit(t, func(b *bench) {
			b.insert(rows, 0)
			b.collect()
			amendments := 0
			b.rechecker.Amend = func(state.Repair) { amendments++ }
			b.recheck()
			expect.Equal(b, "amendments", amendments, 0)
		})
	}
}

func TestPageOfASpotCheckLeavesATenthFree(t *testing.T) {
	onAudit(t, func(b *bench) {
		b.Config.PageSize = 100
		b.fill(1, time.Minute)
		b.collect()
		pages := b.rechecker.pagesOf(stretchesOf(b.receipts(), b.past()))
		expect.Equal(b, "the rows of a page", pages[0].expected(), 90)
	})
}
