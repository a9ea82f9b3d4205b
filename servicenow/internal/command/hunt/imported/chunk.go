package imported

import (
	"iter"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// A chunk is small enough to stay in a core's cache, and large enough that passing it on costs little.
const (
	chunkBytes = 64 << 10
	chunkRows  = 128
	hugeBytes  = 512 << 10
)

// chunk is some rows in order of time, with the memory that they point into.
type chunk struct {
	rows   []row
	bytes  []byte
	parser detect.Parser
	// nextDay is set if the rows are the last before that day.
	nextDay time.Time
	// screen is that of whichever goroutine has the chunk.
	screen *judge.Screen

	// These are used again for each row or run.
	scratch []byte
	events  []usp.Event
}

// row is an entry that has been parsed. Its type is that of its feed, if it has one.
type row struct {
	entry
	event Event
	// err says what it lacks. It may still be usable.
	err               error
	isUsable, isAside bool

	// packed is the row with raw values, unless it is as an adapter has shipped it.
	packed []byte
	// These are set if the row has still to be enriched and masked.
	feed     *plan.Feed
	importer *importer
}

func (c *chunk) reset() {
	clear(c.rows)
	c.rows, c.bytes, c.nextDay = c.rows[:0], c.bytes[:0], time.Time{}
	c.parser.Reset()
}

func (c *chunk) isFull() bool { return len(c.rows) >= chunkRows || len(c.bytes) >= chunkBytes }
func (c *chunk) isHuge() bool { return len(c.bytes) >= hugeBytes }

// keep takes the chunk's bytes with something appended, and returns that.
func (c *chunk) keep(grown []byte) []byte {
	start := len(c.bytes)
	c.bytes = grown
	return slices.Clip(grown[start:])
}

// columns gives those of a row, with their raw values.
func (r *row) columns() iter.Seq2[string, string] {
	if r.packed == nil {
		return r.event.Original.Object().Members()
	}
	return func(yield func(string, string) bool) {
		for name, value := range record.Columns(r.packed) {
			if !yield(string(name), string(record.Text(value))) {
				return
			}
		}
	}
}

func (c *chunk) add(item entry, isAside bool) {
	item.record = c.keep(append(c.bytes, item.record...))
	c.rows = append(c.rows, row{entry: item, isAside: isAside})
}

// prepareAll is the stage that parses.
func (b *Batch) prepareAll(c *chunk) error {
	for i := range c.rows {
		r := &c.rows[i]
		r.err = b.prepare(r, c)
		r.isUsable = r.err == nil
	}
	return nil
}

// prepare parses a row, and finds its feed.
func (b *Batch) prepare(r *row, c *chunk) error {
	if r.isIdle {
		return nil
	}
	original, err := b.parse(&r.entry, &c.parser)
	if err != nil {
		return err
	}
	r.event = Event{Shipped: original, Original: original}
	if r.isTableInferred {
		r.event.Original.Type = ""
	}

	o := original.Object()
	isUnknownToPreset := !r.isRaw && !b.tables.isRead[r.eventType]
	if (!r.isRaw && isAsShipped(o)) || isUnknownToPreset {
		return nil
	}

	c.scratch = record.AppendValue(c.scratch[:0], original.Record)
	r.packed = c.keep(appendWithRawValues(c.bytes, c.scratch, textOf(o, catalog.ID), b.calendars[r.source]))
	if r.isRaw && isGrantByCreator(r.eventType, o) {
		r.packed = record.Without(r.packed, catalog.UpdatedOn, catalog.UpdatedBy)
	}
	r.feed = b.feeds.of(r.eventType, r.packed)
	if r.feed == nil {
		return nil
	}
	r.eventType = r.feed.Name
	r.event.Shipped.Type = r.feed.Name
	return nil
}

// isAsShipped reports whether an adapter has enriched a record, and left it its raw values.
func isAsShipped(o detect.Object) bool {
	return o.Has(activity.InstanceKey) && o.Object(catalog.ID).IsZero()
}

// parse returns an entry's event, with whole names.
func (b *Batch) parse(item *entry, parser *detect.Parser) (detect.Event, error) {
	e := detect.Event{Adapter: item.adapter, Type: item.eventType, Time: item.at}
	o, err := parser.ParseValid(item.record)
	if err != nil {
		return e, err
	}
	if restored, isChanged := withWholeNames(&b.names, e.With(o)); isChanged {
		o, err = parser.ParseValid(restored)
		if err != nil {
			return e, err
		}
	}
	return e.With(o), nil
}

// runs gives the rows that have still to be shipped, several at a time if they follow each other and are alike.
// Each comes with its event, whose payload is then taken back.
func (c *chunk) runs(areAlike func(a, b *row) bool) iter.Seq2[[]row, []usp.Event] {
	return func(yield func([]row, []usp.Event) bool) {
		for rest := c.rows; len(rest) > 0; {
			first, length := &rest[0], 1
			if first.importer == nil {
				rest = rest[1:]
				continue
			}
			for length < len(rest) && first.isOfSameFeed(&rest[length]) && areAlike(first, &rest[length]) {
				length++
			}
			c.events = c.events[:0]
			for i := range length {
				c.events = append(c.events, usp.Event{Type: first.feed.Name, Time: rest[i].at, Payload: rest[i].packed})
			}
			if !yield(rest[:length], c.events) {
				return
			}
			rest = rest[length:]
		}
	}
}

func (r *row) isOfSameFeed(other *row) bool {
	return r.importer == other.importer && r.feed == other.feed
}

// annotate is the stage that enriches.
func (c *chunk) annotate() error {
	// Other steps join the rows that come together, and a file does not tell which did.
	areRequests := func(a, b *row) bool {
		return catalog.TableNamed(a.feed.Table).RowsAre == catalog.Requests && !a.importer.isSweepDue(b.at)
	}
	for rows, events := range c.runs(areRequests) {
		rows[0].importer.annotate(rows, events)
	}
	return nil
}

// mask is the stage that gives each row the form in which it would ship.
func (c *chunk) mask() error {
	needSameStage := func(a, b *row) bool { return needsOf(a) == needsOf(b) }
	for rows, events := range c.runs(needSameStage) {
		for i := range events {
			events[i].Payload = c.keep(appendFeedsColumns(c.bytes, rows[i].feed, events[i].Payload))
		}
		release := rows[0].importer.mask(rows, events)
		for i := range rows {
			rows[i].packed = c.keep(append(c.bytes, events[i].Payload...))
		}
		release()
	}
	return nil
}

func (c *chunk) setShipped(r *row) error {
	grown, err := appendRecord(c.bytes, r.packed)
	if err != nil {
		return err
	}
	shipped, err := c.parser.ParseValid(c.keep(grown))
	if err != nil {
		return err
	}
	r.event.Shipped = r.event.Shipped.With(shipped)
	return nil
}
