package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/uspadapters/usp-adapters/internal/when"
)

var seenBucket = []byte("seen")

// feedRecord heads a feed's bucket.
type feedRecord struct {
	Entry
	SeenSum     uint64 `json:"seen_sum,string"`
	ReceiptsSum uint64 `json:"receipts_sum,string,omitzero"`
	MergedTo    int64  `json:"merged_to,omitzero"` // the receipts before it have no minutes
	Losses      []Loss `json:"losses,omitempty"`
	// Selections are those of the receipts, by label. State of format 2 has none.
	Selections map[string]Selection `json:"selections,omitempty"`
}

// LabelOf returns the label of the receipts that are made under a selection. That is its
// filter, unless the feed's name was first in use for another table or time column.
func LabelOf(s Selection, earlier map[string]Selection) string {
	if first, isTaken := earlier[s.Filter]; isTaken && (first.Table != s.Table || first.TimeField != s.TimeField) {
		return fmt.Sprintf("%s %.100s %.100s", s.Filter, s.Table, s.TimeField)
	}
	return s.Filter
}

func (r *feedRecord) labelOf(p Position) string {
	return LabelOf(Selection{Table: p.Table, TimeField: p.TimeField, Filter: p.Filter}, r.Selections)
}

// noteSelection keeps as much as a position says of what it reads.
func (r *feedRecord) noteSelection(p Position) {
	label, selection := r.labelOf(p), p.Selection
	if p.ReceiptsFrom == 0 || selection.IDField == "" && r.Selections[label].IDField != "" {
		return
	}
	if r.Selections == nil {
		r.Selections = map[string]Selection{}
	}
	selection.Table, selection.TimeField, selection.Filter = p.Table, p.TimeField, p.Filter
	r.Selections[label] = selection
}

// weight is what a version adds to SeenSum.
func (v Version) weight() uint64 { return v.Digest + uint64(v.At) }

// feedFile is one feed's part of the file, within a transaction.
type feedFile struct {
	bucket *bolt.Bucket
	feedRecord
}

// findFeed returns nil for a feed that has no position.
func findFeed(tx *bolt.Tx, key Key) (*feedFile, error) {
	bucket := tx.Bucket(feedsBucket).Bucket(bucketName(key))
	if bucket == nil {
		return nil, nil
	}
	return readFeed(bucket)
}

func readFeed(bucket *bolt.Bucket) (*feedFile, error) {
	r, err := readPosition[feedRecord](bucket)
	// Format 1 did not note this, but only a feed that has read its table moves.
	r.Position.TableRead = r.Position.TableRead || r.Position.Head > r.Position.Start
	r.Position.Selection = r.Selections[r.labelOf(r.Position)]
	return &feedFile{bucket, r}, err
}

func readEntries(tx *bolt.Tx) (entries []Entry, err error) {
	feeds := tx.Bucket(feedsBucket)
	err = feeds.ForEach(func(name, _ []byte) error {
		f, err := readFeed(feeds.Bucket(name))
		entries = append(entries, f.Entry)
		return err
	})
	return entries, err
}

func verifyFeed(bucket *bolt.Bucket) (Key, error) {
	f, err := readFeed(bucket)
	if err != nil {
		return Key{}, err
	}
	if err := f.receipts().verify(); err != nil {
		return f.Key, fmt.Errorf("a receipt of feed %q %w", f.Key.Feed, err)
	}
	return f.Key, f.eachSeen(func(Version) {})
}

// eachSeen passes on the feed's versions, oldest first.
func (f *feedFile) eachSeen(each func(Version)) error {
	var sum uint64
	cursor := f.bucket.Bucket(seenBucket).Cursor()
	for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
		for _, v := range decodeSecond(key, value) {
			sum += v.weight()
			each(v)
		}
	}
	if sum != f.SeenSum {
		return fmt.Errorf("the versions seen by feed %q fail their checksum", f.Key.Feed)
	}
	return nil
}

func decodeSecond(key, value []byte) []Version {
	at := int64(binary.BigEndian.Uint64(key))
	versions := make([]Version, 0, len(value)/8)
	for ; len(value) > 0; value = value[8:] {
		versions = append(versions, Version{at, binary.BigEndian.Uint64(value)})
	}
	return versions
}

