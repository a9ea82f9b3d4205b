package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// The layout is described in docs/maintainers/state-file.md. A file that a release has written
// must open in every later one: a change needs a new format and a migration.
const format = 4

var (
	metaBucket    = []byte("meta")
	formatKey     = []byte("format")
	mixKeyKey     = []byte("key")
	feedsBucket   = []byte("feeds")
	watchesBucket = []byte("watches")
)

func bucketName(key Key) []byte {
	return fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s", key.OID, key.Sensor, key.Host, key.Feed)
}

func secondKey(at int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(at)) }

func initialise(tx *bolt.Tx, key mixKey) error {
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	if _, err = tx.CreateBucket(feedsBucket); err != nil {
		return err
	}
	return errors.Join(meta.Put(feedsBucket, []byte("0")), migrate(tx, key))
}

func formatOf(tx *bolt.Tx) int {
	n, _ := strconv.Atoi(string(tx.Bucket(metaBucket).Get(formatKey)))
	return n
}

// migrate brings a file up to this format. It is a part of the first save, so that
// reading a file never changes it. All that formats 3 and 4 add to format 2 is optional.
func migrate(tx *bolt.Tx, key mixKey) error {
	meta, old := tx.Bucket(metaBucket), formatOf(tx)
	if old == format {
		return nil
	}
	var err error
	if old < 2 {
		_, err = tx.CreateBucket(watchesBucket)
		err = errors.Join(err, meta.Put(watchesBucket, []byte("0")), meta.Put(mixKeyKey, seal(nil, key[:])))
	}
	return errors.Join(err, meta.Put(formatKey, []byte(strconv.Itoa(format))))
}

// createCounted makes the bucket of a feed or a watch, and counts it in the meta
// bucket, so that the loss of one shows.
func createCounted(tx *bolt.Tx, kind []byte, key Key) (*bolt.Bucket, error) {
	meta := tx.Bucket(metaBucket)
	n, _ := strconv.Atoi(string(meta.Get(kind))) // verify has read it.
	if err := meta.Put(kind, []byte(strconv.Itoa(n+1))); err != nil {
		return nil, err
	}
	return tx.Bucket(kind).CreateBucket(bucketName(key))
}

// verify reads the whole file.
func verify(tx *bolt.Tx, file io.ReaderAt) (err error) {
	if err := verifyPages(tx, file); err != nil {
		return err
	}
	if tx.Bucket(metaBucket) == nil {
		return errors.New("it has no format version")
	}
	switch n := formatOf(tx); {
	case n > format:
		return newerFormat(n)
	case n < 1, n == 1 && tx.Bucket(watchesBucket) != nil:
		return errors.New("its format version is unreadable")
	case n > 1:
		_, err = readMixKey(tx)
		err = errors.Join(err, verifyEach(tx, watchesBucket, verifyWatch))
	}
	err = errors.Join(err, verifyEach(tx, feedsBucket, verifyFeed), verifyMaps(tx))
	if err != nil {
		return err
	}
	for finding := range tx.Check() {
		err = finding
	}
	return err
}

// verifyEach verifies all feeds or all watches, and their number.
func verifyEach(tx *bolt.Tx, kind []byte, verifyOne func(*bolt.Bucket) (Key, error)) error {
	all, n := tx.Bucket(kind), 0
	err := all.ForEach(func(name, _ []byte) error {
		n++
		key, err := verifyOne(all.Bucket(name))
		if err == nil && !bytes.Equal(name, bucketName(key)) {
			err = errors.New("a position is under the wrong name")
		}
		return err
	})
	if want := string(tx.Bucket(metaBucket).Get(kind)); err == nil && want != strconv.Itoa(n) {
		return fmt.Errorf("it holds %d positions, not %q", n, want)
	}
	return err
}

type newerFormat int

func (n newerFormat) Error() string {
	return fmt.Sprintf("its format is version %d, and this release reads up to version %d", int(n), format)
}
