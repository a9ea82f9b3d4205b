package servicenow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
)

func (c Config) validateFeeds(problems *problem.List) {
	checkChoice(problems, "preset", c.Preset, presetSecurity)
	names := map[string]int{}
	for i, f := range c.Feeds {
		key := fmt.Sprintf("feeds[%d]", i)
		if c.Preset != "" {
			f = overPreset(f)
		}
		problems.Merge(key, f.validate(c))
		if first, taken := names[f.name()]; taken && f.name() != "" {
			problems.Addf(key+".name", "%q is also the name of feeds[%d]: give each feed a name of its own", f.name(), first)
		} else {
			names[f.name()] = i
		}
	}
	if !slices.ContainsFunc(c.expanded().Feeds, Feed.enabled) {
		problems.Addf("feeds", "every feed is disabled, so there is nothing to collect")
	}
}

func (f Feed) validate(c Config) error {
	var problems problem.List
	switch {
	case f.Table == "" && f.Name != "" && c.Preset != "":
		var names []string
		for _, base := range securityFeeds() {
			names = append(names, base.Name)
		}
		problems.Addf("table", "is required, because the preset has no feed named %q: give a table, or use one of %s", f.Name, strings.Join(names, ", "))
	case f.Table == "":
		problems.Addf("table", "is required: name the table to read, such as sys_audit")
	case !tableName.MatchString(f.Table):
		problems.Addf("table", "%q is not a table's name, which is lower-case letters, digits and underscores, as in sys_audit", f.Table)
	}
	checkName(&problems, "name", f.Name)
	if f.Name == gapEvent || f.Name == statusEvent {
		problems.Addf("name", "%q is the type of the adapter's own events: choose another", f.Name)
	}
	if f.MaxPages != nil && *f.MaxPages < -1 {
		problems.Addf("max_pages", "must be a number of pages, or -1 for no cap")
	}
	checkRange(&problems, "page_size", f.PageSize, maxPageSize)
	problems.Merge("poll_interval", when.CheckDuration(f.PollInterval))
	checkSchedule(&problems, "schedule", f.Schedule)
	if strings.EqualFold(f.DisplayValue, "true") {
		problems.Addf("display_value", "true gives only labels, and dates in the user's zone and format, so no position can be kept: use all, which has both")
	} else {
		checkChoice(&problems, "display_value", f.DisplayValue, "false", "all")
	}
	_, err := packFields(f.AddFields)
	problems.Merge("add_fields", err)

	checkChoice(&problems, "sort_direction", f.SortDirection, "asc", "desc", "ascending", "descending")
	switch {
	case !f.Snapshot && (f.SortBy != "" || f.SortDirection != ""):
		problems.Addf("sort_by", "sorting needs snapshot=true; any other feed is read oldest first")
	case f.Snapshot && f.Schedule == "" && f.PollInterval == 0 && !c.bounded():
		problems.Addf("snapshot", "ships the whole table on each run, so give this feed its own schedule or poll_interval, or set once=true")
	case f.Snapshot && retention[f.Table] > 0:
		problems.Addf("snapshot", "%s is a rotated table, and reading it without a time range joins all of its shards: use earliest instead", f.Table)
	}
	f.expanded(c).validateReading(&problems)
	return problems.Err()
}

// validateReading checks the settings of an expanded feed that go into requests.
func (f Feed) validateReading(problems *problem.List) {
	checkColumn := func(key, name string) {
		if name != "" && !columnName.MatchString(name) {
			problems.Addf(key, "%q is not a column's name, which is lower-case letters, digits, underscores and dots", name)
		}
	}
	checkColumn("timestamp_field", f.TimestampField)
	checkColumn("id_field", f.IDField)
	checkColumn("sort_by", f.SortBy)
	for _, name := range f.columns() {
		checkColumn("fields", name)
	}
	needed := []string{f.IDField, f.TimestampField}
	if f.Snapshot {
		needed = needed[:1]
	}
	for _, name := range needed {
		if f.Fields != "" && !slices.Contains(f.columns(), name) && !config.IsReference(name) {
			problems.Addf("fields", "must include %s, by which the feed keeps its place", name)
		}
	}
	filter, err := parseFilter(f.Query)
	problems.Merge("query", err)
	if err == nil && filter.room(f) < 0 {
		problems.Addf("query", "with fields and the time range it makes a URL of over %d bytes, which ServiceNow refuses: shorten it, or split the feed in two", maxURL)
	}
}
