package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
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
	if err := r.divide(&p, s, sel); err != nil {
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
	} else if tableapi.TooHeavy(err) || tookTooLong(err) {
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
		r.sizer.restore()
	} else if !sel.Keys {
		r.sizer.weigh(len(page.Rows), page.Size())
	}
	return Piece{Page: page, Range: s.Range, Moved: moved, Oversized: oversized, limit: q.Limit}, nil
}

// findFirstRow returns, as a piece without rows, the part of a slice before its
// first visible row. Where counts cannot be believed, it is also what shows that
// a slice has ended: so it then looks past as many hidden rows as a page can hold.
func (r *Reader) findFirstRow(ctx context.Context, s Slice, sel Selection) (Piece, error) {
	q := tableapi.Request{Query: r.query(s, sel), View: r.keys, Limit: 1, Offset: s.offset, NoLink: true}
	if s.likelyEmpty {
		q.Limit = widestPage
	}
	page, err := r.getRange(ctx, q, s.Width())
	if err != nil {
		return Piece{}, err
	}
	sel.Keys = true
	if _, err := r.validatePage(page, s, sel); err != nil {
		page.Release()
		return Piece{}, err
	}

	coversHiddenRows, err := r.countsOnlyHiddenRows(ctx, page, s)
	if err != nil {
		page.Release()
		return Piece{}, err
	}

	silence := Piece{Page: page, Range: when.Range{From: s.From, To: s.From}}
	rest := s
	rest.likelyEmpty = false
	switch {
	case len(page.Rows) > 0 && page.Rows[0].At > s.From:
		silence.To = page.Rows[0].At
		silence.Rest = Whole(when.Range{From: silence.To, To: s.To})
	case coversHiddenRows:
		rest.offset, rest.likelyEmpty = s.offset+page.Total, true
		silence.Rest = []Slice{rest}
	case r.believedTotal(page) == 0, s.likelyEmpty && len(page.Rows) == 0 && max(page.Total, page.Received) < widestPage:
		silence.To = s.To
	default:
		silence.Rest = []Slice{rest}
	}
	page.Rows, page.Total = page.Rows[:0], 0
	return silence, nil
}

// countsOnlyHiddenRows reports whether a page that shows no row has a count of
// its own rows. The instance may have capped that page, so more may follow it.
func (r *Reader) countsOnlyHiddenRows(ctx context.Context, page *tableapi.Page, s Slice) (bool, error) {
	if !s.likelyEmpty || len(page.Rows) > 0 || page.Total <= 0 {
		return false, nil
	}
	areWhole, err := r.CountsAreWhole(ctx)
	return !areWhole, err
}

// nameRecord names the record that the instance cannot serve even on its own, if
// it can serve that record's keys.
func (r *Reader) nameRecord(ctx context.Context, q tableapi.Request, err error) error {
	key, _, _ := r.findKey(ctx, q, 0)
	if key == nil {
		return err
	}
	return fmt.Errorf("%w, even for the one record %q of %s (leave its large columns out of fields, or pass it with lc_adapter state set)",
		err, key.ID, query.Stamp(key.At))
}

// Query returns the query by which a range is read.
func (r *Reader) Query(times when.Range) string {
	return r.query(Slice{Range: times}, Selection{Sorted: r.HasOwnOrder()})
}

func (r *Reader) query(s Slice, sel Selection) string {
	after := ""
	if s.after != "" {
		after = r.spec.IDField + ">" + s.after
	}
	firstOrder := ""
	switch {
	case r.hasTime():
		firstOrder = "ORDERBY" + r.spec.TimeField
	case sel.Sorted && r.spec.Descending:
		firstOrder = "ORDERBYDESC" + cmp.Or(r.spec.SortBy, r.spec.IDField)
	case sel.Sorted:
		firstOrder = "ORDERBY" + r.spec.SortBy
	}
	return query.Join(r.spec.Filter.And(r.within(s.Range), after, sel.Condition), firstOrder, "ORDERBY"+r.spec.IDField)
}

// HasOwnOrder reports whether the Spec asks for some order other than that of the
// ids. Such an order cannot be sought in: references sort by label but compare by id.
func (r *Reader) HasOwnOrder() bool {
	return r.spec.Descending || r.spec.SortBy != "" && r.spec.SortBy != r.spec.IDField
}
