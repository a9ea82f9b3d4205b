package state

import (
	"bytes"
	"fmt"

	bolt "go.etcd.io/bbolt"
)

// A memo is a value that an adapter keeps beside its feeds. The Feed of its key is its name.
var memosBucket = []byte("memos")

// RecordMemo notes a value, for the next Flush to save. The store keeps it.
func (s *Store) RecordMemo(key Key, value []byte) {
	s.pendingMu.Lock()
	defer s.pendingMu.Unlock()
	s.pending.addMemo(key, value)
	s.signalChange()
}

func (p *pending) addMemo(key Key, value []byte) {
	if p.memos == nil {
		p.memos = map[Key][]byte{}
	}
	p.memos[key] = value
}

// Memo returns the last value that was recorded, or nil.
func (s *Store) Memo(key Key) (value []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pendingMu.Lock()
	defer s.pendingMu.Unlock()
	if unsaved, isThere := s.pending.memos[key]; isThere {
		return unsaved, nil
	}
	err = s.viewLocked(func(tx *bolt.Tx) error {
		memos := tx.Bucket(memosBucket)
		if memos == nil || memos.Get(bucketName(key)) == nil {
			return nil
		}
		body, err := unseal(bucketName(key), memos.Get(bucketName(key)))
		if value = bytes.Clone(body); err != nil {
			return fmt.Errorf("the memo %q %w", key.Feed, err)
		}
		return nil
	})
	return value, err
}

func writeMemo(tx *bolt.Tx, key Key, value []byte) error {
	memos, err := tx.CreateBucketIfNotExists(memosBucket)
	if err != nil {
		return err
	}
	return memos.Put(bucketName(key), seal(bucketName(key), value))
}
