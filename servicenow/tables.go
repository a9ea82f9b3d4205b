package servicenow

import (
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// retention is how long the rotated tables can be counted on to keep a row,
// unless an administrator has changed it. It is one shard less than the
// rotation, because one is always being emptied.
var retention = map[string]time.Duration{
	"sysevent":           6 * when.Day,
	"syslog":             49 * when.Day,
	"syslog_transaction": 49 * when.Day,
}

// mayRotate reports whether a table is, or may be, split into shards by time.
// A query on one that spans more than a day reads a union of shards.
func mayRotate(table string) bool {
	return table == "sysevent" || table == "sys_outbound_http_log" || strings.HasPrefix(table, "syslog")
}

// readRole is the role that ServiceNow provides for reading a table.
var readRole = map[string]string{"sys_audit": "audit_viewer", "syslog": "syslog_viewer"}
