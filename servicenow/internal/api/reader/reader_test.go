package reader

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) {
	memnet.Install()
	goleak.VerifyTestMain(m)
}

// fixture is a reader, in pages of ten, of a table whose rows lie in the last day.
type fixture struct {
	*testing.T
	*Reader
	instance *sim.Instance
	lastDay  when.Range
	visible  []string // ids
	isView   bool
}

func withReader(t *testing.T, name string, quirks func(*sim.Options), test func(f *fixture)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			f := &fixture{T: t, instance: sim.New(), lastDay: when.Range{From: time.Now().Unix() - day, To: time.Now().Unix()}}
			f.instance.CreateTable("incident", catalog.UpdatedOn, "sys_mod_count")
			f.instance.Configure(quirks)
			client := tableapi.New(tableapi.Options{
				Root: memnet.Serve(t, f.instance), Transport: network.Transport(nil), Slots: 2,
				Login: tableapi.LoginOptions{Method: tableapi.AuthBasic, Credentials: tableapi.Credentials{Username: sim.Username, Password: sim.Password}},
			})
			t.Cleanup(client.Close)
			f.Reader = NewSource(client, 2).Reader(Spec{Table: "incident", IDField: catalog.ID, TimeField: catalog.UpdatedOn, PageSize: 10})
			test(f)
		})
	})
}

func healthy(*sim.Options) {}

// add inserts rows, from some time ago onwards.
func (f *fixture) add(n int, ago, apart time.Duration, areHidden bool) {
	for i := range n {
		at, row := time.Now().Add(time.Duration(i)*apart-ago), sim.Row{"sys_mod_count": "0"}
		if f.isView {
			row[catalog.ID] = sim.ViewID(len(f.visible))
		}
		if areHidden {
			f.instance.InsertHidden("incident", at, row)
		} else {
			f.visible = append(f.visible, f.instance.Insert("incident", at, row)[catalog.ID])
		}
	}
}

// collect returns a function for Read and Fetch, and the ids that it has been given.
func collect() (each func(Piece) error, ids map[string]bool) {
	ids = map[string]bool{}
	return func(p Piece) error {
		defer p.Release()
		for _, row := range slices.Concat(p.Rows, p.Moved) {
			ids[string(p.ID(row))] = true
		}
		return nil
	}, ids
}

func (f *fixture) expectAll(ids map[string]bool) {
	f.Helper()
	expect.Equal(f, "ids", slices.Sorted(maps.Keys(ids)), slices.Sorted(slices.Values(f.visible)))
}

func TestRangeIsReadToItsEndWhateverTheHeadersSay(t *testing.T) {
	for name, quirks := range map[string]func(*sim.Options){
		"healthy":                 healthy,
		"no Link":                 func(o *sim.Options) { o.NoLink = true },
		"no count":                func(o *sim.Options) { o.NoTotalCount = true },
		"neither":                 func(o *sim.Options) { o.NoLink, o.NoTotalCount = true, true },
		"count of the page":       func(o *sim.Options) { o.CountCoversPage = true },
		"count of the shown rows": func(o *sim.Options) { o.CountCoversPage, o.NoCountAfterACL = true, true },
		"lower limit":             func(o *sim.Options) { o.MaxLimit = 7 },
		"lower limit, no Link":    func(o *sim.Options) { o.MaxLimit, o.NoLink = 7, true },
		"query too long to link":  func(o *sim.Options) { o.MaxQueryForLinks = 10 },
		"updates while served": func(o *sim.Options) {
			o.UpdateWhileServed = func(_ sim.Request, row sim.Row) sim.Row {
				if row[catalog.ID][0] == 'a' {
					return sim.Row{}
				}
				return nil
			}
		},
	} {
		withReader(t, name, quirks, func(f *fixture) {
			f.add(35, 20*time.Hour, time.Second, true)
			f.add(25, 19*time.Hour, time.Minute, false)
			f.add(45, 10*time.Hour, 0, false)
			f.add(45, 10*time.Hour, 0, true)
			f.add(35, 2*time.Hour, time.Second, true)
			f.add(3, time.Hour, time.Second, false)
			each, ids := collect()
			read, err := f.Read(f.Context(), Selection{}, Whole(f.lastDay), each)
			expect.NoError(f, err)
			expect.Equal(f, "complete", read.Complete, true)
			f.expectAll(ids)
			if name == "healthy" {
				expect.Equal(f, "hidden rows", RowsIn(read.Hidden), 115)
			}
		})
	}
}

