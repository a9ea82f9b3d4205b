package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// expectNothingSlipsThrough wants each earlier failure to keep its check failing or unchecked, at its severity.
func expectNothingSlipsThrough(b *bench, fault string, before Assessment) {
	b.Helper()
	after, err := Run(b.Context(), b.Connect(plan.ToRead), func(float64) {})
	if err != nil { // The command fails too.
		expect.Text(b, "the fault that stops all checks", fault, "^"+roleTable+" ")
		return
	}
	for _, old := range before.Findings {
		stillFails := slices.ContainsFunc(after.Findings, func(f Finding) bool {
			isSame := f.Check == old.Check && (f.Subject == old.Subject || (f.ID != "" && f.ID == old.ID))
			return isSame && f.Status == Fail && f.Severity.IsAtLeast(old.Severity)
		})
		isUnchecked := slices.ContainsFunc(after.Unchecked(old.Severity), func(f Finding) bool {
			return f.Check == old.Check
		})
		if old.Status == Fail && !stillFails && !isUnchecked {
			b.Errorf("when %s, %s of %q slips through at %s", fault, old.Check, old.Subject, old.Severity)
		}
	}
	after.Since(before)
	expect.Equal(b, "fixed when "+fault, after.Fixed, nil)
}

// inNeglectedCompany runs a test on a company in which nearly every check fails.
func inNeglectedCompany(t *testing.T, test func(b *bench, before Assessment)) {
	t.Parallel()
	inCompany(t, func(b *bench) {
		addFurtherFaults(b)
		add(b, retentionTable, sim.Row{"tablename": "sys_user", "audit_retention": "7"})
		dailyRotation("2", nil)(b)
		add(b, grantTable, sim.Row{"user": userID(b, "staff.1"), "role": catalog.AdminID, "state": "pending"})
		add(b, grantTable, sim.Row{"user": nobodysID, "role": catalog.AdminID})
		add(b, pluginTable, sim.Row{"id": "com.glide.high_security", "name": "High Security", "active": "inactive"})
		add(b, propertyTable, sim.Row{"name": onlyActiveLoginProperty, "value": "false"})
		b.Instance.EditSilently(userTable, userID(b, "contractor.lee"), sim.Row{"active": "false"})
		test(b, assess(b))
	})
}

func TestNoFailureSlipsThroughATableThatIsRefused(t *testing.T) {
	inNeglectedCompany(t, func(b *bench, before Assessment) {
		for _, table := range slices.Sorted(maps.Keys(Needs())) {
			failTable(b, table, sim.Status(403))
			expectNothingSlipsThrough(b, table+" is refused", before)
		}
	})
}

func TestNoFailureSlipsThroughATableThatIsAwayOrCutShort(t *testing.T) {
	inNeglectedCompany(t, func(b *bench, before Assessment) {
		faults := []sim.Fault{sim.Status(503), sim.CancelledValidJSON, sim.Hibernating, sim.Truncated}
		for i, table := range slices.Sorted(maps.Keys(Needs())) {
			failTable(b, table, faults[i%len(faults)])
			expectNothingSlipsThrough(b, table+" fails", before)
		}
	})
}

func TestNoFailureSlipsThroughHiddenRows(t *testing.T) {
	inNeglectedCompany(t, func(b *bench, before Assessment) {
		for _, table := range slices.Sorted(maps.Keys(Needs())) {
			var ids []string
			for _, r := range b.Instance.Rows(table) {
				ids = append(ids, r["sys_id"])
			}
			if len(ids) > 0 {
				b.Instance.Hide(table, ids...)
				expectNothingSlipsThrough(b, table+" hides its rows", before)
				b.Instance.Show(table, ids...)
			}
		}
	})
}

func TestNoFailureSlipsThroughAHiddenColumn(t *testing.T) {
	inNeglectedCompany(t, func(b *bench, before Assessment) {
		byName := source{table: propertyTable, columns: "name value"}
		for _, s := range slices.Concat(sources(), laterSources(), []source{byName}) {
			if len(b.Instance.Rows(s.table)) == 0 {
				continue
			}
			for column := range strings.FieldsSeq(s.columns) {
				hidden := s.table + "." + column
				b.Instance.Configure(func(o *sim.Options) { o.HiddenFields = map[string]bool{hidden: true} })
				expectNothingSlipsThrough(b, hidden+" is hidden", before)
			}
		}
	})
}

