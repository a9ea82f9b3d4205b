package assess

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// The tables that more than one file names.
const (
	userTable       = "sys_user"
	roleTable       = "sys_user_role"
	groupTable      = "sys_user_group"
	grantTable      = "sys_user_has_role"
	timedTable      = "sys_user_has_role_time_limited"
	memberTable     = "sys_user_grmember"
	groupRoleTable  = "sys_group_has_role"
	nestTable       = "sys_user_role_contains"
	factorTable     = "user_multifactor_auth"
	passkeyTable    = "sys_user_public_credential"
	aclTable        = "sys_security_acl"
	aclRoleTable    = "sys_security_acl_role"
	clientTable     = "oauth_entity"
	tokenTable      = "oauth_credential"
	jarTable        = "ecc_agent_jar"
	endpointTable   = "sys_ws_operation"
	apiTable        = "sys_ws_definition"
	widgetTable     = "sp_widget"
	uiPageTable     = "sys_public"
	portalPageTable = "sp_page"
	baseTable       = "kb_knowledge_base"
	canReadTable    = "kb_uc_can_read_mtom"
	cannotReadTable = "kb_uc_cannot_read_mtom"
	criteriaTable   = "user_criteria"
	reportTable     = "sys_report"
	versionTable    = "sys_update_version"
	updateTable     = "sys_update_xml"
	upgradeTable    = "sys_upgrade_history"
	upgradeLogTable = "sys_upgrade_history_log"
	loginTable      = "sys_user_login_history"
	cleanerTable    = "sys_auto_flush"
	rotationTable   = "sys_table_rotation"
	retentionTable  = "sys_audit_retention"
	dictionaryTable = "sys_dictionary"
	tableOfTables   = "sys_db_object"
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
	// take is nil to keep the rows as they are.
	take func(*facts, row)
	// mayLack, if set, tells when a row is known to come without one of the columns.
	mayLack func(f *facts, r row, column string) bool
}

func (s source) allColumns() []string { return strings.Fields(s.columns + " " + s.optional) }

// where returns the source narrowed by a further condition.
func (s source) where(condition string) source {
	s.condition = query.Join(s.condition, condition)
	return s
}

// nameColumns tell the name under which updates, versions and upgrades list a row.
const nameColumns = catalog.UpdateName + " sys_class_name"

// sources returns the readings that depend on no other, in the order in which they are made.
func sources() []source {
	return slices.Concat(accessSources, codeSources(), exposureSources, loggingSources, settingSources)
}

// laterSources returns the readings whose conditions come from earlier ones.
func laterSources() []source {
	return []source{inheritedGrantSource, updateSource, versionSource, upgradeLogSource}
}

var userSource = source{
	table:    userTable,
	columns:  "sys_created_on user_name active locked_out last_login_time web_service_access_only internal_integration_user",
	optional: "identity_type",
	take:     (*facts).takeUser,
}

var accessSources = []source{
	{table: roleTable, columns: "sys_created_on name", optional: nameColumns, take: (*facts).takeRole},
	{table: nestTable, columns: "sys_created_on role contains", take: (*facts).takeNestedRole},
	{table: groupTable, columns: "sys_created_on name parent", take: (*facts).takeGroup},
	{table: groupRoleTable, columns: "sys_created_on group role", take: (*facts).takeGroupRole},
	userSource,
	{table: memberTable, columns: "sys_created_on user group", take: (*facts).takeMembership},
	{
		table:    grantTable,
		columns:  "sys_created_on user role inherited",
		optional: "state",
		// Not inherited!=true: an instance drops that in silence for an account that may not ask for ranges.
		condition: "inherited=false^ORinheritedISEMPTY",
		take:      (*facts).takeDirectGrant,
	},
	{
		table:    timedTable,
		columns:  "sys_created_on user role end_time",
		optional: "active start_time",
		mayLack:  func(_ *facts, r row, column string) bool { return column == "end_time" && r["active"] == "false" },
	},
	{table: factorTable, columns: "user is_validated"},
	{table: passkeyTable, columns: "user"},
}