// writeFeed applies a change. The versions that the floor passes go into the
// receipts in the same transaction, so a kill can neither count a row twice nor miss one.
func writeFeed(tx *bolt.Tx, c *change, key mixKey) error {
	f, err := findFeed(tx, c.Key)
	if f == nil {
		f, err = createFeed(tx, c)
	}
	if err != nil {
		return err
	}
	if err := f.updateSeen(c); err != nil {
		return err
	}
	passed, err := f.takeSeen(when.Range{To: c.Position.Floor})
	if err != nil {
		return err
	}
	was, now := f.Position, c.Position
	f.noteSelection(was)
	f.noteSelection(now)
	if hasJumped := c.lowestFloor >= was.Head && now.ReceiptsFrom >= was.Head; hasJumped && was.ReceiptsFrom != 0 {
		for _, window := range []when.Range{{From: was.Floor, To: was.Head}, was.Reread} { // They are still evidence.
			window = window.Intersect(when.Range{From: max(was.ReceiptsFrom, was.Floor), To: max(was.Head, now.Floor)})
			if err := f.addReceipts(window, was, key, passed, nil); err != nil {
				return err
			}
		}
	}
	if now.ReceiptsFrom != 0 {
		stretch := when.Range{From: max(now.ReceiptsFrom, min(was.Floor, c.lowestFloor)), To: now.Floor}
		if err := f.addReceipts(stretch, now, key, passed, c.folded); err != nil {
			return err
		}
	}
	f.Entry = Entry{c.Key, c.Position, time.Now().UTC().Truncate(time.Second)}
	return writePosition(f.bucket, f.feedRecord)
}

func createFeed(tx *bolt.Tx, c *change) (*feedFile, error) {
	bucket, err := createCounted(tx, feedsBucket, c.Key)
	if err != nil {
		return nil, err
	}
	f := &feedFile{bucket: bucket}
	f.Position.Floor = c.lowestFloor
	_, err = bucket.CreateBucket(seenBucket)
	return f, err
}

func (f *feedFile) updateSeen(c *change) error {
	var forgotten when.Range
	if c.Replace {
		forgotten = when.Range{To: math.MaxInt64}
	}
	if _, err := f.takeSeen(forgotten); err != nil {
		return err
	}
	vanished, visited := asSet(c.Vanished), map[int64]bool{}
	for _, v := range c.Vanished {
		if visited[v.At] {
			continue
		}
		visited[v.At] = true
		versions, err := f.takeSeen(when.Second(v.At))
		if err != nil {
			return err
		}
		if err := f.putSeen(slices.DeleteFunc(versions, func(v Version) bool { return vanished[v] })); err != nil {
			return err
		}
	}
	return f.putSeen(f.withoutRepeats(c.Seen, c.Position.Reread))
}

// withoutRepeats leaves out the versions that were sent again, and that the file has kept.
func (f *feedFile) withoutRepeats(versions []Version, reread when.Range) []Version {
	kept := map[int64]map[Version]bool{}
	return slices.DeleteFunc(slices.Clone(versions), func(v Version) bool {
		if reread.Contains(v.At) && kept[v.At] == nil {
			kept[v.At] = asSet(decodeSecond(secondKey(v.At), f.bucket.Bucket(seenBucket).Get(secondKey(v.At))))
		}
		return kept[v.At][v]
	})
}

func (f *feedFile) putSeen(versions []Version) error {
	seen := f.bucket.Bucket(seenBucket)
	seen.FillPercent = 1 // Seconds are added in order.
	for len(versions) > 0 {
		at := versions[0].At
		value := bytes.Clone(seen.Get(secondKey(at)))
		for ; len(versions) > 0 && versions[0].At == at; versions = versions[1:] {
			value = binary.BigEndian.AppendUint64(value, versions[0].Digest)
			f.SeenSum += versions[0].weight()
		}
		if err := seen.Put(secondKey(at), value); err != nil {
			return err
		}
	}
	return nil
}

// takeSeen removes the versions in a range, and returns them.
func (f *feedFile) takeSeen(r when.Range) (taken []Version, err error) {
	seen := f.bucket.Bucket(seenBucket)
	seen.FillPercent = 1
	cursor, end := seen.Cursor(), secondKey(r.To)
	for key, value := cursor.Seek(secondKey(r.From)); key != nil && bytes.Compare(key, end) < 0; key, value = cursor.Seek(key) {
		taken = append(taken, decodeSecond(key, value)...)
		if err := cursor.Delete(); err != nil {
			return nil, err
		}
	}
	for _, v := range taken {
		f.SeenSum -= v.weight()
	}
	return taken, nil
}

func asSet(versions []Version) map[Version]bool {
	set := make(map[Version]bool, len(versions))
	for _, v := range versions {
		set[v] = true
	}
	return set
}
