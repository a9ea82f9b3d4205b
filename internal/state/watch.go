package state

import (
	"bytes"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

var rowsBucket = []byte("rows")

// Watch is how far a watch has come. Times are Unix seconds on the source's clock.
type Watch struct {
	Table  string `json:"table"`
	Filter string `json:"filter"` // a digest of all that decides which rows are remembered, and in what form

	Learned  bool  `json:"learned"`  // the whole table has been read once
	Polled   int64 `json:"polled"`   // when the last poll began that left nothing unexplained
	Compared int64 `json:"compared"` // when the last full comparison began that finished
	// Surplus is, for each range of ids, how many more rows the source counts than are remembered.
	Surplus map[int]int `json:"surplus,omitempty"`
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
}

// watchRecord heads a watch's bucket.
type watchRecord struct {
	WatchEntry
	RowsSum uint64 `json:"rows_sum,string"`
}

// RecordWatch notes an update, for the next Flush to save. The methods that read
// a watch see it only then. The store keeps the update.
func (s *Store) RecordWatch(u WatchUpdate) {
	s.recordWrite(func(tx *bolt.Tx) error { return writeWatch(tx, u) })
}

func writeWatch(tx *bolt.Tx, u WatchUpdate) (err error) {
	var r watchRecord
	bucket := tx.Bucket(watchesBucket).Bucket(bucketName(u.Key))
	if bucket == nil {
		bucket, err = createCounted(tx, watchesBucket, u.Key)
	} else if !u.Replace {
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
	for _, row := range u.Rows {
		id := []byte(row.ID)
		if rows.bucket.Get(id) != nil {
			r.Rows--
		}
		if row.Value == nil {
			err = rows.delete(id)
		} else {
			r.Rows++
			err = rows.put(id, row.Value)
		}
		if err != nil {
			return err
		}
	}
	r.Key, r.Watch = u.Key, u.Watch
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

// viewWatch calls read only if the watch has been saved.
func (s *Store) viewWatch(key Key, read func(watch *bolt.Bucket) error) error {
	return s.view(func(tx *bolt.Tx) error {
		watches := tx.Bucket(watchesBucket)
		if watches == nil || watches.Bucket(bucketName(key)) == nil {
			return nil
		}
		return read(watches.Bucket(bucketName(key)))
	})
}

// Watch returns a saved watch, or nil.
func (s *Store) Watch(key Key) (entry *WatchEntry, err error) {
	err = s.viewWatch(key, func(watch *bolt.Bucket) error {
		r, err := readPosition[watchRecord](watch)
		entry = &r.WatchEntry
		return err
	})
	return entry, err
}

// WatchedRows returns what is remembered of each id, or nil for one that is not.
func (s *Store) WatchedRows(key Key, ids []string) ([][]byte, error) {
	values := make([][]byte, len(ids))
	err := s.viewWatch(key, func(watch *bolt.Bucket) error {
		rows := summed{bucket: watch.Bucket(rowsBucket)}
		for i, id := range ids {
			value, err := rows.get([]byte(id))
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
	return s.viewWatch(key, func(watch *bolt.Bucket) error {
		rows := summed{bucket: watch.Bucket(rowsBucket)}
		return rows.each([]byte(from), func(id, _ []byte) bool { return visit(string(id)) })
	})
}
