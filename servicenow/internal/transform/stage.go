// Package transform takes a batch of records, and gives it as it is to ship:
// redacted, without known credentials, with constants added, and with _context.
package transform

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
	"github.com/uspadapters/usp-adapters/usp"
)

// Stage is the transforms of one feed. It is safe for concurrent use.
type Stage struct {
	Table string
	Masking
	Constants Constants  // nil for none
	Directory *Directory // nil for no _context
}

// Masking is the transforms that take secrets out.
type Masking struct {
	Scripts     Scripts
	Credentials *Credentials // nil to leave them in
	Redactor    *Redactor    // nil for no redaction
	// MasksTypedNames is for sysevent. The digests have the key of the Scripts.
	MasksTypedNames bool
	// KeyColumns are those by which the feed keeps its place.
	KeyColumns []string
}

// Masked is one row as it may ship.
type Masked struct {
	Row       []byte
	Summaries map[string]script.Summary // of its scripts
	Err       error                     // why its values are withheld, if they are
}

// Mask takes one row as it came.
func (m Masking) Mask(row []byte, earlier Earlier) (masked Masked) {
	err := Guard(func() {
		masked.Row, masked.Summaries = m.maskUpToRedactor(new([]byte), row, earlier)
		masked.Row = m.Redactor.Redact(masked.Row)
	})
	if err != nil {
		return Masked{Row: m.withhold(row), Err: err}
	}
	return masked
}

// MaskValues is Mask, less all that has a digest in it.
func (m Masking) MaskValues(row []byte) []byte {
	m.Scripts.Columns, m.MasksTypedNames = nil, false
	return m.Mask(row, Earlier{}).Row
}

// maskUpToRedactor may append to a buffer, and return a part of that.
func (m *Masking) maskUpToRedactor(buffer *[]byte, row []byte, earlier Earlier) ([]byte, map[string]script.Summary) {
	if m.MasksTypedNames {
		row = maskTypedName(row, m.Scripts.Key)
	}
	row, summaries := m.Scripts.Apply(row, earlier)
	return m.Credentials.maskInto(buffer, row), summaries
}

// Fields returns the columns that the feed's redact list may change.
func (m Masking) Fields() []string { return slices.Concat(m.Scripts.Columns, m.Redactor.Fields()) }

// column is one column of a record. Both parts point into some buffer.
type column struct{ name, value []byte }

// row is a record taken apart.
type row []column

func appendColumns(r row, payload []byte) row {
	for name, value := range record.Columns(payload) {
		r = append(r, column{name, value})
	}
	return r
}

func (r row) find(name string) int {
	for i := range r {
		if string(r[i].name) == name {
			return i
		}
	}
	return -1
}

// text returns the raw text of a column, or nil.
func (r row) text(name string) []byte {
	if i := r.find(name); i >= 0 {
		return record.Text(r[i].value)
	}
	return nil
}

// Column implements activity.Row. The text is not copied, so it is good only as long as the row is.
func (r *row) Column(name string) string { return msgp.UnsafeString(r.text(name)) }

// Note implements activity.Row.
func (r *row) Note(path ...string) string { return r.note(path[0]).Note(path[1:]...) }

// NoteKeys implements activity.Row.
func (r *row) NoteKeys(path ...string) []string { return r.note(path[0]).NoteKeys(path[1:]...) }

func (r row) note(key string) activity.Packed {
	if i := r.find(key); i >= 0 {
		return r[i].value
	}
	return nil
}

// workspace is the memory in which one batch is taken apart, and then another.
type workspace struct {
	reader   *activity.Reader
	row      row // of one record at a time
	drafts   []draft
	subjects []subject
	changed  []byte // redacted values, and the drafts that differ from their input
}

// draft is a record without its header and its context.
type draft struct {
	columns int
	body    []byte
}

// An output is held until its ack, long after its workspace is free again.
var (
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
	outputs    = sync.Pool{New: func() any { return new([]byte) }}
)

// maxKept is the bytes of the largest buffer that is used again.
const maxKept = 4 << 20

func (w *workspace) release() {
	if cap(w.changed) <= maxKept {
		clear(w.row[:cap(w.row)])
		clear(w.drafts)
		clear(w.subjects)
		*w = workspace{row: w.row, drafts: w.drafts[:0], subjects: w.subjects[:0], changed: w.changed[:0]}
		workspaces.Put(w)
	}
}

