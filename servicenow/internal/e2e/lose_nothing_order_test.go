package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestRowUpdatedWhileItsPageIsServedShipsAndStopsNothing(t *testing.T) {
	t.Parallel()
	for _, every := range []int{1, 3, 25} {
		for _, isOnce := range []bool{false, true} {
			t.Run(fmt.Sprint("every ", every, " once=", isOnce), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.config.Earliest, w.config.PageSize, w.config.Once = "-3h", 20, isOnce
					w.config.Feeds = []Feed{{Table: "incident", TimestampField: "sys_updated_on"}}
					for i := range 100 {
						w.now.Insert("incident", w.now.Now().Add(-time.Duration(i+1)*time.Minute), sim.Row{"sys_mod_count": "0", "busy": fmt.Sprint(i%every == 0)})
					}
					w.now.Configure(func(o *sim.Options) {
						o.Latency = func(int) time.Duration { return 2 * time.Second }
						o.UpdateWhileServed = func(r sim.Request, row sim.Row) sim.Row {
							if row["busy"] == "true" && r.Params.Get("sysparm_fields") == "" {
								return sim.Row{"busy": "no longer"}
							}
							return nil
						}
					})
					a := w.start()
					w.pass(15 * time.Minute)
					w.stop(a)
					w.expect("incident", w.now.Rows("incident"))
					expect.Equal(w, "failed polls", w.said("poll failed"), 0)
				})
			})
		}
	}
}

func TestSortedSnapshotTakesAboutARequestAPageWhileRowsAreDeleted(t *testing.T) {
	t.Parallel()
	inWorld(t, func(w *world) {
		w.config.Once, w.config.Feeds = true, []Feed{{Table: "sys_audit", Snapshot: true, SortBy: "documentkey", PageSize: 50}}
		rows := w.audit(2000, when.Day, time.Second)
		w.spoil(func(r sim.Request) sim.Fault {
			w.now.Delete("sys_audit", rows[3*r.N]["sys_id"], rows[3*r.N+1]["sys_id"], rows[3*r.N+2]["sys_id"])
			return nil
		})
		runToEnd(w)
		expectEach(w, "sys_audit", w.now.Rows("sys_audit"))
		if requests := len(w.takeRequests()); requests > 55 {
			w.Errorf("40 pages took %d requests", requests)
		}
	})
}

// expectEach fails unless the feed has delivered each of these rows once, whatever else it has.
func expectEach(w *world, feed string, rows []sim.Row) {
	w.Helper()
	times := map[any]int{}
	for _, e := range w.events(feed) {
		times[e.Record["sys_id"]]++
	}
	for _, row := range rows {
		if times[row["sys_id"]] != 1 {
			w.Fatalf("%v was delivered %d times", row, times[row["sys_id"]])
		}
	}
}

func TestViewIsCollectedWholeOrTheRunSaysWhyNot(t *testing.T) {
	t.Parallel()
	for _, view := range []sim.View{{}, {Shuffled: true}, {IDTerms: sim.IDTermsMatchNothing}, {IDTerms: sim.IDTermsObeyed, Shuffled: true}} {
		for kind, feed := range map[string]Feed{"tail": {}, "snapshot": {Snapshot: true}, "sorted snapshot": {Snapshot: true, SortBy: "state"}} {
			for ids, id := range map[string]func(int) string{"made-up ids": sim.ViewID, "usual ids": func(i int) string { return fmt.Sprintf("%032x", i*37%101) }} {
				t.Run(fmt.Sprint(view, kind, ", ", ids), func(t *testing.T) {
					inWorld(t, func(w *world) {
						feed.Table = "incident_sla"
						w.config.Once, w.config.Earliest, w.config.PageSize, w.config.Feeds = true, "-1h", 10, []Feed{feed}
						w.now.Configure(func(o *sim.Options) { o.Views = map[string]sim.View{feed.Table: view} })
						for i := range 75 {
							w.now.Insert(feed.Table, w.now.Now().Add(-time.Duration(1+i/35)*time.Minute), sim.Row{"sys_id": id(i), "state": fmt.Sprint(i % 2)})
						}
						if err := w.start().Wait(); err != nil {
							// Ids of the usual form do not give a view away, and look like an ACL's doing.
							expectFailure(w, err, map[string]string{"made-up ids": "database view.*id_field", "usual ids": "the instance ignores .*holds its position"}[ids])
							return
						}
						w.expect(feed.Table, w.now.Rows(feed.Table))
					})
				})
			}
		}
	}
}

func TestViewThatChangesOrLacksHeadersLosesNoRow(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(w *world, o *sim.Options){
		"no Link":  func(_ *world, o *sim.Options) { o.NoLink = true },
		"no count": func(_ *world, o *sim.Options) { o.NoTotalCount = true },
		"deletes": func(w *world, o *sim.Options) {
			o.Fault = func(sim.Request) sim.Fault {
				w.now.Delete("incident_sla", w.now.Rows("incident_sla")[0]["sys_id"])
				return nil
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.config.Once, w.config.Earliest, w.config.Feeds = true, "-1h", []Feed{{Table: "incident_sla", Snapshot: true, PageSize: 50}}
				for i := range 360 {
					w.now.Insert("incident_sla", w.now.Now(), sim.Row{"sys_id": sim.ViewID(i)})
				}
				w.now.Configure(func(o *sim.Options) { o.Views["incident_sla"] = sim.View{Shuffled: true} })
				w.now.Configure(func(o *sim.Options) { change(w, o) })
				runToEnd(w)
				for _, row := range w.now.Rows("incident_sla") {
					expect.Equal(w, "shipped", slices.ContainsFunc(w.events("incident_sla"), isOneOf(row)), true)
				}
			})
		})
	}
}

func TestHiddenRowsThatFillACappedPageDoNotEndTheRange(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*sim.Options){
		"no Link":                   func(o *sim.Options) { o.NoLink = true },
		"the count covers the page": func(o *sim.Options) { o.CountCoversPage = true },
	} {
		for _, isSnapshot := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", snapshot=", isSnapshot), func(t *testing.T) {
				inWorld(t, func(w *world) {
					w.config.Once, w.config.Earliest, w.config.Feeds = true, "-1h", []Feed{{Table: "u_log", Snapshot: isSnapshot}}
					w.now.Configure(change)
					w.now.Configure(func(o *sim.Options) { o.MaxLimit = 500 })
					var visible []sim.Row
					for i := range 1400 {
						at, row := w.now.Now().Add(-10*time.Minute+time.Duration(i/100)*time.Second), sim.Row{"sys_id": fmt.Sprintf("%032x", i+1)}
						if i < 100 || i >= 1300 {
							visible = append(visible, w.now.Insert("u_log", at, row))
						} else {
							w.now.InsertHidden("u_log", at, row)
						}
					}
					runToEnd(w)
					w.expect("u_log", visible)
				})
			})
		}
	}
}
