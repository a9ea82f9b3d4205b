package instance

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"time"
)

// table is a list of records in order of sys_created_on, then sys_id.
type table interface {
	columns() map[string]bool
	// prepare readies the table for reading and returns its length.
	prepare(now time.Time) int
	at(i int) record
	// value is at(i).value(column), but may be much cheaper.
	value(i int, column string) string
	// ascends reports whether the list is also in order of this column alone.
	ascends(column string) bool
}

// CreateTable makes sure that a table exists and has these columns, as well as
// sys_id and sys_created_on.
func (in *Instance) CreateTable(name string, columns ...string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.storedLocked(name)
	for _, column := range columns {
		t.names[column] = true
	}
}

// Insert stores a row created at the given time and returns it, creating the
// table and columns as needed. The row is visible at once, so a past time is a
// late commit, or a planted row that is back-dated. It gets a sys_id of that time
// unless it has one, which must be unused.
// A row with sys_mod_count or sys_updated_on gets both: where they are empty,
// 0 and the time of creation.
func (in *Instance) Insert(table string, at time.Time, fields Row) Row {
	return in.insert(table, at, fields, false)
}

// InsertHidden is Insert for a row that a row ACL denies: it is counted and
// takes up room in a page, but is never returned.
func (in *Instance) InsertHidden(table string, at time.Time, fields Row) Row {
	return in.insert(table, at, fields, true)
}

func (in *Instance) insert(table string, at time.Time, fields Row, hidden bool) Row {
	row := make(Row, len(fields)+2)
	maps.Copy(row, fields)
	row[createdColumn] = Stamp(at)
	_, counted := row[modCountColumn]
	_, dated := row[updatedColumn]
	if counted || dated {
		row[modCountColumn] = cmp.Or(row[modCountColumn], "0")
		row[updatedColumn] = cmp.Or(row[updatedColumn], row[createdColumn])
	}

	in.mu.Lock()
	defer in.mu.Unlock()
	if _, given := row[idColumn]; !given {
		row[idColumn] = in.mintLocked(at)
	}
	in.storedLocked(table).add(row, hidden)
	return maps.Clone(row)
}

// Update raises a row's sys_mod_count, sets its sys_updated_on, applies the
// changes and returns the result. The changes come last, so they can overrule
// the system fields as a script can. It panics if there is no such row.
func (in *Instance) Update(table, id string, at time.Time, changes Row) Row {
	in.mu.Lock()
	defer in.mu.Unlock()
	return maps.Clone(in.updateLocked(table, id, at, changes).fields)
}

func (in *Instance) updateLocked(table, id string, at time.Time, changes Row) record {
	count, _ := strconv.Atoi(in.recordLocked(table, id).fields[modCountColumn])
	all := Row{modCountColumn: strconv.Itoa(count + 1), updatedColumn: Stamp(at)}
	maps.Copy(all, changes)
	return in.editLocked(table, id, all)
}

// EditSilently is Update by a script that leaves sys_updated_on and
// sys_mod_count as they were.
func (in *Instance) EditSilently(table, id string, changes Row) Row {
	in.mu.Lock()
	defer in.mu.Unlock()
	return maps.Clone(in.editLocked(table, id, changes).fields)
}

func (in *Instance) editLocked(table, id string, changes Row) record {
	old := in.recordLocked(table, id)
	row := maps.Clone(old.fields)
	maps.Copy(row, changes)
	t := in.storedLocked(table)
	t.remove(id)
	t.add(row, old.hidden)
	return *t.byID[row[idColumn]]
}

// recordLocked returns a stored row, and panics if there is none.
func (in *Instance) recordLocked(table, id string) *record {
	r := in.storedLocked(table).byID[id]
	if r == nil {
		panic(fmt.Sprintf("instance: no row %q in %s", id, table))
	}
	return r
}

// Rows returns the rows of a stored table that no ACL hides, oldest first.
func (in *Instance) Rows(table string) []Row {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.storedLocked(table)
	t.merge()
	var rows []Row
	for _, r := range t.sorted {
		if !r.hidden {
			rows = append(rows, maps.Clone(r.fields))
		}
	}
	return rows
}

// Delete removes those of the rows that exist.
func (in *Instance) Delete(table string, ids ...string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.storedLocked(table)
	for _, id := range ids {
		t.remove(id)
	}
}

// DeleteBefore removes the rows created before t's second, as rotation does.
func (in *Instance) DeleteBefore(table string, t time.Time) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.storedLocked(table).removeBefore(Stamp(t))
}

func (in *Instance) storedLocked(name string) *stored {
	if in.tables[name] == nil {
		in.tables[name] = newStored()
	}
	t, ok := in.tables[name].(*stored)
	if !ok {
		panic(fmt.Sprintf("instance: %s is generated and cannot be changed", name))
	}
	return t
}
