package bench

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// largeQuery is an encoded query. A row matches if, in some branch, each clause has a condition that holds.
type largeQuery struct {
	branches [][]clause
	order    []sortKey
}

type clause []condition

type sortKey struct {
	column       string
	isDescending bool
}

type condition struct {
	column, operator, operand string
	list                      map[string]bool // of =, !=, IN and NOT IN
	rows                      []bool          // of a reference's target: those that the list names
}

var conditionForm = regexp.MustCompile(`^([a-z0-9_.]+)(!=|>=|<=|=|>|<|ISEMPTY|ISNOTEMPTY|IN|NOT IN|STARTSWITH|LIKE)(.*)$`)

// parse refuses what it does not know, where an instance would drop it, so that no figure rests on an ignored condition.
func (t *largeTable) parse(encoded string) (largeQuery, error) {
	q := largeQuery{branches: [][]clause{nil}}
	for part := range strings.SplitSeq(encoded, "^") {
		if column, isOrder := strings.CutPrefix(part, "ORDERBY"); isOrder {
			column, isDescending := strings.CutPrefix(column, "DESC")
			if !t.has(column) {
				return q, fmt.Errorf("cannot sort by %q", column)
			}
			q.order = append(q.order, sortKey{column, isDescending})
			continue
		}
		if part == "" {
			continue
		}
		part, isNewBranch := strings.CutPrefix(part, "NQ")
		if isNewBranch {
			q.branches = append(q.branches, nil)
		}
		branch := &q.branches[len(q.branches)-1]
		part, isAlternative := strings.CutPrefix(part, "OR")
		if !isAlternative || len(*branch) == 0 {
			*branch = append(*branch, nil)
		}
		c, err := t.parseCondition(part)
		if err != nil {
			return q, err
		}
		last := &(*branch)[len(*branch)-1]
		*last = append(*last, c)
	}
	q.order = append(q.order, sortKey{column: idColumn})
	return q, nil
}

func (t *largeTable) parseCondition(text string) (condition, error) {
	parts := conditionForm.FindStringSubmatch(text)
	if parts == nil || !t.has(parts[1]) || strings.HasPrefix(parts[3], "javascript:") {
		return condition{}, fmt.Errorf("cannot evaluate %q", text)
	}
	c := condition{column: parts[1], operator: parts[2], operand: strings.ToLower(parts[3])}
	switch c.operator {
	case "=", "!=":
		c.list = map[string]bool{c.operand: true}
	case "IN", "NOT IN":
		c.list = map[string]bool{}
		for item := range strings.SplitSeq(c.operand, ",") {
			c.list[item] = true
		}
	}
	if ref, isReference := t.references[c.column]; isReference && c.isMembership() {
		c.rows = make([]bool, ref.target.rows)
		for id := range c.list {
			if i := ref.target.numberOf(id); i != noRow {
				c.rows[i] = true
			}
		}
	}
	return c, nil
}

func (c *condition) isMembership() bool {
	return c.operand != "" && (c.operator == "=" || c.operator == "IN")
}

func (c *condition) holds(value string) bool {
	if value == "" { // As in SQL, it is in no range and differs from no value.
		return c.operator == "ISEMPTY" || c.operator == "=" && c.operand == ""
	}
	value = strings.ToLower(value)
	switch c.operator {
	case "=":
		return value == c.operand
	case "!=":
		return value != c.operand
	case "IN":
		return c.list[value]
	case "NOT IN":
		return !c.list[value]
	case ">":
		return value > c.operand
	case ">=":
		return value >= c.operand
	case "<":
		return value < c.operand
	case "<=":
		return value <= c.operand
	case "STARTSWITH":
		return strings.HasPrefix(value, c.operand)
	case "LIKE":
		return strings.Contains(value, c.operand)
	}
	return c.operator == "ISNOTEMPTY"
}

// test returns a condition as a test of a computed row. It builds no id or time if it can do without.
func (t *largeTable) test(c condition) func(i int) bool {
	isRange := strings.ContainsAny(c.operator, "<>")
	switch text := t.texts[c.column]; {
	case c.rows != nil:
		row := t.references[c.column].row
		return func(i int) bool { target := row(i); return target != noRow && c.rows[target] }
	case isRange && c.column == idColumn:
		from, to := t.positions(t.id, c)
		return func(i int) bool { return from <= i && i < to }
	case isRange && isTimeColumn(c.column):
		from, to := t.positions(t.stampOfRank, c)
		return func(i int) bool { rank := i * rankStride % t.rows; return from <= rank && rank < to }
	case text != nil:
		return func(i int) bool { return c.holds(text(i)) }
	}
	return func(i int) bool { return c.holds(t.value(largeRow{number: i}, c.column)) }
}

