package reader

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

var errIgnoredCondition = errors.New("the instance ignores a condition")

// Tables reads rows of any table as text, for lookups and assessments. It is safe for concurrent use.
type Tables struct {
	Source     *Source
	Name       string // stands for the feed in logs and metrics
	AllDomains bool

	readers sync.Map // by table and columns, so that each keeps the sizes that it has learnt
}

// Reader returns one for the whole of a table.
func (t *Tables) Reader(table string, columns []string) *Reader {
	key := table + " " + strings.Join(columns, ",")
	r, isKnown := t.readers.Load(key)
	if !isKnown {
		if !slices.Contains(columns, catalog.ID) {
			columns = append([]string{catalog.ID}, columns...)
		}
		spec := Spec{
			Name:       t.Name,
			Table:      table,
			Fields:     columns,
			IDField:    catalog.ID,
			PageSize:   1000,
			AllDomains: t.AllDomains,
		}
		r, _ = t.readers.LoadOrStore(key, t.Source.Reader(spec))
	}
	return r.(*Reader) //nolint:forcetypeassert // The map holds nothing else.
}

// Each visits the rows that meet a condition, and returns how many more the instance counted and hid.
func (t *Tables) Each(
	ctx context.Context, table string, columns []string, condition string, visit func(row map[string]string),
) (hidden int, err error) {
	r := t.Reader(table, columns)
	result, err := r.Read(ctx, Selection{Condition: condition}, Whole(WholeTable), func(p Piece) error {
		defer p.Release()
		for _, row := range p.Rows {
			visit(record.Texts(p.Record(row)))
			noteProgress(ctx)
		}
		return nil
	})
	return RowsIn(result.Hidden), err
}

// EachWith visits the rows that have one of some values in a column, which must be among the columns.
func (t *Tables) EachWith(
	ctx context.Context, table string, columns []string, column string, values []string,
	visit func(row map[string]string),
) error {
	_, err := t.EachMatching(ctx, Matching{Table: table, Columns: columns, By: column, Values: values}, visit)
	return err
}

// Matching is the rows that have one of some values in the column By, and that meet a condition.
// The values may be in any order, and may repeat.
type Matching struct {
	Table, By, Condition string
	Columns, Values      []string
}

// EachMatching visits the rows, and returns how many more the instance counted and hid.
// It gives up on a large table whose condition the instance has dropped, as it would read all of it.
func (t *Tables) EachMatching(
	ctx context.Context, l Matching, visit func(row map[string]string),
) (hidden int, err error) {
	const maxStrays = 2000
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	strays := 0
	values := distinct.Sorted(l.Values)
	err = t.Reader(l.Table, l.Columns).InBatchesOf(l.By, values, func(batch []string, condition string) error {
		unseen, err := t.Each(ctx, l.Table, l.Columns, query.Join(condition, l.Condition), func(row map[string]string) {
			if slices.ContainsFunc(batch, func(value string) bool { return strings.EqualFold(value, row[l.By]) }) {
				visit(row)
			} else if strays++; strays > maxStrays {
				giveUp(fmt.Errorf("%w on %s.%s: let the account read that column", errIgnoredCondition, l.Table, l.By))
			}
		})
		hidden += unseen
		return cmp.Or(context.Cause(ctx), err)
	})
	return hidden, err
}

// InBatchesOf is InBatches for the values of any column. It leaves out those that cannot go in a query.
func (r *Reader) InBatchesOf(column string, values []string, ask func(batch []string, condition string) error) error {
	var keys []Key
	for _, value := range values {
		if query.IsSafe(value) {
			keys = append(keys, Key{ID: value})
		}
	}
	return r.InBatches(keys, func(batch []Key, _ string) error {
		var values []string
		for _, key := range batch {
			values = append(values, key.ID)
		}
		return ask(values, query.In(column, values))
	})
}
