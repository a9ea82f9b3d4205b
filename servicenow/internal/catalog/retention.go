package catalog

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// shortestRotation is how long the shortest stock rotation keeps a row.
const shortestRotation = 6 * when.Day

// IsLog reports whether a table's rows should never change or go, except by age.
func IsLog(name string) bool { return TableNamed(name).Log != nil }

// ReadRole is the role that some releases provide for reading a table, or "".
func ReadRole(name string) string {
	if log := TableNamed(name).Log; log != nil {
		return log.ReadRole
	}
	return ""
}

// Retention is how long a table can be counted on to keep a row, unless an
// administrator has changed it. It is 0 where that is not known.
func Retention(name string) time.Duration {
	return time.Duration(TableNamed(name).KeepsDays) * when.Day
}

// WithinRetention returns as much of a period as the table is known to keep.
func WithinRetention(name string, period time.Duration) time.Duration {
	return min(period, cmp.Or(Retention(name), period))
}

// MayRotate reports whether a table is, or may be, split into shards by time.
// A query on one that spans more than a day reads a union of shards.
func MayRotate(name string) bool { return TableNamed(name).Rotates }

// MinRetention is the least age at which the platform's defaults explain that a row
// has gone, or 0 if they never do. Where the period is not known, it is that of the shortest stock rotation.
func MinRetention(name string) time.Duration {
	if log := TableNamed(name).Log; log != nil && log.DropsOldRows {
		return shortestRotation
	}
	return Retention(name)
}

// RotationKeeps returns the seconds for which a row of sys_table_rotation lets its table keep a row,
// or 0 if it drops none.
func RotationKeeps(row map[string]string) int64 {
	period, errPeriod := time.Parse(time.DateTime, row["duration"]) // A duration is stored as that long after 1970.
	shards, errShards := strconv.ParseInt(row["rotations"], 10, 32)
	if errPeriod != nil || errShards != nil || strings.HasPrefix(row["type"], "exten") {
		return 0
	}
	return max(0, shards-1) * max(0, period.Unix())
}

// CleanerKeeps is RotationKeeps for a row of sys_auto_flush.
func CleanerKeeps(row map[string]string) int64 {
	age, err := strconv.ParseInt(row["age"], 10, 64)
	if err != nil || row["active"] == "false" {
		return 0
	}
	return max(1, age)
}