func TestDeletingAHiddenRowShiftsNoRowOutOfSight(t *testing.T) {
	id := func(n int) string { return fmt.Sprintf("%032x", n) }
	for name, quirks := range map[string]func(*sim.Options){
		"healthy":                    healthy,
		"no count":                   func(o *sim.Options) { o.NoTotalCount = true },
		"no count or Link":           func(o *sim.Options) { o.NoLink, o.NoTotalCount = true, true },
		"count of the page":          func(o *sim.Options) { o.CountCoversPage = true },
		"count of the page, no Link": func(o *sim.Options) { o.CountCoversPage, o.NoLink = true, true },
	} {
		for deleteAt := 1; deleteAt <= 8; deleteAt++ {
			withReader(t, fmt.Sprint(name, ", after request ", deleteAt), quirks, func(f *fixture) {
				at := time.Now().Add(-time.Hour)
				for i := range 20 {
					f.instance.InsertHidden("incident", at, sim.Row{catalog.ID: id(i), "sys_mod_count": "0"})
				}
				for i := range 3 {
					f.visible = append(f.visible, f.instance.Insert("incident", at, sim.Row{catalog.ID: id(100 + i), "sys_mod_count": "0"})[catalog.ID])
				}
				f.instance.Configure(func(o *sim.Options) {
					o.Fault = func(r sim.Request) sim.Fault {
						if r.N == deleteAt {
							f.instance.Delete("incident", id(0))
						}
						return nil
					}
				})
				each, ids := collect()
				_, err := f.Read(f.Context(), Selection{}, Whole(when.Second(at.Unix())), each)
				expect.NoError(f, err)
				f.expectAll(ids)
			})
		}
	}
}

func TestHeldSizesGrowOnlyWithPagesThatNeedThem(t *testing.T) {
	withReader(t, "two rows in three are hidden", healthy, func(f *fixture) {
		f.add(100, time.Hour, 3*time.Second, false)
		f.add(200, time.Hour, 1500*time.Millisecond, true)
		f.sizer.rows.Fail(8)
		f.HoldSizes(true)
		for range 3 * growAfter {
			_, err := f.Versions(f.Context(), when.Second(f.lastDay.From))
			expect.NoError(f, err)
		}
		expect.Equal(f, "rows after empty pages", f.PageRows(), 4)
		_, err := f.Versions(f.Context(), f.lastDay)
		expect.NoError(f, err)
		expect.Equal(f, "rows after full ones", f.PageRows(), 10)
	})
}

func TestViewIsReadWholeOrRefused(t *testing.T) {
	for _, terms := range []sim.IDTerms{sim.IDTermsIgnored, sim.IDTermsMatchNothing, sim.IDTermsObeyed} {
		for _, isShuffled := range []bool{false, true} {
			for _, limit := range []int{0, 20} { // With a limit, the second does not fit in one page.
				view := sim.View{IDTerms: terms, Shuffled: isShuffled}
				quirks := func(o *sim.Options) { o.Views, o.MaxLimit = map[string]sim.View{"incident": view}, limit }
				withReader(t, fmt.Sprint(view, limit), quirks, func(f *fixture) {
					f.isView = true
					f.add(55, time.Hour, 0, false)
					f.add(30, time.Minute, time.Second/3, false)
					each, ids := collect()
					_, err := f.Read(f.Context(), Selection{}, Whole(f.lastDay), each)
					if limit == 0 || !errors.Is(err, ErrColumn) {
						expect.NoError(f, err)
						f.expectAll(ids)
					}
				})
			}
		}
	}
}

