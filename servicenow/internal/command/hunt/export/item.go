package export

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

const byteOrderMark = "\uFEFF"

// unwrapper takes the items that a Reader has cut out of a file, and gives their events.
type unwrapper struct {
	found []outcome
	completeness
	// isIdle, unless it is nil, is the screen of whichever goroutine has the unwrapper.
	isIdle func(detect.Event) bool

	parser detect.Parser
	// These are of the current item.
	number       int
	clock        Clock
	isFromSplunk bool
}

// outcome is an event, or the reason for which a line or a record gives none.
type outcome struct {
	event   detect.Event
	skipped error
	number  int
	clock   Clock
	isIdle  bool
}

func (r *unwrapper) take(next item, text []byte) {
	r.number, r.clock = next.number, next.clock
	switch {
	case next.skipped != nil:
		r.skipUnparsed(next.skipped)
		return
	case next.isSplunkLine:
		r.takeSplunkLine(string(text))
		return
	}

	root, err := r.parser.ParseInPlace(text)
	if err != nil {
		r.skipUnparsed(err)
		return
	}
	r.unwrap(root, detect.Event{Type: next.table})
}

func (r *unwrapper) skip(cause error) {
	r.found = append(r.found, outcome{skipped: cause, number: r.number})
}

func (r *unwrapper) skipUnparsed(cause error) {
	_, isMarked := errors.AsType[Unusable](cause)
	if !isMarked && (errors.Is(cause, detect.ErrTooWide) || errors.Is(cause, detect.ErrTooDeep) || isPastLimit(cause)) {
		cause = Unusable{Cause: cause}
	}
	r.skip(cause)
}

// unwrap takes a record out of whatever has been put around it. The event has what the outer layers have told.
func (r *unwrapper) unwrap(o detect.Object, e detect.Event) {
	if o.Has("_raw") || o.Has("sourcetype") || o.Has(SplunkTime) {
		r.unwrapSplunk(o, e)
		return
	}
	r.unwrapPlain(o, e)
}

func (r *unwrapper) unwrapPlain(o detect.Object, e detect.Event) {
	if o.Has("sys_id") {
		r.visit(o, e)
		return
	}
	if o.Has("event_type") && o.Has("record") {
		r.unwrapOwnLine(o)
		return
	}
	for _, name := range listNames {
		if items, isList := o.Objects(name); isList {
			r.noteFailure(o)
			r.unwrapEach(items, e)
			return
		}
	}
	if event := o.Object("event"); !event.IsZero() { // LimaCharlie's, or one for Splunk's collector
		if millis, err := strconv.ParseInt(o.Text("routing", "event_time"), 10, 64); err == nil {
			e.Time = time.UnixMilli(millis).UTC()
		}
		e.Type = cmp.Or(o.Text("routing", "event_type"), e.Type)
		e.Adapter = cmp.Or(event.Text("_instance"), event.Text("adapter"), o.Text("routing", "hostname"), e.Adapter)
		r.unwrap(event, e)
		return
	}
	if result := o.Object("result"); !result.IsZero() {
		r.noteFailure(o)
		r.unwrap(result, e)
		return
	}
	isRow := e.Type != "" || o.Has("sys_created_on") || o.Has("sys_updated_on")
	if !isRow && r.noteFailure(o) {
		return
	}
	r.visit(o, e)
}

func (r *unwrapper) unwrapEach(items []detect.Object, e detect.Event) {
	for _, item := range items {
		r.unwrap(item, e)
	}
}

// timeLayouts are that of output=stdout, and those in which other tools write such a time again.
var timeLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700"}

// unwrapOwnLine takes a line that output=stdout has written.
func (r *unwrapper) unwrapOwnLine(line detect.Object) {
	record := line.Object("record")
	for _, layout := range timeLayouts {
		at, err := time.Parse(layout, line.Text("time"))
		if err == nil && !record.IsZero() {
			r.visit(record, detect.Event{Adapter: line.Text("adapter"), Type: line.Text("event_type"), Time: at})
			return
		}
	}
	cause := errors.New("it lacks the record, or the time such as 2026-03-01T09:30:00Z, that output=stdout writes")
	r.skip(Unusable{Cause: cause})
}

func (r *unwrapper) visit(record detect.Object, e detect.Event) {
	e.Adapter = cmp.Or(e.Adapter, record.Text("_instance"))
	found := outcome{event: e.With(record), number: r.number, clock: r.clock}
	if r.isFromSplunk {
		found.clock = EitherClock
	}
	found.isIdle = r.isIdle != nil && r.isIdle(found.event)
	r.found = append(r.found, found)
}
