// Package state keeps each feed's position, and the versions of records that it
// has delivered, in one bbolt file.
package state

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	bolt "go.etcd.io/bbolt"
)

// The file's lock admits one opener, so the adapters of a process share a Store.
var (
	storesMu sync.Mutex
	stores   []*Store
)

// Store is an open state file. It is safe for concurrent use.
type Store struct {
	path  string
	users int // guarded by storesMu

	mu     sync.Mutex
	db     *bolt.DB // nil while the disk has no room to create the file
	claims map[Key]int
	named  map[Key]bool // in some config, or already reported as an orphan
}

// Open opens the file at path, and creates it and its folder if need be. A full
// disk is no obstacle: Save reports it. Each Open needs its own Close.
func Open(path string) (*Store, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	storesMu.Lock()
	defer storesMu.Unlock()
	i := slices.IndexFunc(stores, func(s *Store) bool { return sameFile(s.path, path) })
	if i < 0 {
		s := &Store{path: path, claims: map[Key]int{}, named: map[Key]bool{}}
		if err := s.connect(); err != nil && !isFull(err) {
			return nil, err
		}
		i, stores = len(stores), append(stores, s)
	}
	stores[i].users++
	return stores[i], nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (s *Store) connect() (err error) {
	if s.db != nil {
		return nil
	}
	if err = createFile(s.path); err == nil {
		s.db, err = openFile(s.path)
	}
	return s.wrap(err)
}

func (s *Store) wrap(err error) error {
	if err != nil {
		return fmt.Errorf("state file %s: %w", s.path, err)
	}
	return nil
}

// Close releases the file once its last user has closed it.
func (s *Store) Close() error {
	storesMu.Lock()
	defer storesMu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	stores = slices.DeleteFunc(stores, func(other *Store) bool { return other == s })
	if s.db == nil {
		return nil
	}
	return s.wrap(s.db.Close())
}

// Claim notes that a feed uses key, until Release, and returns how many others do.
func (s *Store) Claim(key Key) (others int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.claims[key]++
	return s.claims[key] - 1
}

// Release undoes one Claim.
func (s *Store) Release(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.claims[key]--
}

// Park notes that key belongs to a feed that is switched off, and so is no orphan.
func (s *Store) Park(key Key) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.named[key] = true
}

// Orphans returns the positions that no feed uses, each only once.
func (s *Store) Orphans() ([]Entry, error) {
	entries, err := s.Entries()
	s.mu.Lock()
	defer s.mu.Unlock()
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return s.claims[e.Key] > 0 || s.named[e.Key] || e.Position.Reset })
	for _, e := range entries {
		s.named[e.Key] = true
	}
	return entries, err
}

// Entries returns every saved position.
func (s *Store) Entries() (entries []Entry, err error) {
	err = s.view(func(tx *bolt.Tx) (err error) {
		entries, err = readEntries(tx)
		return err
	})
	return entries, err
}

// Load returns a feed's position, or nil, and passes its versions to each, oldest first.
func (s *Store) Load(key Key, each func(Version)) (position *Position, err error) {
	err = s.view(func(tx *bolt.Tx) (err error) {
		position, err = readFeed(tx, key, each)
		return err
	})
	return position, err
}

// Save makes all of the updates durable, or none. It forgets the versions
// before each position's floor.
func (s *Store) Save(updates ...Update) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.connect(); err != nil {
		return err
	}
	defer evict(s.db)
	return s.wrap(guarded(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			for _, u := range updates {
				if err := writeFeed(tx, u); err != nil {
					return err
				}
			}
			return nil
		})
	}))
}

func (s *Store) view(read func(*bolt.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		return nil
	}
	defer evict(s.db)
	return s.wrap(guarded(func() error { return s.db.View(read) }))
}
