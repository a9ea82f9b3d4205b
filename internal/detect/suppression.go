package detect

import (
	"hash/maphash"
	"time"
)

// suppression lets a report through only while the count of its key, in a fixed
// window, is between two bounds.
type suppression struct {
	minCount, maxCount int64
	countPath          path  // nil to count each event as 1
	period             int64 // milliseconds
	keys               []textTemplate
}

// amount returns what an event adds to the count.
func (s *suppression) amount(root *value) int64 {
	if s.countPath == nil {
		return 1
	}
	var amount float64
	s.countPath.reaches(root, func(v *value) (found bool) {
		amount, found = v.asNumber()
		return found
	})
	return int64(amount)
}

// hourlyKeys returns an event's keys if the suppression allows one report an hour, and otherwise nil. s may be nil.
func (s *suppression) hourlyKeys(root *value) (keys []string) {
	if s == nil || s.maxCount != 1 || s.period != time.Hour.Milliseconds() {
		return nil
	}
	for _, key := range s.keys {
		keys = append(keys, shortCopy(key.render(root)))
	}
	return keys
}

// generationSize bounds the counters: at least this many of the most recently
// used are kept, and at most twice as many.
const generationSize = 100_000

// counters holds the windows of all suppression keys. Rules with equal keys and
// periods share a count.
//
// Feeds and files overlap in time, so events do not come in order, and a key can
// have several open windows. Each is filed under the slot, one period long, in
// which it opened. An event can then belong only to a window of its own slot or
// of a neighbour.
type counters struct {
	seed           maphash.Seed
	recent, older  map[windowID]window
	generationSize int
	forgotten      int
}

type windowID struct {
	key  uint64
	slot int64
}

type window struct {
	first, last int64 // Unix milliseconds
	count       int64
	shortUntil  int64 // the window's end while its count is short of the minimum, and otherwise 0
}

func newCounters() *counters {
	return &counters{seed: maphash.MakeSeed(), recent: map[windowID]window{}, generationSize: generationSize}
}

// allows counts an event at the given Unix millisecond, and says whether it is reported.
func (c *counters) allows(s *suppression, root *value, at int64) bool {
	var hash maphash.Hash
	hash.SetSeed(c.seed)
	maphash.WriteComparable(&hash, s.period)
	for _, key := range s.keys {
		maphash.WriteComparable(&hash, key.render(root))
	}

	id, w := c.find(hash.Sum64(), s.period, at)
	before := w.count
	w.first = min(w.first, at)
	w.last = max(w.last, at)
	w.count += s.amount(root)
	w.shortUntil = 0
	if w.count < s.minCount {
		w.shortUntil = w.first + s.period
	}
	c.store(id, w, at)

	// With count_path, one event can step over both bounds. It is still reported.
	reachedMinimum := before < s.minCount && s.minCount <= w.count
	isWithinBounds := s.minCount <= w.count && w.count <= s.maxCount
	return reachedMinimum || isWithinBounds
}

// find returns the window that an event belongs to, which may be new.
func (c *counters) find(key uint64, period, at int64) (windowID, window) {
	own := windowID{key: key, slot: at / period}
	fallback := window{first: at, last: at}
	for _, slot := range [...]int64{own.slot, own.slot - 1, own.slot + 1} {
		id := windowID{key: key, slot: slot}
		w, found := c.recent[id]
		if !found {
			w, found = c.older[id]
		}
		if found && max(w.last, at)-min(w.first, at) < period {
			return id, w
		}
		if found && id == own {
			fallback = w // A slot holds one window, so this one must stretch.
		}
	}
	return own, fallback
}

// store saves a window. When the recent generation is full, it takes the place of the older one, which is dropped.
func (c *counters) store(id windowID, w window, now int64) {
	c.recent[id] = w
	if len(c.recent) < c.generationSize {
		return
	}
	for id, dropped := range c.older {
		if _, kept := c.recent[id]; !kept && dropped.shortUntil > now {
			c.forgotten++
		}
	}
	c.older = c.recent
	c.recent = map[windowID]window{}
}
