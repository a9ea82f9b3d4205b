package state

import (
	"cmp"
	"maps"
	"slices"
)

// pendingWatch is a watch's updates that are not yet in the file. Reads see them,
// so that a watch goes on while the disk is full, or without a file.
type pendingWatch struct {
	watch    *Watch            // nil if its place is as saved
	replaces bool              // the rows in the file are forgotten
	rows     map[string][]byte // nil for a row that is forgotten
}

func (p *pending) addWatch(key Key, next *pendingWatch) {
	if p.watches == nil {
		p.watches = map[Key]*pendingWatch{}
	}
	known := p.watches[key]
	if known == nil || next.replaces {
		p.watches[key] = next
		return
	}
	known.watch = cmp.Or(next.watch, known.watch)
	maps.Copy(known.rows, next.rows)
}

// idsFrom returns the ids of the rows from the given one onwards, in order.
func (w *pendingWatch) idsFrom(from string) (ids []string) {
	if w == nil {
		return nil
	}
	for id := range w.rows {
		if id >= from {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
