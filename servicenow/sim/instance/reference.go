package instance

import (
	"maps"
	"strings"
)

// Reference declares that a column holds the sys_id of a row of target, and
// creates the tables and the column as needed. A name such as user.manager.name
// then works in sysparm_fields, in conditions and in sorts. The column itself
// comes as an object with a link, unless sysparm_exclude_reference_link is set,
// and its display value is the target's name. Only table may be generated.
func (in *Instance) Reference(table, column, target string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.tables[table] == nil {
		in.storedLocked(table)
	}
	in.tables[table].columns()[column] = true
	in.storedLocked(target)
	in.references[table+"."+column] = target
}

// walker is a table whose columns include the dot-walked ones. Use it under the lock.
type walker struct {
	table
	name     string
	instance *Instance
}

// destination returns the last step of a column, as "table.column", and
// whether there is such a column.
func (w walker) destination(column string) (string, bool) {
	table := w.name
	steps := strings.Split(column, ".")
	last := steps[len(steps)-1]
	for _, step := range steps[:len(steps)-1] {
		table = w.instance.references[table+"."+step]
		if table == "" {
			return "", false
		}
	}
	return table + "." + last, w.instance.tables[table].columns()[last]
}

func (w walker) has(column string) bool {
	_, exists := w.destination(column)
	return exists
}

// value is what a query sees. Row ACLs apply later, so it sees hidden rows too.
func (w walker) value(i int, column string) string {
	if !strings.Contains(column, ".") {
		return w.table.value(i, column)
	}
	value, _ := w.walk(w.at(i), column)
	return value
}

// walk follows a column's references from r. The value is not readable if one
// of them is empty, or leads to a row that is missing or hidden.
func (w walker) walk(r record, column string) (value string, readable bool) {
	table := w.name
	readable = true
	for {
		step, rest, more := strings.Cut(column, ".")
		if !more {
			return r.value(step), readable
		}
		table = w.instance.references[table+"."+step]
		next := w.instance.storedLocked(table).byID[r.value(step)]
		if next == nil {
			return "", false
		}
		r, column = *next, rest
		readable = readable && !r.hidden
	}
}

// withWalks returns r with the readable values of these dot-walked columns among its fields.
func (w walker) withWalks(r record, columns []string) record {
	fields := maps.Clone(r.fields)
	for _, column := range columns {
		if value, readable := w.walk(r, column); readable {
			fields[column] = value
		}
	}
	r.fields = fields
	return r
}
