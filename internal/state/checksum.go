package state

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/go-json-experiment/json"
	bolt "go.etcd.io/bbolt"
)

// bbolt has no checksums for data. A flipped bit in a position would skip
// records in silence, and one in a receipt would read as tampering.

var errChecksum = errors.New("fails its checksum")

func checksum(key, body []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, body)
}

// seal puts a checksum before a body. It covers the key too, if one is given.
func seal(key, body []byte) []byte {
	return append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), checksum(key, body)), body...)
}

func unseal(key, value []byte) ([]byte, error) {
	if len(value) < 4 || binary.BigEndian.Uint32(value) != checksum(key, value[4:]) {
		return nil, errChecksum
	}
	return value[4:], nil
}

var positionKey = []byte("position")

// readPosition reads the JSON that heads the bucket of a feed or a watch.
func readPosition[T feedRecord | watchRecord](bucket *bolt.Bucket) (r T, err error) {
	text, err := unseal(nil, bucket.Get(positionKey))
	if err != nil {
		return r, fmt.Errorf("a position %w", err)
	}
	err = json.Unmarshal(text, &r)
	return r, err
}

func writePosition[T feedRecord | watchRecord](bucket *bolt.Bucket, r T) error {
	text, err := json.Marshal(r, json.Deterministic(true))
	if err != nil {
		return err
	}
	return bucket.Put(positionKey, seal(nil, text))
}

// summed is a bucket of sealed values. The sum of their checksums is kept in the
// position, so that a value which goes missing shows too.
type summed struct {
	bucket *bolt.Bucket // nil stands for an empty one that is only read
	sum    *uint64
}

func (s summed) get(key []byte) ([]byte, error) {
	if s.bucket == nil || s.bucket.Get(key) == nil {
		return nil, nil
	}
	return unseal(key, s.bucket.Get(key))
}

// put deletes first, because only a delete makes bbolt join pages that have shrunk.
func (s summed) put(key, body []byte) error {
	if err := s.delete(key); err != nil {
		return err
	}
	*s.sum += uint64(checksum(key, body))
	return s.bucket.Put(key, seal(key, body))
}

func (s summed) delete(key []byte) error {
	value := s.bucket.Get(key)
	if value == nil {
		return nil
	}
	*s.sum -= uint64(binary.BigEndian.Uint32(value))
	return s.bucket.Delete(key)
}

// each passes on the values from a key onwards, until visit returns false.
func (s summed) each(from []byte, visit func(key, body []byte) bool) error {
	if s.bucket == nil {
		return nil
	}
	cursor := s.bucket.Cursor()
	for key, value := cursor.Seek(from); key != nil; key, value = cursor.Next() {
		body, err := unseal(key, value)
		if err != nil || !visit(key, body) {
			return err
		}
	}
	return nil
}

func (s summed) verify() error {
	var sum uint64
	err := s.each(nil, func(key, body []byte) bool {
		sum += uint64(checksum(key, body))
		return true
	})
	if err == nil && sum != *s.sum {
		return errChecksum
	}
	return err
}
