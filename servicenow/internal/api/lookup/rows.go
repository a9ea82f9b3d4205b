package lookup

import (
	"context"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// Row is some columns of a row, as text.
type Row = map[string]string

// Reading is the Read of a Spec.
type Reading[V any] = func(ctx context.Context, tables *reader.Tables, keys []string) (map[string]V, error)

// EachRow returns a Read for keys that are values of one column. It adds each row to its key's value.
func EachRow[V any](rows reader.Matching, add func(value V, row Row) V) Reading[V] {
	return func(ctx context.Context, tables *reader.Tables, keys []string) (map[string]V, error) {
		asked := rows
		asked.Values = keys
		values := map[string]V{}
		_, err := tables.EachMatching(ctx, asked, func(row Row) {
			key := strings.ToLower(row[rows.By])
			values[key] = add(values[key], row)
		})
		return values, err
	}
}

// OneRow is EachRow for a column that no two rows share.
func OneRow[V any](rows reader.Matching, valueOf func(row Row) V) Reading[V] {
	return EachRow(rows, func(_ V, row Row) V { return valueOf(row) })
}
