package reader

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// Tables reads rows of any table as text, for lookups and assessments. It is safe for concurrent use.
type Tables struct {
	Source     *Source // nil if there is none, so that LookUp finds nothing
	Name       string  // stands for the feed in logs and metrics
	AllDomains bool
	Log        *slog.Logger // for the failures of LookUp
	IsRationed bool         // a budget holds its requests back, so that LookUp must wait for longer

	restsUntil sync.Map // by table, after a failure
	readers    sync.Map // by table and columns, so that each keeps the sizes that it has learnt
}

// Reader returns one for the whole of a table.
func (t *Tables) Reader(table string, columns []string) *Reader {
	key := table + " " + strings.Join(columns, ",")
	r, isKnown := t.readers.Load(key)
	if !isKnown {
		if !slices.Contains(columns, catalog.ID) {
			columns = append([]string{catalog.ID}, columns...)
		}
		spec := Spec{Name: t.Name, Table: table, Fields: columns, IDField: catalog.ID, PageSize: 1000, AllDomains: t.AllDomains}
		r, _ = t.readers.LoadOrStore(key, t.Source.Reader(spec))
	}
	return r.(*Reader) //nolint:forcetypeassert // The map holds nothing else.
}

// Each visits the rows that meet a condition, and returns how many more the instance counted and hid.
func (t *Tables) Each(ctx context.Context, table string, columns []string, condition string, visit func(row map[string]string)) (hidden int, err error) {
	result, err := t.Reader(table, columns).Read(ctx, Selection{Condition: condition}, Whole(WholeTable), func(p Piece) error {
		defer p.Release()
		for _, row := range p.Rows {
			visit(record.Texts(p.Record(row)))
		}
		return nil
	})
	return RowsIn(result.Hidden), err
}

// EachWith visits the rows that have one of some values in a column, which must be among the columns.
func (t *Tables) EachWith(ctx context.Context, table string, columns []string, column string, values []string, visit func(row map[string]string)) error {
	_, err := t.eachOf(ctx, Lookup{Table: table, Columns: columns, By: column, Values: values}, visit)
	return err
}

// Lookup asks for the rows that have one of some values in the column By, and that meet a condition.
// The values may be in any order, and may repeat.
type Lookup struct {
	Table, By, Condition string
	Columns, Values      []string
	NeedsHidden          bool // it has not read all unless no row was hidden
}

// eachOf gives up on a large table whose condition the instance has dropped, as it would read all of it.
func (t *Tables) eachOf(ctx context.Context, l Lookup, visit func(row map[string]string)) (hidden int, err error) {
	const mostStrays = 2000
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	strays := 0
	values := slices.Compact(slices.Sorted(slices.Values(l.Values)))
	err = t.Reader(l.Table, l.Columns).InBatchesOf(l.By, values, func(batch []string, condition string) error {
		unseen, err := t.Each(ctx, l.Table, l.Columns, query.Join(condition, l.Condition), func(row map[string]string) {
			if slices.ContainsFunc(batch, func(value string) bool { return strings.EqualFold(value, row[l.By]) }) {
				visit(row)
			} else if strays++; strays > mostStrays {
				giveUp(fmt.Errorf("the instance ignores or hides %s.%s: let the account read that column", l.Table, l.By))
			}
		})
		hidden += unseen
		return cmp.Or(context.Cause(ctx), err)
	})
	return hidden, err
}

// LookUp is for what an event can ship without. It takes a minute at most, or ten under a budget, lets a table
// rest after a failure, and reports whether it has read all that was asked for.
func (t *Tables) LookUp(ctx context.Context, l Lookup, visit func(row map[string]string)) bool {
	stored, hasFailed := t.restsUntil.Load(l.Table)
	if until, _ := stored.(time.Time); t.Source == nil || time.Now().Before(until) {
		return false
	}
	patience := time.Minute
	if t.IsRationed {
		patience *= 10
	}
	inTime, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	hidden, err := t.eachOf(inTime, l, visit)
	if err == nil || ctx.Err() != nil {
		return err == nil && (hidden == 0 || !l.NeedsHidden)
	}
	rest := 5 * time.Minute
	if IsRefusal(err) {
		rest = time.Hour
	}
	t.restsUntil.Store(l.Table, time.Now().Add(rest))
	if !hasFailed && !tableapi.Is(err, tableapi.NoTable) {
		t.Log.Warn("a lookup failed, so events ship without what it would have added, and may raise more alerts or fewer", "table", l.Table, "error", err)
	}
	return false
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
