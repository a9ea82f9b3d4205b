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
	// lookAhead is how far past the present a listing reaches, in case some node's clock is fast.
	lookAhead = time.Hour
	// anyStamp stands for that of a row of which only the id was listed.
	anyStamp = ""
)

// Poll ships the changes that show in the table's newest times. If there are none, it makes one request.
func (w *Watch) Poll(ctx context.Context) error {
	began := w.earliestNow()
	newest, errNewest := w.askForNewest(ctx)
	if w.saved.Horizon == 0 { // This is the first poll. Even a refusal has told the instance's time.
		w.saved.Horizon = w.now().Add(-time.Since(w.Began)).Unix()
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
	if w.hasHonestChange || err != nil { // Backdated rows alone wait for those that the count is about to find.
		err = cmp.Or(w.sendOwed(ctx), err)
	}
	if err != nil {
		return err
	}

	w.saved.Polled = min(w.following.began, w.earliestNow()) // The first answer may have set the clock back.
	w.following = nil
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
	w.learnSpan(allBuckets, err)
	if reader.TookTooLong(err) {
		return nil, nil //nolint:nilnil // The poll goes on by ranges of time.
	}
	if err != nil {
		return nil, err
	}
	w.counted, w.countedAt = newest.Total, time.Now()
	if newest.Total == reader.Unknown && w.throttle.Allow("no counts", when.Day) {
		w.Outlet.Log.Warn("the instance gives no usable counts, " +
			"so only a full comparison finds a backdated row, and a removed one is reported as hidden")
	}
	_, err = w.fitScope(newest.Total)
	return &newest, err
}

// lateFrom is the earliest time that an honest change can bear, if the watch has not seen it yet.
func (w *Watch) lateFrom() int64 {
	lastLookBack := cmp.Or(w.saved.Swept, w.saved.Polled, w.saved.Horizon)
	return lastLookBack - when.Seconds(w.Lateness)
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
	return &following{
		began:   began,
		next:    from,
		settled: w.now().Add(-w.Lag).Unix(),
		isSweep: from <= w.lateFrom(),
	}
}

// follow fetches the recent rows whose stamps differ from the remembered ones. It begins with the newest rows,
// if there is a sample of them, and lists more only if they do not reach far enough back.
// It reports whether it has looked back to lateFrom.
func (w *Watch) follow(ctx context.Context, newest *reader.Sample) (hasSwept bool, err error) {
	f, latest, lateFrom := w.following, w.latestNow(), w.lateFrom()
	if newest != nil {
		stamps, oldest := w.stampsOf(newest, latest)
		if err := w.fetchDiffering(ctx, stamps); err != nil {
			return false, err
		}
		if oldest < f.next {
			return f.isSweep || oldest < lateFrom, nil
		}
	}

	recent := when.Range{From: f.next, To: latest + when.Seconds(lookAhead)}
	_, err = w.byTime.List(ctx, recent, func(p reader.Piece) error {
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

// stampsOf returns, by id, the stamps of those of the newest rows that may be news.
// It also returns the time to which the sample reaches back.
func (w *Watch) stampsOf(newest *reader.Sample, now int64) (stamps map[string]string, oldest int64) {
	stamps, oldest = map[string]string{}, now
	isWholeTable := newest.Total != reader.Unknown && newest.Total < newestRows
	if isWholeTable {
		oldest = 0
	}
	for _, row := range newest.Rows {
		id := row[w.Spec.IDField]
		if id == "" {
			continue
		}
		updated := parseTime(row[catalog.UpdatedOn])
		oldest = min(oldest, updated)

		isRecent := updated >= w.lateFrom()
		shouldBeRemembered := w.saved.Scope == state.AllRows && w.knows(keyOf(id))
		if isRecent || shouldBeRemembered {
			stamps[id] = stampOf(row[catalog.UpdatedOn], row[catalog.ModCount])
		}
	}
	return stamps, oldest
}

// fetchDiffering takes stamps by id. It fetches the rows that are unknown, were hidden or removed, or have another stamp.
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
	for i, id := range ids {
		if !isUpToDate(memories[i], stamps[id]) {
			differing = append(differing, id)
		}
	}
	return w.fetch(ctx, differing)
}

// isUpToDate reports whether a row that is listed with a stamp is as the watch remembers it. old may be nil.
func isUpToDate(old *memory, stamp string) bool {
	switch {
	case old == nil:
		return false
	case old.status == present:
		return stamp == anyStamp || stamp == old.stamp
	case old.status == outOfScope:
		return stamp == old.stamp
	}
	return false
}

// fetch reads some rows whole, and takes them in. For an id that cannot go in a query, it reads the whole bucket.
func (w *Watch) fetch(ctx context.Context, ids []string) error {
	var byID []reader.Key
	byBucket := map[int]bool{}
	for _, id := range ids {
		switch {
		case w.tooLarge[keyOf(id)]: // It has had its gap event.
		case query.IsSafe(id):
			byID = append(byID, reader.Key{ID: id})
		default:
			byBucket[bucketOf(keyOf(id))] = true
		}
	}
	for _, bucket := range slices.Sorted(maps.Keys(byBucket)) {
		if err := readWhere(ctx, w.byID, w.within(onlyBucket(bucket)), w.apply); err != nil {
			return err
		}
	}
	return w.byID.InBatches(byID, func(_ []reader.Key, condition string) error {
		return readWhere(ctx, w.byID, condition, w.apply)
	})
}

// taker takes in a piece of a reading, and releases its page.
type taker func(context.Context, reader.Piece) error

// readWhere reads the rows of the whole table that meet a condition.
func readWhere(ctx context.Context, r *reader.Reader, condition string, take taker) error {
	selection := reader.Selection{Condition: condition}
	_, err := r.Read(ctx, selection, reader.Whole(reader.WholeTable), func(p reader.Piece) error { return take(ctx, p) })
	return err
}
