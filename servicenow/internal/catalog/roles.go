package catalog

import (
	"maps"
	"slices"
)

// The roles that have the same id on every instance.
const (
	AdminID         = "2831a114c611228501d4ea6c309d626d"
	SecurityAdminID = "b2d8f7130a0a0baa5bf52498ecaadeb4"
	ImpersonatorID  = "bca873d30a000704013944bd9a5e03a4"
	oauthAdminID    = "88a98433d7112100f20bc8170e61033e"
)

// WellKnownRoles are their names by id. The row of security_admin is invisible
// without elevation, so no lookup would find it.
var WellKnownRoles = map[string]string{AdminID: "admin", SecurityAdminID: "security_admin", ImpersonatorID: "impersonator", oauthAdminID: "oauth_admin"}

// Reach is how near to admin a role brings its holder. More is nearer.
type Reach int

// The reaches.
const (
	NoReach Reach = iota
	// Common is that of a role from which a way to admin has been shown, and that most fulfillers inherit.
	Common
	// Likely is that of a role that runs scripts or takes identities, from which a way is inferred.
	Likely
	// Equivalent is that of a role which ServiceNow calls equivalent to admin, or from which a way has been shown.
	Equivalent
	Admin
)

// Power is what a role can do towards admin.
type Power struct {
	Reach Reach
	How   string // follows the role's name in a sentence
}

var (
	byVendor    = Power{Equivalent, "is equivalent to admin, by ServiceNow's own account"}
	shown       = Power{Equivalent, "has been shown to lead to admin"}
	runsScripts = Power{Likely, "writes or runs server scripts"}
)

var powers = map[string]Power{
	"admin": {Admin, "can do anything"}, "security_admin": {Admin, "controls the ACLs"},

	"import_scheduler": byVendor, "workflow_admin": byVendor, "workflow_creator": byVendor, "pa_admin": byVendor,
	"pa_data_collector": byVendor, "scim_admin": byVendor, "scim_config_admin": byVendor,

	"action_designer": shown, "catalog_admin": shown, "user_criteria_admin": shown, "import_admin": shown, "business_rule_admin": shown,
	"sn_cmdb_editor": {Common, shown.How},

	"script_include_admin": runsScripts, "ui_action_admin": runsScripts, "ui_page_admin": runsScripts, "ui_macro_admin": runsScripts,
	"background_script_admin": runsScripts, "soap_script": runsScripts, "script_fix_admin": runsScripts, "flow_designer": runsScripts,
	"sp_admin": runsScripts, "agent_admin": {Likely, "writes scripts for MID Servers"},

	"user_admin": {Likely, "can take over accounts"}, "oauth_admin": {Likely, "can issue tokens for other accounts"},
	"impersonator": {Likely, "can take other identities"},
}

// PowerOf returns that of a role by its name alone, whatever it contains on some instance.
func PowerOf(role string) Power { return powers[role] }

// PowerfulRoles returns the names of those that have any reach, in order.
func PowerfulRoles() []string { return slices.Sorted(maps.Keys(powers)) }

// IsMachine reports whether a row of sys_user is an integration's.
func IsMachine(user map[string]string) bool {
	return user["web_service_access_only"] == "true" || user["internal_integration_user"] == "true" ||
		user["identity_type"] == "machine" || user["identity_type"] == "ai_agent"
}

func (r Reach) String() string {
	return [...]string{"none", "common", "likely", "equivalent", "admin"}[r]
}
