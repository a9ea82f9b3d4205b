package tableapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

const (
	// PageBytes is how much of a response is kept. Rows beyond it are parsed, let
	// go and asked for again, so wide rows cost requests rather than memory.
	PageBytes = 8 << 20
	// DefaultMaxRecordBytes keeps the process within 512 MiB, as a record is copied several times on its way.
	DefaultMaxRecordBytes = 32 << 20
	// maxResponseBytes is how much of a response is parsed, unless one record may be larger.
	maxResponseBytes = 256 << 20
	// maxRows is the widest page that is ever asked for, and as much again for an instance that ignores the limit.
	maxRows = 20_000
	// Unknown stands for a count that the instance did not give.
	Unknown = -1
)

// Page is one answer of the Table API.
type Page struct {
	record.Set
	Received   int  // rows in the response, kept or not
	Trimmed    bool // rows were let go because of PageBytes
	Total      int  // X-Total-Count, which is taken before ACLs; or Unknown
	HasNext    bool // Link has a next page
	NextOffset int  // that page's offset, or 0

	releaseTurn func() // nil unless it has a large record
}

var pages = sync.Pool{New: func() any { return new(Page) }}

// Release lets the page's memory be used again. Nothing may refer to it afterwards.
func (p *Page) Release() {
	if p.releaseTurn != nil {
		p.releaseTurn()
	}
	if p.Capacity() <= PageBytes/2 {
		p.Reset()
		*p = Page{Set: p.Set}
		pages.Put(p)
	}
}

// takeTurn reports whether the page may hold a large record.
func (p *Page) takeTurn(take func() (release func())) bool {
	if p.releaseTurn != nil {
		return true
	}
	if p.releaseTurn = take(); p.releaseTurn == nil {
		return false
	}
	// A read that fails drops the pages that it has read ahead.
	runtime.AddCleanup(p, func(release func()) { release() }, p.releaseTurn)
	return true
}

// recordLimits say how large a record may be.
type recordLimits struct {
	maxBytes int64
	takeTurn func() (release func()) // as largeTurn.take
}

// pageReader parses one response.
type pageReader struct {
	page      *Page
	layout    *record.Layout
	maxRecord int64
	secrets   masker
	body      *meteredBody
	decoder   *jsontext.Decoder
}

// readPage accepts a 200 only if it parses to the end, has no error and holds
// only objects. The instance streams its answer, so a transaction that runs out
// of time has already said 200, and may even end as valid JSON.
func readPage(
	header http.Header, body io.Reader, layout *record.Layout, limits recordLimits, secrets masker,
) (*Page, error) {
	page := pages.Get().(*Page) //nolint:forcetypeassert // The pool holds nothing else.
	page.Total = Unknown
	if n, err := strconv.Atoi(header.Get("X-Total-Count")); err == nil && n >= 0 {
		page.Total = n
	}
	page.NextOffset, page.HasNext = parseNext(strings.Join(header.Values("Link"), ","))

	r := pageReader{
		page:      page,
		layout:    layout,
		maxRecord: limits.maxBytes,
		secrets:   secrets,
		body:      &meteredBody{body: body},
	}
	r.body.takeTurn = func() bool { return page.takeTurn(limits.takeTurn) }
	// One row with a bad byte or a repeated name must not block its feed.
	r.decoder = jsontext.NewDecoder(r.body, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	err := r.readEnvelope()
	if err == nil {
		return page, nil
	}
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		f = r.diagnose(err)
	}
	f.Status, f.Total, f.Rows = http.StatusOK, page.Total, len(page.Rows)
	page.Release()
	return nil, f
}

var (
	errNotPage  = errors.New("not a page")
	errTooLarge = errors.New("too large")
	errCrowded  = errors.New("another feed holds a large record")
)

// meteredBody fails when it is read past a limit, which the parser moves on for
// each row. So a record that is too large is never held whole.
type meteredBody struct {
	body        io.Reader
	read, limit int64
	largeFrom   int64 // past this, the record in hand is a large one
	takeTurn    func() bool
}

func (m *meteredBody) Read(p []byte) (int, error) {
	if m.read >= m.limit {
		return 0, errTooLarge
	}
	if m.read > m.largeFrom && !m.takeTurn() {
		return 0, errCrowded
	}
	n, err := m.body.Read(p[:min(int64(len(p)), m.limit-m.read)])
	m.read += int64(n)
	return n, err
}

