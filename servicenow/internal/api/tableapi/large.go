package tableapi

import (
	"context"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// largeRecordBytes is the size from which only one feed at a time may hold records. Each is copied several
// times on its way, so a few feeds with one each would take the process past its memory.
const largeRecordBytes = 4 << 20

// largeTurn is the right to hold large records. It is safe for concurrent use.
type largeTurn struct {
	mu      sync.Mutex
	feed    string
	holders int
}

// take returns nil if another feed has the turn. release is safe to repeat.
func (t *largeTurn) take(feed string) (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.holders > 0 && t.feed != feed {
		return nil
	}
	t.feed = feed
	t.holders++
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.holders--
	})
}

// await is take for a caller that holds no request slot, and can wait.
func (t *largeTurn) await(ctx context.Context, feed string) (release func(), err error) {
	const pause = 100 * time.Millisecond
	for {
		if release := t.take(feed); release != nil {
			return release, nil
		}
		if err := when.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}
