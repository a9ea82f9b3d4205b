package servicenow

import (
	"cmp"
	"context"
	"time"
)

// wholeTable stands for the rows of a snapshot, which has no time column. They
// are read as if they all shared one second, and so in order of id.
var wholeTable = slice{from: 0, to: 1}

// sorted reports whether a snapshot is in some order other than that of its ids.
// Such an order cannot be sought in: references sort by label but compare by id.
func (r *reader) sorted() bool {
	return r.feed.Snapshot && !r.byID && (r.feed.descending() || r.feed.SortBy != "" && r.feed.SortBy != r.feed.IDField)
}

func (r *reader) sortTerm() string {
	column := cmp.Or(r.feed.SortBy, r.feed.IDField)
	if r.feed.descending() {
		return "ORDERBYDESC" + column
	}
	return "ORDERBY" + column
}

// snapshot ships the whole filtered table, going on from where a failed poll stopped.
func (f *feed) snapshot(ctx context.Context) error {
	if f.snapshotAt.IsZero() {
		f.snapshotAt, f.resume = f.clock.now(), &bookmark{slice: wholeTable}
		if f.reader.sorted() {
			f.taken = map[uint64]struct{}{}
		}
	}
	if f.resume != nil {
		s := f.newScan(selection{view: f.reader.records}, 0)
		_, err := s.run(ctx, []slice{f.resume.slice}, func(p piece) error {
			if !f.calibrated { // This page may be the first to show the instance's clock.
				f.snapshotAt, f.calibrated = f.clock.now(), true
			}
			if err := f.ship(ctx, p, false); err != nil {
				return err
			}
			if f.resume = nil; len(p.rest) > 0 {
				f.resume, f.paged = &bookmark{slice: p.rest[0]}, true
			}
			return nil
		})
		if f.noteHidden(s.hidden); err != nil {
			return err
		}
	}
	if f.reader.sorted() && f.paged {
		if err := f.completeSnapshot(ctx); err != nil {
			return err
		}
	}
	f.snapshotAt, f.taken, f.paged, f.seen = time.Time{}, nil, false, window{}
	return nil
}

// completeSnapshot ships the rows that a sorted pass missed. That pass goes by
// offset, and a row whose sort column changes meanwhile can jump over it.
func (f *feed) completeSnapshot(ctx context.Context) error {
	f.reader.byID = true
	defer func() { f.reader.byID = false }()
	shipped := func(s sighting) bool { _, ok := f.taken[s.Digest]; return ok }
	_, err := f.newScan(selection{view: f.reader.keys}, 0).run(ctx, []slice{wholeTable}, func(p piece) error {
		defer p.release()
		var missing []sighting
		for _, r := range p.rows {
			if s := (sighting{r.Version, string(p.id(r))}); r.hasID() && !shipped(s) {
				missing = append(missing, s)
			}
		}
		return f.fetch(ctx, missing, shipped)
	})
	return err
}