func isTimeColumn(column string) bool { return column == createdColumn || column == updatedColumn }

// matcher returns the whole query as a test of a row, given how to test a condition.
func matcher[Row any](q largeQuery, test func(condition) func(Row) bool) func(Row) bool {
	join := func(tests []func(Row) bool, decisive bool) func(Row) bool {
		if len(tests) == 1 {
			return tests[0]
		}
		return func(row Row) bool {
			for _, holds := range tests {
				if holds(row) == decisive {
					return decisive
				}
			}
			return !decisive
		}
	}
	var branches []func(Row) bool
	for _, branch := range q.branches {
		var clauses []func(Row) bool
		for _, alternatives := range branch {
			var conditions []func(Row) bool
			for _, c := range alternatives {
				conditions = append(conditions, test(c))
			}
			clauses = append(clauses, join(conditions, true))
		}
		branches = append(branches, join(clauses, false))
	}
	return join(branches, true)
}

// bounds returns the numbers, or the ranks, outside which no computed row matches.
func (t *largeTable) bounds(q largeQuery, byRank bool) (from, to int) {
	valueAt := t.id
	if byRank {
		valueAt = t.stampOfRank
	}
	from = t.rows
	for _, branch := range q.branches {
		least, beyond := 0, t.rows
		for _, alternatives := range branch {
			if c := alternatives[0]; len(alternatives) == 1 && (byRank && isTimeColumn(c.column) || !byRank && c.column == idColumn) {
				a, b := t.positions(valueAt, c)
				least, beyond = max(least, a), min(beyond, b)
			}
		}
		if least < beyond {
			from, to = min(from, least), max(to, beyond)
		}
	}
	return from, max(from, to)
}

// candidates gives the numbers of the computed rows that may match, and says whether they come in the query's order.
func (t *largeTable) candidates(q largeQuery) (numbers iter.Seq[int], areSorted bool) {
	for _, alternatives := range q.branches[0] {
		if c := alternatives[0]; len(q.branches) == 1 && len(alternatives) == 1 && c.column == idColumn && c.isMembership() {
			named := map[int]bool{}
			for id := range c.list {
				named[t.slot(id)] = true
			}
			return maps.Keys(named), false
		}
	}
	const fewRows = 10_000 // that are cheaper to sort than to find in order
	key := q.order[0]
	from, to := t.bounds(q, false)
	fromRank, toRank := t.bounds(q, true)
	byRank := isTimeColumn(key.column)
	if min(to-from, toRank-fromRank) <= fewRows && to-from != toRank-fromRank {
		byRank = toRank-fromRank < to-from
	}
	if byRank {
		from, to = fromRank, toRank
	}
	return func(yield func(int) bool) {
		for n := range to - from {
			i := from + n
			if key.isDescending {
				i = to - 1 - n
			}
			if byRank {
				i = t.numberOfRank(i)
			}
			if !yield(i) {
				return
			}
		}
	}, byRank && isTimeColumn(key.column) || !byRank && key.column == idColumn
}

// search returns a page of the matching rows. Its total is of all of them only if counts is set.
func (t *largeTable) search(q largeQuery, offset, limit int, counts bool) (page []largeRow, total int) {
	matches, matchesAll := matcher(q, t.test), len(q.branches[0]) == 0
	numbers, areSorted := t.candidates(q)
	for i := range numbers {
		if !matches(i) || t.replaced[i] {
			continue
		}
		if total++; !areSorted || len(page) < offset+limit {
			page = append(page, largeRow{number: i})
		} else if matchesAll || !counts {
			break
		}
	}
	if matchesAll {
		total = t.rows - len(t.replaced)
	}

	matchesStored := matcher(q, func(c condition) func(largeRow) bool {
		return func(row largeRow) bool { return c.holds(t.value(row, c.column)) }
	})
	for _, stored := range t.stored {
		if row := (largeRow{stored: stored}); matchesStored(row) {
			page, total, areSorted = append(page, row), total+1, false
		}
	}
	if !areSorted {
		slices.SortFunc(page, func(a, b largeRow) int { return t.compare(q.order, a, b) })
	}
	return page[min(offset, len(page)):min(offset+limit, len(page))], total
}

func (t *largeTable) compare(order []sortKey, a, b largeRow) int {
	for _, key := range order {
		c := cmp.Compare(strings.ToLower(t.value(a, key.column)), strings.ToLower(t.value(b, key.column)))
		if key.isDescending {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}
