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

// Compare holds a minute's listing against its receipt.
func Compare(m Minute, mix func(digest uint64) uint64) Difference {
	gained := m.Listed.Rows - m.Delivered.Rows
	switch {
	case m.HasKeyless, gained == 0 && m.Listed.Sum == m.Delivered.Sum:
		return Difference{}
	case gained < 0:
		return Difference{Missing: -gained}
	case gained == 0:
		return Difference{Appeared: 1, Missing: 1}
	case m.Delivered.Rows == 0:
		return Difference{Appeared: gained, Culprits: slices.Clone(m.Keys)}
	}
	if gained > 2 { // Telling them from the others would take too long.
		return Difference{Appeared: gained}
	}
	if culprits := m.keysThatSumTo(m.Listed.Sum-m.Delivered.Sum, gained, mix); culprits != nil {
		return Difference{Appeared: gained, Culprits: culprits}
	}
	return Difference{Appeared: gained + 1, Missing: 1} // New rows alone do not explain the sum.
}

// keysThatSumTo looks for one or two rows.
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

// List lists the ids of minutes that follow on from each other, and visits each
// minute once it is whole. It returns how many rows were counted and not shown.
// It holds the keys of one minute at a time.
func List(ctx context.Context, r *reader.Reader, minutes []Minute, mix func(uint64) uint64, visit func(Minute) error) (hidden int, err error) {
	times := when.Range{From: minutes[0].From, To: minutes[len(minutes)-1].To}
	current, next := minutes[0], 1
	lastRowHadNoTime := false // It may then be of any minute up to the next row's.
	visitUpTo := func(second int64) error {
		for current.To <= second && next <= len(minutes) {
			if err := visit(current); err != nil {
				return err
			}
			if next < len(minutes) {
				keys := current.Keys[:0]
				current = minutes[next]
				current.Keys, current.HasKeyless = keys, lastRowHadNoTime
			}
			next++
		}
		return nil
	}
	result, err := r.List(ctx, times, func(p reader.Piece) error {
		for _, row := range p.Rows {
			if err := visitUpTo(row.At); err != nil {
				return err
			}
			lastRowHadNoTime = !row.HasTime
			current.HasKeyless = current.HasKeyless || !row.HasKey()
			current.Keys = append(current.Keys, reader.KeyOf(p.Page, row))
			current.Listed.Rows++
			current.Listed.Sum += mix(row.Digest)
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	return reader.RowsIn(result.Hidden), visitUpTo(times.To)
}
