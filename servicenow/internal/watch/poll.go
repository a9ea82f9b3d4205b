package watch

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
)

const (
	newestRows = 10  // that each poll asks for
	fewRows    = 200 // whose ids are cheaper to list than to count in halves
)

// Poll ships the changes that show in the table's newest times or in its count.
// If there are none, it makes one request. The table must have been learnt.
func (w *Watch) Poll(ctx context.Context) error {
	if err := w.settle(ctx); err != nil {
		return err
	}
	began, _ := w.Source.Clock().Bounds()
	newest, err := w.askForNewest(ctx)
	if err != nil {
		return err
	}
	if err := w.applyUpdated(ctx, newest); err != nil {
		return err
	}
	if newest.Total != reader.Unknown && newest.Total != w.expectedIn(allBuckets) {
		if err := w.recount(ctx); err != nil {
			return err
		}
	}
	now, _ := w.Source.Clock().Bounds() // The first answer may have set the clock.
	w.saved.Polled = min(began, now)
	w.Store.RecordWatch(w.update(nil))
	return nil
}

// askForNewest returns the count of all rows, and the stamps of those last updated.
func (w *Watch) askForNewest(ctx context.Context) (reader.Sample, error) {
	newest, err := w.byID.Sample(ctx, reader.Question{
		Query:   query.Join(w.Spec.Filter.String(), "ORDERBYDESC"+catalog.UpdatedOn),
		Columns: []string{w.Spec.IDField, catalog.UpdatedOn, catalog.ModCount},
		Limit:   newestRows,
	})
	if err != nil {
		return newest, err
	}
	w.hasCounts = newest.Total != reader.Unknown
	if newest.Total > MaxRows {
		return newest, tooMany(newest.Total)
	}
	if newest.Total == reader.Unknown && w.throttle.Allow("no counts", when.Day) {
		w.Outlet.Log.Warn("the instance gives no usable counts, so only a full comparison finds a backdated row, and a removed one is reported as hidden")
	}
	return newest, nil
}

func (w *Watch) expectedIn(b buckets) int { return w.rememberedIn(b) + w.surplusIn(b) }

// applyUpdated reads the rows whose stamps differ from the remembered ones.
func (w *Watch) applyUpdated(ctx context.Context, newest reader.Sample) error {
	since := w.saved.Polled - when.Seconds(w.Lag)
	stamps := map[string]string{}
	reachesBack := newest.Total >= 0 && newest.Total < newestRows
	for _, row := range newest.Rows {
		if id := row[w.Spec.IDField]; id != "" {
			stamps[id] = stampOf(row[catalog.UpdatedOn], row[catalog.ModCount])
			reachesBack = reachesBack || parseTime(row[catalog.UpdatedOn]) < since
		}
	}
	if err := w.fetchDiffering(ctx, stamps); err != nil || reachesBack {
		return err
	}

	const hour = 60 * 60
	_, latest := w.Source.Clock().Bounds()
	_, err := w.byTime.List(ctx, when.Range{From: since, To: latest + hour}, func(p reader.Piece) error {
		clear(stamps)
		rows, _ := keyedRows(p)
		for _, row := range rows {
			stamps[string(p.ID(row))] = timesOf(p.Record(row)).stamp
		}
		return w.fetchDiffering(ctx, stamps)
	})
	return err
}

// fetchDiffering takes in the rows, given by id, that are unknown, were hidden,
// or have another stamp. An empty stamp matches any.
func (w *Watch) fetchDiffering(ctx context.Context, stamps map[string]string) error {
	ids := slices.Sorted(maps.Keys(stamps))
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = keyOf(id)
	}
	memories, err := w.recall(keys)
	if err != nil {
		return err
	}
	var byID []reader.Key
	byBucket := map[int]bool{} // for ids that cannot go in a query
	for i, old := range memories {
		stamp := stamps[ids[i]]
		switch {
		case w.tooLarge[keys[i]]:
		case old != nil && !old.isHidden && (stamp == "" || stamp == old.stamp):
		case query.IsSafe(ids[i]):
			byID = append(byID, reader.Key{ID: ids[i]})
		default:
			byBucket[bucketOf(keys[i])] = true
		}
	}
	read := func(condition string) error {
		_, err := w.byID.Read(ctx, reader.Selection{Condition: condition}, reader.Whole(reader.WholeTable), func(p reader.Piece) error {
			return w.apply(ctx, p)
		})
		return err
	}
	for _, bucket := range slices.Sorted(maps.Keys(byBucket)) {
		if err := read(buckets{bucket, bucket + 1}.condition(w.Spec.IDField)); err != nil {
			return err
		}
	}
	return w.byID.InBatches(byID, func(_ []reader.Key, condition string) error { return read(condition) })
}

