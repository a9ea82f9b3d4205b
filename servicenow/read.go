package servicenow

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
)

// selection is what to read from a slice.
type selection struct {
	view      *view
	condition string // besides the feed's filter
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

// blame names the record that the instance cannot serve even on its own, if it
// can serve that record's keys.
func (r *reader) blame(ctx context.Context, q request, err error) error {
	if record, _, _ := r.sight(ctx, q, 0); record != nil {
		return fmt.Errorf("%w, even for the one record %q of %s (leave its large columns out of fields, or pass it with lc_adapter state set)",
			err, record.id, stamp(record.At))
	}
	return err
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
