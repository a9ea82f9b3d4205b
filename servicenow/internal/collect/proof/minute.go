// Package proof takes a feed's receipts and a reader of its table, and gives the
// ways in which the instance's past no longer agrees with what was delivered.
package proof

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// Minute is the time of one tally: a minute, a part of one, or an old hour. It
// holds what was delivered of it beside what the instance lists now.
type Minute struct {
	when.Range
	Receipt   int64 // the From of the receipt to which it belongs
	Delivered state.Tally
	Listed    state.Tally
	Keys      []reader.Key // the listed rows; good only during the visit
	// HasKeyless means that a row which may be of this minute came without its id
	// or time, so the sums say nothing.
	HasKeyless bool
}

// MinutesOf returns all the minutes of a receipt, with nothing listed yet.
func MinutesOf(r state.Receipt) (minutes []Minute) {
	tallies := r.Tallies
	for from := r.From; from < r.To; {
		at := r.TallyAt(from)
		m := Minute{Range: r.RangeOf(at), Receipt: r.From, Delivered: state.Tally{At: at}}
		if len(tallies) > 0 && tallies[0].At == at {
			m.Delivered, tallies = tallies[0], tallies[1:]
		}
		minutes = append(minutes, m)
		from = m.To
	}
	return minutes
}

// Difference is the least change that explains a minute. A delete and an insert
// in one minute can cancel, so these counts are lower bounds.
type Difference struct {
	Appeared, Missing int
	// Culprits are the rows that appeared, if they can be told from the others.
	Culprits []reader.Key
}

// IsNone reports whether the minute agrees with its receipt.
func (d Difference) IsNone() bool { return d.Appeared+d.Missing == 0 }

// maxCulprits is the most new rows of a minute that its sum can name. Searching for more would take too long.
const maxCulprits = 2

// Compare returns how a minute's listing differs from its receipt.
func Compare(m Minute, mix func(digest uint64) uint64) Difference {
	gained := m.Listed.Rows - m.Delivered.Rows
	isUnchanged := gained == 0 && m.Listed.Sum == m.Delivered.Sum
	switch {
	case m.HasKeyless, isUnchanged:
		return Difference{}
	case gained < 0:
		return Difference{Missing: -gained}
	case gained == 0: // A row was swapped for another.
		return Difference{Appeared: 1, Missing: 1}
	case m.Delivered.Rows == 0:
		return Difference{Appeared: gained, Culprits: slices.Clone(m.Keys)}
	case gained > maxCulprits:
		return Difference{Appeared: gained}
	}
	if culprits := m.keysThatSumTo(m.Listed.Sum-m.Delivered.Sum, gained, mix); culprits != nil {
		return Difference{Appeared: gained, Culprits: culprits}
	}
	return Difference{Appeared: gained + 1, Missing: 1} // New rows alone do not explain the sum.
}

// keysThatSumTo returns the one row, or the two, whose mixed digests add up to a sum. It returns nil if none do.
func (m Minute) keysThatSumTo(sum uint64, rows int, mix func(uint64) uint64) []reader.Key {
	before := map[uint64]reader.Key{}
	for _, key := range m.Keys {
		part := mix(key.Digest)
		if rows == 1 && part == sum {
			return []reader.Key{key}
		}
		if rows != 2 {
			continue
		}
		if other, ok := before[sum-part]; ok {
			return []reader.Key{other, key}
		}
		before[part] = key
	}
	return nil
}

// List lists the ids of minutes that follow on from each other, and visits each minute once it is whole.
// It holds the keys of one minute at a time. It returns how many rows were counted and not shown.
func List(
	ctx context.Context, r *reader.Reader, minutes []Minute, mix func(uint64) uint64, visit func(Minute) error,
) (hidden int, err error) {
	times := when.Range{From: minutes[0].From, To: minutes[len(minutes)-1].To}
	w := &walk{current: minutes[0], later: minutes[1:], visit: visit}
	result, err := r.List(ctx, times, func(p reader.Piece) error {
		for _, row := range p.Rows {
			if err := w.visitUpTo(row.At); err != nil {
				return err
			}
			w.lastRowHadNoTime = !row.HasTime
			m := &w.current
			m.HasKeyless = m.HasKeyless || !row.HasKey()
			m.Keys = append(m.Keys, reader.KeyOf(p.Page, row))
			m.Listed.Rows++
			m.Listed.Sum += mix(row.Digest)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return reader.RowsIn(result.Hidden), w.visitUpTo(times.To)
}

// walk goes through the minutes of a listing.
type walk struct {
	current Minute
	later   []Minute
	visit   func(Minute) error
	isDone  bool
	// A row without a time may be of any minute up to that of the next row.
	lastRowHadNoTime bool
}

// visitUpTo visits the minutes that have ended by a second.
func (w *walk) visitUpTo(second int64) error {
	for !w.isDone && w.current.To <= second {
		if err := w.visit(w.current); err != nil {
			return err
		}
		if len(w.later) == 0 {
			w.isDone = true
			break
		}
		spareKeys := w.current.Keys[:0]
		w.current, w.later = w.later[0], w.later[1:]
		w.current.Keys = spareKeys
		w.current.HasKeyless = w.lastRowHadNoTime
	}
	return nil
}
