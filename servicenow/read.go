package servicenow

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
)

// slice is a part of a feed's rows, in order of time and id.
type slice struct {
	from, to int64 // Unix seconds, half-open

	// A slice may also start part-way, in which case it cannot be cut. Seeking
	// by id is safe from deletes, which shift offsets; an offset is only for
	// getting past a page that shows no row to seek from.
	after  string // an id in the one second that the slice covers
	offset int
	total  int // the instance's count when the offset was chosen
}

func (s slice) partial() bool { return s.after != "" || s.offset > 0 }

// selection is what to read from a slice.
type selection struct {
	view      *view
	condition string // besides the feed's filter
}

// piece is the first part of a slice, read, and the slices that remain of it.
type piece struct {
	*page
	from, to  int64 // every row from the slice's start up to this second has been read
	rest      []slice
	limit     int
	hidden    int  // rows that ACLs withheld; an estimate unless rest is empty
	oversized bool // the one row is too large to read, and has only its id and time
}

// reader makes the requests of one feed.
type reader struct {
	client  *client
	feed    Feed
	filter  filter
	sizer   *sizer
	records *view // whole records
	keys    *view // just enough to tell their versions
	noLink  atomic.Bool
	proven  atomic.Bool // some row has had the time and id columns
	byID    bool        // read a sorted snapshot in order of id, for the time being
}

func newReader(c *client, f Feed) *reader {
	r := &reader{client: c, feed: f, sizer: newSizer(f)}
	r.filter, _ = parseFilter(f.Query) // Validate has parsed it, and packed the constants.
	r.keys = &view{fields: f.IDField, idField: f.IDField}
	if !f.Snapshot {
		r.keys.timeField = f.TimestampField
		r.keys.fields += "," + f.TimestampField
		// On the time of insert a row ships once, however it changes later.
		if f.TimestampField != createdOn {
			r.keys.countField = modCountBeside(f.TimestampField)
			r.keys.fields += "," + r.keys.countField
		}
	}
	r.records = new(*r.keys)
	r.records.fields, r.records.displayValues = f.Fields, f.DisplayValue == "all"
	r.records.constants, _ = packFields(f.AddFields)
	if count := r.keys.countField; f.Fields != "" && count != "" && !slices.Contains(f.columns(), count) {
		r.records.fields, r.records.dropCount = f.Fields+","+count, true
	}
	return r
}

// modCountBeside follows the prefix that a database view gives its columns, as in inc_sys_updated_on.
func modCountBeside(timeField string) string {
	if prefix, ok := strings.CutSuffix(timeField, "sys_updated_on"); ok {
		return prefix + modCount
	}
	return modCount
}

// get makes a request of the feed's table over a range of the given seconds.
func (r *reader) get(ctx context.Context, q request, seconds int64) (*page, error) {
	q.feed, q.table, q.allDomains = r.feed.Name, r.feed.Table, r.feed.QueryNoDomain
	q.noLink = q.noLink || r.noLink.Load()
	p, err := r.client.get(ctx, q)
	switch {
	case is(err, unpaged) && !q.noLink:
		r.noLink.Store(true)
		return r.get(ctx, q, seconds)
	case is(err, cut, cancelled) && seconds > 0:
		r.sizer.shrinkReach(seconds)
	case err == nil:
		r.sizer.grow()
	}
	return p, err
}

// read reads the first page of a slice.
func (r *reader) read(ctx context.Context, s slice, sel selection) (piece, error) {
	limit, _ := r.sizer.limits(sel.view == r.records)
	q := request{query: r.query(s, sel.condition), view: sel.view, limit: limit, offset: s.offset}
	p, err := r.get(ctx, q, s.to-s.from)
	tooLarge := limit == 1 && is(err, oversized)
	if tooLarge {
		q.view = r.keys
		p, err = r.get(ctx, q, s.to-s.from)
	} else if tooHeavy(err) {
		if r.sizer.shrinkRows(limit, err); limit == 1 && sel.view == r.records {
			err = r.blame(ctx, q, err)
		}
	}
	if err != nil {
		return piece{}, err
	}
	if err := r.vet(p, s, q.view == r.records); err != nil {
		p.release()
		return piece{}, err
	}
	if tooLarge {
		r.sizer.restore()
	} else if sel.view == r.records {
		r.sizer.weigh(p)
	}
	out := piece{page: p, from: s.from, to: s.to, limit: limit, oversized: tooLarge}
	if r.divide(&out, s); len(out.rest) > 0 {
		out.to = out.rest[0].from
	}
	return out, nil
}

// blame names the record that the instance cannot serve even on its own, if it
// can serve that record's keys.
func (r *reader) blame(ctx context.Context, q request, err error) error {
	if record, _, _ := r.sight(ctx, q, 0); record != nil {
		return fmt.Errorf("%w, even for the one record %q of %s (leave its large columns out of fields, or pass it with lc_adapter state set)",
			err, record.id, stamp(record.At))
	}
	return err
}

