package state

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// A save can reuse pages of the file while it is being copied. So a copy and a save
// take turns, by a lock on a file beside it.

// longestCopy is for how long a save waits for a copy, whose process may have been suspended.
const longestCopy = 30 * time.Second

func copyLock(path string) *flock.Flock { return flock.New(path+".lock", flock.SetPermissions(0o600)) }

// keepCopiesOut returns once no copy is being made. A save goes ahead whatever becomes of the lock.
func keepCopiesOut(path string) (letIn func()) {
	ctx, cancel := context.WithTimeout(context.Background(), longestCopy)
	defer cancel()
	lock := copyLock(path)
	_, _ = lock.TryLockContext(ctx, 10*time.Millisecond)
	return func() { _ = lock.Close() }
}

// OpenCopy opens a temporary copy of the file at path, even while an adapter
// holds it. Close removes the copy.
func OpenCopy(path string) (s *Store, err error) {
	for range 5 { // A service of an earlier release takes no turns, and the checksums tell when it has torn the copy.
		s, err = openCopyOnce(path)
		if !errors.Is(err, ErrUnusable) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("state file %s: %w", path, err)
	}
	return s, nil
}

func openCopyOnce(path string) (*Store, error) {
	original, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer original.Close()
	duplicate, err := os.CreateTemp("", "lc_adapter-state-*")
	if err != nil {
		return nil, err
	}
	s := newStore(duplicate.Name())
	s.original, s.users = path, 1
	lock := flock.New(copyLock(path).Path(), flock.SetFlag(os.O_RDONLY))
	_ = lock.RLock() // Without that file, no service that takes turns has saved.
	_, err = io.Copy(duplicate, original)
	_ = lock.Close()
	err = errors.Join(err, duplicate.Close())
	if err == nil {
		err = s.attach()
	}
	if err != nil {
		_ = os.Remove(s.path)
		return nil, err
	}
	return s, nil
}

// Peek returns the positions in the file at path, even while an adapter holds it.
func Peek(path string) ([]Entry, error) {
	s, err := OpenCopy(path)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Entries()
}
