package servicenow

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
)

var hexID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// vet makes sure that the instance did as it was asked. It drops without a word
// any condition or order that it cannot use, or that the account may not.
func (r *reader) vet(p *page, s slice, records bool) error {
	timeField, idField := r.feed.TimestampField, r.feed.IDField
	var hasTime, hasID bool
	at, before := s.from, []byte(s.after)
	for i := range p.rows {
		row := &p.rows[i]
		switch {
		case !row.hasTime:
			row.At = at // It lies at or after the row before it.
		case row.At < s.from || row.At >= s.to:
			return r.misread(fmt.Sprintf("asked for rows from %s up to %s, and got one of %s", stamp(s.from), stamp(s.to), stamp(row.At)))
		case row.At < at:
			return r.unordered(timeField)
		case row.At > at:
			at, before = row.At, nil
		}
		// Only for the usual ids is the database's order known to be that of bytes.
		id := p.id(*row)
		if s.after != "" && string(id) == s.after || !r.sorted() && row.hasTime && bytes.Compare(id, before) < 0 && hexID.Match(id) && hexID.Match(before) {
			return r.unordered(idField)
		}
		if i > 0 && idField != "sys_id" && row.hasID() && row.Version == p.rows[i-1].Version {
			return fmt.Errorf("two rows of %s have the same %s, and one would be taken for a repeat, so %w: set id_field to a column that is unique",
				r.feed.Table, idField, errColumn)
		}
		if before = nil; row.hasTime {
			before = id
		}
		hasTime, hasID = hasTime || row.hasTime || r.feed.Snapshot, hasID || row.hasID()
	}
	switch {
	case hasTime && hasID:
		r.proven.Store(true)
	case !records || p.received == 0 || len(p.rows) == 0 && r.proven.Load(): // Rows that come as {} count as hidden.
	case !hasTime && !r.feed.Snapshot:
		return r.lacks("timestamp_field", timeField)
	case !hasID:
		return r.lacks("id_field", idField)
	}
	return nil
}

// errColumn marks the faults of a time or id column, which need a person.
var errColumn = errors.New("the feed holds its position")

func (r *reader) lacks(key, column string) error {
	return fmt.Errorf("rows of %s come without a usable %s, so %w: check the spelling and type of %s, and that no field ACL hides that column",
		r.feed.Table, column, errColumn, key)
}

func (r *reader) misread(evidence string) error {
	return fmt.Errorf("the instance ignores or misreads ranges on %s (%s), so %w: set the account's time zone to UTC, and grant it query_range on that column",
		r.feed.TimestampField, evidence, errColumn)
}

func (r *reader) unordered(column string) error {
	return fmt.Errorf("the instance ignores the order or a range on %s, so %w: grant the account query_range on %s.%s",
		column, errColumn, r.feed.Table, column)
}
