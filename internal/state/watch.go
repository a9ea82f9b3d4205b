package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/uspadapters/usp-adapters/internal/when"
)

var rowsBucket = []byte("rows")

// Watch is how far a watch has come. Times are Unix seconds on the source's clock.
type Watch struct {
	Table  string `json:"table"`
	Filter string `json:"filter"`         // a digest of all that decides which rows match
	Form   string `json:"form,omitempty"` // and one of the form in which they are remembered; empty in state of format 2
	Scope  Scope  `json:"scope,omitempty"`

	Horizon  int64 `json:"horizon,omitzero"`   // the first start: whatever has honest times from then on ships
	Learned  bool  `json:"learned"`            // all rows in scope have been read once
	LearntTo int   `json:"learnt_to,omitzero"` // until then, how many ranges of ids have been
	LearntAt int64 `json:"learnt_at,omitzero"` // 0 in state of format 2

	// When each of these last began, and went on to finish.
	Polled        int64 `json:"polled"`
	Swept         int64 `json:"swept,omitzero"` // a poll that looked back as far as a change may be late
	Compared      int64 `json:"compared"`       // a full comparison
	ComparedVital int64 `json:"compared_vital,omitzero"`

	SeesInactive bool `json:"sees_inactive,omitzero"` // it has read an inactive row, so no query rule hides those
	IsCounted    bool `json:"counted,omitzero"`       // Surplus has been worked out

	// Blind are the times for which some change could go unseen. One that has not ended has no To.
	Blind []Gap `json:"blind,omitempty"`
	// Untold are those of them that are still to be reported.
	Untold []Gap `json:"untold,omitempty"`
	// Surplus is, for each range of ids, how many more rows the source counts than are remembered.
	Surplus map[int]int `json:"surplus,omitempty"`
}

// Scope is the rows that a watch remembers.
type Scope string

// The scopes, from the widest.
const (
	AllRows   Scope = ""
	FocusRows Scope = "focus" // those that matter most in its table
	NoRows    Scope = "none"
)

// Aside begins the id of whatever a watch keeps that is not one of its rows.
const Aside = "\x00"

// Relearning returns the place of a watch that is to learn its table anew, for a reason.
// It keeps the time of its last poll, and is blind from its last comparison on.
func (w Watch) Relearning(reason string) Watch {
	fresh := Watch{Table: w.Table, Filter: w.Filter, Horizon: cmp.Or(w.Polled, w.Horizon), Polled: w.Polled, Swept: w.Swept, Blind: w.Blind, Untold: w.Untold}
	if w.Learned {
		fresh.GoBlind(w.Compared, reason)
	}
	return fresh
}

// GoBlind begins a blind time, unless one for that reason has not ended.
func (w *Watch) GoBlind(from int64, reason string) {
	const maxKept = 100
	if !slices.ContainsFunc(w.Blind, func(g Gap) bool { return g.To == 0 && g.Reason == reason }) {
		w.Blind = append(slices.Clone(w.Blind[max(0, len(w.Blind)-maxKept):]), Gap{when.Range{From: from}, reason})
		w.Untold = append(slices.Clone(w.Untold), w.Blind[len(w.Blind)-1])
	}
}

// SeeAgain ends every blind time, but for some reasons that still hold.
func (w *Watch) SeeAgain(at int64, except ...string) {
	w.Blind = slices.Clone(w.Blind)
	for i, blind := range w.Blind {
		if !slices.Contains(except, blind.Reason) {
			w.Blind[i].To = cmp.Or(blind.To, max(at, blind.From+1))
		}
	}
}

// WatchEntry is a saved watch.
type WatchEntry struct {
	Key   Key   `json:"key"`
	Watch Watch `json:"watch"`
	Rows  int   `json:"rows"`
}

// WatchedRow is what a watch remembers of one row.
type WatchedRow struct {
	ID    string
	Value []byte // nil forgets the row
}

// WatchUpdate is a watch's new place, with the rows that it remembers anew.
type WatchUpdate struct {
	Key     Key
	Watch   Watch
	Rows    []WatchedRow
	Replace bool // forget all rows first
	// KeepsPlace leaves Watch out. The watch must have been recorded before.
	KeepsPlace bool
}

// watchRecord heads a watch's bucket.
type watchRecord struct {
	WatchEntry
	RowsSum uint64 `json:"rows_sum,string"`
}

// RecordWatch notes an update, for the next Flush to save. The store keeps its values.
func (s *Store) RecordWatch(u WatchUpdate) {
	next := &pendingWatch{replaces: u.Replace, rows: make(map[string][]byte, len(u.Rows))}
	if !u.KeepsPlace {
		next.watch = &u.Watch
	}
	for _, row := range u.Rows {
		next.rows[row.ID] = row.Value
	}
	s.pendingMu.Lock()
	defer s.pendingMu.Unlock()
	s.pending.addWatch(u.Key, next)
	s.signalChange()
}

