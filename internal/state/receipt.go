package state

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"github.com/uspadapters/usp-adapters/internal/when"
)

const (
	minute = 60
	hour   = 60 * minute

	// ReceiptsKept is for how many seconds behind the floor receipts are kept.
	ReceiptsKept = 400 * 24 * hour
	// minutesKept is for how long they have a tally for each minute.
	minutesKept = 31 * 24 * hour
)

// Receipt is what a feed remembers of an hour, or a part of one, that has left
// the late window. Time that has no receipt is unknown.
type Receipt struct {
	when.Range
	Label   string  // of the Selection under which it was read
	Hidden  int     // the rows that the source counted and withheld, at the last recheck
	Merged  bool    // it is old, and has one tally for all of its time
	Tallies []Tally // of the minutes that have rows, in order

	// When it was made, and when the source last agreed with it. They are 0 in state of format 2.
	Made, Agreed int64
	Expired      int // rows that the source has since emptied on schedule, and that the tallies no longer have
}

// LastAgreed is when the source last agreed with the receipt. If that was not noted, it was after the receipt's end.
func (r Receipt) LastAgreed() int64 { return cmp.Or(r.Agreed, r.To) }

// Tally sums up the acknowledged versions of one minute.
type Tally struct {
	At   int64 // the start of the minute
	Rows int
	Sum  uint64 // of the digests, each passed through Store.Mix
}

// TallyAt returns the At of the tally to which a second of the receipt belongs.
func (r Receipt) TallyAt(second int64) int64 {
	if r.Merged {
		second = r.From
	}
	return second - second%minute
}

// RangeOf returns the time that a tally of the receipt covers.
func (r Receipt) RangeOf(at int64) when.Range {
	if r.Merged {
		return r.Range
	}
	return r.Intersect(when.Range{From: at, To: at + minute})
}

// Rows is the number of acknowledged rows.
func (r Receipt) Rows() (n int) {
	for _, t := range r.Tallies {
		n += t.Rows
	}
	return n
}

// Add adds a tally, or a difference between two, to that of its minute.
func (r *Receipt) Add(t Tally) {
	t.At = r.TallyAt(t.At)
	r.Tallies = addTally(r.Tallies, t)
}

func addTally(tallies []Tally, t Tally) []Tally {
	i, found := len(tallies)-1, true
	if i < 0 || tallies[i].At != t.At { // Most versions come in order.
		i, found = slices.BinarySearchFunc(tallies, t.At, func(t Tally, at int64) int { return cmp.Compare(t.At, at) })
	}
	if !found {
		return slices.Insert(tallies, i, t)
	}
	tallies[i].Rows += t.Rows
	tallies[i].Sum += t.Sum
	return tallies
}

// Amendment brings a receipt into line with the source, once a change has been
// reported. It holds differences, because the newest receipt is still growing.
type Amendment struct {
	From    int64 // names the receipt
	Hidden  int
	Tallies []Tally
	Expired int
	Shown   []Tally // rows that were hidden, and can now be read; that takes back their Loss
}

// Loss is a report that delivered rows can no longer be read, that rows of a receipt
// never arrived, or that rows appeared after it was made. It is kept so that the range does not look untouched.
type Loss struct {
	when.Range
	Appeared int `json:"appeared,omitzero"`
	Vanished int `json:"vanished,omitzero"`
	Hidden   int `json:"hidden,omitzero"`
	Dropped  int `json:"dropped,omitzero"` // too large, so that a gap event was sent in their place
	// HiddenSum is that of the hidden rows, by which they are known when they show again. It is 0 in state of format 2.
	HiddenSum uint64 `json:"hidden_sum,string,omitzero"`
	// InDoubt means that the cloud dropped some event, which may be one of this range.
	InDoubt bool `json:"in_doubt,omitzero"`
}

// IsNone reports whether nothing was lost.
func (l Loss) IsNone() bool { return l == Loss{Range: l.Range} }

// Join returns one loss for both.
func (l Loss) Join(other Loss) Loss {
	return Loss{
		Range: l.Union(other.Range), Appeared: l.Appeared + other.Appeared, Vanished: l.Vanished + other.Vanished, Hidden: l.Hidden + other.Hidden,
		HiddenSum: l.HiddenSum + other.HiddenSum, Dropped: l.Dropped + other.Dropped, InDoubt: l.InDoubt || other.InDoubt,
	}
}

// mixKey is a random key of the file. Digests are mixed with it before they are
// summed, so that nobody who lacks the file can choose ids that cancel out.
type mixKey [16]byte

func readMixKey(tx *bolt.Tx) (key mixKey, err error) {
	body, err := unseal(nil, tx.Bucket(metaBucket).Get(mixKeyKey))
	if err != nil {
		return key, fmt.Errorf("its key %w", err)
	}
	copy(key[:], body)
	return key, nil
}

// mix is two rounds of the SplitMix64 finalizer, each after half of the key.
func (k *mixKey) mix(digest uint64) uint64 {
	for half := range 2 {
		digest ^= binary.BigEndian.Uint64(k[8*half:])
		digest = (digest ^ digest>>30) * 0xbf58476d1ce4e5b9
		digest = (digest ^ digest>>27) * 0x94d049bb133111eb
		digest ^= digest >> 31
	}
	return digest
}

// tally adds versions to the tallies of their minutes.
func (k *mixKey) tally(tallies []Tally, versions []Version) []Tally {
	for _, v := range versions {
		tallies = addTally(tallies, Tally{At: v.At - v.At%minute, Rows: 1, Sum: k.mix(v.Digest)})
	}
	return tallies
}

// The flags in a receipt's first byte.
const (
	mergedFlag = 1 << iota
	datedFlag
)

func (r Receipt) encode() []byte {
	flags := byte(datedFlag)
	if r.Merged {
		flags |= mergedFlag
	}
	b := append([]byte{flags, byte(len(r.Label))}, r.Label...)
	b = binary.AppendUvarint(b, uint64(r.Width()))
	b = binary.AppendUvarint(b, uint64(max(0, r.Hidden)))
	for _, n := range []int64{r.Made, r.Agreed, int64(r.Expired)} {
		b = binary.AppendUvarint(b, uint64(n))
	}
	for _, t := range r.Tallies {
		if t.Rows > 0 {
			b = append(b, byte(t.At%hour/minute))
			b = binary.AppendUvarint(b, uint64(t.Rows))
			b = binary.BigEndian.AppendUint64(b, t.Sum)
		}
	}
	return b
}

// decodeReceipt takes a body that has passed its checksum.
func decodeReceipt(key, b []byte) Receipt {
	number := func() int {
		n, size := binary.Uvarint(b)
		b = b[size:]
		return int(n)
	}
	flags, labelEnd := b[0], 2+int(b[1])
	r := Receipt{Merged: flags&mergedFlag != 0, Label: string(b[2:labelEnd])}
	b = b[labelEnd:]
	r.From = int64(binary.BigEndian.Uint64(key))
	r.To = r.From + int64(number())
	r.Hidden = number()
	if flags&datedFlag != 0 {
		r.Made, r.Agreed, r.Expired = int64(number()), int64(number()), number()
	}
	for len(b) > 0 {
		t := Tally{At: r.From - r.From%hour + int64(b[0])*minute}
		b = b[1:]
		t.Rows = number()
		t.Sum = binary.BigEndian.Uint64(b)
		b = b[8:]
		r.Tallies = append(r.Tallies, t)
	}
	return r
}
