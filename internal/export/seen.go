package export

import (
	"hash/maphash"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// Seen tells the events that have come before, as exports overlap and the adapter
// repeats some after a kill. It remembers the last million at least. The zero value is ready for use.
type Seen struct{ recent, earlier map[uint64]struct{} }

var seed = maphash.MakeSeed()

// IsRepeat knows an event by its row's id and its time. A watch's is never one, as it may be a silent edit.
func (s *Seen) IsRepeat(e detect.Event) bool {
	const generation = 1 << 20
	o := e.Object()
	id := o.Text("sys_id")
	if id == "" || o.Has("_change") {
		return false
	}
	type identity struct {
		instance, feed, id, updates string
		second                      int64
	}
	key := maphash.Comparable(seed, identity{e.Adapter, e.Type, id, o.Text("sys_mod_count"), e.Time.Unix()})
	_, isRecent := s.recent[key]
	if _, isEarlier := s.earlier[key]; isRecent || isEarlier {
		return true
	}
	if s.recent == nil || len(s.recent) == generation {
		s.earlier, s.recent = s.recent, map[uint64]struct{}{}
	}
	s.recent[key] = struct{}{}
	return false
}
