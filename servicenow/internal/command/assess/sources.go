package assess

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// The tables that several families of checks read. A table that only one reads is named in its file.
const (
	userTable       = catalog.Users
	roleTable       = catalog.Roles
	groupTable      = catalog.Groups
	grantTable      = catalog.Grants
	timedGrantTable = "sys_user_has_role_time_limited"
	memberTable     = "sys_user_grmember"
	groupRoleTable  = "sys_group_has_role"
	nestedRoleTable = "sys_user_role_contains"
	aclTable        = "sys_security_acl"
	aclRoleTable    = "sys_security_acl_role"
	propertyTable   = catalog.PropertyTable
	versionTable    = "sys_update_version"
	updateTable     = "sys_update_xml"
	upgradeTable    = "sys_upgrade_history"
	upgradeLogTable = "sys_upgrade_history_log"
	tableOfTables   = catalog.TableOfTables
)

type row = map[string]string

// source is one reading of a table. It names its columns, so that no password, token or secret is ever asked for.
type source struct {
	table string
	// columns are those without which a row cannot be judged, with spaces between. sys_id is always read.
	columns string
	// optional are the columns that some releases lack, or that a check can do without.
	optional  string
	condition string
	// take adds a row to the facts. If it is nil, the rows are kept as they are, in facts.rows.
	take func(*facts, row)
	// mayLack, if set, reports whether a row is expected to come without one of the columns.
	mayLack func(f *facts, r row, column string) bool
}

func (s source) allColumns() []string { return strings.Fields(s.columns + " " + s.optional) }

// where returns the source narrowed by a further condition.
func (s source) where(condition string) source {
	s.condition = query.Join(s.condition, condition)
	return s
}

// nameColumns tell the name under which updates, versions and upgrades list a row.
const nameColumns = catalog.UpdateName + " " + catalog.ClassName

// sources returns the readings whose conditions are known from the start, in the order in which they are made.
func sources() []source {
	all := slices.Concat(accessSources, codeSources())
	// An ACL's roles come after the ACL itself, which is read as code.
	all = append(all, upgradeSource, aclRoleSource)
	for _, family := range families() {
		all = append(all, family.sources...)
	}
	return all
}

// laterSources returns the readings whose conditions come from earlier ones.
func laterSources() []source {
	return []source{inheritedGrantSource, updateSource, versionSource, upgradeLogSource}
}

// accessSources tell who has which roles.
var accessSources = []source{
	{
		table:    roleTable,
		columns:  "sys_created_on name",
		optional: nameColumns,
		take:     (*facts).takeRole,
	},
	{
		table:   nestedRoleTable,
		columns: "sys_created_on role contains",
		take:    (*facts).takeNestedRole,
	},
	{
		table:   groupTable,
		columns: "sys_created_on name parent",
		take:    (*facts).takeGroup,
	},
	{
		table:   groupRoleTable,
		columns: "sys_created_on group role",
		take:    (*facts).takeGroupRole,
	},
	userSource,
	membershipSource,
	directGrantSource,
	timedGrantSource,
}

// Needs returns the columns that an assessment reads, by table.
func Needs() map[string][]string {
	needs := map[string][]string{}
	add := func(table string, columns ...string) {
		all := slices.Concat(needs[table], columns, []string{catalog.ID})
		needs[table] = distinct.Sorted(all)
	}
	for _, s := range slices.Concat(sources(), laterSources()) {
		add(s.table, s.allColumns()...)
	}
	for _, s := range catalog.Hardening() {
		switch {
		case s.IsQueryBased():
			add(s.Table, "active")
		case s.IsProperty():
			add(s.Table, "name", "value")
		}
	}
	for _, log := range huntedLogs() {
		add(log, catalog.CreatedOn)
	}
	add(loginTable, "user")
	add(tableOfTables, "name")
	return needs
}