// scout returns, as a piece without rows, the part of a slice before its first row.
func (r *reader) scout(ctx context.Context, s slice, sel selection) (piece, error) {
	p, err := r.get(ctx, request{query: r.query(s, sel.condition), view: r.keys, limit: 1, noLink: true}, s.to-s.from)
	if err != nil {
		return piece{}, err
	}
	if err := r.vet(p, s, false); err != nil {
		p.release()
		return piece{}, err
	}
	silence := piece{page: p, from: s.from, to: s.from} // as far as a hidden row shows
	if len(p.rows) > 0 {
		silence.to = p.rows[0].At
	} else if p.total == 0 {
		silence.to = s.to
	}
	if p.rows, p.total = p.rows[:0], 0; silence.to < s.to {
		silence.rest = []slice{{from: silence.to, to: s.to}}
	}
	return silence, nil
}

func (r *reader) query(s slice, condition string) string {
	id, after := r.feed.IDField, ""
	if s.after != "" {
		after = id + ">" + s.after
	}
	switch order := "ORDERBY" + id; {
	case !r.feed.Snapshot:
		time := r.feed.TimestampField
		return joinTerms(r.filter.and(between(time, s.from, s.to), after, condition), "ORDERBY"+time, order)
	case r.sorted():
		return joinTerms(r.filter.and(condition), r.sortTerm(), order)
	default:
		return joinTerms(r.filter.and(after, condition), order)
	}
}

// divide works out what remains of a slice after its first page. ACLs apply
// after the limit, so the number of rows in a page says nothing about that.
func (r *reader) divide(p *piece, s slice) {
	if fall := s.total - p.total; s.offset > 0 && p.total != unknown && fall > 0 {
		// Rows were deleted, perhaps ahead of the offset, which would then be too far.
		s.offset, s.total = max(0, s.offset-fall), p.total
		p.rows, p.rest = p.rows[:0], []slice{s}
		return
	}
	step := p.limit
	if p.nextAt > s.offset { // The instance may have a lower limit of its own.
		step = min(step, p.nextAt-s.offset)
	}
	more := p.next || p.trimmed || p.total > s.offset+step
	if p.received > 0 && (p.total == unknown || r.noLink.Load() && p.total > s.offset+p.received) {
		more = true // Nothing shows that this page is the last.
	}
	if p.total != unknown {
		p.hidden = max(0, min(step, p.total-s.offset)-p.received)
	}
	if !p.trimmed {
		p.hidden += p.received - len(p.rows) // those with no readable column
	}
	if !more {
		return
	}

	if keep, rest := r.seek(p.page, s); rest != nil {
		p.rows, p.rest = p.rows[:keep], rest
		return
	}
	if p.trimmed {
		step = len(p.rows)
	}
	s.offset, s.total = s.offset+step, p.total
	p.rest = []slice{s}
}

// seek picks the point in a page from which to go on, and returns how many rows
// lie before it and the slices after it; or no slices if there is no such point.
func (r *reader) seek(p *page, s slice) (keep int, rest []slice) {
	n := len(p.rows)
	if n == 0 || r.sorted() {
		return 0, nil
	}
	last := p.rows[n-1].At
	first := slices.IndexFunc(p.rows, func(r row) bool { return r.At == last })
	// Reading a few rows twice is cheaper than a request for the rest of their second.
	if first == 0 || (n-first)*10 > n {
		for i := n - 1; i >= first; i-- {
			if id := p.id(p.rows[i]); safeID.Match(id) && (p.rows[i].hasTime || r.feed.Snapshot) {
				rest = []slice{{from: last, to: last + 1, after: string(id)}}
				if last+1 < s.to {
					rest = append(rest, slice{from: last + 1, to: s.to})
				}
				return i + 1, rest
			}
		}
	}
	if last > s.from {
		return first, []slice{{from: last, to: s.to}}
	}
	return 0, nil
}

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

// census is the instance's count of a range, and its newest row.
type census struct {
	total  int  // or unknown
	newest *row // nil if there is none, or ACLs hide it
}

// count counts the feed's rows in a range, hidden ones included.
func (r *reader) count(ctx context.Context, from, to int64) (c census, err error) {
	time := r.feed.TimestampField
	for from < to {
		_, reach := r.sizer.limits(false)
		s := slice{from: max(from, to-reach), to: to}
		query := joinTerms(r.filter.and(between(time, s.from, s.to)), "ORDERBYDESC"+time)
		p, err := r.get(ctx, request{query: query, view: r.keys, limit: 1, noLink: true}, s.to-s.from)
		if err != nil {
			return c, err
		}
		p.rows = p.rows[:min(1, len(p.rows))]
		if err = r.vet(p, s, false); c.total == 0 && len(p.rows) > 0 && p.rows[0].hasTime && p.rows[0].hasID() {
			c.newest = new(p.rows[0])
		}
		total := p.total
		p.release()
		if err != nil || total == unknown {
			return census{total: unknown}, err
		}
		c.total, to = c.total+total, s.from
	}
	return c, nil
}