var inheritedGrantSource = source{
	table:     grantTable,
	columns:   "sys_created_on user role inherited",
	optional:  "state",
	condition: "inherited=true",
	take:      (*facts).takeInheritedGrant,
}

// otherColumnsOfCode are what the checks of exposure read in a table of code.
var otherColumnsOfCode = map[string]source{
	aclTable:      {columns: "operation condition", optional: "decision_type security_attribute"},
	endpointTable: {columns: "requires_authentication requires_acl_authorization web_service_definition"},
	widgetTable:   {columns: "public"},
	criteriaTable: {columns: "advanced " + strings.Join(criterionColumns, " ")},
}

func codeSources() []source {
	var all []source
	for _, table := range catalog.CodeTables() {
		other, keepsRows := otherColumnsOfCode[table.Name]
		all = append(all, source{
			table:     table.Name,
			columns:   "sys_created_on name " + strings.Join(table.Scripts, " ") + " " + other.columns,
			optional:  "sys_updated_on active sys_policy " + nameColumns + " " + other.optional,
			condition: rowsWithCode(table),
			take:      func(f *facts, r row) { f.takeCode(table, r, keepsRows) },
			mayLack: func(_ *facts, r row, column string) bool {
				return isWithheld(table, r) && slices.Contains(table.Scripts, column)
			},
		})
	}
	return append(all,
		source{table: jarTable, columns: "sys_created_on", optional: "name " + nameColumns},
		source{table: upgradeTable, columns: "sys_created_on upgrade_finished", optional: "upgrade_started"},
	)
}

// rowsWithCode returns the condition for the rows of a table that can hold a script, or "" if all can.
func rowsWithCode(table *catalog.Table) string {
	if watch := table.Watch(); watch != nil {
		return watch.Query
	}
	return ""
}

var exposureSources = []source{
	{
		table:    aclRoleTable,
		columns:  "sys_created_on sys_security_acl sys_user_role",
		optional: catalog.UpdateName,
		take:     (*facts).takeACLRole,
	},
	{table: apiTable, columns: "active", condition: "active=false"},
	{table: uiPageTable, columns: "page active", optional: nameColumns, condition: "active=true"},
	{table: portalPageTable, columns: "id title public", optional: nameColumns, condition: "public=true"},
	{table: baseTable, columns: "title active"},
	{table: canReadTable, columns: "kb_knowledge_base user_criteria"},
	{table: cannotReadTable, columns: "kb_knowledge_base user_criteria"},
	{table: reportTable, columns: "title is_published roles", condition: "is_published=true^ORrolesLIKEpublic"},
	{
		table:    clientTable,
		columns:  "sys_created_on name type active user access_token_lifespan refresh_token_lifespan",
		optional: nameColumns,
	},
	{table: tokenTable, columns: "sys_created_on peer user type expires"},
}

var loggingSources = []source{
	{table: cleanerTable, columns: "tablename age active conditions", condition: query.In("tablename", logs)},
	{
		table:     rotationTable,
		columns:   "name duration rotations",
		optional:  "type initialized",
		condition: query.In("name", logs),
	},
	{table: retentionTable, columns: "tablename audit_retention", optional: "active"},
	{
		table:     dictionaryTable,
		columns:   "name element audit attributes",
		condition: query.In("name", tablesToAudit) + "^elementISEMPTY",
	},
}

var settingSources = []source{
	{table: pluginTable, columns: "id name active"},
	{table: scopeTable, columns: "scope"},
}

// Needs returns the columns that an assessment reads, by table.
func Needs() map[string][]string {
	needs := map[string][]string{}
	add := func(table string, columns ...string) {
		all := slices.Concat(needs[table], columns, []string{catalog.ID})
		slices.Sort(all)
		needs[table] = slices.Compact(all)
	}
	for _, s := range slices.Concat(sources(), laterSources()) {
		add(s.table, s.allColumns()...)
	}
	for _, s := range catalog.Hardening() {
		if s.IsOfRows() {
			add(s.Table, "active")
		} else if s.Type != "plugin" {
			add(s.Table, "name", "value")
		}
	}
	for _, log := range logs {
		add(log, catalog.CreatedOn)
	}
	add(loginTable, "user")
	add(tableOfTables, "name")
	return needs
}
