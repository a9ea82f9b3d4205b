package assess

import (
	"fmt"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// tablesToAudit decide who may do what.
var tablesToAudit = []string{userTable, groupTable, roleTable, grantTable, memberTable, groupRoleTable, nestTable, aclTable, aclRoleTable}

var loggingChecks = []check{
	{"audit-setting", "logging", adapter.Medium, "audit settings", nil, "", "", findAuditSettings},
	{"table-not-audited", "logging", adapter.Medium, "tables of access that are not audited", []string{"sys_dictionary"}, "",
		"Tick Audit on the table's own row in the dictionary, and take no_audit_delete out of its attributes.", findUnaudited},
	{"log-cut-short", "logging", adapter.High, "cleaners and rotations that cut a log short", []string{"sys_auto_flush", "sys_table_rotation"}, "",
		"Find out who set it. Collect the log, so that a copy outlives it.", findShortLogs},
	{"oldest-log-row", "logging", adapter.Low, "how far a log reaches back", logs, "", "", findOldestRows},
}

func findAuditSettings(f *facts) (all []found) {
	for _, s := range catalog.AuditSettings {
		value, isKnown := f.effective(s.Property, s.Default)
		one := found{subject: s.Property, table: propertyTable, id: f.properties[propertyTable][s.Property].id, fix: strings.ToUpper(s.Fix[:1]) + s.Fix[1:] + "."}
		switch unseen := s.Unseen(value); {
		case !isKnown:
			one = unknown(s.Property, propertyTable, "this row cannot be read")
		case unseen == "":
			one.status, one.evidence = adapter.Passes, "It leaves nothing out."
		case s.RechecksCover != "":
			one.severity, one.evidence = adapter.Low, "As it is set, "+unseen+"."
		default:
			one.evidence = "As it is set, " + unseen + "."
		}
		all = append(all, one)
	}
	return all
}

func findUnaudited(f *facts) (all []found) {
	for _, r := range f.rows["sys_dictionary"] {
		one := found{subject: r["name"], table: "sys_dictionary", id: r[catalog.ID]}
		switch {
		case r["element"] != "":
			continue
		case strings.Contains(r["attributes"], "no_audit_delete=true"):
			one.evidence = "Deletions from this table are not recorded."
		case r["audit"] == "false":
			one.evidence, one.severity = "Changes of this table write no rows to sys_audit.", adapter.Low
		default:
			continue
		}
		all = append(all, one)
	}
	return all
}

func findShortLogs(f *facts) (all []found) {
	look := func(table, log, what string, r row, seconds int64) {
		keeps, usual := time.Duration(seconds)*time.Second, catalog.Retention(log)
		if seconds > 0 && catalog.IsLog(log) && (usual == 0 || keeps < usual) {
			all = append(all, found{
				subject: log, table: table, id: r[catalog.ID],
				evidence: fmt.Sprintf("A %s erases rows of this log after %s, which is sooner than by default, and leaves no audit row.", what, when.Short(keeps)),
			})
		}
	}
	for _, r := range f.rows["sys_auto_flush"] {
		look("sys_auto_flush", r["tablename"], "table cleaner", r, catalog.CleanerKeeps(r))
	}
	for _, r := range f.rows["sys_table_rotation"] {
		look("sys_table_rotation", r["name"], "rotation", r, catalog.RotationKeeps(r))
	}
	return all
}

func findOldestRows(f *facts) (all []found) {
	for _, log := range logs {
		if oldest := f.oldest[log]; !oldest.IsZero() {
			days := report.Count(max(0, int(f.now.Sub(oldest)/when.Day)), "day")
			all = append(all, found{subject: log, table: log, status: adapter.Passes, evidence: fmt.Sprintf("Its oldest row is of %s, so a hunt can look back %s.", day(oldest), days)})
		} else if f.doubts[log] == "" {
			all = append(all, unknown(log, log, "it is empty, or ACLs hide its oldest rows"))
		}
	}
	return all
}
