package state

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
)

// A command reads a private copy of the file, because the service holds the file's lock and goes on saving.
// A save can reuse pages of the file while it is being copied. So a copy and a save take turns, by a lock
// on a file beside it.

const (
	// longestCopy is for how long a save waits for a copy, whose process may have been suspended.
	longestCopy = 30 * time.Second
	// copyAttempts allows for a service of an earlier release, which takes no turns and so can tear a copy.
	copyAttempts = 5
)

func copyLock(path string) *flock.Flock { return flock.New(path+".lock", flock.SetPermissions(0o600)) }

// keepCopiesOut returns once no copy is being made. A save goes ahead whatever becomes of the lock.
func keepCopiesOut(path string) (letIn func()) {
	ctx, cancel := context.WithTimeout(context.Background(), longestCopy)
	defer cancel()
	lock := copyLock(path)
	_, _ = lock.TryLockContext(ctx, 10*time.Millisecond)
	return func() { _ = lock.Close() }
}

// keepSavesOut returns once no save is under way.
func keepSavesOut(path string) (letIn func()) {
	lock := flock.New(copyLock(path).Path(), flock.SetFlag(os.O_RDONLY))
	_ = lock.RLock() // Without that file, no service that takes turns has saved.
	return func() { _ = lock.Close() }
}

// OpenCopy opens the file at path as it is now, even while an adapter holds it. Nothing that is
// saved in the store reaches that file, and Close leaves nothing behind.
func OpenCopy(path string) (s *Store, err error) {
	for range copyAttempts {
		s, err = openCopyOnce(path, placesForCopy(path))
		if !errors.Is(err, ErrUnusable) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("state file %s: %w", path, err)
	}
	return s, nil
}

// placesForCopy lists where a copy may go, best first. The state's own folder leads because it is private,
// is on a disk, and is the only one that a read-only container can write.
func placesForCopy(path string) []scratchPlace {
	return []scratchPlace{inFolder(filepath.Dir(path)), inFolder(os.TempDir()), inMemory}
}

// openCopyOnce uses the first place that can take a copy. If none can, it reads the file itself.
func openCopyOnce(path string, places []scratchPlace) (*Store, error) {
	original, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer original.Close()

	s := newStore(path)
	s.users = 1
	s.isCopy = true
	duplicate, errCopy := copyToFirst(places, original)
	if errCopy == nil {
		s.scratch = duplicate
		s.db, err = openVerified(duplicate, bolt.Options{NoSync: true, NoGrowSync: true})
	} else {
		s.db, err = openInPlace(path)
	}
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("an adapter is using it, and there is no room for a copy to read (%w): "+
			"free some space in its folder, set TMPDIR to a folder that has room, or stop the adapter", errCopy)
	}
	if err == nil {
		err = s.readKey()
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// copyToFirst copies a file to the first place that takes it. Its error is that of the best place.
func copyToFirst(places []scratchPlace, original *os.File) (*os.File, error) {
	defer keepSavesOut(original.Name())()
	info, err := original.Stat()
	if err != nil {
		return nil, err
	}
	var firstErr error
	for _, place := range places {
		duplicate, err := place(info.Size())
		if err == nil {
			err = copyLeavingRoom(duplicate, original)
		}
		if err == nil {
			return duplicate, nil
		}
		discardScratch(duplicate)
		if firstErr == nil {
			firstErr = err
		}
	}
	return nil, firstErr
}

// copyLeavingRoom copies a whole file. It fails if the disk would then have no room for the next saves.
func copyLeavingRoom(to, from *os.File) error {
	const maxRoom = 4 << 20
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return err
	}
	size, err := io.Copy(to, from)
	if err != nil {
		return err
	}
	if _, err := to.Write(make([]byte, min(size, maxRoom))); err != nil {
		return err
	}
	return to.Truncate(size)
}

// openInPlace opens the file for reading only. It fails while an adapter holds the file, and keeps one from starting.
func openInPlace(path string) (*bolt.DB, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return openVerified(file, bolt.Options{ReadOnly: true, PreLoadFreelist: true})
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