// allowNextValue lets the body be read as far as one more record could reach.
func (r *pageReader) allowNextValue() {
	const punctuation = 64
	wholeResponse := max(maxResponseBytes, r.maxRecord+PageBytes)
	r.body.limit = min(wholeResponse, r.decoder.InputOffset()+r.maxRecord+punctuation)
	r.body.largeFrom = r.decoder.InputOffset() + largeRecordBytes
}

func (r *pageReader) readEnvelope() error {
	decoder := r.decoder
	r.allowNextValue()
	if decoder.PeekKind() != '{' {
		return errNotPage
	}
	var hasResult, hasStrays bool
	var complaint envelope
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' {
		var name jsontext.Token
		if name, err = decoder.ReadToken(); err != nil {
			break
		}
		switch member := name.String(); {
		case member == "result" && decoder.PeekKind() == '[':
			hasResult = true
			hasStrays, err = r.readRows()
		case member == "error" && decoder.PeekKind() != 'n':
			complaint, err = r.readComplaint()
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
	case strings.Contains(complaint.Message+complaint.Detail, cancellation):
		return failuref(Cancelled, "HTTP 200, but the instance cancelled the page: %s", complaint.describe(r.secrets))
	case err != nil:
		return err
	case hasStrays:
		return failuref(Cancelled, "HTTP 200, but the page holds something other than rows, as a cancelled one does")
	case complaint != envelope{}:
		return failuref(Transient, "HTTP 200 with an error: %s", complaint.describe(r.secrets))
	case !hasResult:
		return failuref(Transient, "HTTP 200 without a list of rows")
	}
	return nil
}

func (r *pageReader) readComplaint() (complaint envelope, err error) {
	text, err := r.decoder.ReadValue()
	text = text[:min(len(text), maxQuoted)]
	if json.Unmarshal(text, &complaint, jsontext.AllowInvalidUTF8(true)) != nil || complaint == (envelope{}) {
		complaint = envelope{Message: string(text)}
	}
	return complaint, err
}

func (r *pageReader) readRows() (hasStrays bool, err error) {
	page, decoder := r.page, r.decoder
	_, err = decoder.ReadToken()
	for err == nil {
		r.allowNextValue()
		switch decoder.PeekKind() {
		case ']':
			_, err = decoder.ReadToken()
			return hasStrays, err
		case '{':
			var object jsontext.Value
			if object, err = decoder.ReadValue(); err != nil {
				break
			}
			page.Received++
			if page.Received > maxRows || !record.Fits(object, r.maxRecord) {
				return hasStrays, errTooLarge
			}
			page.Trimmed = page.Size() >= PageBytes
			if !page.Trimmed {
				page.Add(object, r.layout)
			}
		default:
			hasStrays = true
			err = decoder.SkipValue()
		}
	}
	return hasStrays, err
}

// diagnose says why a body did not parse. It quotes no part of a record.
func (r *pageReader) diagnose(err error) *Failure {
	if errors.Is(err, errTooLarge) {
		return failuref(Oversized, "a record is over max_record_bytes (%d), or the response is over its own limit",
			r.maxRecord)
	}
	if errors.Is(err, errCrowded) {
		return failuref(Crowded, "%v", errCrowded)
	}
	unread := r.decoder.UnreadBuffer()
	rest := slices.Concat(unread[max(0, len(unread)-maxQuoted):], readSome(r.body.body))
	switch {
	case errors.Is(err, errNotPage) && bytes.Contains(bytes.ToLower(rest), []byte("hibernat")):
		return failuref(Transient, "HTTP 200 with %s: the instance is hibernating, so wake it from the developer portal",
			describeBody(rest, r.secrets))
	case errors.Is(err, errNotPage) && bytes.Contains(rest, []byte(`{"`)) && rest[0] != '<':
		return failuref(Transient, "HTTP 200 with JSON that is not the Table API's; check base_url")
	case errors.Is(err, errNotPage):
		return failuref(Transient, "HTTP 200 with %s in place of a page of rows", describeBody(rest, r.secrets))
	case bytes.Contains(rest, []byte(cancellation)):
		return failuref(Cancelled, "HTTP 200, but the instance cancelled the page part-way (%s)", cancellation)
	}
	return failuref(Cut, "HTTP 200, but the page is cut short or broken after %d bytes", r.decoder.InputOffset())
}