func TestNoFindingIsMoreSevereThanItsCheck(t *testing.T) {
	inNeglectedCompany(t, func(b *bench, a Assessment) {
		for _, c := range checks() {
			for _, f := range a.Findings {
				if f.Check == c.id && !c.severity.IsAtLeast(f.Severity) {
					b.Errorf("%s is %s, and its finding about %q is %s", c.id, c.severity, f.Subject, f.Severity)
				}
			}
		}
	})
}

func TestOnlyWhatACheckNeedsLeavesItUnchecked(t *testing.T) {
	inCompany(t, func(b *bench) {
		expect.Equal(b, "on a calm instance", uncheckedTables(assess(b), Low), nil)

		b.Instance.Configure(func(o *sim.Options) {
			o.Forbidden[reportTable] = true
			o.HiddenFields["sys_script.script"] = true
		})
		a := assess(b)
		expect.Equal(b, "critical", uncheckedTables(a, Critical), nil)
		expect.Equal(b, "high", uncheckedTables(a, High), []string{"sys_script"})
		expect.Equal(b, "medium", uncheckedTables(a, Medium), []string{reportTable, "sys_script"})
	})
}

func TestATableThatTheReleaseLacksIsNoGapUnlessItIsKnownToExist(t *testing.T) {
	inCompany(t, func(b *bench) {
		failTable(b, userTable, invalidTable(userTable))
		expect.Equal(b, "one that every release has", uncheckedTables(assess(b), Critical), []string{userTable})

		failTable(b, timedGrantTable, invalidTable(timedGrantTable))
		const subject = "back-dated rows (" + timedGrantTable + ")"
		denied := assess(b)
		expect.Equal(b, "on the instance's word", uncheckedTables(denied, Low), nil)
		expect.Equal(b, "its cause", findingOn(denied, "backdated-row", subject).Cause, NoTable)

		b.Instance.Delete(userTable, userID(b, "svc.archive"))
		mended := assess(b)
		mended.Since(denied)
		fixed := Assessment{Findings: mended.Fixed}
		expect.Equal(b, "fixed meanwhile", subjects(fixed, "backdated-row", Fail), []string{"svc.archive"})

		add(b, tableOfTables, sim.Row{"name": userTable})
		expect.Equal(b, "confirmed by the list of tables", verdictOn(assess(b), "backdated-row", subject), "")

		add(b, tableOfTables, sim.Row{"name": timedGrantTable})
		expect.Equal(b, "contradicted by that list", uncheckedTables(assess(b), Critical), []string{timedGrantTable})
	})
}

func TestWithoutCountsNoCheckPasses(t *testing.T) {
	inCompany(t, func(b *bench) {
		b.Instance.Configure(func(o *sim.Options) { o.NoTotalCount = true })
		a := assess(b)
		expect.Equal(b, "unchecked", uncheckedTables(a, Critical), []string{"X-Total-Count"})
		const ofSettings = "audit settings (X-Total-Count)"
		expect.Equal(b, "a check whose findings each say so themselves", verdictOn(a, "audit-setting", ofSettings), "")
	})
}

func TestADoubtNamesAllThatIsHiddenAndHowToGrantIt(t *testing.T) {
	onQuietInstance(t, func(b *bench) {
		addReport(b, "true", "")
		hideColumn(b, "sys_report.title")
		hideColumn(b, "sys_report.roles")
		doubt := func() Finding { return findingOn(assess(b), "published-report", "published reports (sys_report)") }
		expect.Equal(b, "columns", doubt().Fix, "Grant this account read access to roles and title in sys_report.")

		refuseTable(b, reportTable)
		expect.Equal(b, "a table", doubt().Fix,
			"Grant this account read access to all rows of sys_report. lc_adapter setup lists the columns.")
	})
}

func TestNoFailingCaseSlipsThroughATableOfItsOwnThatIsRefused(t *testing.T) {
	t.Parallel()
	for check, cases := range casesByCheck {
		for _, c := range cases {
			if !c.fails() || c.only != "" {
				continue
			}
			onQuietInstance(t, func(b *bench) {
				c.given(b)
				before := assess(b)
				before.Findings = slices.DeleteFunc(before.Findings, func(f Finding) bool { return f.Check != check })
				for table := range Needs() {
					if len(b.Instance.Rows(table)) > 0 {
						failTable(b, table, sim.Status(403))
						expectNothingSlipsThrough(b, fmt.Sprintf("%s is refused in %q", table, c.name), before)
					}
				}
			})
		}
	}
}