func writeWatch(tx *bolt.Tx, key Key, u *pendingWatch) (err error) {
	var r watchRecord
	bucket := tx.Bucket(watchesBucket).Bucket(bucketName(key))
	if bucket == nil {
		bucket, err = createCounted(tx, watchesBucket, key)
	} else if !u.replaces {
		r, err = readPosition[watchRecord](bucket)
	} else if err = bucket.DeleteBucket(rowsBucket); errors.Is(err, bolterrors.ErrBucketNotFound) {
		err = nil
	}
	if err != nil {
		return err
	}
	rows := summed{sum: &r.RowsSum}
	if rows.bucket, err = bucket.CreateBucketIfNotExists(rowsBucket); err != nil {
		return err
	}
	rows.bucket.FillPercent = 0.9 // Nearly all rows are learnt in order of id.
	for _, text := range u.idsFrom("") {
		id, value := []byte(text), u.rows[text]
		counts := 1
		if strings.HasPrefix(text, Aside) {
			counts = 0
		}
		if rows.bucket.Get(id) != nil {
			r.Rows -= counts
		}
		if value == nil {
			err = rows.delete(id)
		} else {
			r.Rows += counts
			err = rows.put(id, value)
		}
		if err != nil {
			return err
		}
	}
	if r.Key = key; u.watch != nil {
		r.Watch = *u.watch
	}
	return writePosition(bucket, r)
}

func verifyWatch(bucket *bolt.Bucket) (Key, error) {
	r, err := readPosition[watchRecord](bucket)
	if err != nil {
		return Key{}, err
	}
	if err := (summed{bucket.Bucket(rowsBucket), &r.RowsSum}).verify(); err != nil {
		return r.Key, fmt.Errorf("a row of watch %q %w", r.Key.Feed, err)
	}
	return r.Key, nil
}

// Watches returns every saved watch.
func (s *Store) Watches() (entries []WatchEntry, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		watches := tx.Bucket(watchesBucket)
		if watches == nil { // The file is of format 1.
			return nil
		}
		return watches.ForEach(func(name, _ []byte) error {
			r, err := readPosition[watchRecord](watches.Bucket(name))
			entries = append(entries, r.WatchEntry)
			return err
		})
	})
	return entries, err
}

// viewWatch gives read a watch's bucket and its pending updates. Either may be nil.
func (s *Store) viewWatch(key Key, read func(saved *bolt.Bucket, unsaved *pendingWatch) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pendingMu.Lock()
	defer s.pendingMu.Unlock()
	unsaved := s.pending.watches[key]
	if s.db == nil || unsaved != nil && unsaved.replaces {
		return read(nil, unsaved)
	}
	return s.viewLocked(func(tx *bolt.Tx) error {
		if watches := tx.Bucket(watchesBucket); watches != nil {
			return read(watches.Bucket(bucketName(key)), unsaved)
		}
		return read(nil, unsaved)
	})
}

func rowsOf(watch *bolt.Bucket) summed {
	if watch == nil {
		return summed{}
	}
	return summed{bucket: watch.Bucket(rowsBucket)}
}

// Watch returns a watch's last recorded place, or nil.
func (s *Store) Watch(key Key) (watch *Watch, err error) {
	err = s.viewWatch(key, func(saved *bolt.Bucket, unsaved *pendingWatch) error {
		if unsaved != nil && unsaved.watch != nil {
			watch = new(*unsaved.watch)
		} else if saved != nil {
			r, err := readPosition[watchRecord](saved)
			watch = &r.Watch
			return err
		}
		return nil
	})
	return watch, err
}

// WatchedRows returns what is remembered of each id, or nil for one that is not.
func (s *Store) WatchedRows(key Key, ids []string) ([][]byte, error) {
	values := make([][]byte, len(ids))
	err := s.viewWatch(key, func(saved *bolt.Bucket, unsaved *pendingWatch) error {
		for i, id := range ids {
			if unsaved != nil {
				if value, isUnsaved := unsaved.rows[id]; isUnsaved {
					values[i] = value
					continue
				}
			}
			value, err := rowsOf(saved).get([]byte(id))
			if err != nil {
				return fmt.Errorf("a row of watch %q %w", key.Feed, err)
			}
			values[i] = bytes.Clone(value)
		}
		return nil
	})
	return values, err
}

// EachWatchedID passes on the remembered ids from the given one onwards, in the
// order of their bytes, until visit returns false. It must not call the store.
func (s *Store) EachWatchedID(key Key, from string, visit func(id string) bool) error {
	return s.viewWatch(key, func(saved *bolt.Bucket, unsaved *pendingWatch) error {
		newer, goesOn := unsaved.idsFrom(from), true
		visitNewer := func() {
			if unsaved.rows[newer[0]] != nil {
				goesOn = visit(newer[0])
			}
			newer = newer[1:]
		}
		err := rowsOf(saved).each([]byte(from), func(id, _ []byte) bool {
			for goesOn && len(newer) > 0 && newer[0] < string(id) {
				visitNewer()
			}
			if goesOn && (len(newer) == 0 || newer[0] != string(id)) {
				goesOn = visit(string(id))
			}
			return goesOn
		})
		for err == nil && goesOn && len(newer) > 0 {
			visitNewer()
		}
		return err
	})
}
