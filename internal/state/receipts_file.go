package state

import (
	"errors"
	"math"
	"slices"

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

// Amend records changes of a feed's past that have been reported.
func (s *Store) Amend(key Key, amendments []Amendment, losses []Loss) {
	s.recordWrite(func(tx *bolt.Tx) error {
		f, err := findFeed(tx, key)
		if f == nil || err != nil {
			return err
		}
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
		return writePosition(f.bucket, f.feedRecord)
	})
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
	if len(receipts) == 0 { // The feed has been moved back since.
		return err
	}
	r := receipts[0]
	r.Hidden += a.Hidden
	for _, t := range a.Tallies {
		r.Add(t)
	}
	f.takeBackHidden(r.Range, a.Shown)
	return f.putReceipt(r)
}

func (f *feedFile) takeBackHidden(times when.Range, rows int) {
	for i := range f.Losses {
		if loss := &f.Losses[i]; loss.Overlaps(times) {
			taken := min(rows, loss.Hidden)
			loss.Hidden -= taken
			rows -= taken
		}
	}
	f.Losses = slices.DeleteFunc(f.Losses, Loss.IsNone)
}

// addReceipts covers a stretch that the floor has passed. The tallies are in order.
func (f *feedFile) addReceipts(stretch when.Range, filter string, tallies []Tally) error {
	stretch.From = max(stretch.From, stretch.To-ReceiptsKept-stretch.To%hour)
	if stretch.IsEmpty() {
		return nil
	}
	if _, err := f.bucket.CreateBucketIfNotExists(receiptsBucket); err != nil {
		return err
	}
	r := Receipt{Range: when.Range{From: stretch.From}, Filter: filter}
	before, err := f.receiptsIn(when.Second(stretch.From - 1))
	if err != nil {
		return err
	}
	if len(before) > 0 && before[0].Filter == filter && stretch.From%hour != 0 {
		r = before[0]
	}
	for r.From < stretch.To {
		r.To = min(stretch.To, r.From-r.From%hour+hour)
		for ; len(tallies) > 0 && tallies[0].At < r.To; tallies = tallies[1:] {
			if tallies[0].At+minute > stretch.From {
				r.Add(tallies[0])
			}
		}
		if err := f.putReceipt(r); err != nil {
			return err
		}
		r = Receipt{Range: when.Range{From: r.To}, Filter: filter}
	}
	return f.ageReceipts(stretch.To - stretch.To%hour)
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
		merged := Receipt{Range: r.Range, Filter: r.Filter, Hidden: r.Hidden, Merged: true}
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

// dropReceiptsAfter forgets the time that a feed is to read again, and the rest
// of the tally in which that begins.
func (f *feedFile) dropReceiptsAfter(second int64) error {
	receipts, err := f.receiptsIn(when.Range{From: second, To: math.MaxInt64})
	for _, r := range receipts {
		r.To = r.TallyAt(second)
		r.Tallies = slices.DeleteFunc(r.Tallies, func(t Tally) bool { return t.At >= r.To })
		err = errors.Join(err, f.putReceipt(r))
	}
	f.MergedTo = min(f.MergedTo, second)
	return err
}
