package proof

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Expiry tells the rows that a table has lost on schedule from those that have vanished.
// A row has expired only at an age that the platform's defaults, or the instance's own settings, explain.
type Expiry struct {
	Reader *reader.Reader

	readAt time.Time // when the settings were last read
	// The ages in seconds at which rows may go, or 0 if they never do.
	emptyingAge int64 // all rows go, the oldest first
	cleaningAge int64 // a cleaner with conditions picks some rows, and leaves others
}

const (
	rotationsTable = "sys_table_rotation"
	cleanersTable  = "sys_auto_flush"

	settingsLife = time.Hour // for which they are not read again
	maxSettings  = 100       // rows that are read of each table
)

// SettingsColumns are the tables that hold an instance's own settings, and what is read of them.
// The first column names the table that a row is about.
var SettingsColumns = map[string][]string{
	rotationsTable: {"name", "type", "duration", "rotations"},
	cleanersTable:  {"tablename", "age", "active", "conditions"},
}

// ExpiredTo takes the starts of the minutes that lack rows, in order.
// It returns the second before which their rows have gone on schedule, or 0.
func (e *Expiry) ExpiredTo(ctx context.Context, lacking []int64) (int64, error) {
	if len(lacking) == 0 {
		return 0, nil
	}
	if err := e.readSettings(ctx); err != nil {
		return 0, err
	}
	now := e.Reader.Clock().Now().Unix()
	var cleanedTo int64
	if e.cleaningAge > 0 {
		cleanedTo = now - e.cleaningAge
	}
	if e.emptyingAge == 0 {
		return cleanedTo, nil
	}
	oldEnough, _ := slices.BinarySearch(lacking, now-e.emptyingAge)
	emptiedTo, err := e.emptiedTo(ctx, lacking[:oldEnough])
	return max(cleanedTo, emptiedTo), err
}

// emptiedTo returns the second after the last of some times before which the table has no row left, or 0.
// Emptying takes the oldest rows first, so a loss that has an older row before it is not explained by that.
func (e *Expiry) emptiedTo(ctx context.Context, times []int64) (to int64, err error) {
	if len(times) == 0 {
		return 0, nil
	}
	hasOlderRows := func(i int) bool {
		has, errAsking := e.Reader.HasRowsBefore(ctx, times[i])
		err = cmp.Or(err, errAsking)
		return has || err != nil
	}
	emptied := len(times)
	if last := len(times) - 1; hasOlderRows(last) { // Usually it has none, and one request is enough.
		emptied = sort.Search(last, hasOlderRows)
	}
	if emptied == 0 {
		return 0, err
	}
	return times[emptied-1] + 1, err
}

// readSettings works out the ages at which rows may go. Settings that the account cannot read explain nothing.
func (e *Expiry) readSettings(ctx context.Context) error {
	if time.Since(e.readAt) < settingsLife {
		return nil
	}
	rotations, errRotations := e.settingsIn(ctx, rotationsTable)
	cleaners, errCleaners := e.settingsIn(ctx, cleanersTable)
	if err := errors.Join(errRotations, errCleaners); err != nil {
		return err
	}

	byDefault := when.Seconds(catalog.MinRetention(e.Reader.Spec().Table))
	e.readAt = time.Now()
	e.emptyingAge = byDefault
	e.cleaningAge = 0
	for _, row := range rotations {
		e.emptyingAge = shorterAge(e.emptyingAge, catalog.RotationKeeps(row))
	}
	for _, row := range cleaners {
		age := catalog.CleanerKeeps(row)
		if row["conditions"] == "" {
			e.emptyingAge = shorterAge(e.emptyingAge, age)
		} else if age > 0 && byDefault > 0 {
			// Nothing shows whether a lost row met the conditions, so they explain no more than the defaults do.
			e.cleaningAge = shorterAge(e.cleaningAge, max(age, byDefault))
		}
	}
	return nil
}

// shorterAge returns the lesser of two ages, of which 0 stands for none.
func shorterAge(a, b int64) int64 {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// settingsIn returns the rows of a table of settings that are about the reader's table.
func (e *Expiry) settingsIn(ctx context.Context, settings string) ([]map[string]string, error) {
	spec, columns := e.Reader.Spec(), SettingsColumns[settings]
	tableColumn := columns[0]
	r := e.Reader.Reader(reader.Spec{Name: spec.Name, Table: settings, IDField: catalog.ID})
	found, err := r.Sample(ctx, reader.Question{
		Query:   query.In(tableColumn, []string{spec.Table}),
		Columns: columns,
		Limit:   maxSettings,
		NoCount: true,
	})
	if tableapi.Is(err, tableapi.Forbidden, tableapi.NoTable) {
		return nil, nil
	}
	isOfAnotherTable := func(row map[string]string) bool { return row[tableColumn] != spec.Table }
	return slices.DeleteFunc(found.Rows, isOfAnotherTable), err // The instance may have dropped the condition.
}
