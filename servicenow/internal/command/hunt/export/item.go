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
	onEvent func(detect.Event) error
	onSkip  func(number int, cause error)
	completeness

	parser, innerParser detect.Parser
	// These are of the current item.
	number       int
	clock        Clock
	isFromSplunk bool
}

func (r *unwrapper) take(next item, text []byte) error {
	r.number, r.clock = next.number, next.clock
	switch {
	case next.skipped != nil:
		r.skipUnparsed(next.skipped)
		return nil
	case next.isSplunkLine:
		return r.takeSplunkLine(string(text))
	}

	r.parser.Reset()
	root, err := r.parser.ParseValid(text)
	if err != nil {
		r.skipUnparsed(err)
		return nil
	}
	return r.unwrap(root, detect.Event{Type: next.table})
}

func (r *unwrapper) skip(cause error) { r.onSkip(r.number, cause) }

func (r *unwrapper) skipUnparsed(cause error) {
	_, isMarked := errors.AsType[Unusable](cause)
	if !isMarked && (errors.Is(cause, detect.ErrTooWide) || errors.Is(cause, detect.ErrTooDeep) || isPastLimit(cause)) {
		cause = Unusable{Cause: cause}
	}
	r.skip(cause)
}

// unwrap takes a record out of whatever has been put around it. The event has what the outer layers have told.
func (r *unwrapper) unwrap(o detect.Object, e detect.Event) error {
	if o.Has("_raw") || o.Has("sourcetype") || o.Has(SplunkTime) {
		return r.unwrapSplunk(o, e)
	}
	return r.unwrapPlain(o, e)
}

func (r *unwrapper) unwrapPlain(o detect.Object, e detect.Event) error {
	if o.Has("sys_id") {
		return r.visit(o, e)
	}
	if o.Has("event_type") && o.Has("record") {
		return r.unwrapOwnLine(o)
	}
	for _, name := range listNames {
		if items, isList := o.Objects(name); isList {
			r.noteFailure(o)
			return r.unwrapEach(items, e)
		}
	}
	if event := o.Object("event"); !event.IsZero() { // LimaCharlie's, or one for Splunk's collector
		if millis, err := strconv.ParseInt(o.Text("routing", "event_time"), 10, 64); err == nil {
			e.Time = time.UnixMilli(millis).UTC()
		}
		e.Type = cmp.Or(o.Text("routing", "event_type"), e.Type)
		e.Adapter = cmp.Or(event.Text("_instance"), event.Text("adapter"), o.Text("routing", "hostname"), e.Adapter)
		return r.unwrap(event, e)
	}
	if result := o.Object("result"); !result.IsZero() {
		r.noteFailure(o)
		return r.unwrap(result, e)
	}
	isRow := e.Type != "" || o.Has("sys_created_on") || o.Has("sys_updated_on")
	if !isRow && r.noteFailure(o) {
		return nil
	}
	return r.visit(o, e)
}

func (r *unwrapper) unwrapEach(items []detect.Object, e detect.Event) error {
	for _, item := range items {
		if err := r.unwrap(item, e); err != nil {
			return err
		}
	}
	return nil
}

// timeLayouts are that of output=stdout, and those in which other tools write such a time again.
var timeLayouts = []string{time.RFC3339, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05Z0700"}

// unwrapOwnLine takes a line that output=stdout has written.
func (r *unwrapper) unwrapOwnLine(line detect.Object) error {
	record := line.Object("record")
	for _, layout := range timeLayouts {
		at, err := time.Parse(layout, line.Text("time"))
		if err == nil && !record.IsZero() {
			return r.visit(record, detect.Event{Adapter: line.Text("adapter"), Type: line.Text("event_type"), Time: at})
		}
	}
	cause := errors.New("it lacks the record, or the time such as 2026-03-01T09:30:00Z, that output=stdout writes")
	r.skip(Unusable{Cause: cause})
	return nil
}

func (r *unwrapper) visit(record detect.Object, e detect.Event) error {
	e.Adapter = cmp.Or(e.Adapter, record.Text("_instance"))
	err := r.onEvent(e.With(record))
	_, isUnusable := errors.AsType[Unusable](err)
	_, isNoRow := errors.AsType[NoRow](err)
	if isUnusable || isNoRow {
		r.skip(err)
		return nil
	}
	return err
}
