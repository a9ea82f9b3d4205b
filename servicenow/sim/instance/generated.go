package instance

import (
	"hash/crc32"
	"math"
	"time"
)

// Generate makes a read-only table that stores nothing. It has perSecond rows
// for each second from from's to the current one on the instance's clock, both
// included. row(i) gives the other fields of the i-th; row(0) decides the
// columns. row is called under the lock, so it must not call the Instance.
//
// Unlike real ids, these rise through the whole table. That lets conditions on
// sys_created_on and sys_id be answered, and counted, without visiting rows;
// conditions on other columns work too, but visit each row in the range.
func (in *Instance) Generate(table string, from time.Time, perSecond int, row func(i int) Row) {
	t := &generated{
		names:     map[string]bool{idColumn: true, createdColumn: true},
		idPrefix:  scramble(uint64(crc32.ChecksumIEEE([]byte(table)))),
		from:      from.Unix(),
		perSecond: perSecond,
		row:       row,
	}
	for column := range row(0) {
		t.names[column] = true
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.tables[table] = t
}

// SpreadIDs makes the ids of a generated table's first rows fill the whole space
// of ids, as real ones do. They still rise, and the table must not outgrow rows.
func (in *Instance) SpreadIDs(table string, rows int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.tables[table].(*generated) //nolint:forcetypeassert // Any other table is the mistake of a test.
	t.idPrefix, t.idStep = 0, math.MaxUint64/uint64(rows)
}

type generated struct {
	names     map[string]bool
	idPrefix  uint64
	idStep    uint64 // by which the prefix rises from row to row
	from      int64  // Unix seconds
	perSecond int
	row       func(i int) Row
}

func (t *generated) columns() map[string]bool { return t.names }

func (t *generated) ascends(column string) bool {
	return column == createdColumn || column == idColumn
}

func (t *generated) prepare(now time.Time) int {
	return int(max(0, now.Unix()-t.from+1)) * t.perSecond
}

func (t *generated) at(i int) record {
	return record{id: t.value(i, idColumn), created: t.value(i, createdColumn), fields: t.row(i)}
}

func (t *generated) value(i int, column string) string {
	switch column {
	case idColumn:
		return hexID(t.idPrefix+t.idStep*uint64(i), uint64(i))
	case createdColumn:
		return Stamp(time.Unix(t.from+int64(i/t.perSecond), 0))
	}
	return t.row(i)[column]
}
