package delivery

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// saveInterval leaves the disk the rest of the second within which an ack is to be durable.
const saveInterval = 400 * time.Millisecond

// Saver writes what ledgers have recorded to the state file, and says when it cannot.
type Saver struct {
	store *state.Store
	log   *slog.Logger

	mu        sync.Mutex
	isFailing bool
	throttle  when.Throttle
}

// NewSaver returns a saver that saves nothing until Run or Save is called.
func NewSaver(store *state.Store, log *slog.Logger) *Saver { return &Saver{store: store, log: log} }

// Run saves each change until ctx ends.
func (s *Saver) Run(ctx context.Context) {
	for when.Sleep(ctx, saveInterval) == nil {
		select {
		case <-s.store.Changed():
			_ = s.Save() // It has logged the error, and the store keeps what was not saved.
		case <-ctx.Done():
		}
	}
}

// Save saves at once.
func (s *Saver) Save() error {
	err := s.store.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil && s.isFailing:
		s.throttle.Forget("failing")
		s.log.Info("progress is being saved again")
	case err != nil && s.throttle.Allow("failing", time.Minute):
		s.log.Error("PROGRESS IS NOT BEING SAVED: shipping goes on, but a restart would repeat records, "+
			"and a feed that was never saved would start afresh; free space in state_dir", "error", err)
	}
	s.isFailing = err != nil
	return err
}
