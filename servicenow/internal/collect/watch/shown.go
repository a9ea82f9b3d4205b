package watch

import (
	"context"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// shownRows tells an old row that was planted from one that ACLs had always
// hidden. The second leaves fewer hidden rows behind.
type shownRows struct {
	watch     *Watch
	hasFallen map[buckets]bool // the answers so far
}

// mayInclude reports whether rows near a key, which the watch has never been able to read, have become fewer.
func (s shownRows) mayInclude(ctx context.Context, key string) (bool, error) {
	w := s.watch
	near := w.listedTogether(bucketOf(key))
	if hasFallen, isKnown := s.hasFallen[near]; isKnown || w.surplusIn(near) <= 0 {
		return hasFallen, nil
	}
	neverRead, err := w.countNeverRead(ctx, near)
	s.hasFallen[near] = neverRead < w.surplusIn(near)
	return s.hasFallen[near], err
}

// countNeverRead counts the hidden rows of some buckets that the watch does not remember.
func (w *Watch) countNeverRead(ctx context.Context, b buckets) (int, error) {
	listed, hidden, err := w.readBuckets(ctx, w.byID, b, reader.Selection{Keys: true}, func(p reader.Piece) error {
		p.Release()
		return nil
	})
	if err != nil {
		return 0, err
	}
	keys, err := w.unlisted(b, bucketStarts[b.from], listed)
	if err != nil {
		return 0, err
	}
	memories, err := w.recall(keys)
	for _, m := range memories {
		if m != nil && m.status == unreadable {
			hidden--
		}
	}
	return hidden, err
}
