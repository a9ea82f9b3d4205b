// Package catalog is what is known of ServiceNow without asking an instance, as data: its tables with
// the presets' feeds, its events, its roles, its secret columns and its settings.
package catalog

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"
)

//go:embed tables.yaml
var tablesYAML []byte

// Table is an entry of tables.yaml. Only Name is required.
type Table struct {
	Name string `yaml:"name"`
	// Why is what the presets learn from it.
	Why string `yaml:"why"`
	// Tier is the first of the Tiers in which the presets read it. Without the key, that is the last.
	Tier int `yaml:"tier"`
	// Noun is what one row is called. An assessment looks for back-dated rows in each table that has one.
	Noun    string  `yaml:"noun"`
	RowsAre RowKind `yaml:"rows_are"`
	Classes []Class `yaml:"classes"`
	// Family are the names of further tables that have its classes. A * stands for any text.
	Family []string `yaml:"family"`
	Feeds  []*Feed  `yaml:"feeds"`

	// IsCore means that every instance has it, so an answer of "no such table" can only be a refusal.
	IsCore bool `yaml:"is_core"`
	// IsOftenAbsent means that many releases lack it.
	IsOftenAbsent bool `yaml:"is_often_absent"`
	// Subclasses are the tables that extend it, and whose rows its watch finds.
	Subclasses []string `yaml:"subclasses"`
	// Signature is some columns that no other table has all of. They tell the table of an export.
	Signature []string `yaml:"signature"`
	// EssentialColumns are those that the rules need, in a table of which the presets read all columns.
	EssentialColumns []string `yaml:"essential_columns"`
	// HidesInactiveRows means that a stock query rule may keep its inactive rows from the collector.
	HidesInactiveRows bool `yaml:"hides_inactive_rows"`

	// Log is set if its rows should never change or go, except by age.
	Log *Log `yaml:"log"`
	// Rotates means that it is, or may be, split into shards by time.
	Rotates bool `yaml:"rotates"`
	// KeepsDays is how long it can be counted on to keep a row. For a rotated table that is
	// one shard less than the rotation, because one is always being emptied.
	KeepsDays int `yaml:"keeps_days"`
	// ChangingColumns can differ from what they were at the insert, although the table is collected as a log.
	ChangingColumns []string `yaml:"changing_columns"`
	// Sources are the columns that tell what has made a row. They never hold secrets.
	Sources      []string     `yaml:"sources"`
	SecretColumn SecretColumn `yaml:"secret_column"`
	// Keeps says which credentials its rows hold, for whoever has to rotate them.
	Keeps string `yaml:"keeps"`

	// NameColumn holds what a row is called, where another row refers to it.
	NameColumn string `yaml:"name_column"`
	// ReferencedBy are the columns that lead to it from any table.
	ReferencedBy []string `yaml:"referenced_by"`
	// References are its own further reference columns, with the tables that they lead to.
	References map[string]string `yaml:"references"`
	// NamesOrIDs are those references that may hold a name in place of an id.
	NamesOrIDs []string `yaml:"names_or_ids"`
	// Confers is set if a row gives a role or a group to someone.
	Confers *Conferral `yaml:"confers"`
	// Activity has the columns that tell who did what, where they are not the usual ones.
	Activity Parts `yaml:"activity"`

	// Destinations are the columns that name a host or a mail address to which the instance sends.
	Destinations []string `yaml:"destinations"`

	// Scripts are the columns that hold server code, the main one first. They make it a table of code.
	Scripts []string `yaml:"scripts"`
	// IsTracked means that each save of a script writes a version and an update.
	IsTracked bool `yaml:"is_tracked"`
	// NeedsProofOfStock means that a dangerous script counts as the vendor's only if an upgrade lists it.
	NeedsProofOfStock bool `yaml:"needs_proof_of_stock"`
	// StaysOutOfReleases means that no update set or upgrade can carry its rows.
	StaysOutOfReleases bool `yaml:"stays_out_of_releases"`
	// IsMatchedByName means that a release finds its rows by name, so their ids differ between instances.
	IsMatchedByName bool `yaml:"is_matched_by_name"`
}

// RowKind is what a table's rows stand for.
type RowKind string

// The kinds of row.
const (
	// Things are rows that are themselves the account, grant, script or setting. It is the default.
	Things RowKind = ""
	// Properties and Headers are things that have a name and a value, of which the name tells whether it is a secret.
	Properties RowKind = "properties"
	Headers    RowKind = "headers"
	// Versions each hold one save of a thing.
	Versions RowKind = "versions"
	// Audits each hold one change of one column.
	Audits     RowKind = "audits"
	Deletions  RowKind = "deletions"
	Events     RowKind = "events"
	Requests   RowKind = "requests"
	ScriptRuns RowKind = "script runs"
	// Commands are sent to MID Servers.
	Commands RowKind = "commands"
	// Calls are the requests that the instance itself makes.
	Calls RowKind = "calls"
	// Echoes tell what the rows of other tables tell as well.
	Echoes RowKind = "echoes"
)

var rowKinds = []RowKind{
	Things, Properties, Headers, Versions, Audits, Deletions, Events, Requests, ScriptRuns, Commands, Calls, Echoes,
}

// Class is a set of tables that rules and checks treat alike.
type Class string

