// Package reader takes a description of one table and ranges of time, and gives
// the rows in them, their keys or their count. It pages, cuts ranges to a size
// that the instance can bear, and makes sure that the instance did as it was
// asked. It remembers sizes, and nothing about rows.
package reader

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/clock"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Spec says which rows to read, and in what form.
type Spec struct {
	Name   string // of the feed
	Table  string
	Filter query.Filter
	Fields []string // empty for all
	// Extra are columns to ask for although Fields leaves them out. The caller drops them again.
	Extra   []string
	IDField string
	// TimeField is empty for a table that is read whole. Its rows are then taken
	// to share the one second of WholeTable, and so come in order of id.
	TimeField     string
	AllDomains    bool
	DisplayValues bool
	PageSize      int
	// SortBy and Descending give the order of a Selection that is Sorted.
	SortBy     string
	Descending bool
}

// WholeTable stands for all the rows of a table that has no TimeField.
var WholeTable = when.Second(0)

// Client is what a reader needs of a *tableapi.Client.
type Client interface {
	Get(context.Context, tableapi.Request) (*tableapi.Page, error)
	Clock() *clock.Clock
}

// Source is an instance, with what the readers of one adapter share.
type Source struct {
	client Client
	width  int           // requests at a time for one reader
	ahead  chan struct{} // bounds the pages that all readers together have read ahead
	zone   zoneProof
	counts countTrust

	lastAnswer atomic.Pointer[time.Time]

	// OnUnprovenEnd, if set, is told of each range that was taken to have ended
	// although a run of hidden rows may have concealed more.
	OnUnprovenEnd func(context.Context, Spec, when.Range)
}

// NewSource returns a source whose readers make up to width requests at a time.
func NewSource(client Client, width int) *Source {
	return &Source{
		client: client,
		width:  width,
		ahead:  make(chan struct{}, 3*width),
		zone:   zoneProof{turn: make(chan struct{}, 1)},
	}
}

// Clock tells the instance's time.
func (s *Source) Clock() *clock.Clock { return s.client.Clock() }

// LastAnswer returns when a request last succeeded, on the host's clock. It is zero if none has.
func (s *Source) LastAnswer() time.Time {
	if at := s.lastAnswer.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// Reader makes the requests for one Spec. It is safe for concurrent use.
type Reader struct {
	*Source
	spec       Spec
	sizer      *sizer
	countReach *limit.Limit // the most seconds for one count
	idsPerURL  *limit.Limit
	records    *tableapi.View // whole records
	keys       *tableapi.View // just enough to tell their versions

	noLink         atomic.Bool
	hasKeys        atomic.Bool  // some row has had the time and id columns
	widestSearchAt atomic.Int64 // when a empty range was last searched in every zone
	stopped        atomic.Pointer[stoppedPace]
	ends           endEvidence
}

// Reader returns a reader that has learnt nothing yet.
func (s *Source) Reader(spec Spec) *Reader {
	reach := int64(forever)
	if catalog.MayRotate(spec.Table) {
		reach = day
	}
	r := &Reader{
		Source:     s,
		spec:       spec,
		sizer:      newSizer(spec.PageSize, reach),
		countReach: limit.New(countPolicy(reach)),
		idsPerURL:  limit.New(idsPolicy),
	}

	layout := record.Layout{IDField: spec.IDField, TimeField: spec.TimeField}
	if r.timeCanChange() { // On the time of insert a row ships once, however it changes later.
		layout.CountField = catalog.ModCountBeside(spec.TimeField)
	}
	keyColumns := []string{layout.IDField, layout.TimeField, layout.CountField}
	keyColumns = slices.DeleteFunc(keyColumns, func(name string) bool { return name == "" })
	r.keys = &tableapi.View{Layout: layout, Fields: strings.Join(keyColumns, ",")}

	fields := slices.Concat(spec.Fields, spec.Extra)
	if len(fields) > 0 && layout.CountField != "" && !slices.Contains(fields, layout.CountField) {
		fields = append(fields, layout.CountField)
		layout.DropCount = true
	}
	r.records = &tableapi.View{Layout: layout, Fields: strings.Join(fields, ","), DisplayValues: spec.DisplayValues}
	return r
}

// Spec returns what the reader reads.
func (r *Reader) Spec() Spec { return r.spec }

// PageRows is how many keys one request may ask for at present.
func (r *Reader) PageRows() int {
	rows, _ := r.sizer.limits(false)
	return rows
}

func (r *Reader) hasTime() bool       { return r.spec.TimeField != "" }
func (r *Reader) timeCanChange() bool { return r.hasTime() && r.spec.TimeField != catalog.CreatedOn }
func (r *Reader) now() int64          { return r.Clock().Now().Unix() }

// within is the condition for a range of the time column, if there is one.
func (r *Reader) within(times when.Range) string {
	if !r.hasTime() {
		return ""
	}
	return query.Between(r.spec.TimeField, times)
}

// get makes one request of the table.
func (r *Reader) get(ctx context.Context, q tableapi.Request) (*tableapi.Page, error) {
	q.Feed, q.Table, q.AllDomains = r.spec.Name, r.spec.Table, r.spec.AllDomains
	q.NoLink = q.NoLink || r.noLink.Load()
	page, err := r.client.Get(ctx, q)
	if tableapi.Is(err, tableapi.Unpaged) && !q.NoLink {
		r.noLink.Store(true)
		return r.get(ctx, q)
	}
	if err == nil {
		r.lastAnswer.Store(new(time.Now()))
		noteProgress(ctx)
	}
	if err == nil && !q.Aggregate {
		r.ends.note(page, q)
		if page.Total > q.Limit {
			r.counts.Store(wholeCounts)
		}
	}
	return page, err
}

// getRange is get for a request over the given seconds, from which the sizer learns.
func (r *Reader) getRange(ctx context.Context, q tableapi.Request, seconds int64) (*tableapi.Page, error) {
	page, err := r.get(ctx, q)
	if err == nil {
		r.sizer.grow(rowsCovered(page, q), seconds)
	} else if TookTooLong(err) && seconds > 0 {
		r.sizer.shrinkReach(seconds)
	}
	return page, err
}

// rowsCovered is how many rows a page has gone over, hidden ones included, as far as its headers tell.
func rowsCovered(page *tableapi.Page, q tableapi.Request) int {
	if page.HasNext {
		return q.Limit
	}
	return max(page.Received, min(q.Limit, page.Total-q.Offset))
}

// TookTooLong reports whether a request ran into the instance's time quota, or a gateway's.
func TookTooLong(err error) bool {
	return tableapi.Is(err, tableapi.Cut, tableapi.Cancelled) ||
		tableapi.FailureIn(err).Status == http.StatusGatewayTimeout
}

// Key is a row of which only the version and id have been read.
type Key struct {
	state.Version
	ID string
}

// KeyOf returns the key of one of a page's rows.
func KeyOf(page *tableapi.Page, row record.Row) Key { return Key{row.Version, string(page.ID(row))} }

// Span is a number of rows in a range of time.
type Span struct {
	when.Range
	Rows int
}

// RowsIn adds up the rows of spans.
func RowsIn(spans []Span) (rows int) {
	for _, s := range spans {
		rows += s.Rows
	}
	return rows
}
