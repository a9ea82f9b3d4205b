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
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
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
	// Form is a digest of the columns and their masking. When it changes, the rows are stored anew.
	Form string
	// Upgrade converts what an earlier release has stored.
	Upgrade *upgrade.Watch
	// Lag is how late a change may appear and still be found by the next poll,
	// and Lateness how late it may appear without counting as backdated.
	Lag, Lateness time.Duration
	// ShipSince, unless it is 0, stands for the time of the first start. It is for a feed that was of another kind.
	ShipSince int64
	Began     time.Time // when the adapter was opened, on the host
	// Above ManyRows, a watch looks hardest at the rows that matter, if its table has such.
	// Above MaxRows, it only follows the timestamps.
	ManyRows, MaxRows int
	// VitalValues returns the values that mark a row as vital, in the column that catalog.VitalColumn names.
	VitalValues func(context.Context) ([]string, error)
	// TakeHints, unless it is nil, returns the ids of the rows that a release lists. They may keep their old times.
	TakeHints func(context.Context) []string
	Enricher  *enrich.Enricher // nil if its changes need no causes
}

// Watch remembers the rows of one table. One goroutine may use it.
type Watch struct {
	Options
	byID     *reader.Reader // of whole rows
	byTime   *reader.Reader // likewise, in order of their last update
	compared *reader.Reader // of only the columns that can make a change
	span     *limit.Limit   // the most buckets that the instance can count at once

	saved      state.Watch
	remembered [bucketCount]int // how many rows each bucket has
	comparison *comparison      // nil unless one is under way
	following  *following       // likewise
	changes    int              // shipped since it was opened
	steps      int              // that following has made since then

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
	w := &Watch{
		Options:  o,
		span:     limit.New(limit.Policy{Min: 1, Max: bucketCount, GrowthPercent: 100, Rest: time.Hour}),
		tooLarge: map[string]bool{},
		counted:  reader.Unknown,
	}
	w.openReaders()
	saved, err := o.Store.Watch(o.Key)
	if err != nil {
		return nil, err
	}
	if saved == nil || saved.Table != o.Spec.Table {
		w.startAfresh(saved)
		return w, nil
	}
	return w, w.resume(o.Upgrade.Place(*saved))
}

// startAfresh forgets all rows. former is the place of the feed's watch on another table, or nil.
func (w *Watch) startAfresh(former *state.Watch) {
	w.saved = state.Watch{Table: w.Spec.Table, Filter: w.Identity, Form: w.Form, Horizon: w.ShipSince}
	if former != nil {
		w.saved.GoBlind(former.Compared, "its table changed from "+former.Table+", which is no longer watched")
	}
	w.Store.RecordWatch(state.WatchUpdate{Key: w.Key, Watch: w.saved, Replace: true})
}

// resume goes on from a saved place.
func (w *Watch) resume(saved state.Watch) error {
	if saved.Filter != w.Identity {
		saved = saved.Relearning("its query, id_field or domains changed, " +
			"so a row that was planted before it learnt the table anew is treated as normal")
		saved.Filter = w.Identity
	}
	w.saved = saved

	values, err := w.Store.WatchedRows(w.Key, []string{outboxKey})
	if err != nil {
		return err
	}
	w.outbox = values[0]
	return w.Store.EachWatchedID(w.Key, bucketStarts[0], func(key string) bool {
		w.remembered[bucketOf(key)]++
		return true
	})
}

func (w *Watch) openReaders() {
	whole, compared := w.Spec, w.Spec
	if len(w.Spec.Fields) > 0 {
		whole.Fields = slices.Concat(w.Spec.Fields, slices.DeleteFunc(w.neededColumns(), w.isWanted))
		isNeedless := func(name string) bool { return !w.isCompared(name) && name != w.Spec.IDField }
		compared.Fields = slices.DeleteFunc(slices.Clone(w.Spec.Fields), isNeedless)
		compared.Extra = nil
	}
	w.byID = w.Source.Reader(whole)
	w.compared = w.Source.Reader(compared)
	whole.TimeField = catalog.UpdatedOn
	w.byTime = w.Source.Reader(whole)
}

// neededColumns are those that the watch reads for itself, even if the feed's fields lack them.
func (w *Watch) neededColumns() []string {
	needed := []string{catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount}
	needed = append(needed, catalog.FocusOf(w.Spec.Table).Columns()...)
	if w.readsUpdateNames() {
		needed = append(needed, catalog.UpdateName, catalog.ClassName)
	}
	return needed
}

// readsUpdateNames reports whether the watch needs the names under which releases list its rows.
func (w *Watch) readsUpdateNames() bool {
	return w.Enricher != nil && catalog.TravelsInReleases(w.Spec.Table)
}

// isWanted reports whether the feed's fields have a column.
func (w *Watch) isWanted(name string) bool {
	return len(w.Spec.Fields) == 0 || slices.Contains(w.Spec.Fields, name)
}

// isCompared reports whether a new value in a column is a change.
func (w *Watch) isCompared(name string) bool { return w.isWanted(name) && catalog.CanMakeChange(name) }

// isRemembered reports whether a column is stored. Those that decide a row's scope always are.
func (w *Watch) isRemembered(name string) bool {
	return w.isWanted(name) || slices.Contains(catalog.FocusOf(w.Spec.Table).Columns(), name)
}

func (w *Watch) isScript(name string) bool { return slices.Contains(w.Masking.Scripts.Columns, name) }

// IsLearnt reports whether the table has been read once.
func (w *Watch) IsLearnt() bool { return w.saved.Learned }

// knows reports whether the watch would remember a row in scope, if it had been there.
func (w *Watch) knows(key string) bool { return w.saved.Learned || bucketOf(key) < w.saved.LearntTo }

// Changes is the number of events that the watch has shipped.
func (w *Watch) Changes() int { return w.changes }

// now is the instance's time.
func (w *Watch) now() time.Time { return w.Source.Clock().Now() }

// earliestNow is the earliest second that the instance's clock may show.
func (w *Watch) earliestNow() int64 {
	earliest, _ := w.Source.Clock().Bounds()
	return earliest
}

// latestNow is the latest.
func (w *Watch) latestNow() int64 {
	_, latest := w.Source.Clock().Bounds()
	return latest
}

// since returns how long ago a second was. One in the future, which a wrong clock has timed, counts as that long ago.
func (w *Watch) since(second int64) time.Duration {
	return (time.Duration(w.earliestNow()-second) * time.Second).Abs()
}

func (w *Watch) rememberedIn(b buckets) (rows int) {
	for _, n := range w.remembered[b.from:b.to] {
		rows += n
	}
	return rows
}

// surplusIn is how many more rows the instance counts in some buckets than the watch remembers. ACLs hide those.
func (w *Watch) surplusIn(b buckets) (rows int) {
	for bucket, n := range w.saved.Surplus {
		if b.contains(bucket) {
			rows += n
		}
	}
	return rows
}

// expectedIn is what the instance should count in some buckets.
func (w *Watch) expectedIn(b buckets) int { return w.rememberedIn(b) + w.surplusIn(b) }

// record notes the watch's place, with some rows, for the store to save.
func (w *Watch) record(rows ...state.WatchedRow) {
	saved := w.saved
	saved.Surplus = maps.Clone(saved.Surplus)
	w.Store.RecordWatch(state.WatchUpdate{Key: w.Key, Watch: saved, Rows: rows})
}

// save writes the recorded rows to the disk, so that they do not pile up in memory.
func (w *Watch) save() {
	_ = w.Store.Flush() // The store keeps what it cannot save, and the saver says so.
}
