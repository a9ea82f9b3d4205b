package servicenow

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Feed is one table, or the part of one that a query selects.
type Feed struct {
	Name           string         `json:"name" help:"unique; the event type of its records (default: the table)"`
	Table          string         `json:"table" help:"the table to read (required; with no feeds at all, sys_audit is read)"`
	Query          string         `json:"query" guard:"true,filter,where,sysparm_query,encoded_query" help:"an encoded query, ANDed with the time range"`
	ExtraQuery     string         `json:"extra_query" guard:"true" help:"an encoded query, ANDed with every branch of query; it narrows a preset's feed"`
	Fields         string         `json:"fields" guard:"true,columns,sysparm_fields,exclude_fields" help:"columns with commas between, the time and id columns among them (default: all)"`
	TimestampField string         `json:"timestamp_field" help:"the time column; on sys_updated_on each change ships (default sys_created_on)"`
	IDField        string         `json:"id_field" help:"a column that is unique in the table (default sys_id)"`
	MaxPages       *int           `json:"max_pages" help:"pages a poll, or -1 for no cap (default 100)"`
	QueryNoDomain  bool           `json:"query_no_domain" help:"read the rows of all domains"`
	Enabled        *bool          `json:"enabled" guard:"true,disabled,disable" help:"false parks the feed (default true)"`
	PageSize       int            `json:"page_size" help:"replaces the adapter's page_size"`
	PollInterval   time.Duration  `json:"poll_interval" help:"replaces the adapter's poll_interval and schedule"`
	IdleInterval   time.Duration  `json:"idle_interval" help:"the longer wait after a poll that found nothing (default: poll_interval)"`
	Schedule       string         `json:"schedule" help:"replaces the adapter's poll_interval and schedule"`
	DisplayValue   string         `json:"display_value" help:"false for raw values, or all for raw and display values (default false)"`
	AddFields      map[string]any `json:"add_fields" help:"constants to add to each record, where it has no such column"`
	Redact         []Redaction    `json:"redact" guard:"true,mask,redact_fields"`
	Context        *bool          `json:"context" help:"replaces the adapter's context"`
	Snapshot       bool           `json:"snapshot" help:"ship the whole filtered table on each run"`
	SortBy         string         `json:"sort_by" help:"the column that orders a snapshot (default: the id)"`
	SortDirection  string         `json:"sort_direction" help:"asc or desc (default asc)"`

	Watch           bool           `json:"watch" help:"ship each row that is added, changed or removed, whatever its timestamps say"`
	CompareInterval time.Duration  `json:"compare_interval" help:"replaces the adapter's compare_interval"`
	RecheckInterval time.Duration  `json:"recheck_interval" help:"replaces the adapter's recheck_interval"`
	RecheckWindow   *time.Duration `json:"recheck_window" help:"replaces the adapter's recheck_window, and turns rechecks on for a table that is no log"`

	keepsCredentials bool // from the adapter's redact_secrets
}

// Redaction replaces a column's value, or parts of it, with [redacted] before it
// reaches a sink, the state file or a log.
type Redaction struct {
	Field           string   `json:"field" guard:"true" help:"the column to redact"`
	Pattern         string   `json:"pattern" guard:"true" help:"a regular expression whose matches, or only its groups named secret, are redacted (default: the whole value)"`
	IfField         string   `json:"if_field" guard:"true" help:"the column that if_pattern and unless_pattern look at"`
	IfPattern       string   `json:"if_pattern" guard:"true" help:"redact only where if_field matches this"`
	UnlessPattern   string   `json:"unless_pattern" guard:"true" help:"do not redact where if_field matches this"`
	URL             bool     `json:"url" guard:"true" help:"reduce a URL to its path and the names of its parameters"`
	KeepParameters  []string `json:"keep_parameters" guard:"true" help:"the URL parameters whose values stay"`
	QueryParameters []string `json:"query_parameters" guard:"true" help:"the URL parameters that hold an encoded query, whose columns and operators stay"`
}

// expanded returns the feed with every default filled in, given an expanded config.
func (f Feed) expanded(c Config) Feed {
	f.Name = f.name()
	f.Query, f.ExtraQuery = strings.TrimSpace(f.Query), strings.TrimSpace(f.ExtraQuery)
	f.Fields = strings.Join(f.columns(), ",")
	f.TimestampField = cmp.Or(f.TimestampField, table.CreatedOn)
	f.IDField = cmp.Or(f.IDField, table.ID)
	if f.MaxPages == nil || *f.MaxPages == 0 {
		f.MaxPages = new(100)
	}
	f.PageSize = cmp.Or(f.PageSize, c.PageSize)
	if f.PollInterval == 0 {
		f.PollInterval, f.Schedule = c.PollInterval, cmp.Or(f.Schedule, c.Schedule)
	}
	f.DisplayValue = cmp.Or(strings.ToLower(f.DisplayValue), "false")
	f.Context = cmp.Or(f.Context, c.Context)
	f.QueryNoDomain = f.QueryNoDomain || c.QueryNoDomain
	f.keepsCredentials = !c.masksCredentials()

	if f.Watch {
		f.CompareInterval = cmp.Or(f.CompareInterval, c.CompareInterval)
	}
	if f.RecheckWindow == nil && f.canBeRechecked() && (f.RecheckInterval != 0 || f.pastIsFixed()) {
		f.RecheckWindow = c.RecheckWindow
	}
	if f.recheckWindow() > 0 {
		f.RecheckInterval = cmp.Or(f.RecheckInterval, c.RecheckInterval)
	}
	return f
}

