package assess

import (
	"testing"
	"time"

	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

var (
	backdoor  = sim.Row{"name": "Sync", "script": unlocksAccounts}
	protected = sim.Row{"name": "Sync", "sys_policy": "protected"}

	fromUpgrade = sim.Row{"source_table": upgradeTable}
)

// addRule inserts a stock business rule that was last saved some days ago, and returns the name of its updates.
func addRule(b *bench, script string, savedDaysAgo int) string {
	columns := sim.Row{"name": "Sync", "script": script, "sys_updated_on": stampDaysAgo(savedDaysAgo)}
	return "sys_script_" + addStock(b, "sys_script", columns)
}

// logUpgrade records that an upgrade wrote a row.
func logUpgrade(b *bench, at time.Time, name string) {
	b.Instance.Insert(upgradeLogTable, at, sim.Row{"file_name": name, "disposition": "2"})
}

var versionCases = casesOf("script-differs-from-version", []checkCase{{
	name:     "edited without a version",
	given:    func(b *bench) { addVersion(b, daysAgo(b, 20), addRule(b, "b();", 30), "a();", nil) },
	want:     "Sync: fail high",
	evidence: "rule differs from its current version, of 2026-05-12. It claims to have been last saved on 2026-05-02",
}, {
	name: "edited, and without a time of its last save",
	given: func(b *bench) {
		addVersion(b, today, "sys_script_"+addStock(b, "sys_script", backdoor), "a();", nil)
	},
	want:     "Sync: fail high",
	evidence: `of 2026-06-01\. Fix`,
}, {
	name: "only its condition was edited",
	given: func(b *bench) {
		id := addStock(b, "sys_script", sim.Row{"name": "Sync", "script": "a();", "condition": "b()"})
		payload := "<record_update><row><script>a();</script><condition>c()</condition></row></record_update>"
		addVersion(b, today, "sys_script_"+id, "", sim.Row{"payload": payload})
	},
	want: "Sync: fail high",
}, {
	name:  "the same but for its line ends",
	given: func(b *bench) { addVersion(b, today, addRule(b, "a();\r\nb();\r\n", 30), "a();\nb();", nil) },
}, {
	name:  "it has no version",
	given: func(b *bench) { addRule(b, "b();", 30) },
}, {
	name: "only a previous version differs, and the instance ignores the condition on that",
	given: func(b *bench) {
		addVersion(b, today, addRule(b, "b();", 30), "a();", sim.Row{"state": "previous"})
		ignoreConditionsOn(b, versionTable)
	},
}, {
	name: "the version is of a deletion",
	given: func(b *bench) {
		payload := `<record_update><row action="DELETE"><script>a();</script></row></record_update>`
		addVersion(b, today, addRule(b, "b();", 30), "", sim.Row{"payload": payload})
	},
}, {
	name: "a later version that cannot be read excuses nothing",
	given: func(b *bench) {
		name := addRule(b, "b();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", nil)
		addVersion(b, today, name, "", sim.Row{"payload": "no XML"})
	},
	want: "Sync: fail high",
}, {
	name: "of two current versions it matches the older",
	given: func(b *bench) {
		name := addRule(b, "a();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", nil)
		addVersion(b, daysAgo(b, 10), name, "b();", nil)
	},
	want: "Sync: fail high",
}, {
	name: "of two current versions it matches a revert",
	given: func(b *bench) {
		name := addRule(b, "a();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", sim.Row{"reverted_from": nobodysID})
		addVersion(b, daysAgo(b, 10), name, "b();", nil)
	},
}, {
	name: "its table is not tracked",
	given: func(b *bench) {
		addStock(b, "sysauto_script", with(backdoor, sim.Row{"sys_update_name": "sys_script_sync"}))
		addVersion(b, today, "sys_script_sync", "a();", nil)
	},
}, {
	name:  "a table that is not tracked is refused",
	given: func(b *bench) { refuseTable(b, "sysauto_script") },
}, {
	name: "an upgrade wrote it an hour after its version",
	given: func(b *bench) {
		name := addRule(b, "b();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", nil)
		logUpgrade(b, daysAgo(b, 20).Add(time.Hour), name)
	},
}, {
	name: "an upgrade wrote it before its version",
	given: func(b *bench) {
		name := addRule(b, "b();", 30)
		logUpgrade(b, daysAgo(b, 25), name)
		addVersion(b, daysAgo(b, 20), name, "a();", nil)
	},
	want: "Sync: fail high",
}, {
	name: "it was saved again after the upgrade",
	given: func(b *bench) {
		name := addRule(b, "b();", 5)
		addVersion(b, daysAgo(b, 20), name, "a();", nil)
		logUpgrade(b, daysAgo(b, 10), name)
	},
	want: "Sync: fail high",
}, {
	name: "the upgrade that is logged is the one that wrote the version",
	given: func(b *bench) {
		name := addRule(b, "b();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", fromUpgrade)
		logUpgrade(b, daysAgo(b, 20).Add(23*time.Hour), name)
	},
	want: "Sync: fail high",
}, {
	name: "a second upgrade followed the one that wrote the version",
	given: func(b *bench) {
		name := addRule(b, "b();", 30)
		addVersion(b, daysAgo(b, 20), name, "a();", fromUpgrade)
		logUpgrade(b, daysAgo(b, 20).Add(25*time.Hour), name)
	},
}, {
	name: "the version of a protected script comes without its payload",
	given: func(b *bench) {
		addVersion(b, today, "sys_script_"+addStock(b, "sys_script", protected), "a();", nil)
		addVersion(b, today, "sys_script_"+nobodysID, "a();", nil)
		hideColumn(b, versionTable+".payload")
	},
	evidence: "^None was found. That leaves out 1 protected script",
}, {
	name: "the script's text is hidden",
	given: func(b *bench) {
		addVersion(b, today, addRule(b, "a();", 30), "a();", nil)
		hideColumn(b, "sys_script.script")
	},
	want: "scripts that differ from their versions (sys_script): unknown high",
}})

func TestAScriptThatIsNotWhatWasLastSavedIsASign(t *testing.T) { versionCases.run(t) }

var dangerousCases = casesOf("dangerous-script", []checkCase{{
	name:     "customised",
	given:    func(b *bench) { addCustomised(b, "sys_script", backdoor) },
	want:     "Sync: fail medium",
	evidence: "rule was made or changed on this instance, and unlocks accounts or sets passwords",
}, {
	name:     "customised and harmless",
	given:    func(b *bench) { addCustomised(b, "sys_script", with(backdoor, sim.Row{"script": "tidy();"})) },
	evidence: `^None was found\. Fix`,
}, {
	name:  "customised and inactive",
	given: func(b *bench) { addCustomised(b, "sys_script", with(backdoor, sim.Row{"active": "false"})) },
}, {
	name:  "stock",
	given: func(b *bench) { addStock(b, "sys_script", backdoor) },
}, {
	name: "its script fetches, and its condition runs text",
	given: func(b *bench) {
		script := "x = new GlideHTTPRequest(url).get();"
		addCustomised(b, "sys_script", sim.Row{"name": "Sync", "script": script, "condition": "eval(x)"})
	},
	want:     "Sync: fail medium",
	evidence: "fetches text and runs it",
}, {
	name:  "a condition that does not parse hides no danger",
	given: func(b *bench) { addCustomised(b, "sys_script", with(backdoor, sim.Row{"condition": "if ("})) },
	want:  "Sync: fail medium",
}, {
	name:  "in an ACL",
	given: func(b *bench) { addCustomised(b, aclTable, backdoor) },
	want:  "Sync: fail medium",
}, {
	name:     "in a table that is not tracked",
	given:    func(b *bench) { addStock(b, "sysauto_script", backdoor) },
	want:     "Sync: fail medium",
	evidence: "Its table is not tracked, so it may be stock",
}, {
	name: "a row that two tables list",
	given: func(b *bench) {
		report := with(backdoor, sim.Row{"sys_class_name": "sysauto_ms_report_builder"})
		addStock(b, "sysauto_script", report)
		addStock(b, "sysauto_ms_report_builder", report)
	},
	want: "Sync: fail medium",
}, {
	name: "taking another script's id and update name hides nothing",
	given: func(b *bench) {
		id := addStock(b, "sys_script", sim.Row{"script": "tidy();"})
		addStock(b, "sysauto_script", with(backdoor, sim.Row{"sys_id": id, "sys_update_name": "sys_script_" + id}))
	},
	want: "Sync: fail medium",
}, {
	name:  "the trigger of an SLA, which the presets leave out too",
	given: func(b *bench) { add(b, "sys_trigger", with(backdoor, sim.Row{"document": "task_sla"})) },
}, {
	name:     "user criteria that nothing proves to be stock",
	given:    func(b *bench) { addStock(b, criteriaTable, backdoor) },
	want:     "Sync: fail medium",
	evidence: "No update records it, so it may be stock",
}, {
	name: "user criteria that an upgrade's version holds",
	given: func(b *bench) {
		addVersion(b, today, "user_criteria_"+addStock(b, criteriaTable, backdoor), unlocksAccounts, fromUpgrade)
	},
}, {
	name:  "user criteria that only an upgrade's log lists",
	given: func(b *bench) { logUpgrade(b, today, "user_criteria_"+addStock(b, criteriaTable, backdoor)) },
}, {
	name: "customised, and then overwritten by an upgrade",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 30)
		addOld(b, 30, updateTable, sim.Row{"name": name})
		logUpgrade(b, daysAgo(b, 20), name)
	},
}, {
	name: "installed by an upgrade, and then customised",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 10)
		logUpgrade(b, daysAgo(b, 20), name)
		addOld(b, 10, updateTable, sim.Row{"name": name})
	},
	want: "Sync: fail medium",
}, {
	name: "customised under its own update name, and only retrieved under the usual one",
	given: func(b *bench) {
		id := addStock(b, "sys_script", with(backdoor, sim.Row{"sys_update_name": "u_sync"}))
		add(b, updateTable, sim.Row{"name": "u_sync"})
		add(b, updateTable, sim.Row{"name": "sys_script_" + id, "remote_update_set": "1"})
	},
	want: "Sync: fail medium",
}, {
	name: "a copy under the same update name",
	given: func(b *bench) {
		shared := with(backdoor, sim.Row{"sys_update_name": "u_sync"})
		addStock(b, "sysauto_script", shared)
		addStock(b, "sysauto_script", with(shared, sim.Row{"name": "Copy"}))
	},
	want: "Sync: fail medium; Copy: fail medium",
}, {
	name: "overwritten by an upgrade, and then customised again",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 10)
		addOld(b, 30, updateTable, sim.Row{"name": name, "sys_updated_on": stampDaysAgo(10)})
		logUpgrade(b, daysAgo(b, 20), name)
	},
	want: "Sync: fail medium",
}, {
	name: "an upgrade deleted it, and it is still there",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 30)
		addOld(b, 30, updateTable, sim.Row{"name": name})
		add(b, upgradeLogTable, sim.Row{"file_name": name, "disposition": "3"})
	},
	want: "Sync: fail medium",
}, {
	name: "committed from an update set",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 30)
		add(b, updateTable, sim.Row{"name": name, "remote_update_set": "1", "update_set": "2"})
	},
	want: "Sync: fail medium",
}, {
	name: "reverted to a version that was no stock either",
	given: func(b *bench) {
		name := addRule(b, unlocksAccounts, 10)
		earlier := addVersion(b, daysAgo(b, 30), name, unlocksAccounts, sim.Row{"state": "previous"})
		addVersion(b, daysAgo(b, 10), name, unlocksAccounts, sim.Row{"reverted_from": earlier})
	},
	want: "Sync: fail medium",
}, {
	name:     "customised, and does not parse",
	given:    func(b *bench) { addCustomised(b, "sys_script", sim.Row{"name": "Sync", "script": "if ("}) },
	want:     "Sync: unknown medium",
	evidence: "does not parse",
}, {
	name:  "stock, and does not parse",
	given: func(b *bench) { addRule(b, "if (", 30) },
}, {
	name: "does not parse as an upgrade left it",
	given: func(b *bench) {
		name := addRule(b, "if (", 30)
		addOld(b, 30, updateTable, sim.Row{"name": name})
		logUpgrade(b, daysAgo(b, 20), name)
	},
}, {
	name: "protected and customised",
	given: func(b *bench) {
		add(b, updateTable, sim.Row{"name": "sys_script_" + addStock(b, "sys_script", protected)})
	},
	want:     "Sync: unknown medium",
	evidence: "is protected, so no account can read it",
}, {
	name:  "protected and stock",
	given: func(b *bench) { addStock(b, "sys_script", protected) },
}, {
	name: "protected, from a node whose only account came with a plugin",
	given: func(b *bench) {
		mint := func() string { return onAnotherNode(b.Instance.MintID(today)) }
		add(b, "sys_script", with(protected, sim.Row{"sys_id": mint()}))
		logUpgrade(b, today, "sys_user_"+add(b, userTable, sim.Row{"sys_id": mint()}))
	},
}, {
	name:  "protected, with an id from this instance",
	given: func(b *bench) { add(b, "sys_script", protected) },
	want:  "Sync: unknown medium",
}, {
	name:  "protected, and installed here by an application",
	given: func(b *bench) { addVersion(b, today, "sys_script_"+add(b, "sys_script", protected), "", fromUpgrade) },
}, {
	name:  "protected, and installed here by an upgrade",
	given: func(b *bench) { logUpgrade(b, today, "sys_script_"+add(b, "sys_script", protected)) },
}, {
	name:  "protected, and shown all the same",
	given: func(b *bench) { addCustomised(b, "sys_script", with(protected, backdoor)) },
	want:  "Sync: fail medium",
}})

