package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	bolt "go.etcd.io/bbolt"
)

// The layout is described in docs/state.md. A file that a release has written
// must open in every later one: a change needs a new format and a migration.
const format = 1

var (
	metaBucket  = []byte("meta")
	formatKey   = []byte("format")
	countKey    = []byte("feeds")
	feedsBucket = []byte("feeds")
	recordKey   = []byte("position")
	seenBucket  = []byte("seen")
)

// record is the value of recordKey, behind its CRC-32. bbolt has no checksums
// for data, and a flipped bit in a position would skip records in silence.
type record struct {
	Entry
	SeenSum uint64 `json:"seen_sum,string"`
}

func bucketName(key Key) []byte {
	return fmt.Appendf(nil, "%s\x00%s\x00%s\x00%s", key.OID, key.Sensor, key.Host, key.Feed)
}

func secondKey(at int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(at)) }

// eachVersion decodes one pair of the seen bucket.
func eachVersion(key, value []byte, each func(Version)) {
	at := int64(binary.BigEndian.Uint64(key))
	for ; len(value) > 0; value = value[8:] {
		each(Version{at, binary.BigEndian.Uint64(value)})
	}
}

// weight is what a version adds to SeenSum.
func (v Version) weight() uint64 { return v.Digest + uint64(v.At) }

func initialise(tx *bolt.Tx) error {
	meta, err := tx.CreateBucket(metaBucket)
	if err != nil {
		return err
	}
	_, err = tx.CreateBucket(feedsBucket)
	return errors.Join(err, meta.Put(formatKey, []byte(strconv.Itoa(format))), meta.Put(countKey, []byte("0")))
}

// verify reads the whole file.
func verify(tx *bolt.Tx) error {
	if err := verifyPages(tx); err != nil {
		return err
	}
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return errors.New("it has no format version")
	}
	switch n, err := strconv.Atoi(string(meta.Get(formatKey))); {
	case err != nil || n < 1:
		return errors.New("its format version is unreadable")
	case n > format:
		return newerFormat(n)
	}
	entries, err := readEntries(tx)
	if err != nil {
		return err
	}
	if want := string(meta.Get(countKey)); want != strconv.Itoa(len(entries)) {
		return fmt.Errorf("it holds %d positions, not %q", len(entries), want)
	}
	for _, entry := range entries {
		if _, err := readFeed(tx, entry.Key, func(Version) {}); err != nil {
			return err
		}
	}
	for finding := range tx.Check() {
		err = finding
	}
	return err
}

type newerFormat int

func (n newerFormat) Error() string {
	return fmt.Sprintf("its format is version %d, and this release reads up to version %d", int(n), format)
}

func readEntries(tx *bolt.Tx) (entries []Entry, err error) {
	feeds := tx.Bucket(feedsBucket)
	err = feeds.ForEach(func(name, _ []byte) error {
		r, err := readRecord(feeds.Bucket(name))
		if err == nil && !bytes.Equal(name, bucketName(r.Key)) {
			err = errors.New("a position is under the wrong name")
		}
		entries = append(entries, r.Entry)
		return err
	})
	return entries, err
}

func readRecord(feed *bolt.Bucket) (r record, err error) {
	value := feed.Get(recordKey)
	if len(value) < 4 || binary.BigEndian.Uint32(value) != crc32.ChecksumIEEE(value[4:]) {
		return r, errors.New("a position fails its checksum")
	}
	return r, json.Unmarshal(value[4:], &r)
}

// readFeed returns nil for a feed that has no position.
func readFeed(tx *bolt.Tx, key Key, each func(Version)) (*Position, error) {
	feed := tx.Bucket(feedsBucket).Bucket(bucketName(key))
	if feed == nil {
		return nil, nil
	}
	r, err := readRecord(feed)
	if err != nil {
		return nil, err
	}
	var sum uint64
	cursor := feed.Bucket(seenBucket).Cursor()
	for k, v := cursor.First(); k != nil; k, v = cursor.Next() {
		eachVersion(k, v, func(version Version) {
			sum += version.weight()
			each(version)
		})
	}
	if sum != r.SeenSum {
		return nil, fmt.Errorf("the versions seen by feed %q fail their checksum", key.Feed)
	}
	return &r.Position, nil
}

func writeFeed(tx *bolt.Tx, u Update) error {
	feed, r, err := openFeed(tx, u.Key)
	if err != nil {
		return err
	}
	seen := feed.Bucket(seenBucket)
	seen.FillPercent = 1 // Seconds are added in order.
	forget := func(from int64, while func(key []byte) bool) error {
		cursor := seen.Cursor()
		for k, v := cursor.Seek(secondKey(from)); k != nil && while(k); k, v = cursor.Seek(k) {
			eachVersion(k, v, func(version Version) { r.SeenSum -= version.weight() })
			if err := cursor.Delete(); err != nil {
				return err
			}
		}
		return nil
	}
	floor := secondKey(u.Position.Floor)
	if err := forget(0, func(key []byte) bool { return bytes.Compare(key, floor) < 0 }); err != nil {
		return err
	}
	if u.Rewind {
		if err := forget(u.Position.Head, func([]byte) bool { return true }); err != nil {
			return err
		}
	}

	for rest := u.Seen; len(rest) > 0; {
		at := rest[0].At
		value := bytes.Clone(seen.Get(secondKey(at)))
		for ; len(rest) > 0 && rest[0].At == at; rest = rest[1:] {
			value = binary.BigEndian.AppendUint64(value, rest[0].Digest)
			r.SeenSum += rest[0].weight()
		}
		if err := seen.Put(secondKey(at), value); err != nil {
			return err
		}
	}

	r.Entry = Entry{u.Key, u.Position, time.Now().UTC().Truncate(time.Second)}
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return feed.Put(recordKey, append(binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(text)), text...))
}

// openFeed returns a feed's bucket, which it makes if need be, and its record.
func openFeed(tx *bolt.Tx, key Key) (*bolt.Bucket, record, error) {
	feeds, meta := tx.Bucket(feedsBucket), tx.Bucket(metaBucket)
	if feed := feeds.Bucket(bucketName(key)); feed != nil {
		r, err := readRecord(feed)
		return feed, r, err
	}
	feed, err := feeds.CreateBucket(bucketName(key))
	if err != nil {
		return nil, record{}, err
	}
	if _, err := feed.CreateBucket(seenBucket); err != nil {
		return nil, record{}, err
	}
	n, _ := strconv.Atoi(string(meta.Get(countKey))) // verify has read it.
	return feed, record{}, meta.Put(countKey, []byte(strconv.Itoa(n+1)))
}
