package instance

import (
	"cmp"
	"slices"
	"sort"
	"time"
)

// search runs a query over a table. Terms on a column in which the table
// ascends are answered by bisection, and rows are visited only for the rest.
type search struct {
	query
	table table
	size  int
	sure  spans // rows that match whatever the other terms say
	maybe spans // rows that can match, the sure ones among them
}

func newSearch(t table, q query, now time.Time) *search {
	s := &search{query: q, table: t, size: t.prepare(now)}
	s.sure, s.maybe = s.narrow(nil), s.narrow(union(span{0, s.size}))
	return s
}

// narrow evaluates the query, taking terms that bisection cannot answer to
// match the rows in assumed.
func (s *search) narrow(assumed spans) spans {
	var found []span
	for _, b := range s.branches {
		rows := union(span{0, s.size})
		for _, c := range b {
			var either []span
			for _, t := range c {
				matching, ok := s.bisect(t)
				if !ok {
					matching = assumed
				}
				either = append(either, matching...)
			}
			rows = rows.intersect(union(either...))
		}
		found = append(found, rows...)
	}
	return union(found...)
}

func (s *search) bisect(t term) ([]span, bool) {
	if !s.table.ascends(t.column) {
		return nil, false
	}
	equal := func(operand string) span {
		order := func(i int) int { return compare(t.column, s.table.value(i, t.column), operand) }
		return span{
			sort.Search(s.size, func(i int) bool { return order(i) >= 0 }),
			sort.Search(s.size, func(i int) bool { return order(i) > 0 }),
		}
	}
	switch t.operator {
	case "=":
		return []span{equal(t.operand)}, true
	case ">":
		return []span{{equal(t.operand).hi, s.size}}, true
	case ">=":
		return []span{{max(equal("").hi, equal(t.operand).lo), s.size}}, true
	case "<":
		return []span{{equal("").hi, equal(t.operand).lo}}, true
	case "<=":
		return []span{{equal("").hi, equal(t.operand).hi}}, true
	case "IN":
		var found []span
		for item := range t.list {
			found = append(found, equal(item))
		}
		return found, true
	}
	return nil, false
}

func (s *search) count() int {
	n := s.sure.size()
	for i := range s.maybe.intersect(s.sure.complement(s.size)).positions(false) {
		if s.matches(s.table, i) {
			n++
		}
	}
	return n
}

// page returns a page before row ACLs. Rows that the order does not tell apart
// are shuffled by seed. With no order at all, the newest come first.
func (s *search) page(offset, limit int, seed uint64) []record {
	order := s.order
	if len(order) == 0 {
		order = []sortKey{{createdColumn, true}}
	}
	first := order[0]
	grouped := s.table.ascends(first.column)
	sorted := grouped && (first.column == idColumn || len(order) > 1 && order[1] == sortKey{idColumn, first.descending})

	var found []int
	for i := range s.maybe.positions(first.descending) {
		// Once the page is full, only a tie with its last row can still enter it.
		if grouped && len(found) >= offset+limit &&
			(sorted || s.table.value(i, first.column) != s.table.value(found[len(found)-1], first.column)) {
			break
		}
		if s.sure.contains(i) || s.matches(s.table, i) {
			found = append(found, i)
		}
	}
	if !sorted {
		s.sort(found, order, seed)
	}

	found = found[min(offset, len(found)):min(offset+limit, len(found))]
	page := make([]record, len(found))
	for k, i := range found {
		page[k] = s.table.at(i)
	}
	return page
}

func (s *search) sort(positions []int, order []sortKey, seed uint64) {
	type entry struct {
		position int
		keys     []string
	}
	entries := make([]entry, len(positions))
	for k, i := range positions {
		entries[k].position = i
		for _, key := range order {
			entries[k].keys = append(entries[k].keys, s.table.value(i, key.column))
		}
	}
	seed = scramble(seed)
	slices.SortFunc(entries, func(a, b entry) int {
		for k, key := range order {
			if c := compare(key.column, a.keys[k], b.keys[k]); c != 0 {
				if key.descending {
					return -c
				}
				return c
			}
		}
		return cmp.Compare(scramble(seed^uint64(a.position)), scramble(seed^uint64(b.position)))
	})
	for k, e := range entries {
		positions[k] = e.position
	}
}
