// Package watch takes a reader of a small table and what was remembered of it,
// and gives an event for each row that was added, changed or removed, whatever
// its timestamps say.
package watch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/outlet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// MaxRows is the most rows that a watch remembers.
const MaxRows = 1_000_000

// ErrTooManyRows means that the table, as filtered, has more than MaxRows.
var ErrTooManyRows = adapter.Mark(reader.ErrColumn, fmt.Errorf("a watch remembers at most %d rows", MaxRows))

// Options are the settings of a Watch.
type Options struct {
	Source *reader.Source
	Spec   reader.Spec // without a TimeField
	// These two are applied before anything is compared or stored. The outlet has the other transforms.
	Redactor    *transform.Redactor
	Credentials *transform.Credentials
	Outlet      *outlet.Outlet
	Store       *state.Store
	Key         state.Key
	// Identity is a digest of all that decides which rows are remembered, and in
	// what form. When it changes, the table is learnt anew.
	Identity string
	// Lag is how late a change may appear and still be found by the next poll,
	// and Lateness how late it may appear without counting as backdated.
	Lag, Lateness time.Duration
	// ShipSince, unless it is 0, makes the first learning ship the rows that were
	// updated from that second on. It is for a feed that was of another kind.
	ShipSince int64
}

// Watch remembers the rows of one table. One goroutine may use it.
type Watch struct {
	Options
	byID        *reader.Reader
	byTime      *reader.Reader
	credentials *transform.Credentials // the table's, even if they are to ship
	extras      []string               // the columns that it asks for though the feed's fields do not

	saved      state.Watch
	remembered [bucketCount]int
	comparison *comparison // nil unless one is under way
	changes    int         // shipped since it was opened

	// tooLarge is the keys of the rows that have had their gap event since the last comparison began.
	tooLarge map[string]bool

	hasCounts bool // at the last poll
	throttle  when.Throttle
}

// Open loads what was remembered. It makes no request.
func Open(o Options) (*Watch, error) {
	w := &Watch{Options: o, tooLarge: map[string]bool{}, credentials: transform.NewCredentials(o.Spec.Table, o.Spec.Fields)}
	spec := o.Spec
	for _, column := range []string{catalog.CreatedOn, catalog.UpdatedOn, catalog.ModCount} {
		if len(o.Spec.Fields) > 0 && !slices.Contains(o.Spec.Fields, column) {
			w.extras = append(w.extras, column)
		}
	}
	spec.Fields = slices.Concat(spec.Fields, w.extras)
	w.byID = o.Source.Reader(spec)
	spec.TimeField = catalog.UpdatedOn
	w.byTime = o.Source.Reader(spec)

	entry, err := o.Store.Watch(o.Key)
	if err != nil {
		return nil, err
	}
	if entry != nil && entry.Learned && entry.Filter == o.Identity && entry.Table == spec.Table {
		w.saved = *entry
		return w, o.Store.EachWatchedID(o.Key, "", func(key string) bool {
			w.remembered[bucketOf(key)]++
			return true
		})
	}

	w.saved = state.Watch{Table: spec.Table, Filter: o.Identity, Polled: o.ShipSince}
	if entry != nil && entry.Table == spec.Table {
		w.saved = entry.Forgotten("its settings changed, so it learnt the table anew")
		w.saved.Filter = o.Identity
	}
	if entry != nil && entry.Learned {
		o.Outlet.Log.Warn("the watch's table, query, id_field, domains, display_value or redaction have changed, so it learns the table anew; " +
			"a row that was removed or edited in silence meanwhile goes unseen")
	}
	return w, nil
}

// IsLearnt reports whether the table has been read once.
func (w *Watch) IsLearnt() bool { return w.saved.Learned }

// Changes is the number of events that the watch has shipped.
func (w *Watch) Changes() int { return w.changes }

// SinceComparison is the time since the last full comparison began.
func (w *Watch) SinceComparison() time.Duration {
	earliest, _ := w.Source.Clock().Bounds()
	return (time.Duration(earliest-w.saved.Compared) * time.Second).Abs() // It may have been timed by a wrong clock.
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

// update returns the update that saves the watch's place, with some rows.
func (w *Watch) update(rows []state.WatchedRow) state.WatchUpdate {
	saved := w.saved
	saved.Surplus = maps.Clone(saved.Surplus)
	return state.WatchUpdate{Key: w.Key, Watch: saved, Rows: rows}
}

// settle returns once all that was sent has an ack. Saving then keeps the rows out of memory, if the disk allows.
func (w *Watch) settle(ctx context.Context) error {
	if err := w.Outlet.Ledger.AwaitAcks(ctx); err != nil {
		return err
	}
	_ = w.Store.Flush() // The store keeps what it cannot save, and the saver says so.
	return nil
}

func tooMany(rows int) error {
	return fmt.Errorf("%w, and this one has %d: narrow its query, or split it into several feeds", ErrTooManyRows, rows)
}
