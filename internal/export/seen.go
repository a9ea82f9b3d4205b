package export

import (
	"hash/maphash"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// Seen tells the events that have come before, as exports overlap and the adapter
// repeats some after a kill. It remembers the last million at least. The zero value is ready for use.
type Seen struct {
	// Each gives, by a hash of an event, one of its instance. That is 0 for an event that names none, and so may be of any.
	recent, earlier map[uint64]uint64
}

var seed = maphash.MakeSeed()

// IsRepeat knows a row by its id and its time. It knows a watch's event, which may be of a silent edit, and one of the adapter's own by all of it.
func (s *Seen) IsRepeat(e detect.Event) bool {
	const generation = 1 << 20
	o := e.Object()
	type identity struct {
		feed, id, updates string
		second            int64
	}
	event := identity{e.Type, o.Text("sys_id"), o.Text("sys_mod_count"), e.Time.Unix()}
	if o.Has("_change") || event.id == "" && o.Has("adapter") {
		event.id = string(e.Record)
	} else if event.id == "" {
		return false
	}
	var instance uint64
	if e.Adapter != "" {
		instance = maphash.String(seed, e.Adapter)
	}
	key := maphash.Comparable(seed, event)
	for _, known := range []map[uint64]uint64{s.recent, s.earlier} {
		if of, isKnown := known[key]; isKnown && (of == instance || of == 0 || instance == 0) {
			return true
		}
	}
	if s.recent == nil || len(s.recent) == generation {
		s.earlier, s.recent = s.recent, map[uint64]uint64{}
	}
	s.recent[key] = instance
	return false
}
