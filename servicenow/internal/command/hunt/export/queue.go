package export

import (
	"cmp"
	"errors"
)

// One goroutine cuts a file into items. Others parse those, and hand on their events in order.

// item is a record, with whatever has been put around it, or else a line that is skipped.
type item struct {
	number int
	clock  Clock
	table  string // if the format tells it
	// Its text is valid JSON, unless isSplunkLine. It ends at end in its queue's.
	end          int
	isSplunkLine bool
	skipped      error
}

// queue is some items, in the order of the file.
type queue struct {
	items []item
	texts []byte
	unwrapper
}

// A queue is large enough that passing it on costs little.
const (
	queueBytes = 64 << 10
	queueItems = 256
	hugeBytes  = 1 << 20
)

// unwrapAll is the stage that parses.
func (r *Reader) unwrapAll(q *queue) error {
	if q.isIdle == nil && r.NewScreen != nil {
		q.isIdle = r.NewScreen()
	}
	start := 0
	for _, next := range q.items {
		q.take(next, q.texts[start:next.end])
		start = next.end
	}
	return nil
}

// handOn is the stage that calls Visit and Skip. It leaves the queue empty.
func (r *Reader) handOn(q *queue) error {
	defer q.reset()
	r.ofItems = cmp.Or(r.ofItems, q.incomplete)
	for i := range q.found {
		r.current = &q.found[i]
		cause := r.current.skipped
		if cause == nil {
			cause = r.Visit(r.current.event)
		}
		if cause == nil {
			continue
		}
		_, isUnusable := errors.AsType[Unusable](cause)
		_, isNoRow := errors.AsType[NoRow](cause)
		if r.current.skipped == nil && !isUnusable && !isNoRow {
			return cause
		}
		r.Skip(r.current.number, cause)
	}
	return nil
}

func (q *queue) reset() {
	clear(q.found)
	clear(q.texts) // A string that was kept without a copy then fails in the smallest test, and not only in large files.
	q.items, q.texts, q.found, q.incomplete = q.items[:0], q.texts[:0], q.found[:0], nil
	q.parser.Reset()
}

// enqueue returns the error of an earlier item, if one has failed.
func (r *Reader) enqueue(next item, text []byte) error {
	q := r.relay.Current
	q.texts = append(q.texts, text...)
	next.number, next.clock, next.end = r.number, r.clock, len(q.texts)
	q.items = append(q.items, next)
	switch {
	case len(q.texts) >= hugeBytes:
		return r.relay.PassHuge()
	case len(q.texts) >= queueBytes || len(q.items) >= queueItems:
		return r.relay.Pass()
	}
	return nil
}

// takeJSON takes one record that has been found valid.
func (r *Reader) takeJSON(text []byte) error { return r.enqueue(item{}, text) }

// takeRow takes a record that was built from another format. Its table may be unknown.
func (r *Reader) takeRow(built *rowBuilder, table string) error {
	if built.isTooLong {
		return r.enqueue(item{skipped: errTooLong}, nil)
	}
	return r.enqueue(item{table: table}, built.finish())
}

// skip tells of the current line or record, in its turn.
func (r *Reader) skip(cause error) {
	_ = r.enqueue(item{skipped: cause}, nil) // An earlier item's error comes again with the next, or at the end.
}
