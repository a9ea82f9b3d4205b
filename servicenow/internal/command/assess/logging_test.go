package assess

import (
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestOnlyARotationThatRotatesCutsALogShort(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		for log, columns := range map[string]sim.Row{
			"sysevent":         {"type": "rotate", "initialized": "true"},
			"sys_audit":        {"type": "extend", "initialized": "true"},
			"sys_audit_role":   {"type": "shard", "initialized": "true"},
			"sys_audit_delete": {"type": "rotate", "initialized": "false"},
		} {
			maps.Copy(columns, sim.Row{"name": log, "duration": "1970-01-02 00:00:00", "rotations": "2"})
			add(b, rotationTable, columns)
		}
		cutShort := []string{"sysevent", "syslog_transaction"} // The story has a cleaner on the second.
		expect.Equal(b, "cut short", subjects(assess(b), "log-cut-short", Fail), cutShort)

		b.Instance.Configure(func(o *sim.Options) { o.HiddenFields[rotationTable+".type"] = true })
		expect.Equal(b, "without its type", verdictOn(assess(b), "log-cut-short", "sysevent"), "unknown high")
	})
}

func TestEachPurgeOfAuditRowsIsReported(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		for table, retention := range map[string]string{"incident": "one_year", grantTable: "7", "problem": "never"} {
			add(b, retentionTable, sim.Row{"tablename": table, "audit_retention": retention})
		}
		a := assess(b)
		for table, want := range map[string]string{"incident": "fail medium", grantTable: "fail high", "problem": ""} {
			expect.Equal(b, table, verdictOn(a, "audit-rows-purged", table), want)
		}
	})
}

func TestNoLogIsSortedCountedOrReadWithoutARangeOfTime(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		const keptDays, rowsADay = 45, 48
		for _, log := range huntedLogs() {
			for i := range keptDays * rowsADay {
				at := b.Instance.Now().Add(-time.Duration(i) * 24 * time.Hour / rowsADay)
				b.Instance.Insert(log, at, sim.Row{"user": userID(b, "sam")})
			}
		}
		requests := 0
		b.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(r sim.Request) sim.Fault {
				if !catalog.IsLog(r.Table) {
					return nil
				}
				requests++
				query := r.Params.Get("sysparm_query")
				isBounded := strings.Contains(query, "sys_created_on>=") && strings.Contains(query, "sys_created_on<")
				if !isBounded || r.Counts() || strings.Contains(query, "ORDERBY") {
					b.Errorf("it asks %s for %v", r.Table, r.Params)
				}
				return nil
			}
		})
		a := assess(b)
		expect.Text(b, "events", findingOn(a, "oldest-log-row", "sysevent").Evidence, "^Its oldest row is of 2026-04-17")
		expect.Text(b, "audit", findingOn(a, "oldest-log-row", "sys_audit").Evidence, "look back 700 days")
		expect.Equal(b, "logins without a row", subjects(a, "login-without-record", Fail), []string{"svc.archive"})
		// The simulator gives the newest rows first, which is the worst case.
		if requests > 16*len(huntedLogs()) {
			b.Errorf("%d requests to logs", requests)
		}
	})
}

func TestHowFarALogReachesIsUnknownIfItsOldestRowsAreHiddenOrRangesIgnored(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		b.Instance.InsertHidden("sys_audit", daysAgo(b, 900), sim.Audit(1))
		b.Instance.Configure(func(o *sim.Options) {
			o.NoRange[loginTable+".sys_created_on"] = true
			o.DropDeniedTerms = true
		})
		a := assess(b)
		expect.Equal(b, "unchecked", uncheckedTables(a, Low), []string{"sys_audit", loginTable})
		expect.Text(b, "what is known", findingOn(a, "oldest-log-row", "sys_audit").Evidence, "at least 700 days")
		expect.Equal(b, "accused", subjects(a, "login-without-record", Fail), nil)
	})
}