// The classes.
const (
	// Access tables decide who may do what.
	Access Class = "access"
	// Trust tables decide how one may sign in, and which other systems the instance believes.
	Trust Class = "trust"
	// Code tables hold server scripts. A table that names its Scripts is one, and need not say so.
	Code Class = "code"
	// Delegated tables hold scripts that roles far below admin can write, and that then run as the system.
	Delegated Class = "delegated"
	// Unattended tables hold scripts that a caller, an AI agent or the scheduler runs, with no form in between.
	Unattended Class = "unattended"
	// SecondFactor tables hold what each account signs in with, besides its password.
	SecondFactor Class = "second_factor"
	// Egress tables decide what is sent out of the instance, and where to.
	Egress Class = "egress"
	// Credentials tables hold passwords, keys, tokens or sessions.
	Credentials Class = "credentials"
	// Personal tables hold what people have told in confidence.
	Personal Class = "personal"
)

// Classes are all of them.
var Classes = []Class{Access, Trust, Code, Delegated, Unattended, SecondFactor, Egress, Credentials, Personal}

// Log is what is known of a table whose rows should never change.
type Log struct {
	// DropsOldRows means that it does so after a time that is not known.
	DropsOldRows bool `yaml:"drops_old_rows"`
	// ReadRole is the role that some releases provide for reading it.
	ReadRole string `yaml:"read_role"`
	// IsHunted means that a hunt can see only as far back as this log reaches.
	IsHunted bool `yaml:"is_hunted"`
}

// SecretColumn is one that holds secrets, in a table that people commonly collect whole.
type SecretColumn struct {
	Name  string `yaml:"name"`
	Holds string `yaml:"holds"`
}

// Conferral names the columns of a row that gives something.
type Conferral struct {
	// Holder refers to the account, group or role that gets it, and Held to the role or group that is given.
	Holder string `yaml:"holder"`
	Held   string `yaml:"held"`
	// Inherited, if there is such a column, is true of a row that follows from another.
	Inherited string `yaml:"inherited"`
	// Until, if there is such a column, holds the end.
	Until string `yaml:"until"`
}

// Parts are the columns that hold each part of an activity, the best first.
// A list that is left out stands for the usual columns, and an empty one for none.
type Parts struct {
	Actor   []string `yaml:"actor"`
	Target  []string `yaml:"target"`
	Role    []string `yaml:"role"`
	Group   []string `yaml:"group"`
	Address []string `yaml:"address"`
}

// The tables whose rows are the holders of access, and what they hold.
const (
	Users  = "sys_user"
	Roles  = "sys_user_role"
	Groups = "sys_user_group"
)

// Grants is the table whose rows give roles to accounts.
const Grants = "sys_user_has_role"

// PropertyTable holds the system properties, and TableOfTables a row for each table.
const (
	PropertyTable = "sys_properties"
	TableOfTables = "sys_db_object"
)

// WebServiceAccess is the column of TableOfTables that is false of a table which the API does not serve.
const WebServiceAccess = "ws_access"

// Tables returns every entry, in the order of the file. Nothing may change them.
func Tables() []*Table { return builtIn().tables }

// TableNamed returns a table's entry. For a table that has none, it returns what can be assumed, without a Name.
func TableNamed(name string) *Table {
	if table := builtIn().byName[name]; table != nil {
		return table
	}
	if strings.HasPrefix(name, "syslog") {
		return extensionOfSyslog
	}
	return unknownTable
}

var (
	unknownTable      = &Table{}
	extensionOfSyslog = &Table{Log: &Log{DropsOldRows: true}, Rotates: true}
)

// NamesOf returns the names of the tables that pass a test.
func NamesOf(test func(*Table) bool) []string {
	var names []string
	for _, table := range Tables() {
		if test(table) {
			names = append(names, table.Name)
		}
	}
	return names
}

// CodeTables returns those that hold scripts.
func CodeTables() []*Table {
	return slices.DeleteFunc(slices.Clone(Tables()), func(t *Table) bool { return !t.Is(Code) })
}

// BaseTable returns the table in which a watch finds the rows of a class.
func BaseTable(class string) string { return cmp.Or(builtIn().baseTables[class], class) }

// Is reports whether the table is of a class.
func (t *Table) Is(class Class) bool {
	if class == Code {
		return len(t.Scripts) > 0
	}
	return slices.Contains(t.Classes, class)
}

// IsOf reports whether a table is of a class, by an entry of its own or by that of its family.
func IsOf(name string, class Class) bool {
	return TableNamed(name).Is(class) || IsAmong(name, builtIn().families[class])
}

// IsAmong reports whether a table has one of some names. Each may have a * that stands for any text.
func IsAmong(table string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if beginsOtherwise := name != "" && name[0] != '*' && !strings.HasPrefix(table, name[:1]); beginsOtherwise {
			return false
		}
		start, end, hasStar := strings.Cut(name, "*")
		rest, hasStart := strings.CutPrefix(table, start)
		return table == name || (hasStar && hasStart && strings.HasSuffix(rest, end))
	})
}

// Watch returns the presets' watch on the table, or nil.
func (t *Table) Watch() *Feed {
	for _, feed := range t.Feeds {
		if feed.IsWatch {
			return feed
		}
	}
	return nil
}

// TellsOfReleases reports whether the adapter says of its events which release has brought them.
func (t *Table) TellsOfReleases() bool {
	return t.Watch() != nil || t.RowsAre == Deletions || t.RowsAre == Versions
}

// Referenced returns the table that one of its columns leads to, or "" if that is not known.
func (t *Table) Referenced(column string) string {
	if column == ID {
		return t.Name
	}
	return cmp.Or(t.References[column], builtIn().referenced[column])
}

// ConfersNow reports whether its rows say who holds what now. A log of grants only says who once did.
func (t *Table) ConfersNow() bool { return t.Confers != nil && t.Log == nil }

// HoldsGrants reports whether each row is one grant, membership or nested role.
// That leaves out a log of grants, and the groups, which confer something only if they have a parent.
func (t *Table) HoldsGrants() bool {
	return t.ConfersNow() && t.Confers.Holder != ID
}
