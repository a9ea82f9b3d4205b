package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The presets.
const (
	Security     = "security"
	SecurityFull = "security_full"
)

// OwnAccount stands, in a feed's query, for the adapter's username.
const OwnAccount = "$username"

// Feed is one of preset=security_full. Keys that a config has too mean the same here.
type Feed struct {
	Name    string  `yaml:"name"`
	IsWatch bool    `yaml:"is_watch"`
	Urgency Urgency `yaml:"urgency"`
	// InSecurity means that preset=security has it too.
	InSecurity bool `yaml:"in_security"`
	// FollowsInSecurity is the time column that a watch follows in that preset, which has no watches.
	FollowsInSecurity string `yaml:"follows_in_security"`

	// Columns are those to read besides the id, the dates, the authors and the table's scripts.
	// Without the key, all are read.
	Columns []string `yaml:"columns"`
	// Events select rows of sysevent by their names. They stand in place of Query.
	Events []string `yaml:"events"`
	Query  string   `yaml:"query"`
	// Redact need not name the table's scripts, which are always masked.
	Redact []Redaction `yaml:"redact"`

	TimestampField  string         `yaml:"timestamp_field"`
	PageSize        int            `yaml:"page_size"`
	CompareInterval time.Duration  `yaml:"compare_interval"`
	RecheckWindow   *time.Duration `yaml:"recheck_window"`

	// Table and Fields are worked out. Fields are all the columns that it reads, or nil if it reads every one.
	Table  *Table   `yaml:"-"`
	Fields []string `yaml:"-"`
}

// Urgency is how often a feed is polled while nothing happens.
type Urgency string

// The urgencies.
const (
	// Urgent feeds are polled each minute.
	Urgent Urgency = "urgent"
	// Normal feeds share what is left of the preset's budget. It is the default.
	Normal Urgency = "normal"
	// Low feeds get a third of the polls of a normal one, but one in 15 minutes at least.
	Low Urgency = "low"
)

// Redaction has the keys of an item of a feed's redact in a config.
type Redaction struct {
	Field           string   `yaml:"field"`
	Pattern         string   `yaml:"pattern,omitempty"`
	IfField         string   `yaml:"if_field,omitempty"`
	IfPattern       string   `yaml:"if_pattern,omitempty"`
	UnlessPattern   string   `yaml:"unless_pattern,omitempty"`
	URL             bool     `yaml:"url,omitempty"`
	Script          bool     `yaml:"script,omitempty"`
	KeepParameters  []string `yaml:"keep_parameters,omitempty"`
	QueryParameters []string `yaml:"query_parameters,omitempty"`
}

// Feeds returns those of preset=security_full, in order. Nothing may change them.
func Feeds() []*Feed { return builtIn().feeds }

// FeedNamed returns the feed that ships a type of event, or nil.
func FeedNamed(eventType string) *Feed { return builtIn().feedByName[eventType] }

// TableOfType returns the table whose rows an event has. Its type is the name of a preset's feed, or of a table.
func TableOfType(eventType string) *Table {
	if feed := FeedNamed(eventType); feed != nil {
		return feed.Table
	}
	return TableNamed(eventType)
}

// Ships reports whether the feed's records can have a column.
func (f *Feed) Ships(column string) bool { return f.Fields == nil || slices.Contains(f.Fields, column) }

// Properties returns the names of those that a feed on a table of properties asks for.
func (f *Feed) Properties() []string {
	names, isByName := strings.CutPrefix(f.Query, "nameIN")
	if !isByName {
		return nil
	}
	return strings.Split(names, ",")
}

func (f *Feed) validate() error {
	switch {
	case f.Name == "":
		return errors.New("it needs a name")
	case !slices.Contains([]Urgency{"", Urgent, Normal, Low}, f.Urgency):
		return fmt.Errorf("urgency is %q, and must be urgent, normal or low", f.Urgency)
	case f.IsWatch && f.InSecurity && f.FollowsInSecurity == "":
		return errors.New("a watch that is in preset=security needs follows_in_security")
	}
	return nil
}

// complete fills in what follows from the feed's table.
func (f *Feed) complete(table *Table) {
	f.Table = table
	f.Urgency = cmp.Or(f.Urgency, Normal)
	f.Fields = f.allColumns()

	var scripts []Redaction
	for _, column := range table.Scripts {
		scripts = append(scripts, Redaction{Field: column, Script: true})
	}
	f.Redact = append(scripts, f.Redact...)

	if len(f.Events) == 1 {
		f.Query = "name=" + f.Events[0]
	} else if len(f.Events) > 1 {
		f.Query = "nameIN" + strings.Join(f.Events, ",")
	}
}

func (f *Feed) allColumns() []string {
	if f.Columns == nil {
		return nil
	}
	columns := []string{ID, CreatedOn, CreatedBy}
	if f.IsWatch || f.TimestampField == UpdatedOn {
		columns = append(columns, UpdatedOn, UpdatedBy, ModCount)
	}
	columns = append(columns, f.Columns...)
	for _, script := range slices.Backward(f.Table.Scripts) { // The main one is the longest, so it comes last.
		columns = append(columns, script)
	}
	return columns
}