func TestListOfIDsFitsTheURLThatTheInstanceAllows(t *testing.T) {
	for _, longest := range []int{8192, 2048, 600, 340} {
		withReader(t, fmt.Sprint(longest), healthy, func(f *fixture) {
			f.add(150, time.Hour, time.Second, false)
			var keys []Key
			_, err := f.List(f.Context(), f.lastDay, func(p Piece) error {
				for _, row := range p.Rows {
					keys = append(keys, KeyOf(p.Page, row))
				}
				return nil
			})
			expect.NoError(f, err)
			f.instance.Configure(func(o *sim.Options) { o.MaxURL = longest })
			for range 2 { // The second time, it knows the length.
				before := f.instance.Stats().TurnedAway
				each, ids := collect()
				expect.NoError(f, f.Fetch(f.Context(), keys, func(k Key) bool { return !ids[k.ID] }, each))
				f.expectAll(ids)
				expect.Equal(f, "too long more than a few times", before > 0 && f.instance.Stats().TurnedAway > before, false)
			}
		})
	}
}

func TestCountThatRanIntoTheQuotaIsNotMadeAgain(t *testing.T) {
	quota := func(o *sim.Options) { o.Quota = sim.Quota{Width: 4 * time.Hour} }
	withReader(t, "four hours", quota, func(f *fixture) {
		f.add(100, 23*time.Hour, 10*time.Minute, false)
		f.counts.Store(wholeCounts)
		counted := 0
		for range 24 * 12 {
			if count, err := f.Count(f.Context(), f.lastDay); err == nil {
				expect.Equal(f, "the count", count.Total, 100)
				counted++
			}
			time.Sleep(5 * time.Minute)
		}
		if failed := f.instance.Stats().OverQuota; failed > 10 || counted < 24*12-10 {
			f.Errorf("in a day, %d counts ran into the quota and %d succeeded", failed, counted)
		}
	})
}

func TestCountOfOnePageIsUnknown(t *testing.T) {
	for coversPage, want := range map[bool]int{false: 30, true: Unknown} {
		withReader(t, fmt.Sprint(coversPage), func(o *sim.Options) { o.CountCoversPage = coversPage }, func(f *fixture) {
			f.add(30, time.Hour, time.Second, false)
			count, err := f.Count(f.Context(), f.lastDay)
			expect.NoError(f, err)
			expect.Equal(f, "the count", count.Total, want)
		})
	}
}

func TestLocateTellsGoneFromHiddenOnlyByACountThatCanBeBelieved(t *testing.T) {
	for name, tt := range map[string]struct {
		quirks func(*sim.Options)
		want   []Fate
	}{
		"healthy":               {healthy, []Fate{Shown, Hidden, Gone, Unreadable}},
		"pages of one":          {func(o *sim.Options) { o.MaxLimit = 1 }, []Fate{Shown, Hidden, Gone, Unreadable}},
		"counts cover the page": {func(o *sim.Options) { o.CountCoversPage = true }, []Fate{Shown, Unreadable, Unreadable, Unreadable}},
		"no counts":             {func(o *sim.Options) { o.NoTotalCount = true }, []Fate{Shown, Unreadable, Unreadable, Unreadable}},
	} {
		withReader(t, name, tt.quirks, func(f *fixture) {
			at := time.Now().Add(-time.Hour)
			ids := []string{f.instance.Insert("incident", at, sim.Row{"sys_id": "a", catalog.UpdatedOn: sim.Stamp(at)})["sys_id"], f.instance.InsertHidden("incident", at, sim.Row{"sys_id": "b", catalog.UpdatedOn: sim.Stamp(at)})["sys_id"], "c", "d^e"}
			fates, err := f.Locate(f.Context(), f.lastDay, ids)
			expect.NoError(f, err)
			expect.Equal(f, "fates", []Fate{fates[ids[0]], fates[ids[1]], fates[ids[2]], fates[ids[3]]}, tt.want)
		})
	}
}

func TestALookupGivesUpOnALargeTableWhoseConditionIsDropped(t *testing.T) {
	withReader(t, "no such column", healthy, func(f *fixture) {
		f.add(10_000, time.Hour, 0, false)
		tables := Tables{Source: f.Source}
		_, err := tables.EachMatching(f.Context(), Matching{Table: "incident", By: "user", Values: []string{"u1"}, Columns: []string{"user"}}, func(map[string]string) {
			f.Error("a row that was not asked for was visited")
		})
		expect.Equal(f, "it is a refusal", IsRefusal(err), true)
		expect.Equal(f, "it stopped early", f.instance.Stats().Requests < 8, true)
	})
}
