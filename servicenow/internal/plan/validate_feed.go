package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// validateFeed checks the settings of a feed that need no parsing, before it has its defaults.
func (p *Plan) validateFeed(f settings.Feed, problems *problem.List) {
	switch {
	case f.Table == "" && f.Name != "" && p.Preset != "":
		var names []string
		for _, base := range presets()[p.Preset] {
			names = append(names, base.Name)
		}
		problems.Addf("table", "is required, because the preset has no feed named %q: give a table, or use one of %s",
			f.Name, strings.Join(names, ", "))
	case f.Table == "":
		problems.Addf("table", "is required: name the table to read, such as sys_audit")
	case !tableName.MatchString(f.Table):
		problems.Addf("table",
			"%q is not a table's name, which is lower-case letters, digits and underscores, as in sys_audit", f.Table)
	}
	checkName(problems, "name", f.Name)
	if slices.Contains(catalog.OwnEvents, f.Name) {
		problems.Addf("name", "%q is the type of the adapter's own events: choose another", f.Name)
	}
	if f.MaxPages != nil && *f.MaxPages < -1 {
		problems.Addf("max_pages", "must be a number of pages, or -1 for no cap")
	}
	checkRange(problems, "page_size", f.PageSize, maxPageSize)
	problems.Merge("poll_interval", when.CheckDuration(f.PollInterval))
	problems.Merge("idle_interval", when.CheckDuration(f.IdleInterval))
	if strings.EqualFold(f.DisplayValue, "true") {
		problems.Addf("display_value",
			"true gives only labels, and dates in the user's zone and format, so no position can be kept: use all, "+
				"which has both")
	} else {
		checkChoice(problems, "display_value", f.DisplayValue, "false", "all")
	}
	checkChoice(problems, "sort_direction", f.SortDirection, "asc", "desc", "ascending", "descending")
	problems.Merge("compare_interval", when.CheckDuration(f.CompareInterval))
	problems.Merge("recheck_interval", when.CheckDuration(f.RecheckInterval))
	checkRecheckWindow(problems, f.RecheckWindow)
	if !f.Snapshot && (f.SortBy != "" || f.SortDirection != "") {
		problems.Addf("sort_by", "sorting needs snapshot=true; any other feed is read oldest first")
	}
	if f.CompareInterval != 0 && !f.Watch {
		problems.Addf("compare_interval", "needs watch=true")
	}
}

// validateReading checks the settings of a compiled feed that go into requests.
func validateReading(f *Feed, problems *problem.List) {
	checkColumn := func(key, name string) {
		if name != "" && !columnName.MatchString(name) {
			problems.Addf(key, "%q is not a column's name, which is lower-case letters, digits, underscores and dots",
				name)
		}
	}
	checkColumn("timestamp_field", f.Settings.TimestampField)
	checkColumn("id_field", f.IDField)
	checkColumn("sort_by", f.SortBy)
	for _, name := range f.Fields {
		checkColumn("fields", name)
	}
	isLeftOut := func(name string) bool {
		if config.IsReference(name) || config.IsReference(f.Settings.Fields) {
			return false // It cannot be told until the reference is resolved.
		}
		return len(f.Fields) > 0 && !slices.Contains(f.Fields, name)
	}
	for _, name := range f.KeyColumns() {
		if isLeftOut(name) {
			problems.Addf("fields", "must include %s, by which the feed keeps its place", name)
		}
	}
	for i, r := range f.Settings.Redact {
		key := fmt.Sprintf("redact[%d]", i)
		checkColumn(key+".field", r.Field)
		checkColumn(key+".if_field", r.IfField)
		if r.Field == f.IDField {
			problems.Addf(key+".field", "cannot be %s, by which the feed keeps its place and names a record in its gaps",
				f.IDField)
		}
	}
	if f.Room() < 0 {
		problems.Addf("query",
			"with fields and the time range it makes a URL of over %d bytes, which ServiceNow refuses: shorten it, "+
				"or split the feed in two", tableapi.MaxURL)
	}
}
