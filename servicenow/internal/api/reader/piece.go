package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// widestPage is the Table API's own default limit.
const widestPage = 10_000

// Piece is the first part of a slice, read, and the slices that remain of it.
// Every row from the slice's start up to To has been read; Rows may also hold
// some of the second To.
type Piece struct {
	*tableapi.Page
	when.Range
	Rest []Slice
	// Moved are rows that were updated while the page was served. They came in
	// their old place with their new time, which may lie outside the range.
	Moved     []record.Row
	Oversized bool // the one row is too large to read, and has only its id and time
	// Doubtful is the time in which a row may have been skipped. It is empty unless the page was
	// read at an offset, with no count to show that no delete had shifted the rows.
	Doubtful when.Range

	unproven bool // a run of hidden rows may have concealed some rows of the slice

	limit  int
	hidden int // rows that ACLs withheld; an estimate unless Rest is empty
}

// limits returns the most rows and seconds for one request.
func (r *Reader) limits(sel Selection) (rows int, reach int64) {
	rows, reach = r.sizer.limits(!sel.Keys)
	if sel.Wide {
		rows = max(rows, min(10*rows, widestPage))
	}
	return rows, reach
}

// readPiece reads the first page of a slice.
func (r *Reader) readPiece(ctx context.Context, s Slice, sel Selection) (Piece, error) {
	p, err := r.readPage(ctx, s, sel)
	if errors.Is(err, ErrColumn) && r.timeCanChange() { // Rows that changed under the page may be the cause.
		p, err = r.readPage(ctx, s, sel)
	}
	if err != nil {
		return Piece{}, err
	}
	if p.Received == 0 && r.mayBeCapped(&p, s) {
		err = r.probeEnds(ctx, s, sel)
	} else if p.limit > 1 && r.believedTotal(p.Page) == p.limit && !p.HasNext && !r.isLastPage(&p) && !r.noLink.Load() {
		err = r.renewLinks(ctx, s, sel)
	}
	if err == nil {
		err = r.divide(&p, s, sel)
	}
	if err != nil {
		p.Release()
		return Piece{}, err
	}
	if len(p.Rest) > 0 {
		p.To = p.Rest[0].From
	}
	return p, nil
}

func (r *Reader) readPage(ctx context.Context, s Slice, sel Selection) (Piece, error) {
	usualLimit, _ := r.sizer.limits(!sel.Keys)
	q := tableapi.Request{Query: r.query(s, sel), View: r.records, Offset: s.offset}
	q.Limit, _ = r.limits(sel)
	if s.inOnePage {
		q.Limit = widestPage
	}
	if sel.Keys {
		q.View = r.keys
	}
	page, err := r.getRange(ctx, q, s.Width())
	// Ask again at once: by the next poll, other requests may have let the page grow back.
	for tableapi.Is(err, tableapi.Oversized) && q.Limit > 1 && !sel.Keys && !s.inOnePage {
		failure := tableapi.FailureIn(err)
		r.sizer.shrinkRows(usualLimit, failure)
		q.Limit = max(1, min(q.Limit/2, failure.Rows))
		page, err = r.getRange(ctx, q, s.Width())
	}
	isAlone := q.Limit == 1 && !sel.Keys
	oversized := isAlone && tableapi.Is(err, tableapi.Oversized)
	if oversized {
		q.View, sel.Keys = r.keys, true
		page, err = r.getRange(ctx, q, s.Width())
	} else if tableapi.TooHeavy(err) || TookTooLong(err) {
		r.sizer.shrinkRows(usualLimit, tableapi.FailureIn(err))
		if isAlone {
			err = r.nameRecord(ctx, q, err)
		}
	}
	if err != nil {
		return Piece{}, err
	}
	moved, err := r.validatePage(page, s, sel)
	if err != nil {
		page.Release()
		return Piece{}, err
	}
	r.sizer.relax()
	if oversized {
		r.sizer.rows.Reset()
	} else if !sel.Keys {
		r.sizer.weigh(len(page.Rows), page.Size())
	}
	return Piece{Page: page, Range: s.Range, Moved: moved, Oversized: oversized, limit: q.Limit}, nil
}

