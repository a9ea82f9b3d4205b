package servicenow

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"
)

// excerpt is a few rows of a table, as text.
type excerpt struct {
	rows  []map[string]string
	total int
	took  time.Duration
}

func (e excerpt) has(column string) bool {
	return slices.ContainsFunc(e.rows, func(row map[string]string) bool { _, ok := row[column]; return ok })
}

func (r *reader) excerpt(ctx context.Context, q request, columns ...string) (excerpt, error) {
	q.view, q.noLink = &view{fields: strings.Join(columns, ",")}, true
	began := time.Now()
	p, err := r.get(ctx, q, 0)
	if err != nil {
		return excerpt{}, err
	}
	defer p.release()
	e := excerpt{total: p.total, took: time.Since(began), rows: make([]map[string]string, p.received)}
	for i, row := range p.rows {
		e.rows[i] = map[string]string{}
		n, pairs, _ := msgp.ReadMapHeaderBytes(p.record(row)) // The transcoder wrote it.
		for range n {
			name, value, _ := msgp.ReadStringBytes(pairs)
			e.rows[i][name] = string(rawText(value))
			pairs, _ = msgp.Skip(value)
		}
	}
	return e, nil
}

// peek returns some columns of a few rows, whatever the feed's filter. It names
// no column in its query but the one that every table has.
func (r *reader) peek(ctx context.Context, columns ...string) (excerpt, error) {
	q := request{limit: 5, noCount: true}
	if now := r.client.clock.now().Unix(); mayRotate(r.feed.Table) {
		q.query = between(createdOn, now-day/2, now+day/2)
	}
	return r.excerpt(ctx, q, columns...)
}