func TestADangerousScriptIsASignUnlessItIsStock(t *testing.T) { dangerousCases.run(t) }

// madeAfterUpgradeBegan returns the rows of an upgrade that took an hour, and of a dangerous script without an update.
func madeAfterUpgradeBegan(delay time.Duration) func(*bench) {
	return func(b *bench) {
		addOld(b, 900, upgradeTable, sim.Row{"upgrade_finished": stampDaysAgo(900)})
		began := daysAgo(b, 10)
		addOld(b, 11, upgradeTable, sim.Row{
			"upgrade_started":  sim.Stamp(began),
			"upgrade_finished": sim.Stamp(began.Add(time.Hour)),
		})
		b.Instance.Insert("sys_script", began.Add(delay), backdoor)
	}
}

// onNodeThatMade returns the rows of a dangerous script from another node, and of a row from the same node.
// If there is a record, it is added to its table, and names that row.
func onNodeThatMade(table, recordTable string, record sim.Row) func(*bench) {
	return func(b *bench) {
		mint := func() string { return onAnotherNode(b.Instance.MintID(today)) }
		add(b, "sys_script", with(backdoor, sim.Row{"sys_id": mint()}))
		name := table + "_" + add(b, table, sim.Row{"sys_id": mint()})
		if record != nil {
			add(b, recordTable, with(record, sim.Row{"name": name, "file_name": name}))
		}
	}
}

