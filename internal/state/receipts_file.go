package state

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"github.com/uspadapters/usp-adapters/internal/when"
)

var receiptsBucket = []byte("receipts")

// maxLosses bounds a position's size. Beyond it the oldest losses are joined.
const maxLosses = 200

// Receipts returns the saved receipts of a feed that reach into a range, in
// order. Flush first, or they may lack the latest amendments.
func (s *Store) Receipts(key Key, r when.Range) (receipts []Receipt, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		f, err := findFeed(tx, key)
		if f != nil && err == nil {
			receipts, err = f.receiptsIn(r)
		}
		return err
	})
	return receipts, err
}

// Losses returns the saved losses of a feed, oldest report first.
func (s *Store) Losses(key Key) (losses []Loss, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		f, err := findFeed(tx, key)
		if f != nil {
			losses = f.Losses
		}
		return err
	})
	return losses, err
}

// Mix turns a version's digest into what it adds to a Tally's sum.
func (s *Store) Mix(digest uint64) uint64 { return s.key.Load().mix(digest) }

// DigestKey returns a random key of the file, for digests that nobody else may compute.
func (s *Store) DigestKey() []byte {
	sum := sha256.Sum256(append([]byte("digests"), s.key.Load()[:]...))
	return sum[:16]
}

// Selections returns those under which a feed has receipts, by their labels.
func (s *Store) Selections(key Key) (selections map[string]Selection, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		f, err := findFeed(tx, key)
		if f != nil {
			selections = f.Selections
		}
		return err
	})
	return selections, err
}

// changeFeed records a change of a feed's part of the file, if it has one by then.
func (s *Store) changeFeed(key Key, change func(*feedFile) error) {
	s.recordWrite(func(tx *bolt.Tx) error {
		f, err := findFeed(tx, key)
		if f == nil || err != nil {
			return err
		}
		if err := change(f); err != nil {
			return err
		}
		return writePosition(f.bucket, f.feedRecord)
	})
}

// Amend records changes of a feed's past that have been reported.
func (s *Store) Amend(key Key, amendments []Amendment, losses []Loss) {
	s.changeFeed(key, func(f *feedFile) error { return f.amendAll(amendments, losses) })
}

// Agree records that the source has agreed, at a time, with the receipts of one label that lie in a range.
func (s *Store) Agree(key Key, label string, times when.Range, at int64) {
	s.changeFeed(key, func(f *feedFile) error {
		receipts, err := f.receiptsIn(times)
		for _, r := range receipts {
			if r.Label == label && r.Intersect(times) == r.Range && r.Expired == 0 {
				r.Made, r.Agreed = cmp.Or(r.Made, at), at
				err = errors.Join(err, f.putReceipt(r))
			}
		}
		return err
	})
}

func (f *feedFile) amendAll(amendments []Amendment, losses []Loss) error {
	for _, a := range amendments {
		if err := f.amend(a); err != nil {
			return err
		}
	}
	f.Losses = append(f.Losses, losses...)
	for len(f.Losses) > maxLosses {
		f.Losses[1] = f.Losses[0].Join(f.Losses[1])
		f.Losses = f.Losses[1:]
	}
	return nil
}

func (f *feedFile) receipts() summed {
	bucket := f.bucket.Bucket(receiptsBucket)
	if bucket != nil {
		bucket.FillPercent = 1 // Hours are added in order.
	}
	return summed{bucket, &f.ReceiptsSum}
}

func (f *feedFile) receiptsIn(r when.Range) (receipts []Receipt, err error) {
	err = f.receipts().each(secondKey(max(0, r.From-r.From%hour)), func(key, body []byte) bool {
		receipt := decodeReceipt(key, body)
		if receipt.Overlaps(r) {
			receipts = append(receipts, receipt)
		}
		return receipt.To < r.To
	})
	return receipts, err
}

func (f *feedFile) putReceipt(r Receipt) error {
	if r.IsEmpty() {
		return f.receipts().delete(secondKey(r.From))
	}
	return f.receipts().put(secondKey(r.From), r.encode())
}

func (f *feedFile) amend(a Amendment) error {
	receipts, err := f.receiptsIn(when.Second(a.From))
	if len(receipts) == 0 { // It has aged out.
		return err
	}
	r := receipts[0]
	r.Hidden += a.Hidden
	r.Expired += a.Expired
	for _, t := range a.Tallies {
		r.Add(t)
	}
	for _, shown := range a.Shown {
		f.takeBackHidden(r.RangeOf(shown.At), shown)
	}
	return f.putReceipt(r)
}

