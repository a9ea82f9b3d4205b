package imported

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/uspadapters/usp-adapters/internal/spill"
)

// A spreadsheet that saves a list again cuts the seconds from its times. Such a copy is up to a minute earlier
// than its original, which is the one to keep.

// dropCopiesByMinute drops all copies from the sorter, and then moves each row that lacks seconds from the end
// of its minute to the start.
func (b *Batch) dropCopiesByMinute() error {
	all := b.sorter
	defer all.Close()
	b.sorter = spill.Sorter{}

	var minute minuteRepeats
	var one chunk
	return all.Each(func(data []byte) error {
		item := decodeEntry(data)
		var p place
		one.reset()
		one.add(item, false)
		if row := &one.rows[0]; b.prepare(row, &one) == nil { // Batch.Each reports the error later.
			seen := b.sightingOf(row)
			if b.isRepeat(seen) || minute.isRepeat(item, seen, b.mayOverlapWithoutIDs()) {
				b.repeats++
				return nil
			}
			p = placeOf(row.event.Original.Object(), item, b.tables.isLog[item.eventType])
		}
		item.lacksSeconds = false
		return b.sorter.Add(p.keyAt(item.moment()), data)
	})
}

// minuteRepeats remembers the rows of one minute that have seconds, and finds their copies that have none.
type minuteRepeats struct {
	start   time.Time
	byID    map[uint64][]identity
	ids     int
	rows    rowRepeats
	sources map[int]bool // the files that the remembered rows are from
}

// maxIDsInAMinute bounds the memory that a crowded minute takes. Past it, a copy may count twice.
const maxIDsInAMinute = 200_000

// isRepeat reports whether a row without seconds is a copy of one that has them.
// The caller has already dropped the copies that have the same moment.
func (m *minuteRepeats) isRepeat(item entry, row sighting, comparesColumns bool) bool {
	start := item.at.Truncate(time.Minute)
	if m.byID == nil || !start.Equal(m.start) {
		*m = minuteRepeats{start: start, byID: map[uint64][]identity{}, sources: map[int]bool{}}
	}
	// To rowRepeats, the minute is one moment, with one file that has seconds and one that has none.
	const (
		withSeconds    = 0
		withoutSeconds = 1
	)
	idHash := xxhash.Sum64String(row.id)
	row.moment = 0

	switch {
	case !item.lacksSeconds:
		m.sources[item.source] = true
		if row.id != "" && m.ids < maxIDsInAMinute {
			m.byID[idHash] = append(m.byID[idHash], row.identity)
			m.ids++
		}
		if comparesColumns {
			row.source = withSeconds
			m.rows.isRepeat(row) // It only remembers, as all its rows are of this file.
		}
		return false
	case row.id != "":
		return slices.ContainsFunc(m.byID[idHash], row.isSame)
	case !comparesColumns || m.sources[item.source]: // Like rows in one file are all real.
		return false
	}
	row.source = withoutSeconds
	return m.rows.isRepeat(row)
}