// Apply gives each event a new payload. The old ones are then no longer needed,
// and the new ones are good until release is called.
func (s *Stage) Apply(ctx context.Context, events []usp.Event) (release func(), failures []Failure) {
	if s.Redactor == nil && len(s.Constants) == 0 && s.Directory == nil {
		return s.maskEach(events)
	}
	w := workspaces.Get().(*workspace) //nolint:forcetypeassert // The pool holds nothing else.
	defer w.release()
	w.reader = activity.ReaderOf(s.Table)
	size := 0
	for i, event := range events {
		d, failure := s.takeApart(w, event)
		if failure.Err != nil {
			failure.Event = i
			failures = append(failures, failure)
		}
		w.drafts = append(w.drafts, d)
		size += len(d.body)
	}
	if s.Directory != nil {
		if err := Guard(func() { s.Directory.complete(ctx, w.subjects) }); err != nil {
			clear(w.subjects)
			for i := range events {
				failures = append(failures, Failure{Event: i, Err: err})
			}
		}
	}

	const allowance = 96 // for a record's header and context
	output := takeOutput()
	b := slices.Grow(*output, size+allowance*len(events))
	for i, d := range w.drafts {
		start := len(b)
		if s.Directory != nil {
			d.columns++
		}
		b = append(msgp.AppendMapHeader(b, uint32(d.columns)), d.body...)
		if s.Directory != nil {
			b = w.subjects[i].appendTo(msgp.AppendString(b, activity.ContextKey))
		}
		events[i].Payload = b[start:len(b):len(b)]
	}
	*output = b
	return func() { releaseOutput(output) }, failures
}

func takeOutput() *[]byte {
	output := outputs.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	*output = (*output)[:0]
	return output
}

func releaseOutput(output *[]byte) {
	if cap(*output) <= maxKept {
		outputs.Put(output)
	}
}

// maskEach is Apply for a stage that has no Redactor, and adds nothing.
func (s *Stage) maskEach(events []usp.Event) (release func(), failures []Failure) {
	output := takeOutput()
	for i := range events {
		event := &events[i]
		if err := Guard(func() { event.Payload, _ = s.maskUpToRedactor(output, event.Payload, Earlier{}) }); err != nil {
			event.Payload = s.withhold(event.Payload)
			failures = append(failures, Failure{Event: i, IsOfMasking: true, Err: err})
		}
	}
	return func() { releaseOutput(output) }, failures
}

// takeApart does all that needs no lookup, and adds the record's subject to the workspace.
func (s *Stage) takeApart(w *workspace, event usp.Event) (draft, Failure) {
	var payload []byte
	var isChanged bool
	failure := Failure{IsOfMasking: true}
	failure.Err = Guard(func() {
		payload, _ = s.maskUpToRedactor(new([]byte), event.Payload, Earlier{})
		w.row = appendColumns(w.row[:0], payload)
		isChanged = s.Redactor.redact(w.row, &w.changed)
	})
	if failure.Err != nil {
		payload = s.withhold(event.Payload)
		w.row = appendColumns(w.row[:0], payload)
	}

	if s.Directory != nil { // Context is taken from the redacted row, so that it cannot bring a secret back.
		var about subject
		err := Guard(func() { about = subjectOf(w.reader.Who(&w.row), event.Time.Unix()) })
		if err != nil && failure.Err == nil {
			failure = Failure{Err: err}
		}
		w.subjects = append(w.subjects, about)
	}
	for _, c := range s.Constants {
		if w.row.find(string(c.name)) < 0 {
			w.row = append(w.row, c)
			isChanged = true
		}
	}
	if !isChanged {
		_, body, _ := msgp.ReadMapHeaderBytes(payload)
		return draft{len(w.row), body}, failure
	}
	start := len(w.changed)
	for _, c := range w.row {
		w.changed = c.appendTo(w.changed)
	}
	return draft{len(w.row), w.changed[start:]}, failure
}

func (c column) appendTo(b []byte) []byte {
	return append(msgp.AppendStringFromBytes(b, c.name), c.value...)
}

// Constants are add_fields: each is added to the records that have no column of its name.
type Constants []column

// PackConstants takes values of any shape that JSON has.
func PackConstants(fields map[string]any) (constants Constants, err error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if slices.Contains([]string{activity.ContextKey, activity.ChangeKey, activity.ScriptKey}, name) {
			return nil, fmt.Errorf("cannot have %s, which the adapter adds itself: choose another name", name)
		}
		value, err := record.Pack(fields[name])
		if err != nil {
			return nil, err
		}
		constants = append(constants, column{[]byte(name), value})
	}
	return constants, nil
}
