package assess

import (
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestNoLogIsSortedCountedOrReadWithoutARangeOfTime(t *testing.T) {
	inCompany(t, func(b *bench) {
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
	inCompany(t, func(b *bench) {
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
