package assess

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	pluginTable      = "v_plugin"
	scopeTable       = "sys_scope"
	midPropertyTable = "ecc_agent_property"

	// These are the least CVSS scores of each severity. Whatever its score, a setting is never critical.
	highScore   = 9
	mediumScore = 7
)

func settingChecks() family {
	return family{
		sources: []source{{
			table:   pluginTable,
			columns: "id name active",
		}, {
			table:   scopeTable,
			columns: "scope",
		}},
		checks: []check{{
			id:       "hardening-setting",
			kind:     Setting,
			severity: High,
			about:    "hardening settings",
			action:   "Correct the hardening setting",
			// It has no needs, because each setting says by itself if it could not be read.
			find: findSettings,
		}},
	}
}

// findSettings gives a result for every hardening setting that applies, the secure ones too.
func findSettings(f *facts) []result {
	var results []result
	var settings []catalog.Setting // of each result
	isSetMet := map[string]bool{}  // one secure setting of a set is enough
	for _, s := range catalog.Hardening() {
		for _, one := range f.judgeSetting(s) {
			results = append(results, one)
			settings = append(settings, s)
			if s.AnyOf != "" && one.status == Pass {
				isSetMet[s.AnyOf] = true
			}
		}
	}
	for i, s := range settings {
		if isSetMet[s.AnyOf] && results[i].status != Pass {
			results[i].status = Pass
			results[i].evidence += " Another setting serves the same end, and is secure."
		}
		results[i] = withAdvice(results[i], s)
	}
	return results
}

// withAdvice adds a setting's severity, risk and fix to a result. Where the vendor's pages are in doubt, nothing fails.
func withAdvice(one result, s catalog.Setting) result {
	one.severity = severityOf(s.Score)
	one.fix = cmp.Or(one.fix, fixOf(s, one.subject))
	if one.status == Fail {
		one.evidence = s.Risk + " " + one.evidence
	}
	if s.IsInDoubt() && one.status == Fail {
		one.status = Unknown
		one.cause = Undocumented
		one.evidence += " ServiceNow's pages leave its effect in doubt, so this is only advice."
	}
	return one
}

func severityOf(score float64) Severity {
	switch {
	case score >= highScore:
		return High
	case score >= mediumScore:
		return Medium
	}
	return Low
}

func fixOf(s catalog.Setting, subject string) string {
	var fix string
	switch s.Type {
	case catalog.PluginSetting:
		fix = "Activate the plugin " + subject + "."
	case catalog.ActiveRowSetting:
		fix = "Set active to " + s.SecureValue + " on that row of " + s.Table + "."
	case catalog.RowCountSetting:
		fix = "Have " + s.Wanted() + " such rows."
	default:
		fix = "Set " + subject + " so that it is " + s.Wanted() + "."
		if s.Op == "eq" {
			fix = "Set " + subject + " to " + s.Wanted() + "."
		}
	}
	if s.IsIrreversible {
		fix = "This change cannot be undone, so try it on a clone first. " + fix
	}
	return fix + " See ServiceNow's hardening settings: " + s.DocPages + "."
}

// judgeSetting returns no result for a setting that does not apply, and one for each application that has its own.
func (f *facts) judgeSetting(s catalog.Setting) []result {
	if s.IsPerScope() {
		return f.judgeEachScope(s)
	}
	if f.isKnownToBeUnmet(s.OnlyIf) {
		return nil
	}

	// A property that has a row is judged even without its plugin.
	isInstalled, listedIn := f.isOwnerInstalled(s)
	hasRow := f.properties[s.Table][s.Name].fate == reader.Shown
	if isInstalled == no && !hasRow {
		return nil
	}

	one := f.judgeEffectiveValue(s)
	failsWithoutRow := one.status == Fail && one.id == ""
	if isInstalled == maybe && failsWithoutRow {
		one = f.unreadRow(one.subject, listedIn, "some of its columns cannot be read")
		one.evidence += " So it is not known whether the plugin or application of this setting is installed."
	}
	return []result{one}
}

func (f *facts) judgeEachScope(s catalog.Setting) []result {
	var results []result
	for _, r := range f.rows[s.Name] {
		if !has(r, "value") {
			results = append(results, f.unreadRow(r["name"], s.Table, "its value cannot be read"))
			continue
		}
		results = append(results, judgeValue(s, r["name"], propertyOf(r)))
	}
	if f.isInDoubt(s.Name) {
		results = append(results, f.unreadRow(s.Name, s.Table, f.doubts[s.Name].why))
	}
	return results
}

// isKnownToBeUnmet reports whether the property on which a setting depends has another value.
// If that property is absent, and its default is not documented, the condition counts as met.
func (f *facts) isKnownToBeUnmet(condition catalog.SettingCondition) bool {
	if condition.Property == "" {
		return false
	}
	value, isKnown := f.propertyValue(condition.Property, defaultOf(condition.Property, condition.Value))
	return isKnown && value != condition.Value
}