// findFirstRow returns, as a piece without rows, the part of a slice before its first visible row.
func (r *Reader) findFirstRow(ctx context.Context, s Slice, sel Selection) (Piece, error) {
	// A count would cover all the rest of a backlog.
	page, err := r.firstKeys(ctx, s, sel, tableapi.Request{Limit: 1, NoCount: true})
	if err == nil && page.Received == 0 {
		page.Release()
		page, err = r.firstKeys(ctx, s, sel, tableapi.Request{Limit: 1})
	}
	if err != nil {
		return Piece{}, err
	}
	isEmpty := page.Received == 0 && r.believedTotal(page) == 0
	silence := silenceBefore(page, s)
	if isEmpty {
		silence.To, silence.Rest = s.To, nil
	}
	return silence, nil
}

// firstKeys returns the page of keys with which a slice begins.
func (r *Reader) firstKeys(ctx context.Context, s Slice, sel Selection, q tableapi.Request) (*tableapi.Page, error) {
	q.Query, q.View, q.Offset = r.query(s, sel), r.keys, s.offset
	page, err := r.getRange(ctx, q, s.Width())
	if err != nil {
		return nil, err
	}
	sel.Keys = true
	if _, err := r.validatePage(page, s, sel); err != nil {
		page.Release()
		return nil, err
	}
	return page, nil
}

// silenceBefore returns the piece that ends at a page's first row, or that is
// empty if the page does not show where that is. The rest is to be read as usual.
func silenceBefore(page *tableapi.Page, s Slice) Piece {
	s.likelyEmpty = false
	silence := Piece{Page: page, Range: when.Range{From: s.From, To: s.From}, Rest: []Slice{s}}
	if len(page.Rows) > 0 && page.Rows[0].At > s.From {
		silence.To = page.Rows[0].At
		silence.Rest = Whole(when.Range{From: silence.To, To: s.To})
	}
	page.Rows, page.Total = page.Rows[:0], 0
	return silence
}

// nameRecord names the record that the instance cannot serve even on its own, if
// it can serve that record's keys.
func (r *Reader) nameRecord(ctx context.Context, q tableapi.Request, err error) error {
	key, _, _ := r.findKey(ctx, q, 0)
	if key == nil {
		return err
	}
	return fmt.Errorf("%w, even for the one record %q of %s (leave its large columns out of fields, "+
		"or pass it with lc_adapter state set)",
		err, key.ID, query.Stamp(key.At))
}

// Query returns the query by which a range is read.
func (r *Reader) Query(times when.Range) string {
	return r.query(Slice{Range: times}, Selection{Sorted: r.HasOwnOrder()})
}

// conditions select a slice's rows among those of the filter.
func (r *Reader) conditions(s Slice, sel Selection) []string {
	ids := ""
	switch {
	case s.after != "":
		ids = r.spec.IDField + ">" + s.after
	case s.first != "":
		ids = r.spec.IDField + ">=" + s.first
	}
	return []string{r.within(s.Range), ids, sel.Condition}
}

func (r *Reader) query(s Slice, sel Selection) string {
	firstOrder := ""
	switch {
	case r.hasTime():
		firstOrder = "ORDERBY" + r.spec.TimeField
	case sel.Sorted && r.spec.Descending:
		firstOrder = "ORDERBYDESC" + cmp.Or(r.spec.SortBy, r.spec.IDField)
	case sel.Sorted:
		firstOrder = "ORDERBY" + r.spec.SortBy
	}
	return query.Join(r.spec.Filter.And(r.conditions(s, sel)...), firstOrder, "ORDERBY"+r.spec.IDField)
}

// HasOwnOrder reports whether the Spec asks for some order other than that of the
// ids. Such an order cannot be sought in: references sort by label but compare by id.
func (r *Reader) HasOwnOrder() bool {
	return r.spec.Descending || (r.spec.SortBy != "" && r.spec.SortBy != r.spec.IDField)
}
