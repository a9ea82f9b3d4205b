package instance

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	idColumn       = "sys_id"
	createdColumn  = "sys_created_on"
	updatedColumn  = "sys_updated_on"
	modCountColumn = "sys_mod_count"
	domainColumn   = "sys_domain"
)

// Row maps column names to values.
type Row map[string]string

// Stamp formats t as the instance stores it: UTC, in whole seconds.
func Stamp(t time.Time) string { return t.UTC().Format(time.DateTime) }

// record is a row as a table holds it. Its fields never change, so a page can
// be rendered without the lock.
type record struct {
	id, created string
	fields      Row
	hidden      bool // by a row ACL
}

func (r record) value(column string) string {
	switch column {
	case idColumn:
		return r.id
	case createdColumn:
		return r.created
	}
	return r.fields[column]
}

// compare orders two values of a column. Columns have no declared types here,
// so two integers compare as numbers and anything else as text without case.
func compare(column, a, b string) int {
	if column == createdColumn {
		return strings.Compare(a, b)
	}
	if column != idColumn {
		if x, err := strconv.Atoi(a); err == nil {
			if y, err := strconv.Atoi(b); err == nil {
				return cmp.Compare(x, y)
			}
		}
	}
	return strings.Compare(strings.ToLower(a), strings.ToLower(b))
}

// scramble maps distinct numbers to distinct, unrelated ones (SplitMix64).
func scramble(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

func hexID(high, low uint64) string { return fmt.Sprintf("%016x%016x", high, low) }