// takeBackHidden ends a loss once the very rows that were hidden have shown again.
func (f *feedFile) takeBackHidden(times when.Range, shown Tally) {
	i := slices.IndexFunc(f.Losses, func(l Loss) bool { return l.Hidden > 0 && l.Overlaps(times) })
	if i < 0 {
		return
	}
	loss := &f.Losses[i]
	loss.Hidden -= min(shown.Rows, loss.Hidden)
	if loss.HiddenSum != 0 {
		loss.HiddenSum -= shown.Sum
	}
	if loss.Hidden == 0 && loss.HiddenSum != 0 { // Other rows have taken their place.
		loss.HiddenSum, loss.Vanished, loss.Appeared = 0, max(1, loss.Vanished), max(1, loss.Appeared)
	}
	f.Losses = slices.DeleteFunc(f.Losses, Loss.IsNone)
}

// CloseWindow makes receipts of the whole minutes that have passed the lag, under a position that
// is about to change its selection. The dropped versions are those that it is about to forget.
func (s *Store) CloseWindow(key Key, at Position, dropped []Version) {
	window := when.Range{From: max(at.Floor, at.ReceiptsFrom), To: at.Checkpoint - at.Checkpoint%minute}
	s.changeFeed(key, func(f *feedFile) error {
		versions := asSet(dropped)
		if err := f.eachSeen(func(v Version) { versions[v] = true }); err != nil {
			return err
		}
		inOrder := slices.SortedFunc(maps.Keys(versions), func(a, b Version) int { return cmp.Compare(a.At, b.At) })
		window.From = max(window.From, f.Position.Floor) // The floor may have moved on before this is saved.
		return f.addReceipts(window, at, *s.key.Load(), inOrder, nil)
	})
}

// addReceipts covers those parts of a stretch that have no receipt yet: reading a
// range again never replaces one. The folded tallies are of time that is read for the first time.
func (f *feedFile) addReceipts(stretch when.Range, at Position, key mixKey, passed []Version, folded []Tally) error {
	stretch.From = max(stretch.From, stretch.To-ReceiptsKept-stretch.To%hour)
	if stretch.IsEmpty() {
		return nil
	}
	if _, err := f.bucket.CreateBucketIfNotExists(receiptsBucket); err != nil {
		return err
	}
	existing, err := f.receiptsIn(stretch)
	from := stretch.From
	for _, next := range append(existing, Receipt{Range: when.Second(stretch.To)}) {
		part := when.Range{From: from, To: next.From}
		own := slices.DeleteFunc(slices.Clone(passed), func(v Version) bool { return !part.Contains(v.At) })
		err = errors.Join(err, f.cover(part, at, key.tally(slices.Clone(folded), own)))
		from = next.To
	}
	now := min(stretch.To, time.Now().Unix()) // So that a clock that is far ahead ages nothing.
	return errors.Join(err, f.ageReceipts(now-now%hour))
}

// cover makes the receipts of a range that has none. The tallies are in order.
func (f *feedFile) cover(part when.Range, at Position, tallies []Tally) error {
	if part.IsEmpty() {
		return nil
	}
	startingAt := func(from int64) Receipt {
		return Receipt{Range: when.Range{From: from}, Label: f.labelOf(at), Made: at.Polled, Agreed: at.Polled}
	}
	r := startingAt(part.From)
	before, err := f.receiptsIn(when.Second(part.From - 1))
	if err != nil {
		return err
	}
	if len(before) > 0 && before[0].Label == r.Label && part.From%hour != 0 {
		r = before[0]
		r.Made, r.Agreed = at.Polled, max(r.Agreed, min(at.Polled, part.To))
	}
	for r.From < part.To {
		r.To = min(part.To, r.From-r.From%hour+hour)
		for ; len(tallies) > 0 && tallies[0].At < r.To; tallies = tallies[1:] {
			if tallies[0].At+minute > part.From {
				r.Add(tallies[0])
			}
		}
		if err := f.putReceipt(r); err != nil {
			return err
		}
		r = startingAt(r.To)
	}
	return nil
}

// ageReceipts merges the minutes of old receipts, and drops the oldest.
func (f *feedFile) ageReceipts(now int64) error {
	if f.MergedTo == now-minutesKept {
		return nil
	}
	old, errOld := f.receiptsIn(when.Range{From: f.MergedTo, To: now - minutesKept})
	expired, errExpired := f.receiptsIn(when.Range{To: now - ReceiptsKept})
	err := errors.Join(errOld, errExpired)
	for _, r := range old {
		merged := r
		merged.Merged, merged.Tallies = true, nil
		for _, t := range r.Tallies {
			merged.Add(t)
		}
		err = errors.Join(err, f.putReceipt(merged))
	}
	for _, r := range expired {
		err = errors.Join(err, f.receipts().delete(secondKey(r.From)))
	}
	f.MergedTo = now - minutesKept
	f.Losses = slices.DeleteFunc(f.Losses, func(l Loss) bool { return l.To < now-ReceiptsKept })
	return err
}
