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

	readAt   time.Time
	oldest   int64 // the seconds after which the oldest rows go; 0 if they never do
	selected int64 // and those after which a cleaner picks some rows among others
}

// SettingsColumns are the tables that hold an instance's own settings, and what is read of them.
var SettingsColumns = map[string][]string{
	"sys_table_rotation": {"name", "type", "duration", "rotations"},
	"sys_auto_flush":     {"tablename", "age", "active", "conditions"},
}

// ExpiredTo takes the starts of the minutes that lack rows, in order. It
// returns the second before which those have lost them on schedule, or 0.
func (e *Expiry) ExpiredTo(ctx context.Context, lacking []int64) (int64, error) {
	if len(lacking) == 0 {
		return 0, nil
	}
	if err := e.readSettings(ctx); err != nil {
		return 0, err
	}
	now := e.Reader.Clock().Now().Unix()
	var expiredTo int64
	if e.selected > 0 {
		expiredTo = now - e.selected
	}
	oldEnough, _ := slices.BinarySearch(lacking, now-e.oldest)
	if e.oldest == 0 || oldEnough == 0 {
		return expiredTo, nil
	}

	// Emptying takes the oldest rows first, so it leaves no older one of any kind.
	var err error
	hasOlder := func(i int) bool {
		has, errOne := e.Reader.HasRowsBefore(ctx, lacking[i])
		err = cmp.Or(err, errOne)
		return has || err != nil
	}
	emptied := oldEnough
	if hasOlder(oldEnough - 1) {
		emptied = sort.Search(oldEnough-1, hasOlder)
	}
	if emptied > 0 {
		expiredTo = max(expiredTo, lacking[emptied-1]+1)
	}
	return expiredTo, err
}

// readSettings goes by the defaults alone where the account may not read the settings.
func (e *Expiry) readSettings(ctx context.Context) error {
	if time.Since(e.readAt) < time.Hour {
		return nil
	}
	name := e.Reader.Spec().Table
	rotations, errRotations := e.settingsIn(ctx, "sys_table_rotation")
	cleaners, errCleaners := e.settingsIn(ctx, "sys_auto_flush")
	if err := errors.Join(errRotations, errCleaners); err != nil {
		return err
	}
	byDefault := when.Seconds(catalog.LeastRetention(name))
	e.readAt, e.oldest, e.selected = time.Now(), byDefault, 0
	lower := func(age *int64, to int64) {
		if to > 0 {
			*age = min(to, cmp.Or(*age, to))
		}
	}
	for _, row := range rotations {
		lower(&e.oldest, catalog.RotationKeeps(row))
	}
	for _, row := range cleaners {
		if row["conditions"] == "" {
			lower(&e.oldest, catalog.CleanerKeeps(row))
		} else if keeps := catalog.CleanerKeeps(row); keeps > 0 && byDefault > 0 {
			// Nothing shows whether a row that is gone met the conditions, so they explain no more than the defaults do.
			lower(&e.selected, max(keeps, byDefault))
		}
	}
	return nil
}

// settingsIn returns the rows of a table of settings that name the reader's table.
func (e *Expiry) settingsIn(ctx context.Context, settings string) ([]map[string]string, error) {
	spec, columns := e.Reader.Spec(), SettingsColumns[settings]
	r := e.Reader.Reader(reader.Spec{Name: spec.Name, Table: settings, IDField: catalog.ID})
	found, err := r.Sample(ctx, reader.Question{Query: query.In(columns[0], []string{spec.Table}), Columns: columns, Limit: 100, NoCount: true})
	if tableapi.Is(err, tableapi.Forbidden, tableapi.NoTable) {
		return nil, nil
	}
	return slices.DeleteFunc(found.Rows, func(row map[string]string) bool { return row[columns[0]] != spec.Table }), err
}