func (f Feed) name() string  { return cmp.Or(f.Name, f.Table) }
func (f Feed) enabled() bool { return f.Enabled == nil || *f.Enabled }
func (f Feed) isTail() bool  { return !f.Snapshot && !f.Watch }

// columns returns the names in Fields, however they are spaced.
func (f Feed) columns() []string { return strings.Fields(strings.ReplaceAll(f.Fields, ",", " ")) }

func (f Feed) recheckWindow() time.Duration { return *cmp.Or(f.RecheckWindow, new(time.Duration)) }

// canBeRechecked reports whether the feed's rows stay at their time.
func (f Feed) canBeRechecked() bool { return f.isTail() && !table.IsUpdateTime(f.TimestampField) }

// pastIsFixed reports whether a row of the feed, once there, should match for good.
func (f Feed) pastIsFixed() bool {
	filter, _ := f.filter()
	canChange := func(column string) bool { return table.CanChange(f.Table, column) }
	return table.IsLog(f.Table) && f.TimestampField == table.CreatedOn &&
		!filter.IsScripted() && len(filter.Relative())+len(filter.Opaque()) == 0 && !slices.ContainsFunc(filter.Columns(), canChange)
}

// filter returns query and extra_query together. Its errors name the key at fault.
func (f Feed) filter() (query.Filter, error) {
	var problems problem.List
	own, err := query.Parse(f.Query)
	problems.Merge("query", err)
	extra, err := query.Parse(f.ExtraQuery)
	problems.Merge("extra_query", err)
	return own.Narrow(extra), problems.Err()
}

// spec says what an expanded feed reads.
func (f Feed) spec() reader.Spec {
	filter, _ := f.filter() // Validate has parsed it.
	spec := reader.Spec{
		Feed: f.Name, Table: f.Table, Filter: filter, Fields: f.columns(), Extra: f.credentials().Extra(), IDField: f.IDField,
		AllDomains: f.QueryNoDomain, DisplayValues: f.DisplayValue == "all", PageSize: f.PageSize,
		SortBy: f.SortBy, Descending: strings.HasPrefix(strings.ToLower(f.SortDirection), "desc"),
	}
	if f.isTail() {
		spec.TimeField = f.TimestampField
	}
	return spec
}

func (f Feed) credentials() *transform.Credentials {
	if f.keepsCredentials {
		return nil
	}
	return transform.NewCredentials(f.Table, f.columns())
}

// transforms returns the feed's stage, without the directory that _context needs.
// Its errors name the key at fault.
func (f Feed) transforms() (transform.Stage, error) {
	var problems problem.List
	var rules []transform.Rule
	for _, r := range f.Redact {
		rules = append(rules, transform.Rule(r))
	}
	redactor, err := transform.NewRedactor(rules)
	problems.Merge("", err)
	constants, err := transform.PackConstants(f.AddFields)
	problems.Merge("add_fields", err)
	return transform.Stage{Table: f.Table, Redactor: redactor, Credentials: f.credentials(), Constants: constants}, problems.Err()
}

// identity is a digest of what, besides its table and time column, decides which
// rows a feed reads. A watch's also covers the form in which they are remembered.
// Saved state holds it, so the recipe is part of that format.
func (f Feed) identity() string {
	text := fmt.Appendf(nil, "%s\x00%s\x00%t", f.spec().Filter, f.IDField, f.QueryNoDomain)
	if f.Watch {
		text = fmt.Appendf(text, "\x00%s", f.DisplayValue)
		for _, r := range f.Redact {
			text = fmt.Appendf(text, "\x00%q %t %q %q", []string{r.Field, r.Pattern, r.IfField, r.IfPattern, r.UnlessPattern}, r.URL, r.KeepParameters, r.QueryParameters)
		}
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:8])
}

// asTail returns a watch as the feed that stands in for it over a past range: one
// that ships the rows last updated in that range.
func (f Feed) asTail() Feed {
	f.Watch, f.TimestampField = false, table.UpdatedOn
	if f.Fields != "" && !slices.Contains(f.columns(), table.UpdatedOn) {
		f.Fields += "," + table.UpdatedOn
	}
	return f
}

// hasPlatformKeys reports whether the feed keeps its place by columns that nearly every table has.
func (f Feed) hasPlatformKeys() bool {
	return f.IDField == table.ID && (f.TimestampField == table.CreatedOn || f.TimestampField == table.UpdatedOn)
}
