package assess

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	pluginTable = "v_plugin"
	scopeTable  = "sys_scope"
)

// Each setting has a severity of its own, and is unknown by itself.
var settingChecks = ofKind("setting", []check{{
	id:       "hardening-setting",
	severity: High,
	about:    "hardening settings",
	find:     findSettings,
}})

func findSettings(f *facts) (all []found) {
	var sets []string // of each finding
	isMet := map[string]bool{}
	for _, s := range catalog.Hardening() {
		for _, one := range f.judgeSetting(s) {
			one.severity = severityOf(s.Score)
			one.fix = cmp.Or(one.fix, fixOf(s))
			if s.IsInDoubt() && one.status == Fails {
				one.status, one.cause = IsUnknown, Undocumented
				one.evidence += " ServiceNow's pages leave its effect in doubt, so this is only advice."
			}
			isMet[s.AnyOf] = isMet[s.AnyOf] || s.AnyOf != "" && one.status == Passes
			all, sets = append(all, one), append(sets, s.AnyOf)
		}
	}
	for i := range all {
		if isMet[sets[i]] && all[i].status != Passes {
			all[i].status, all[i].evidence = Passes, all[i].evidence+" Another setting serves the same end, and is secure."
		}
	}
	return all
}

// severityOf keeps a setting below a sign of intrusion, whatever its score.
func severityOf(score float64) Severity {
	switch {
	case score >= 9:
		return High
	case score >= 7:
		return Medium
	}
	return Low
}

func fixOf(s catalog.Setting) string {
	fix := "Make it " + s.Wanted() + "."
	switch s.Type {
	case "plugin":
		fix = "Activate the plugin."
	case "row_active":
		fix = "Make the row's active " + s.Secure + "."
	case "row_count":
		fix = "Have " + s.Wanted() + " such rows."
	}
	if s.IsIrreversible {
		fix = "This change cannot be undone, so try it on a clone first. " + fix
	}
	return fix + " See ServiceNow's hardening settings: " + s.Pages + "."
}

// judgeSetting returns nothing for a setting that does not apply.
func (f *facts) judgeSetting(s catalog.Setting) []found {
	if strings.Contains(s.Name, anyScope) {
		var all []found
		for _, r := range f.rows[s.Name] {
			if value, isReadable := r["value"]; isReadable {
				all = append(all, judgeValue(s, found{subject: r["name"], table: s.Table, id: r[catalog.ID]}, value))
			} else {
				all = append(all, f.unreadRow(r["name"], s.Table, "its value cannot be read"))
			}
		}
		if f.isInDoubt(s.Name) {
			all = append(all, f.unreadRow(s.Name, s.Table, f.doubts[s.Name].why))
		}
		return all
	}
	if name, wanted, hasOne := strings.Cut(s.OnlyIf, "="); hasOne {
		if value, isKnown := f.effective(name, fallbackOf(name, wanted)); isKnown && value != wanted {
			return nil
		}
	}
	isInstalled, listedIn := f.hasPluginOf(s)
	isKnown := isInstalled || !f.isInDoubt(listedIn)
	if isKnown && !isInstalled && f.properties[s.Table][s.Name].fate != reader.Shown {
		return nil
	}
	one := f.judgeEffective(s)
	if !isKnown && one.id == "" && one.status == Fails {
		one = f.unreadRow(one.subject, listedIn, "some of its columns cannot be read")
		one.evidence += " So it is not known whether the plugin or application of this setting is installed."
	}
	return []found{one}
}

// fallbackOf returns a property's documented default, or the given value if there is none.
func fallbackOf(name, otherwise string) string {
	for _, s := range catalog.Hardening() {
		if s.Name == name && s.WhenAbsent != "unknown" {
			return s.Fallback
		}
	}
	return otherwise
}

// hasPluginOf reports whether what a setting belongs to is installed, and which table would list that.
func (f *facts) hasPluginOf(s catalog.Setting) (isInstalled bool, listedIn string) {
	scope, _, _ := strings.Cut(s.Name, ".")
	switch {
	case s.Table == "ecc_agent_property":
		return true, ""
	case s.Plugin != "":
		return slices.ContainsFunc(f.rows[pluginTable], func(r row) bool {
			isNamed := r["id"] == s.Plugin || strings.Contains(strings.ToLower(r["name"]), strings.ToLower(s.Plugin))
			return isNamed && (r["active"] == "active" || r["active"] == "true")
		}), pluginTable
	case strings.HasPrefix(scope, "sn_"):
		return slices.ContainsFunc(f.rows[scopeTable], func(r row) bool { return r["scope"] == scope }), scopeTable
	}
	return true, ""
}

func (f *facts) judgeEffective(s catalog.Setting) found {
	one := found{subject: s.Name, table: s.Table}
	fate, value := reader.Unreadable, ""
	switch sample, isRead := f.samples[s.Table+" "+s.Name]; {
	case s.Type == "plugin":
		if i := slices.IndexFunc(f.rows[pluginTable], func(r row) bool { return r["id"] == s.Name }); i >= 0 {
			if plugin := f.rows[pluginTable][i]; has(plugin, "active") {
				fate, value = reader.Shown, plugin["active"]
			}
		} else if !f.isInDoubt(pluginTable) {
			fate = reader.Gone
		}
	case !s.IsOfRows():
		p := f.properties[s.Table][s.Name]
		fate, value, one.id = p.fate, p.value, p.id
	case !isRead:
	case s.Type == "row_count" && sample.Total != reader.Unknown:
		fate, value = reader.Shown, strconv.Itoa(sample.Total)
	case s.Type == "row_active" && sample.Has("active"):
		fate, value, one.id = reader.Shown, sample.Rows[0]["active"], sample.Rows[0][catalog.ID]
	case sample.Total == 0:
		fate = reader.Gone
	}
	if s.IsOfRows() {
		one.subject = s.Table + " (" + strings.Replace(s.Name, "*", "all rows", 1) + ")"
	}

	switch {
	case fate == reader.Shown:
		return judgeValue(s, one, value)
	case fate != reader.Gone:
		return f.unreadRow(one.subject, s.Table, "an ACL hides this row, or no count shows that it is absent")
	case s.WhenAbsent == "unknown":
		one.status, one.cause = IsUnknown, Undocumented
		one.evidence = "It is absent, and ServiceNow does not say what holds then."
	default:
		one.status, one.evidence = statusOf(s.WhenAbsent == "secure"), fmt.Sprintf("It is absent, so it is %s.", cmp.Or(s.Fallback, "empty"))
	}
	return one
}

// quotable values are those that cannot be a secret.
var quotable = regexp.MustCompile(`^(?i:true|false|active|inactive|-?[0-9]{1,10})$`)

func judgeValue(s catalog.Setting, one found, value string) found {
	one.status, one.evidence = statusOf(s.IsSecure(value)), "It is "+value+"."
	switch {
	case quotable.MatchString(value):
	case value == "":
		one.evidence = "It is empty."
	case one.status == Passes:
		one.evidence = "It is " + s.Wanted() + "."
	default:
		one.evidence = "It is not " + s.Wanted() + "."
	}
	return one
}

func statusOf(isSecure bool) Answer {
	if isSecure {
		return Passes
	}
	return Fails
}
