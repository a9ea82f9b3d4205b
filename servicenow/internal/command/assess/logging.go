package assess

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// tablesToAudit decide who may do what.
var tablesToAudit = catalog.NamesOf(func(t *catalog.Table) bool { return t.Is(catalog.Access) })

var loggingChecks = ofKind("logging", []check{{
	id:       "audit-setting",
	severity: Medium,
	about:    "audit settings",
	find:     findAuditSettings,
}, {
	id:       "table-not-audited",
	severity: Medium,
	about:    "tables of access that are not audited",
	needs:    whole(dictionaryTable),
	fix:      "Tick Audit on the table's own row in the dictionary, and take no_audit_delete out of its attributes.",
	find:     findUnaudited,
}, {
	id:       "log-cut-short",
	severity: High,
	about:    "cleaners and rotations that cut a log short",
	needs:    whole(cleanerTable, rotationTable),
	fix:      "Find out who set it. Collect the log, so that a copy outlives it.",
	find:     findShortLogs,
}, {
	id:       "audit-rows-purged",
	severity: High,
	about:    "tables whose audit rows are purged",
	needs:    whole(retentionTable),
	fix:      "Find out who set it. Collect sys_audit, so that a copy outlives it.",
	find:     findAuditPurges,
}, {
	id:       "oldest-log-row",
	severity: Low,
	about:    "how far a log reaches back",
	needs:    whole(logs...),
	find:     findOldestRows,
}})

func findAuditSettings(f *facts) (all []found) {
	for _, s := range catalog.AuditSettings {
		value, isKnown := f.effective(s.Property, s.Default)
		one := found{subject: s.Property, table: propertyTable, id: f.properties[propertyTable][s.Property].id, fix: strings.ToUpper(s.Fix[:1]) + s.Fix[1:] + "."}
		switch unseen := s.Unseen(value); {
		case !isKnown:
			one = f.unreadRow(s.Property, propertyTable, "this row cannot be read")
		case unseen == "":
			one.status, one.evidence = Passes, "It leaves nothing out."
		case s.RechecksCover != "":
			one.severity, one.evidence = Low, "As it is set, "+unseen+"."
		default:
			one.evidence = "As it is set, " + unseen + "."
		}
		all = append(all, one)
	}
	return all
}

func findUnaudited(f *facts) (all []found) {
	for _, r := range f.rows[dictionaryTable] {
		one := found{subject: r["name"], table: dictionaryTable, id: r[catalog.ID]}
		switch {
		case r["element"] != "":
			continue
		case strings.Contains(r["attributes"], "no_audit_delete=true"):
			one.evidence = "Deletions from this table are not recorded."
		case r["audit"] == "false":
			one.evidence, one.severity = "Changes of this table write no rows to sys_audit.", Low
		default:
			continue
		}
		all = append(all, one)
	}
	return all
}

func findShortLogs(f *facts) (all []found) {
	for _, r := range f.rows[cleanerTable] {
		if one, isShort := shortLog(r["tablename"], "table cleaner", catalog.CleanerKeeps(r)); isShort {
			one.table, one.id = cleanerTable, r[catalog.ID]
			all = append(all, one)
		}
	}
	for _, r := range f.rows[rotationTable] {
		one, isShort := shortLog(r["name"], "rotation", catalog.RotationKeeps(r))
		switch {
		case !isShort || r["initialized"] == "false":
		case !has(r, "type"):
			all = append(all, f.unreadRow(one.subject, rotationTable, "its type cannot be read, so it may drop rows early"))
		case strings.HasPrefix(strings.ToLower(r["type"]), "rotat"): // Any other type adds shards, and empties none.
			one.table, one.id = rotationTable, r[catalog.ID]
			all = append(all, one)
		}
	}
	return all
}

// shortLog gives the finding about a log that keeps its rows for some seconds, if that is less than by default.
func shortLog(log, eraser string, seconds int64) (one found, isShort bool) {
	keeps, usual := time.Duration(seconds)*time.Second, catalog.Retention(log)
	isShort = seconds > 0 && catalog.IsLog(log) && (usual == 0 || keeps < usual)
	evidence := fmt.Sprintf("A %s erases rows of this log after %s, which is sooner than by default, and leaves no audit row.",
		eraser, when.Short(keeps))
	return found{subject: log, evidence: evidence}, isShort
}

// keepsForever matches a retention that purges nothing. The stored values are not documented, so any other is quoted.
var keepsForever = regexp.MustCompile(`(?i)never|forever|indefinite|unlimited`)

// findAuditPurges ranks a purge highest where the table decides who may do what, or holds code or settings.
func findAuditPurges(f *facts) (all []found) {
	for _, r := range f.rows[retentionTable] {
		table, retention := r["tablename"], r["audit_retention"]
		if table == "" || r["active"] == "false" || keepsForever.MatchString(retention) {
			continue
		}
		one := found{subject: table, table: retentionTable, id: r[catalog.ID]}
		one.evidence = fmt.Sprintf("A retention rule purges the audit rows of this table. Its period is set to %q.", retention)
		if retention == "" {
			one.evidence = "A retention rule names this table, and may purge its audit rows. Its period is empty or hidden."
		}
		isOfCode := catalog.TableNamed(table).Is(catalog.Code)
		if !isOfCode && table != propertyTable && !slices.Contains(tablesToAudit, table) {
			one.severity = Medium
		}
		all = append(all, one)
	}
	return all
}

func findOldestRows(f *facts) (all []found) {
	for _, log := range logs {
		oldest := f.oldest[log]
		_, hasDoubt := f.doubts[log]
		days := report.Count(max(0, int(f.now.Sub(oldest)/when.Day)), "day")
		one := found{subject: log, table: log, status: Passes}
		switch {
		case oldest.IsZero() && hasDoubt:
			continue
		case oldest.IsZero():
			one.evidence = "It has no rows, so a hunt has nothing to look back on."
		case hasDoubt:
			one.evidence = fmt.Sprintf("It has a row of %s, so a hunt can look back at least %s.", day(oldest), days)
		default:
			one.evidence = fmt.Sprintf("Its oldest row is of %s, so a hunt can look back %s.", day(oldest), days)
		}
		all = append(all, one)
	}
	return all
}
