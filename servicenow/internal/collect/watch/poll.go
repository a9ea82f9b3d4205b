package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	newestRows = 10 // that each poll asks for
	// sweepInterval is how often a busy table is listed as far back as a change may be late.
	sweepInterval = 15 * time.Minute
)

// Poll ships the changes that show in the table's newest times. If there are none, it makes one request.
func (w *Watch) Poll(ctx context.Context) error {
	began, _ := w.Source.Clock().Bounds()
	newest, errNewest := w.askForNewest(ctx)
	if w.saved.Horizon == 0 { // Even a refusal has told the instance's time.
		w.saved.Horizon = w.Source.Clock().Now().Add(-time.Since(w.Began)).Unix()
		w.record()
	}
	if err := cmp.Or(w.sendOwed(ctx), errNewest); err != nil {
		return err
	}
	w.hasHonestChange = false
	if w.following == nil {
		w.following = w.beginFollowing(began)
	}
	hasSwept, err := w.follow(ctx, newest)
	if w.hasHonestChange || err != nil { // Backdated rows wait for those that the count is about to find.
		err = cmp.Or(w.sendOwed(ctx), err)
	}
	if err != nil {
		return err
	}
	now, _ := w.Source.Clock().Bounds() // The first answer may have set the clock.
	w.saved.Polled, w.following = min(w.following.began, now), nil
	if hasSwept {
		w.saved.Swept = w.saved.Polled
	}
	w.record()
	return nil
}

// askForNewest counts all rows, and returns the stamps of those last updated. It
// returns nothing for a table that is too large for that, or too slow.
func (w *Watch) askForNewest(ctx context.Context) (*reader.Sample, error) {
	if w.saved.Scope != state.AllRows || w.bearable(allBuckets) != allBuckets {
		return nil, nil //nolint:nilnil // Having no sample is no error.
	}
	newest, err := w.byID.Sample(ctx, reader.Question{
		Query:   query.Join(w.Spec.Filter.String(), "ORDERBYDESC"+catalog.UpdatedOn),
		Columns: []string{w.Spec.IDField, catalog.UpdatedOn, catalog.ModCount},
		Limit:   newestRows,
	})
	if w.learnSpan(allBuckets, err); reader.TookTooLong(err) {
		return nil, nil //nolint:nilnil // The poll goes on by ranges of time.
	} else if err != nil {
		return nil, err
	}
	w.counted, w.countedAt = newest.Total, time.Now()
	if newest.Total == reader.Unknown && w.throttle.Allow("no counts", when.Day) {
		w.Outlet.Log.Warn("the instance gives no usable counts, so only a full comparison finds a backdated row, and a removed one is reported as hidden")
	}
	_, err = w.fitScope(newest.Total)
	return &newest, err
}

// lateFrom is the earliest time that a change which is still unseen can honestly bear.
func (w *Watch) lateFrom() int64 {
	return cmp.Or(w.saved.Swept, w.saved.Polled, w.saved.Horizon) - when.Seconds(w.Lateness)
}

// following is a look at the newest times that is under way. It outlives a poll that
// fails: after a long stop, a strained instance might never answer all of it in one go.
type following struct {
	began   int64
	next    int64 // the time from which rows are still to be listed
	settled int64 // the lag had passed for all before it
	isSweep bool  // it began as far back as a change may be late
}

func (w *Watch) beginFollowing(began int64) *following {
	from := cmp.Or(w.saved.Polled, w.saved.Horizon) - when.Seconds(w.Lag)
	if w.since(w.saved.Swept) >= sweepInterval {
		from = min(from, w.lateFrom())
	}
	settled := w.Source.Clock().Now().Add(-w.Lag).Unix()
	return &following{began: began, next: from, settled: settled, isSweep: from <= w.lateFrom()}
}

// follow reads the rows whose stamps differ from the remembered ones. It reports whether it has looked back to lateFrom.
func (w *Watch) follow(ctx context.Context, newest *reader.Sample) (hasSwept bool, err error) {
	_, latest := w.Source.Clock().Bounds()
	f, lateFrom := w.following, w.lateFrom()
	if newest != nil {
		stamps, oldest := map[string]string{}, latest
		if newest.Total >= 0 && newest.Total < newestRows {
			oldest = 0
		}
		for _, row := range newest.Rows {
			id, updated := row[w.Spec.IDField], parseTime(row[catalog.UpdatedOn])
			if id == "" {
				continue
			}
			if oldest = min(oldest, updated); updated >= lateFrom || w.saved.Scope == state.AllRows && w.knows(keyOf(id)) {
				stamps[id] = stampOf(row[catalog.UpdatedOn], row[catalog.ModCount])
			}
		}
		if err := w.fetchDiffering(ctx, stamps); err != nil || oldest < f.next {
			return f.isSweep || oldest < lateFrom, err
		}
	}

	const hour = 60 * 60
	_, err = w.byTime.List(ctx, when.Range{From: f.next, To: latest + hour}, func(p reader.Piece) error {
		stamps := map[string]string{}
		rows, _ := keyedRows(p)
		for _, row := range rows {
			stamps[string(p.ID(row))] = timesOf(p.Record(row)).stamp
		}
		if err := w.fetchDiffering(ctx, stamps); err != nil {
			return err
		}
		if next := min(p.To, f.settled); next > f.next {
			f.next = next
			w.steps++
		}
		return nil
	})
	return f.isSweep, err
}

// fetchDiffering takes in the rows, given by id, that are unknown, were hidden or
// removed, or have another stamp. An empty stamp matches any.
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
	var differing []string
	for i, old := range memories {
		stamp := stamps[ids[i]]
		isKnown := old != nil && (old.status == present && stamp == "" || (old.status == present || old.status == outOfScope) && stamp == old.stamp)
		if !isKnown {
			differing = append(differing, ids[i])
		}
	}
	return w.fetch(ctx, differing)
}

// fetch reads some rows whole, and takes them in.
func (w *Watch) fetch(ctx context.Context, ids []string) error {
	var byID []reader.Key
	byBucket := map[int]bool{} // for ids that cannot go in a query
	for _, id := range ids {
		switch {
		case w.tooLarge[keyOf(id)]:
		case query.IsSafe(id):
			byID = append(byID, reader.Key{ID: id})
		default:
			byBucket[bucketOf(keyOf(id))] = true
		}
	}
	read := func(condition string) error {
		_, err := w.byID.Read(ctx, reader.Selection{Condition: condition}, reader.Whole(reader.WholeTable), func(p reader.Piece) error {
			return w.apply(ctx, p)
		})
		return err
	}
	for _, bucket := range slices.Sorted(maps.Keys(byBucket)) {
		if err := read(w.within(buckets{bucket, bucket + 1})); err != nil {
			return err
		}
	}
	return w.byID.InBatches(byID, func(_ []reader.Key, condition string) error { return read(condition) })
}