// recount finds the rows that make the count differ. It counts anew, as the
// count that came with the newest rows is older than what was just taken in.
func (w *Watch) recount(ctx context.Context) error {
	if w.expectedIn(allBuckets) <= fewRows {
		return w.listBuckets(ctx, allBuckets)
	}
	c, err := w.byID.Count(ctx, reader.WholeTable)
	if err != nil {
		return err
	}
	return w.bisect(ctx, allBuckets, c.Total)
}

func (w *Watch) bisect(ctx context.Context, b buckets, counted int) error {
	switch {
	case counted == w.expectedIn(b):
		return nil
	case counted <= 0, w.isListedWhole(b):
		return w.listBuckets(ctx, b)
	}
	lower, upper := b.halves()
	c, err := w.byID.CountWhere(ctx, reader.WholeTable, lower.condition(w.Spec.IDField))
	if err != nil {
		return err
	}
	if err := w.bisect(ctx, lower, c.Total); err != nil {
		return err
	}
	return w.bisect(ctx, upper, counted-c.Total)
}

func (w *Watch) isListedWhole(b buckets) bool { return b.isSingle() || w.expectedIn(b) <= fewRows }

// listedTogether returns the buckets at which a search for a row of one bucket would end.
func (w *Watch) listedTogether(bucket int) buckets {
	b := allBuckets
	for !w.isListedWhole(b) {
		lower, upper := b.halves()
		b = upper
		if lower.contains(bucket) {
			b = lower
		}
	}
	return b
}

// listBuckets lists the ids in some buckets, and deals with those that are new or
// missing. What the count then has over is put down to the first bucket.
func (w *Watch) listBuckets(ctx context.Context, b buckets) error {
	listed, hidden, err := w.readBuckets(ctx, b, reader.Selection{Keys: true}, func(p reader.Piece) error {
		defer p.Release()
		ids := map[string]string{}
		rows, _ := keyedRows(p)
		for _, row := range rows {
			ids[string(p.ID(row))] = ""
		}
		return w.fetchDiffering(ctx, ids)
	})
	if err != nil {
		return err
	}
	if err := w.applyMissing(ctx, b, listed, hidden); err != nil {
		return err
	}

	before := w.surplusIn(b)
	surplus := len(listed) + hidden - w.rememberedIn(b)
	maps.DeleteFunc(w.saved.Surplus, func(bucket, _ int) bool { return b.contains(bucket) })
	if w.saved.Surplus == nil {
		w.saved.Surplus = map[int]int{}
	}
	if surplus != 0 {
		w.saved.Surplus[b.from] = surplus
	}
	if gained := min(hidden, surplus-before); gained > 0 {
		w.Outlet.NoteHidden(gained)
	}
	return nil
}

// readBuckets reads all of some buckets, and returns the keys that came and the
// number of rows that were hidden. each must release the piece's page.
func (w *Watch) readBuckets(ctx context.Context, b buckets, selection reader.Selection, each func(reader.Piece) error) (listed keySet, hidden int, err error) {
	listed = keySet{}
	selection.Condition = b.condition(w.Spec.IDField)
	result, err := w.byID.Read(ctx, selection, reader.Whole(reader.WholeTable), func(p reader.Piece) error {
		if err := w.noteListed(listed, p, b); err != nil {
			p.Release()
			return err
		}
		return each(p)
	})
	return listed, reader.RowsIn(result.Hidden), err
}

var hexID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// noteListed adds a piece's keys to a set, and makes sure that they lie where they were asked for.
func (w *Watch) noteListed(listed keySet, p reader.Piece, b buckets) error {
	_, keys := keyedRows(p)
	for _, key := range keys {
		if !b.contains(bucketOf(key)) && hexID.MatchString(key) {
			return fmt.Errorf("the instance ignores ranges on %s, so %w: %s",
				w.Spec.IDField, reader.ErrColumn, reader.GrantRanges(w.Spec.Table, w.Spec.IDField))
		}
		listed.add(key)
	}
	return nil
}
