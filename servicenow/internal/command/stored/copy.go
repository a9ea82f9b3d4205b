package stored

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/export"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// Request says which events are wanted.
type Request struct {
	// Span has both of its ends.
	when.Span
	// Needs reports whether a type of event is. A table's name stands for the user's own feeds of it.
	Needs func(eventType string) bool
	// Progress takes the share that has been read.
	Progress func(share float64)
}

// Copied is what came of a Request.
type Copied struct {
	Events int
	// Gaps say what could not be read.
	Gaps []string
}

// lenient takes records as the instance wrote them.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// maxFailures is how many types may fail in a row before LimaCharlie is taken to be down. Each has been tried many times.
const maxFailures = 2

// eventType is one that is stored under a name, and read under another.
type eventType struct{ stored, readAs string }

func (s *Source) neededTypes(needs func(string) bool) (types []eventType) {
	for _, f := range s.plan.Feeds {
		isKnownByName := catalog.FeedNamed(f.Name) != nil
		switch {
		case needs(f.Name) && (isKnownByName || !needs(f.Table)):
			types = append(types, eventType{stored: f.Name, readAs: f.Name})
		case !isKnownByName && needs(f.Table):
			types = append(types, eventType{stored: f.Name, readAs: f.Table})
		}
	}
	// The config in hand may lack the preset under which the events were shipped.
	others := slices.Clone(catalog.OwnEvents)
	for _, f := range catalog.Feeds() {
		others = append(others, f.Name)
	}
	for _, name := range others {
		if needs(name) && !slices.ContainsFunc(types, func(t eventType) bool { return t.stored == name }) {
			types = append(types, eventType{stored: name, readAs: name})
		}
	}
	return types
}

// Copy writes the events as output=stdout would have. It goes on after a type that cannot be read.
// Its error is for a refusal of the key, or for a failure to write.
func (s *Source) Copy(ctx context.Context, w io.Writer, r Request) (copied Copied, err error) {
	if slices.ContainsFunc(s.plan.Feeds, func(f *plan.Feed) bool { return IsReshaped(&s.plan.ClientOptions, f) }) {
		copied.Gaps = append(copied.Gaps, "client_options.mapping has LimaCharlie reshape the events, so some may be missed or misread")
	}
	types := s.neededTypes(r.Needs)
	failures := 0
	for i, t := range types {
		if failures == maxFailures || ctx.Err() != nil {
			copied.Gaps = append(copied.Gaps, "these types were not asked for: "+namesOf(types[i:]))
			break
		}
		out := lineWriter{to: w, eventType: t.readAs, adapter: s.plan.Name}
		query := history.Query{Sensors: s.sensors, Type: t.stored, From: r.From, To: r.To}
		err := s.client.Events(ctx, query, func(e history.Event) error {
			ofType := float64(e.Time.Sub(r.From)) / float64(r.To.Sub(r.From))
			r.Progress((float64(i) + ofType) / float64(len(types)))
			return out.write(e)
		})
		copied.Events += out.count
		r.Progress(float64(i+1) / float64(len(types)))

		switch {
		case err == nil:
			failures = 0
		case out.err != nil, errors.Is(err, adapter.ErrCredentials), errors.Is(err, adapter.ErrConfig):
			return copied, err
		default:
			failures++
			copied.Gaps = append(copied.Gaps, fmt.Sprintf("%s could not be read past its first %d events: %v", t.stored, out.count, err))
		}
	}
	return copied, nil
}

func namesOf(types []eventType) string {
	var names []string
	for _, t := range types {
		names = append(names, t.stored)
	}
	return strings.Join(names, ", ")
}

// Line is a stored event as output=stdout would have written it.
type Line[Record any] struct {
	Type    string    `json:"event_type"`
	Time    time.Time `json:"time"`
	Adapter string    `json:"adapter,omitempty"`
	Record  Record    `json:"record"`
}

// lineWriter writes the events of one type.
type lineWriter struct {
	to                 io.Writer
	eventType, adapter string
	parser             detect.Parser

	count int
	err   error
}

func (w *lineWriter) write(e history.Event) error {
	line := Line[jsontext.Value]{Type: w.eventType, Time: e.Time, Adapter: w.adapter, Record: e.Record}

	// The ids of cases follow from the name that the adapter had. A hunt reports a record that does not parse.
	if record, err := w.parser.Parse(e.Record); err == nil {
		if slices.Contains(catalog.OwnEvents, w.eventType) {
			line.Adapter = cmp.Or(record.Text("adapter"), line.Adapter)
		}
		line.Adapter = cmp.Or(record.Text(activity.InstanceKey), line.Adapter)
	}
	text, err := json.Marshal(line, lenient)
	if err != nil {
		return err
	}
	w.count++
	_, w.err = w.to.Write(append(text, '\n'))
	return w.err
}

// MarkIncomplete ends the lines with one that makes each later reader say that events are missing.
func MarkIncomplete(w io.Writer, gaps []string) error {
	text, err := json.Marshal(map[string][]string{export.GapsKey: gaps}, lenient)
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
