package assess

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	cleanerTable   = "sys_auto_flush"
	rotationTable  = "sys_table_rotation"
	retentionTable = "sys_audit_retention"
)

func retentionChecks() family {
	return family{
		sources: []source{{
			table:     cleanerTable,
			columns:   "tablename age active conditions",
			condition: query.In("tablename", huntedLogs()),
		}, {
			table:     rotationTable,
			columns:   "name duration rotations",
			optional:  "type initialized",
			condition: query.In("name", huntedLogs()),
		}, {
			table:    retentionTable,
			columns:  "tablename audit_retention",
			optional: "active",
		}},
		checks: []check{{
			id:       "log-cut-short",
			kind:     Logging,
			severity: High,
			about:    "cleaners and rotations that cut a log short",
			action:   "Find out who shortened the log",
			needs:    allOf(cleanerTable, rotationTable),
			fix:      "Find out who set it. Collect the log, so that a copy outlives it.",
			find:     findLogsCutShort,
		}, {
			id:       "audit-rows-purged",
			kind:     Logging,
			severity: High,
			about:    "tables whose audit rows are purged",
			action:   "Find out who has audit rows purged",
			needs:    allOf(retentionTable),
			fix:      "Find out who set it. Collect sys_audit, so that a copy outlives it.",
			find:     findAuditPurges,
		}, {
			id:       "oldest-log-row",
			kind:     Logging,
			severity: Low,
			about:    "how far a log reaches back",
			action:   "Collect the log before it is emptied",
			needs:    allOf(huntedLogs()...),
			find:     findOldestLogRows,
		}},
	}
}

func findLogsCutShort(f *facts) []result {
	return append(f.hastyCleaners(), f.hastyRotations()...)
}

func (f *facts) hastyCleaners() []result {
	var results []result
	for _, r := range f.rows[cleanerTable] {
		log := r["tablename"]
		keeps := time.Duration(catalog.CleanerKeeps(r)) * time.Second
		if isShorterThanByDefault(log, keeps) {
			results = append(results, cutShortBy(keyOf(cleanerTable, r), "table cleaner", log, keeps))
		}
	}
	return results
}

func (f *facts) hastyRotations() []result {
	var results []result
	for _, r := range f.rows[rotationTable] {
		log := r["name"]
		keeps := time.Duration(catalog.RotationKeeps(r)) * time.Second
		if !isShorterThanByDefault(log, keeps) || r["initialized"] == "false" {
			continue
		}
		// Any other type adds shards, and empties none.
		emptiesShards := strings.HasPrefix(strings.ToLower(r["type"]), "rotat")
		switch {
		case !has(r, "type"):
			const why = "its type cannot be read, so it may drop rows early"
			results = append(results, f.unreadRow(log, rotationTable, why))
		case emptiesShards:
			results = append(results, cutShortBy(keyOf(rotationTable, r), "rotation", log, keeps))
		}
	}
	return results
}

// isShorterThanByDefault reports whether a log normally keeps its rows for longer. Zero stands for no limit.
func isShorterThanByDefault(log string, keeps time.Duration) bool {
	if keeps <= 0 || !catalog.IsLog(log) {
		return false
	}
	byDefault := catalog.Retention(log)
	return byDefault == 0 || keeps < byDefault
}

// cutShortBy returns the result about a cleaner or a rotation that erases a log's rows too soon.
func cutShortBy(eraser rowKey, noun, log string, keeps time.Duration) result {
	return result{
		subject: log,
		table:   eraser.table,
		id:      eraser.id,
		evidence: fmt.Sprintf(
			"A %s erases rows of this log after %s, which is sooner than by default, and leaves no audit row.",
			noun, when.Short(keeps)),
	}
}

// keepsForever matches a retention that purges nothing. The stored values are not documented, so any other is quoted.
var keepsForever = regexp.MustCompile(`(?i)never|forever|indefinite|unlimited`)

// findAuditPurges lists the retention rules that purge audit rows.
func findAuditPurges(f *facts) []result {
	var results []result
	for _, r := range f.rows[retentionTable] {
		table := r["tablename"]
		period := r["audit_retention"]
		if table == "" || r["active"] == "false" || keepsForever.MatchString(period) {
			continue
		}
		one := result{
			subject:  table,
			table:    retentionTable,
			id:       r[catalog.ID],
			evidence: describePurge(period),
		}
		if !mattersToSecurity(table) {
			one.severity = Medium
		}
		results = append(results, one)
	}
	return results
}

func describePurge(period string) string {
	if period == "" {
		return "A retention rule names this table, and may purge its audit rows. Its period is empty or hidden."
	}
	return fmt.Sprintf("A retention rule purges the audit rows of this table. Its period is set to %q.", period)
}

// mattersToSecurity reports whether a table decides who may do what, or holds code or the settings.
func mattersToSecurity(name string) bool {
	table := catalog.TableNamed(name)
	return table.Is(catalog.Access) || table.Is(catalog.Code) || name == propertyTable
}

// findOldestLogRows says how far back each log reaches. That is only information, so it never fails.
func findOldestLogRows(f *facts) []result {
	var results []result
	for _, log := range huntedLogs() {
		oldest := f.oldest[log]
		_, hasDoubt := f.doubts[log]
		if oldest.IsZero() && hasDoubt {
			continue // Nothing of it was read.
		}
		results = append(results, result{
			subject:  log,
			table:    log,
			status:   Pass,
			evidence: f.describeReach(oldest, hasDoubt),
		})
	}
	return results
}

func (f *facts) describeReach(oldest time.Time, mayHaveOlder bool) string {
	if oldest.IsZero() {
		return "It has no rows, so a hunt has nothing to look back on."
	}
	wholeDays := max(0, int(f.now.Sub(oldest)/when.Day))
	age := report.Count(wholeDays, "day")
	if mayHaveOlder {
		return fmt.Sprintf("It has a row of %s, so a hunt can look back at least %s.", day(oldest), age)
	}
	return fmt.Sprintf("Its oldest row is of %s, so a hunt can look back %s.", day(oldest), age)
}
