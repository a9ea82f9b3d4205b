package reader

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// ErrColumn marks the faults of a time or id column, which need a person.
var ErrColumn = errors.New("the feed holds its position")

// validatePage makes sure that the instance did as it was asked. It drops without
// a word any condition or order that it cannot use, or that the account may not.
// Rows that moved while the page was served are taken out of it, and returned.
func (r *Reader) validatePage(page *tableapi.Page, s Slice, sel Selection) (moved []record.Row, err error) {
	if r.timeCanChange() {
		moved = r.takeMoved(page, s)
	}
	var hasTime, hasID bool
	at, before := s.From, []byte(cmp.Or(s.after, s.first))
	for i := range page.Rows {
		row := &page.Rows[i]
		switch {
		case !row.HasTime:
			row.At = at // It lies at or after the row before it.
		case !s.Contains(row.At):
			return nil, r.outsideRange(s.Range, row.At)
		case row.At < at:
			return nil, r.unordered(r.spec.TimeField)
		case row.At > at:
			at, before = row.At, nil
		}
		// Only for the usual ids is the database's order known to be that of bytes.
		id, isPlaced := page.ID(*row), row.HasTime || !r.hasTime()
		descends := isPlaced && !sel.Sorted && bytes.Compare(id, before) < 0 &&
			sysid.HasShape(id) && sysid.HasShape(before)
		if descends || (s.after != "" && string(id) == s.after) {
			return nil, r.unordered(r.spec.IDField)
		}
		if i > 0 && r.spec.IDField != catalog.ID && row.HasID() && row.Version == page.Rows[i-1].Version {
			return nil, fmt.Errorf("two rows of %s have the same %s, and one would be taken for a repeat, so %w: "+
				"set id_field to a column that is unique",
				r.spec.Table, r.spec.IDField, ErrColumn)
		}
		before = nil
		if isPlaced {
			before = id
		}
		hasTime, hasID = hasTime || isPlaced, hasID || row.HasID()
	}
	switch {
	case (hasTime && hasID) || len(moved) > 0:
		r.hasKeys.Store(true)
	case sel.Keys || page.Received == 0 || (len(page.Rows) == 0 && r.hasKeys.Load()):
		// Rows that come as {} count as hidden.
	case !hasTime && r.hasTime():
		return nil, r.Lacks("timestamp_field", r.spec.TimeField)
	case !hasID:
		return nil, r.Lacks("id_field", r.spec.IDField)
	}
	return moved, nil
}

// isRecent reports whether a row could have got its time while a request ran.
func (r *Reader) isRecent(at int64) bool { return r.Clock().IsRecent(at, 5*time.Minute) }

// takeMoved takes out the rows that were updated while the page was served. The
// instance picks a page's ids before it loads their rows, so such a row comes in
// its old place with its new time.
func (r *Reader) takeMoved(page *tableapi.Page, s Slice) (moved []record.Row) {
	var beyond, early []int
	next := int64(math.MaxInt64) // the time of the next row that is in its place
	for i, row := range slices.Backward(page.Rows) {
		switch {
		case !row.HasTime:
		case row.At >= s.To && r.isRecent(row.At):
			beyond = append(beyond, i)
		case row.At > next && r.isRecent(row.At):
			early = append(early, i)
		default:
			next = row.At
		}
	}
	if len(early) > 1+len(page.Rows)/10 { // So many show that the order was ignored.
		return nil
	}
	for _, i := range slices.Concat(beyond, early) {
		page.Rows[i].Moved = true
		moved = append(moved, page.Rows[i])
	}
	page.Rows = slices.DeleteFunc(page.Rows, func(row record.Row) bool { return row.Moved })
	return moved
}

// Lacks is the error for rows that come without the column which a key names.
func (r *Reader) Lacks(key, column string) error {
	return fmt.Errorf("rows of %s come without a usable %s, so %w: check the spelling and type of %s, "+
		"and that no field ACL hides that column",
		r.spec.Table, column, ErrColumn, key)
}

// StrayRow is the error for a row that came although it lies outside the range that was asked for.
type StrayRow struct {
	error
	Asked when.Range
	At    int64
}

func (s StrayRow) Unwrap() error { return s.error }

// WasPassedOver reports whether the row may belong to a range that was read just before, in another zone.
func (s StrayRow) WasPassedOver() bool {
	return s.Asked.From-furthestZone <= s.At && s.At < s.Asked.From
}

func (r *Reader) outsideRange(asked when.Range, got int64) error {
	evidence := fmt.Sprintf("asked for rows from %s up to %s, and got one of %s",
		query.Stamp(asked.From), query.Stamp(asked.To), query.Stamp(got))
	return StrayRow{r.misread(evidence), asked, got}
}

func (r *Reader) misread(evidence string) error {
	return fmt.Errorf("the instance ignores or misreads ranges on %s (%s), so %w: "+
		"set the account's time zone to UTC, and %s",
		r.spec.TimeField, evidence, ErrColumn, GrantRanges(r.spec.Table, r.spec.TimeField))
}

func (r *Reader) unordered(column string) error {
	return fmt.Errorf("the instance ignores the order or a range on %s, so %w: %s",
		column, ErrColumn, GrantRanges(r.spec.Table, column))
}
