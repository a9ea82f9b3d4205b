package assess

import (
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func auditingChecks() family {
	accessTables := catalog.NamesOf(func(t *catalog.Table) bool { return t.Is(catalog.Access) })
	return family{
		sources: []source{{
			// A table's own row in the dictionary is the one without an element.
			table:     catalog.Dictionary,
			columns:   "name element audit attributes",
			condition: query.In("name", accessTables) + "^elementISEMPTY",
		}},
		checks: []check{{
			id:       "audit-setting",
			kind:     Logging,
			severity: Medium,
			about:    "audit settings",
			action:   "Correct the audit setting",
			// It has no needs, because each setting says by itself if it could not be read.
			find: findAuditSettings,
		}, {
			id:       "table-not-audited",
			kind:     Logging,
			severity: Medium,
			about:    "tables of access that are not audited",
			action:   "Turn on auditing for the table",
			needs:    allOf(catalog.Dictionary),
			fix: "Tick Audit on the table's own row in the dictionary, " +
				"and take no_audit_delete out of its attributes.",
			find: findUnauditedTables,
		}},
	}
}

// findAuditSettings gives a result for every property that decides what is logged, the sound ones too.
func findAuditSettings(f *facts) []result {
	var results []result
	for _, s := range catalog.AuditSettings {
		results = append(results, f.judgeAuditSetting(s))
	}
	return results
}

func (f *facts) judgeAuditSetting(s catalog.AuditSetting) result {
	value, isKnown := f.propertyValue(s.Property, s.Default)
	if !isKnown {
		return f.unreadRow(s.Property, propertyTable, "this row cannot be read")
	}
	one := result{
		subject: s.Property,
		table:   propertyTable,
		id:      f.properties[propertyTable][s.Property].id,
	}
	unseen := s.Unseen(value)
	if unseen == "" {
		one.status = Pass
		one.evidence = "It leaves nothing out."
		return one
	}
	one.evidence = "As it is set, " + unseen + "."
	one.fix = asSentence(s.Fix)
	if s.RechecksCover != "" { // The adapter can make up for it.
		one.severity = Low
	}
	return one
}

func asSentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." }

func findUnauditedTables(f *facts) []result {
	var results []result
	for _, r := range f.rows[catalog.Dictionary] {
		if isOfColumn := r["element"] != ""; isOfColumn {
			continue
		}
		one := result{
			subject: r["name"],
			table:   catalog.Dictionary,
			id:      r[catalog.ID],
		}
		switch {
		case strings.Contains(r["attributes"], "no_audit_delete=true"):
			one.evidence = "Deletions from this table are not recorded."
			results = append(results, one)
		case r["audit"] == "false":
			one.evidence = "Changes of this table write no rows to sys_audit."
			one.severity = Low
			results = append(results, one)
		}
	}
	return results
}
