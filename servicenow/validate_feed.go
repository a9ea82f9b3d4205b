package servicenow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/preset"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

func (c Config) validateFeeds(problems *problem.List) {
	checkChoice(problems, "preset", c.Preset, preset.Security, preset.SecurityFull)
	names := map[string]int{}
	for i, own := range c.Feeds {
		key, f := fmt.Sprintf("feeds[%d]", i), c.overPreset(own)
		problems.Merge(key, f.validate(c))
		if first, taken := names[f.name()]; taken && f.name() != "" {
			problems.Addf(key+".name", "%q is also the name of feeds[%d]: give each feed a name of its own", f.name(), first)
		} else {
			names[f.name()] = i
		}
	}
	feeds := c.expanded().activeFeeds()
	if len(feeds) == 0 {
		problems.Addf("feeds", "every feed is disabled, so there is nothing to collect")
	}
	isLivePreview := strings.EqualFold(c.Output, outputStdout) && !c.Once
	if !c.hasStateDir() && !isLivePreview && slices.ContainsFunc(feeds, func(f Feed) bool { return f.Watch }) {
		problems.Addf("state_dir", "is required by a watch, and so by preset=security_full, to remember rows in: name a folder, or set latest to read a past range")
	}
}

func (f Feed) validate(c Config) error {
	var problems problem.List
	switch {
	case f.Table == "" && f.Name != "" && c.Preset != "":
		var names []string
		for _, base := range c.presetFeeds() {
			names = append(names, base.Name)
		}
		problems.Addf("table", "is required, because the preset has no feed named %q: give a table, or use one of %s", f.Name, strings.Join(names, ", "))
	case f.Table == "":
		problems.Addf("table", "is required: name the table to read, such as sys_audit")
	case !tableName.MatchString(f.Table):
		problems.Addf("table", "%q is not a table's name, which is lower-case letters, digits and underscores, as in sys_audit", f.Table)
	}
	checkName(&problems, "name", f.Name)
	if f.Name == delivery.GapEvent || f.Name == delivery.StatusEvent || f.Name == delivery.MismatchEvent {
		problems.Addf("name", "%q is the type of the adapter's own events: choose another", f.Name)
	}
	if f.MaxPages != nil && *f.MaxPages < -1 {
		problems.Addf("max_pages", "must be a number of pages, or -1 for no cap")
	}
	checkRange(&problems, "page_size", f.PageSize, maxPageSize)
	problems.Merge("poll_interval", when.CheckDuration(f.PollInterval))
	problems.Merge("idle_interval", when.CheckDuration(f.IdleInterval))
	checkSchedule(&problems, "schedule", f.Schedule)
	if strings.EqualFold(f.DisplayValue, "true") {
		problems.Addf("display_value", "true gives only labels, and dates in the user's zone and format, so no position can be kept: use all, which has both")
	} else {
		checkChoice(&problems, "display_value", f.DisplayValue, "false", "all")
	}
	_, err := f.transforms()
	problems.Merge("", err)

	f.validateKind(c, &problems)
	f.expanded(c).validateReading(&problems)
	return problems.Err()
}

// validateKind checks the settings that belong to one kind of feed.
func (f Feed) validateKind(c Config, problems *problem.List) {
	checkChoice(problems, "sort_direction", f.SortDirection, "asc", "desc", "ascending", "descending")
	problems.Merge("compare_interval", when.CheckDuration(f.CompareInterval))
	problems.Merge("recheck_interval", when.CheckDuration(f.RecheckInterval))
	checkRecheckWindow(problems, f.RecheckWindow)
	switch {
	case f.Snapshot && f.Watch:
		problems.Addf("watch", "cannot go with snapshot=true: a watch ships what has changed, and a snapshot all rows")
	case !f.Snapshot && (f.SortBy != "" || f.SortDirection != ""):
		problems.Addf("sort_by", "sorting needs snapshot=true; any other feed is read oldest first")
	case f.Snapshot && f.Schedule == "" && f.PollInterval == 0 && !c.bounded():
		problems.Addf("snapshot", "ships the whole table on each run, so give this feed its own schedule or poll_interval, or set once=true")
	case f.Snapshot && table.Retention(f.Table) > 0:
		problems.Addf("snapshot", "%s is a rotated table, and reading it without a time range joins all of its shards: use earliest instead", f.Table)
	case f.Watch && table.MayRotate(f.Table):
		problems.Addf("watch", "%s is a rotated log, which a watch would read whole: leave watch out, as rechecks report its deleted rows", f.Table)
	}
	if f.CompareInterval != 0 && !f.Watch {
		problems.Addf("compare_interval", "needs watch=true")
	}
	if f.recheckWindow() > 0 && !f.canBeRechecked() {
		problems.Addf("recheck_window", "a watch, a snapshot and a feed on a time of update cannot be rechecked, as their rows move: leave it out, or use watch=true to see silent changes")
	}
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
	isLeftOut := func(name string) bool {
		return name != "" && f.Fields != "" && !slices.Contains(f.columns(), name) && !config.IsReference(name) && !config.IsReference(f.Fields)
	}
	for _, name := range []string{f.IDField, f.spec().TimeField} {
		if isLeftOut(name) {
			problems.Addf("fields", "must include %s, by which the feed keeps its place", name)
		}
	}
	for i, r := range f.Redact {
		key := fmt.Sprintf("redact[%d]", i)
		checkColumn(key+".field", r.Field)
		checkColumn(key+".if_field", r.IfField)
		if r.Field == f.IDField {
			problems.Addf(key+".field", "cannot be %s, by which the feed keeps its place and names a record in its gaps", f.IDField)
		}
	}
	_, err := f.filter()
	problems.Merge("", err)
	if err == nil && f.spec().Room() < 0 {
		problems.Addf("query", "with fields and the time range it makes a URL of over %d bytes, which ServiceNow refuses: shorten it, or split the feed in two", tableapi.MaxURL)
	}
}
