package history

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/lcapi"
)

// page is one answer of the route for historic events.
type page struct {
	Events jsontext.Value `json:"events"` // a list, or the base64 of its gzip
	Next   string         `json:"next_cursor"`
}

// stored is one item of that list.
type stored struct {
	Record  jsontext.Value `json:"event"`
	Routing struct {
		Type   string `json:"event_type"`
		Millis *int64 `json:"event_time"`
	} `json:"routing"`
}

// events unpacks the page, one event at a time. A page that cannot be read to
// its end yields an error, so that it is never taken for a short one.
func (p page) events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		if err := p.decode(func(e Event) bool { return yield(e, nil) }); err != nil {
			yield(Event{}, fmt.Errorf("a page cannot be read: %w", err))
		}
	}
}

// decode calls visit for each event, until it returns false.
func (p page) decode(visit func(Event) bool) error {
	list, err := unpack(p.Events)
	if err != nil {
		return err
	}
	// Records are as the instance wrote them, which need not be strict JSON.
	decoder := jsontext.NewDecoder(list, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	start, err := decoder.ReadToken()
	if err != nil {
		return err
	}
	if start.Kind() != '[' && start.Kind() != 'n' { // An empty list may come as null.
		return lcapi.ErrForeignAnswer
	}
	for decoder.StackDepth() > 0 && decoder.PeekKind() != ']' {
		if bounded, ok := list.(*boundedList); ok {
			bounded.read = 0
		}
		var item stored
		if err := json.UnmarshalDecode(decoder, &item); err != nil {
			return err
		}
		if item.Record.Kind() != '{' || item.Routing.Millis == nil {
			return errors.New("an event lacks its record or its time")
		}
		if !visit(Event{Type: item.Routing.Type, Time: time.UnixMilli(*item.Routing.Millis).UTC(), Record: item.Record}) {
			return nil
		}
	}
	_, err = io.Copy(io.Discard, list) // The checksum is at the end of the gzip.
	return err
}

// unpack returns the JSON text of a list, which may have come as the base64 of its gzip.
func unpack(list jsontext.Value) (io.Reader, error) {
	if len(list) == 0 {
		return nil, lcapi.ErrForeignAnswer
	}
	if list.Kind() != '"' {
		return bytes.NewReader(list), nil
	}
	var packed []byte
	if err := json.Unmarshal(list, &packed); err != nil {
		return nil, err
	}
	if len(packed) == 0 {
		return strings.NewReader("[]"), nil
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	return &boundedList{unpacked: unpacked}, err
}

// maxPageBytes bounds a page as it comes, and each of its events once it is unpacked.
const maxPageBytes = 64 << 20

// boundedList fails if too much is read of it for one event.
type boundedList struct {
	unpacked io.Reader
	read     int
}

func (b *boundedList) Read(p []byte) (int, error) {
	if b.read > maxPageBytes {
		return 0, fmt.Errorf("an event is over %d MiB", maxPageBytes>>20)
	}
	n, err := b.unpacked.Read(p[:min(len(p), 1<<20)])
	b.read += n
	return n, err
}

// eachPage calls read until that names no next page. In between, it puts that name into a parameter of the route.
func eachPage(route lcapi.Route, parameter string, read func() (next string, _ error)) error {
	for {
		next, err := read()
		switch {
		case err != nil || next == "":
			return err
		case next == route.Query.Get(parameter):
			return errStuck
		}
		route.Query.Set(parameter, next)
	}
}
