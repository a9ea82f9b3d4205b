// Package watch takes a reader of a table and what was remembered of it, and gives
// an event for each row that was added, changed or removed, whatever its timestamps say.
//
// It has two jobs. It follows the timestamps, always and from its first start on.
// And it learns and compares the rows in its scope, which finds what they hide.
package watch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Options are the settings of a Watch.
type Options struct {
	Source *reader.Source
	Spec   reader.Spec // without a TimeField
	// Masking is applied before anything is stored. The outlet has the other transforms.
	Masking transform.Masking
	Outlet  *outlet.Outlet
	Store   *state.Store
	Key     state.Key
	// Identity is a digest of all that decides which rows match. When it changes, the table is learnt anew.
	Identity string
	plan.Memory
	// Lag is how late a change may appear and still be found by the next poll,
	// and Lateness how late it may appear without counting as backdated.
	Lag, Lateness time.Duration
	// ShipSince, unless it is 0, stands for the time of the first start. It is for a feed that was of another kind.
	ShipSince int64
	Began     time.Time // when the adapter was opened, on the host
	// VitalValues returns those of the table's vital column, as package catalog names it, that matter most.
	VitalValues func(context.Context) ([]string, error)
	Enricher    *enrich.Enricher // nil if its changes need no causes
}

// Watch remembers the rows of one table. One goroutine may use it.
type Watch struct {
	Options
	byID     *reader.Reader
	byTime   *reader.Reader
	compared *reader.Reader // of only the columns that can make a change
	span     *limit.Limit   // the most buckets that the instance can count at once

	saved      state.Watch
	remembered [bucketCount]int
	comparison *comparison // nil unless one is under way
	following  *following  // likewise
	changes    int         // shipped since it was opened
	steps      int         // that following has made since then

	outbox          []byte // the events that have not been sent, as they are stored
	outboxed        int    // how many those are
	hasHonestChange bool   // the poll in hand has found one
	isOutboxSent    bool
	told            int // of saved.Untold, those that have been sent

	// tooLarge is the keys of the rows that have had their gap event since the last comparison began.
	tooLarge map[string]bool

	counted   int // the rows in scope at the last count, or reader.Unknown
	countedAt time.Time
	throttle  when.Throttle
}

// Open loads what was remembered. It makes no request.
func Open(o Options) (*Watch, error) {
	w := &Watch{Options: o, tooLarge: map[string]bool{}, counted: reader.Unknown}
	w.span = limit.New(limit.Policy{Least: 1, Most: bucketCount, GrowthPercent: 100, Rest: time.Hour})
	w.openReaders()
	entry, err := o.Store.Watch(o.Key)
	if err != nil {
		return nil, err
	}
	if entry == nil || entry.Table != o.Spec.Table {
		w.saved = state.Watch{Table: o.Spec.Table, Filter: o.Identity, Form: o.Form, Horizon: o.ShipSince}
		if entry != nil {
			w.saved.GoBlind(entry.Compared, "its table changed from "+entry.Table+", which is no longer watched")
		}
		o.Store.RecordWatch(state.WatchUpdate{Key: o.Key, Watch: w.saved, Replace: true})
		return w, nil
	}

	outbox, err := o.Store.WatchedRows(o.Key, []string{outboxKey})
	if err != nil {
		return nil, err
	}
	w.saved, w.outbox = *entry, outbox[0]
	if entry.Filter != o.Identity && entry.Filter != o.FormerIdentity {
		w.saved = entry.Relearning("its query, id_field or domains changed, so a row that was planted before it learnt the table anew is taken for true")
	}
	w.saved.Filter = o.Identity
	if w.saved.Horizon == 0 { // State of format 2 has none.
		w.saved.Horizon = entry.Polled
	}
	return w, o.Store.EachWatchedID(o.Key, bucketStarts[0], func(key string) bool {
		w.remembered[bucketOf(key)]++
		return true
	})
}

func (w *Watch) openReaders() {
	whole, compared := w.Spec, w.Spec
	if len(w.Spec.Fields) > 0 {
		needed := append([]string{catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount}, catalog.FocusOf(w.Spec.Table).Columns()...)
		if w.readsUpdateNames() {
			needed = append(needed, catalog.UpdateName, catalog.ClassName)
		}
		whole.Fields = slices.Concat(w.Spec.Fields, slices.DeleteFunc(needed, w.isWanted))
		compared.Fields = slices.DeleteFunc(slices.Clone(w.Spec.Fields), func(name string) bool { return !w.isCompared(name) && name != w.Spec.IDField })
		compared.Extra = nil
	}
	w.byID, w.compared = w.Source.Reader(whole), w.Source.Reader(compared)
	whole.TimeField = catalog.UpdatedOn
	w.byTime = w.Source.Reader(whole)
}

// readsUpdateNames reports whether the watch needs the names under which releases list its rows.
func (w *Watch) readsUpdateNames() bool {
	return w.Enricher != nil && catalog.TravelsInReleases(w.Spec.Table)
}

// isWanted reports whether the feed's fields have a column.
func (w *Watch) isWanted(name string) bool {
	return len(w.Spec.Fields) == 0 || slices.Contains(w.Spec.Fields, name)
}

func (w *Watch) isCompared(name string) bool { return w.isWanted(name) && catalog.CanMakeChange(name) }

// IsLearnt reports whether the table has been read once.
func (w *Watch) IsLearnt() bool { return w.saved.Learned }

// knows reports whether the watch would remember a row in scope, if it had been there.
func (w *Watch) knows(key string) bool { return w.saved.Learned || bucketOf(key) < w.saved.LearntTo }

// Changes is the number of events that the watch has shipped.
func (w *Watch) Changes() int { return w.changes }

func (w *Watch) since(second int64) time.Duration {
	earliest, _ := w.Source.Clock().Bounds()
	return (time.Duration(earliest-second) * time.Second).Abs() // It may have been timed by a wrong clock.
}

func (w *Watch) rememberedIn(b buckets) (rows int) {
	for _, n := range w.remembered[b.from:b.to] {
		rows += n
	}
	return rows
}

func (w *Watch) surplusIn(b buckets) (rows int) {
	for bucket, n := range w.saved.Surplus {
		if b.contains(bucket) {
			rows += n
		}
	}
	return rows
}

func (w *Watch) expectedIn(b buckets) int { return w.rememberedIn(b) + w.surplusIn(b) }

// record notes the watch's place, with some rows, for the store to save.
func (w *Watch) record(rows ...state.WatchedRow) {
	saved := w.saved
	saved.Surplus = maps.Clone(saved.Surplus)
	w.Store.RecordWatch(state.WatchUpdate{Key: w.Key, Watch: saved, Rows: rows})
}

// save keeps the recorded rows out of memory, if the disk allows.
func (w *Watch) save() {
	_ = w.Store.Flush() // The store keeps what it cannot save, and the saver says so.
}