// defaultOf returns a property's documented default, or the given value if there is none.
func defaultOf(name, otherwise string) string {
	for _, s := range catalog.Hardening() {
		if s.Name == name && s.WhenAbsent != catalog.UnknownWhenAbsent {
			return s.Fallback
		}
	}
	return otherwise
}

// isOwnerInstalled tells whether the plugin or application of a setting is installed, and which table lists that.
func (f *facts) isOwnerInstalled(s catalog.Setting) (answer certainty, listedIn string) {
	scope, _, _ := strings.Cut(s.Name, ".")
	switch {
	case s.Table == midPropertyTable: // The table itself comes with the plugin.
		return yes, ""
	case s.Plugin != "":
		isIt := func(plugin row) bool { return isActivePlugin(plugin, s.Plugin) }
		return f.hasRow(pluginTable, isIt), pluginTable
	case strings.HasPrefix(scope, "sn_"):
		isIt := func(application row) bool { return application["scope"] == scope }
		return f.hasRow(scopeTable, isIt), scopeTable
	}
	return yes, ""
}

// hasRow tells whether some row of a table passes a test.
func (f *facts) hasRow(table string, test func(row) bool) certainty {
	switch {
	case slices.ContainsFunc(f.rows[table], test):
		return yes
	case f.isInDoubt(table):
		return maybe
	}
	return no
}

// isActivePlugin reports whether a row of v_plugin is active, and has some id or some words in its name.
func isActivePlugin(plugin row, idOrName string) bool {
	hasID := plugin["id"] == idOrName
	hasName := strings.Contains(strings.ToLower(plugin["name"]), strings.ToLower(idOrName))
	return (hasID || hasName) && catalog.IsActive(plugin["active"])
}

// judgeEffectiveValue judges a setting by its value, or by its default if it has no row.
func (f *facts) judgeEffectiveValue(s catalog.Setting) result {
	subject := s.Name
	if s.IsQueryBased() {
		subject = s.Table + " (" + strings.Replace(s.Name, catalog.AllRows, "all rows", 1) + ")"
	}
	stored := f.storedValue(s)
	switch stored.fate {
	case reader.Shown:
		return judgeValue(s, subject, stored)
	case reader.Gone:
		return judgeAbsence(s, subject)
	default:
		return f.unreadRow(subject, s.Table, "an ACL hides this row, or no count shows that it is absent")
	}
}

// storedValue returns what the instance holds for a setting of any type, as if that were a property.
func (f *facts) storedValue(s catalog.Setting) property {
	switch {
	case s.Type == catalog.PluginSetting:
		return f.stateOfPlugin(s.Name)
	case s.IsQueryBased():
		return f.stateOfRows(s)
	default:
		return f.properties[s.Table][s.Name]
	}
}

func (f *facts) stateOfPlugin(id string) property {
	for _, plugin := range f.rows[pluginTable] {
		if plugin["id"] == id && has(plugin, "active") {
			return property{fate: reader.Shown, value: plugin["active"]}
		}
	}
	if f.isInDoubt(pluginTable) {
		return property{fate: reader.Unreadable}
	}
	return property{fate: reader.Gone}
}

func (f *facts) stateOfRows(s catalog.Setting) property {
	sample, isRead := f.samples[sampleKey(s)]
	switch {
	case !isRead:
		return property{fate: reader.Unreadable}
	case s.Type == catalog.RowCountSetting && sample.Total != reader.Unknown:
		return property{fate: reader.Shown, value: strconv.Itoa(sample.Total)}
	case s.Type == catalog.ActiveRowSetting && sample.Has("active"):
		return property{
			fate:  reader.Shown,
			id:    sample.Rows[0][catalog.ID],
			value: sample.Rows[0]["active"],
		}
	case sample.Total == 0:
		return property{fate: reader.Gone}
	}
	return property{fate: reader.Unreadable}
}

func judgeAbsence(s catalog.Setting, subject string) result {
	one := result{subject: subject, table: s.Table}
	if s.WhenAbsent == catalog.UnknownWhenAbsent {
		one.status = Unknown
		one.cause = Undocumented
		one.evidence = "It is not set, and ServiceNow does not say what holds then."
		return one
	}
	one.status = statusOf(s.WhenAbsent == catalog.SecureWhenAbsent)
	one.evidence = "It is not set, so its default holds: " + cmp.Or(s.Fallback, "empty") + "."
	return one
}

// quotable matches the values that cannot be a secret.
var quotable = regexp.MustCompile(`^(?i:true|false|active|inactive|-?[0-9]{1,10})$`)

func judgeValue(s catalog.Setting, subject string, stored property) result {
	one := result{
		subject: subject,
		table:   s.Table,
		id:      stored.id,
		status:  statusOf(s.IsSecure(stored.value)),
	}
	switch {
	case quotable.MatchString(stored.value):
		one.evidence = "Its value is " + stored.value + "."
	case stored.value == "":
		one.evidence = "Its value is empty."
	case one.status == Pass:
		one.evidence = "Its value is " + s.Wanted() + "."
	default:
		one.evidence = "Its value is not " + s.Wanted() + "."
	}
	return one
}

func statusOf(isSecure bool) Status {
	if isSecure {
		return Pass
	}
	return Fail
}
