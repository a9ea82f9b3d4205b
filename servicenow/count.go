package servicenow

import "context"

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
