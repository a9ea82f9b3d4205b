package settings

import (
	"time"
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
	Script          bool     `json:"script" guard:"true" help:"parse the column as JavaScript, mask its strings and comments, and add _script"`
	KeepParameters  []string `json:"keep_parameters" guard:"true" help:"the URL parameters whose values stay"`
	QueryParameters []string `json:"query_parameters" guard:"true" help:"the URL parameters that hold an encoded query, whose columns and operators stay"`
}
