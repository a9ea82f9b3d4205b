package watch

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// shownRows tells an old row that was planted from one that ACLs had always hidden, and now show.
// After the second, the instance hides fewer rows than before.
type shownRows struct {
	watch     *Watch
	hasFallen map[buckets]bool // the answers so far
}

// mayInclude reports whether a row may be one that was hidden until now. It may if, of the rows near its key,
// those that the watch has never been able to read have become fewer.
func (s shownRows) mayInclude(ctx context.Context, key string) (bool, error) {
	w := s.watch
	near := w.listedTogether(bucketOf(key))
	if hasFallen, isKnown := s.hasFallen[near]; isKnown {
		return hasFallen, nil
	}
	before := w.surplusIn(near)
	if before <= 0 {
		return false, nil
	}
	now, err := w.countNeverRead(ctx, near)
	s.hasFallen[near] = now < before
	return s.hasFallen[near], err
}

// countNeverRead counts the hidden rows of some buckets that the watch does not remember.
func (w *Watch) countNeverRead(ctx context.Context, b buckets) (int, error) {
	discard := func(_ context.Context, p reader.Piece) error {
		p.Release()
		return nil
	}
	found, err := w.readBuckets(ctx, w.byID, b, reader.Selection{Keys: true}, discard)
	if err != nil {
		return 0, err
	}
	keys, err := w.unlisted(b, bucketStarts[b.from], found.keys)
	if err != nil {
		return 0, err
	}
	memories, err := w.recall(keys)
	neverRead := found.hidden
	for _, m := range memories {
		if m != nil && m.status == unreadable {
			neverRead--
		}
	}
	return neverRead, err
}