var withoutUpdateCases = casesOf("script-without-update", []checkCase{{
	name:     "made here, and no record",
	given:    func(b *bench) { addOld(b, 10, "sys_script", backdoor) },
	want:     "Sync: fail medium",
	evidence: "this instance made it on 2026-05-22, outside any upgrade",
}, {
	name:  "harmless",
	given: func(b *bench) { add(b, "sys_script", with(backdoor, sim.Row{"script": "tidy();"})) },
}, {
	name:  "it has an update",
	given: func(b *bench) { addCustomised(b, "sys_script", backdoor) },
}, {
	name:  "an upgrade lists it",
	given: func(b *bench) { logUpgrade(b, today, "sys_script_"+add(b, "sys_script", backdoor)) },
}, {
	name:  "its table never has updates",
	given: func(b *bench) { add(b, "sysauto_script", backdoor) },
}, {
	name:  "its id is of another shape",
	given: func(b *bench) { add(b, "sys_script", with(backdoor, sim.Row{"sys_id": "sync"})) },
}, {
	name:  "made just before an upgrade",
	given: madeAfterUpgradeBegan(-10 * time.Second),
	want:  "Sync: fail medium",
}, {
	name:  "made during an upgrade",
	given: madeAfterUpgradeBegan(10 * time.Second),
}, {
	name:  "made within a minute of an upgrade's end",
	given: madeAfterUpgradeBegan(time.Hour + 50*time.Second),
}, {
	name:  "made over a minute after an upgrade's end",
	given: madeAfterUpgradeBegan(time.Hour + 70*time.Second),
	want:  "Sync: fail medium",
}, {
	name:  "its node has made a membership",
	given: onNodeThatMade(memberTable, "", nil),
	want:  "Sync: fail medium",
}, {
	name:  "its node has made only a role, as a vendor's does",
	given: onNodeThatMade(roleTable, "", nil),
}, {
	name:  "its node's account is in a retrieved update set",
	given: onNodeThatMade(userTable, updateTable, sim.Row{"remote_update_set": "1"}),
}, {
	name:  "its node has made only a time-limited grant",
	given: onNodeThatMade(timedGrantTable, "", nil),
}, {
	name:  "its node's account came with a plugin",
	given: onNodeThatMade(userTable, upgradeLogTable, sim.Row{"disposition": "1"}),
}})

func TestADangerousScriptThatWasMadeHereWithoutATraceIsASign(t *testing.T) { withoutUpdateCases.run(t) }
