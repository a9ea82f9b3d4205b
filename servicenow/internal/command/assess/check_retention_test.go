package assess

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func cleaner(table string, age time.Duration, isActive string) func(*bench) {
	return func(b *bench) {
		add(b, cleanerTable, sim.Row{"tablename": table, "age": strconv.Itoa(int(age.Seconds())), "active": isActive})
	}
}

// dailyRotation returns the row that rotates sysevent through some shards of a day each. By default it has seven.
func dailyRotation(shards string, changes sim.Row) func(*bench) {
	return func(b *bench) {
		usual := sim.Row{"name": "sysevent", "type": "Rotation", "duration": "1970-01-02 00:00:00", "rotations": shards}
		add(b, rotationTable, with(usual, changes))
	}
}

var shortLogCases = casesOf("log-cut-short", []checkCase{{
	name:     "a cleaner that is a day early",
	given:    cleaner(loginTable, 29*when.Day, "true"),
	want:     loginTable + ": fail high",
	evidence: "A table cleaner erases rows of this log after 29d",
}, {
	name:  "the default cleaner",
	given: cleaner(loginTable, 30*when.Day, "true"),
}, {
	name:  "an inactive cleaner",
	given: cleaner(loginTable, when.Day, "false"),
}, {
	name:  "any cleaner on a log that is kept for good",
	given: cleaner("sys_audit", 999*when.Day, "true"),
	want:  "sys_audit: fail high",
}, {
	name: "a cleaner on a table that is no log, where the instance ignores the condition",
	given: func(b *bench) {
		cleaner("incident", when.Day, "true")(b)
		ignoreConditionsOn(b, cleanerTable)
	},
}, {
	name:     "a rotation with a shard too few",
	given:    dailyRotation("6", nil),
	want:     "sysevent: fail high",
	evidence: "A rotation erases rows of this log after 5d",
}, {
	name:  "the default rotation",
	given: dailyRotation("7", nil),
}, {
	name:  "a rotation that has not begun",
	given: dailyRotation("2", sim.Row{"initialized": "false"}),
}, {
	name:  "shards that are only added",
	given: dailyRotation("2", sim.Row{"type": "shard"}),
}, {
	name: "a rotation whose type is hidden",
	given: func(b *bench) {
		dailyRotation("2", nil)(b)
		hideColumn(b, rotationTable+".type")
	},
	want: "sysevent: unknown high",
}})

func TestALogThatIsErasedSoonerThanByDefaultIsReported(t *testing.T) { shortLogCases.run(t) }

func retention(table, period, isActive string) func(*bench) {
	return func(b *bench) {
		add(b, retentionTable, sim.Row{"tablename": table, "audit_retention": period, "active": isActive})
	}
}

var purgeCases = casesOf("audit-rows-purged", []checkCase{{
	name:     "of grants",
	given:    retention(grantTable, "7", "true"),
	want:     grantTable + ": fail high",
	evidence: `Its period is set to "7"`,
}, {
	name:  "of code",
	given: retention("sys_script", "7", "true"),
	want:  "sys_script: fail high",
}, {
	name:  "of the properties",
	given: retention(propertyTable, "7", "true"),
	want:  propertyTable + ": fail high",
}, {
	name:     "of another table, without a period",
	given:    retention("incident", "", "true"),
	want:     "incident: fail medium",
	evidence: "Its period is empty or hidden",
}, {
	name:  "kept for good",
	given: retention(grantTable, "Never", "true"),
}, {
	name:  "inactive",
	given: retention(grantTable, "7", "false"),
}, {
	name:  "of no table",
	given: retention("", "7", "true"),
}})

func TestEachPurgeOfAuditRowsIsReported(t *testing.T) { purgeCases.run(t) }

var oldestRowCases = casesOf("oldest-log-row", []checkCase{{
	name: "it has rows",
	given: func(b *bench) {
		addOld(b, 40, "sysevent", nil)
		addOld(b, 3, "sysevent", nil)
	},
	only:     "sysevent",
	evidence: "^Its oldest row is of 2026-04-22, so a hunt can look back 40 days",
}, {
	name:     "it is empty",
	given:    withoutRows,
	only:     "sysevent",
	evidence: "^It has no rows",
}, {
	name:  "it is refused",
	given: func(b *bench) { refuseTable(b, "sysevent") },
	want:  "how far a log reaches back (sysevent): unknown low",
}, {
	name:     "it is refused, and so not called empty",
	given:    func(b *bench) { refuseTable(b, "sysevent") },
	only:     "sysevent",
	evidence: notListed,
}})

func TestEachLogSaysHowFarAHuntCanLookBack(t *testing.T) { oldestRowCases.run(t) }

func TestOnlyTheLogsThatAHuntReadsAreListed(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		logs := subjects(assess(b), "oldest-log-row", Pass)
		expect.Equal(b, "sys_audit", slices.Contains(logs, "sys_audit"), true)
		expect.Equal(b, "syslog", slices.Contains(logs, "syslog"), false)
	})
}

func TestEachWordForNoEndMeansThatNothingIsPurged(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		for _, period := range []string{"never", "keep_forever", "Indefinitely", "unlimited"} {
			retention("incident", period, "true")(b)
		}
		expect.Equal(b, "purged", subjects(assess(b), "audit-rows-purged", Fail), nil)
	})
}
