package imported

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
)

// Most events are idle: no rule finds anything in them, and they place no change. A hunt only has to count those.

// IsFinal reports whether an event is a log's row that Each would give just as it is. So it can be screened at once.
func (b *Batch) IsFinal(e detect.Event) bool {
	o := e.Object()
	if !b.tables.isLog[e.Type] || e.Time.IsZero() || !isAsShipped(o) || o.Has(activity.ChangeKey) {
		return false
	}
	mayBeCut := func(column string) bool { return username.MayBeCut(textOf(o, column)) }
	return textOf(o, catalog.ID) != "" && !slices.ContainsFunc(cutColumns, mayBeCut)
}

// AddIdle is Add for an event that IsFinal, and that only has to be counted. It keeps just enough to find its
// copies by their ids. So the batch must have no other file, in which a copy might lack its id.
func (f *File) AddIdle(e detect.Event, clock export.Clock) error {
	const keptWhole = 1000 // of each type; they show which columns its feed has
	b := f.batch
	_, isInstanceKnown := b.importers[e.Adapter]
	if f.idle[e.Type] < keptWhole || !isInstanceKnown {
		f.idle[strings.Clone(e.Type)]++
		return f.Add(e, clock)
	}

	o := e.Object()
	b.noteNames(e.Type, o)
	item := entry{source: f.source, adapter: e.Adapter, eventType: e.Type, at: e.Time, record: e.Record, isIdle: true}
	place := placeOf(o, item, true)
	item.record = []byte(textOf(o, catalog.ID))
	return b.add(place, item)
}
