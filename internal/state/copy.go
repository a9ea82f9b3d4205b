package state

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// OpenCopy opens a temporary copy of the file at path, even while an adapter
// holds it. Close removes the copy.
func OpenCopy(path string) (s *Store, err error) {
	for range 5 { // The checksums tell when a save has torn the copy.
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
	s.temporary, s.users = true, 1
	_, err = io.Copy(duplicate, original)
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
