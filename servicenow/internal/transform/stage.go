// Package transform takes a batch of records, and gives it as the operator asked
// for it: redacted, with constants added, and with _context. A feed that asks for
// none of these has no stage, and pays nothing.
package transform

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/usp"
)

// Stage is the transforms of one feed. A nil one changes nothing. It is safe for concurrent use.
type Stage struct {
	Table     string
	Redactor  *Redactor  // nil for no redaction
	Constants Constants  // nil for none
	Directory *Directory // nil for no _context
}

// OrNil returns nil for a stage that would change nothing.
func (s Stage) OrNil() *Stage {
	if s.Redactor == nil && len(s.Constants) == 0 && s.Directory == nil {
		return nil
	}
	return &s
}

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

// workspace is the memory in which one batch is taken apart, and then another.
type workspace struct {
	columns  row
	ends     []int // of each record's columns
	subjects []subject
	redacted []byte // the new values
}

// An output is held until its ack, long after its workspace is free again.
var (
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
	outputs    = sync.Pool{New: func() any { return new([]byte) }}
)

func (w *workspace) release() {
	clear(w.columns)
	clear(w.subjects)
	*w = workspace{columns: w.columns[:0], ends: w.ends[:0], subjects: w.subjects[:0], redacted: w.redacted[:0]}
	workspaces.Put(w)
}

func (w *workspace) row(i int) row {
	start := 0
	if i > 0 {
		start = w.ends[i-1]
	}
	return w.columns[start:w.ends[i]]
}

// Apply gives each event a new payload. The old ones are then no longer needed,
// and the new ones are good until release is called.
func (s *Stage) Apply(ctx context.Context, events []usp.Event) (release func()) {
	if s == nil {
		return func() {}
	}
	w := workspaces.Get().(*workspace) //nolint:forcetypeassert // The pool holds nothing else.
	defer w.release()
	size := 0
	for i, event := range events {
		w.columns = appendColumns(w.columns, event.Payload)
		w.ends = append(w.ends, len(w.columns))
		size += len(event.Payload)
		// Context is taken from the redacted row, so that it cannot bring a secret back.
		s.Redactor.redact(w.row(i), &w.redacted)
		if s.Directory != nil {
			w.subjects = append(w.subjects, subjectOf(s.Table, w.row(i), event.Time.Unix()))
		}
	}
	if s.Directory != nil {
		s.Directory.complete(ctx, w.subjects)
	}

	const allowance = 128             // for what is added to a record
	output := outputs.Get().(*[]byte) //nolint:forcetypeassert // The pool holds nothing else.
	b := slices.Grow((*output)[:0], size+allowance*len(events))
	for i := range events {
		start := len(b)
		b = s.appendRecord(b, w, i)
		events[i].Payload = b[start:len(b):len(b)]
	}
	*output = b
	return func() {
		const mostKept = 4 << 20
		if cap(b) <= mostKept {
			outputs.Put(output)
		}
	}
}

func (s *Stage) appendRecord(b []byte, w *workspace, i int) []byte {
	r := w.row(i)
	columns := len(r)
	for _, c := range s.Constants {
		if r.find(string(c.name)) < 0 {
			columns++
		}
	}
	if s.Directory != nil {
		columns++
	}
	b = msgp.AppendMapHeader(b, uint32(columns))
	for _, c := range r {
		b = c.appendTo(b)
	}
	for _, c := range s.Constants {
		if r.find(string(c.name)) < 0 {
			b = c.appendTo(b)
		}
	}
	if s.Directory != nil {
		b = w.subjects[i].appendTo(msgp.AppendString(b, ContextKey))
	}
	return b
}

func (c column) appendTo(b []byte) []byte {
	return append(msgp.AppendStringFromBytes(b, c.name), c.value...)
}

// Constants are add_fields: each is added to the records that have no column of its name.
type Constants []column

// PackConstants takes values of any shape that JSON has.
func PackConstants(fields map[string]any) (constants Constants, err error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if name == ContextKey || name == ChangeKey {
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
