package servicenow

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/usp"
)

const (
	// pageBytes is how much of a response is kept. Rows beyond it are parsed, let
	// go and asked for again, so wide rows cost requests rather than memory.
	pageBytes = 8 << 20
	// unknown stands for a count that the instance did not give.
	unknown = -1
)

// maxResponse is a variable so that tests can lower it.
var maxResponse int64 = 256 << 20

// page is one answer of the Table API.
type page struct {
	rows     []row
	received int  // rows in the response, kept or not
	trimmed  bool // rows were let go because of pageBytes
	total    int  // the rows that match, whatever the offset and before ACLs; or unknown
	next     bool // Link has a next page
	nextAt   int  // its offset, or 0

	data, ids []byte
	// What the page becomes when it is shipped. They are here to be reused with it.
	events   []usp.Event
	versions []state.Version
}

// row is where one record lies in its page.
type row struct {
	state.Version
	hasTime        bool
	emptyTime      bool // it has the column, with no value
	start, end     int  // in data
	idStart, idEnd int  // in ids
}

func (r row) hasID() bool { return r.idEnd > r.idStart }

func (p *page) record(r row) []byte { return p.data[r.start:r.end] }
func (p *page) id(r row) []byte     { return p.ids[r.idStart:r.idEnd] }

var pages = sync.Pool{New: func() any { return new(page) }}

// release lets the page's memory be used again. Nothing may refer to it afterwards.
func (p *page) release() {
	if cap(p.data) <= pageBytes/2 {
		clear(p.events)
		*p = page{rows: p.rows[:0], data: p.data[:0], ids: p.ids[:0], events: p.events[:0], versions: p.versions[:0]}
		pages.Put(p)
	}
}

// readPage accepts a 200 only if it parses to the end, has no error and holds
// only objects. The instance streams its answer, so a transaction that runs out
// of time has already said 200, and may even end as valid JSON.
func readPage(header http.Header, body io.Reader, v *view) (*page, error) {
	p := pages.Get().(*page) //nolint:forcetypeassert // The pool holds nothing else.
	p.total = unknown
	if n, err := strconv.Atoi(header.Get("X-Total-Count")); err == nil && n >= 0 {
		p.total = n
	}
	p.nextAt, p.next = parseNext(strings.Join(header.Values("Link"), ","))

	body = http.MaxBytesReader(nil, io.NopCloser(body), maxResponse)
	// One row with a bad byte or a repeated name must not block its feed.
	decoder := jsontext.NewDecoder(body, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err := p.decode(decoder, v)
	if err == nil {
		return p, nil
	}
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = diagnose(err, decoder, body)
	}
	f.status, f.total, f.rows = http.StatusOK, p.total, len(p.rows)
	p.release()
	return nil, f
}

var errNotPage = errors.New("not a page")

func (p *page) decode(decoder *jsontext.Decoder, v *view) error {
	if decoder.PeekKind() != '{' {
		return errNotPage
	}
	var hasResult, hasStrays bool
	var said envelope
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = decoder.ReadToken(); err != nil {
			break
		}
		switch member := name.String(); {
		case member == "result" && decoder.PeekKind() == '[':
			hasResult = true
			hasStrays, err = p.decodeRows(decoder, v)
		case member == "error" && decoder.PeekKind() != 'n':
			var text jsontext.Value
			if text, err = decoder.ReadValue(); json.Unmarshal(text, &said, jsontext.AllowInvalidUTF8(true)) != nil || said == (envelope{}) {
				said = envelope{Message: string(text)}
			}
		default:
			err = decoder.SkipValue()
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	if err == nil {
		if _, end := decoder.ReadToken(); !errors.Is(end, io.EOF) {
			err = errors.Join(end, io.ErrUnexpectedEOF)
		}
	}
	switch {
	case strings.Contains(said.String(), cancellation):
		return failuref(cancelled, "HTTP 200, but the instance cancelled the page: %s", said)
	case err != nil:
		return err
	case hasStrays:
		return failuref(cancelled, "HTTP 200, but the page holds something other than rows, as a cancelled one does")
	case said != envelope{}:
		return failuref(transient, "HTTP 200 with an error: %s", said)
	case !hasResult:
		return failuref(transient, "HTTP 200 without a list of rows")
	}
	return nil
}

func (p *page) decodeRows(decoder *jsontext.Decoder, v *view) (hasStrays bool, err error) {
	records := recorder{view: v, page: p}
	_, err = decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if decoder.PeekKind() != '{' {
			hasStrays, err = true, decoder.SkipValue()
			continue
		}
		var object jsontext.Value
		if object, err = decoder.ReadValue(); err != nil {
			break
		}
		p.received++
		if p.trimmed = len(p.data) >= pageBytes; !p.trimmed {
			records.add(object)
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	return hasStrays, err
}

// diagnose says why a body did not parse. It quotes no part of a record.
func diagnose(err error, decoder *jsontext.Decoder, body io.Reader) *failure {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return failuref(oversized, "the response is over the limit of %d MiB", maxResponse>>20)
	}
	unread := decoder.UnreadBuffer()
	rest := slices.Concat(unread[max(0, len(unread)-16<<10):], readSome(body))
	switch {
	case errors.Is(err, errNotPage) && bytes.Contains(bytes.ToLower(rest), []byte("hibernat")):
		return failuref(transient, "HTTP 200 with %s: the instance is hibernating, so wake it from the developer portal", describeBody(rest))
	case errors.Is(err, errNotPage) && bytes.Contains(rest, []byte(`{"`)) && rest[0] != '<':
		return failuref(transient, "HTTP 200 with JSON that is not the Table API's; check base_url")
	case errors.Is(err, errNotPage):
		return failuref(transient, "HTTP 200 with %s in place of a page of rows", describeBody(rest))
	case bytes.Contains(rest, []byte(cancellation)):
		return failuref(cancelled, "HTTP 200, but the instance cancelled the page part-way (%s)", cancellation)
	}
	return failuref(cut, "HTTP 200, but the page is cut short or broken after %d bytes", decoder.InputOffset())
}
