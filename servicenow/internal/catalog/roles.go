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
var WellKnownRoles = map[string]string{
	AdminID:         "admin",
	SecurityAdminID: "security_admin",
	ImpersonatorID:  "impersonator",
	oauthAdminID:    "oauth_admin",
}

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
	// Admin is that of admin itself, and of security_admin.
	Admin
)

var namesOfReaches = [...]string{
	NoReach:    "none",
	Common:     "common",
	Likely:     "likely",
	Equivalent: "equivalent",
	Admin:      "admin",
}

func (r Reach) String() string { return namesOfReaches[r] }

// Power is what a role can do towards admin.
type Power struct {
	Reach Reach
	How   string // follows the role's name in a sentence
}

// The powers that several roles have.
var (
	equivalentByVendor = Power{Reach: Equivalent, How: "is equivalent to admin, by ServiceNow's own account"}
	shownToLeadToAdmin = Power{Reach: Equivalent, How: "has been shown to lead to admin"}
	runsScripts        = Power{Reach: Likely, How: "writes or runs server scripts"}
)

// powers are those of the stock roles, by name.
var powers = map[string]Power{
	"admin":          {Reach: Admin, How: "can do anything"},
	"security_admin": {Reach: Admin, How: "controls the ACLs"},

	"import_scheduler":  equivalentByVendor,
	"workflow_admin":    equivalentByVendor,
	"workflow_creator":  equivalentByVendor,
	"pa_admin":          equivalentByVendor,
	"pa_data_collector": equivalentByVendor,
	"scim_admin":        equivalentByVendor,
	"scim_config_admin": equivalentByVendor,

	"action_designer":     shownToLeadToAdmin,
	"catalog_admin":       shownToLeadToAdmin,
	"user_criteria_admin": shownToLeadToAdmin,
	"import_admin":        shownToLeadToAdmin,
	"business_rule_admin": shownToLeadToAdmin,

	"script_include_admin":    runsScripts,
	"ui_action_admin":         runsScripts,
	"ui_page_admin":           runsScripts,
	"ui_macro_admin":          runsScripts,
	"background_script_admin": runsScripts,
	"soap_script":             runsScripts,
	"script_fix_admin":        runsScripts,
	"flow_designer":           runsScripts,
	"sp_admin":                runsScripts,

	"agent_admin":  {Reach: Likely, How: "writes scripts for MID Servers"},
	"user_admin":   {Reach: Likely, How: "can take over accounts"},
	"oauth_admin":  {Reach: Likely, How: "can issue tokens for other accounts"},
	"impersonator": {Reach: Likely, How: "can take other identities"},

	"sn_cmdb_editor": {Reach: Common, How: shownToLeadToAdmin.How},
}

// PowerOf returns what a role can do, going by its name alone and not by the roles that it contains.
func PowerOf(role string) Power { return powers[role] }

// PowerfulRoles returns the names of the roles that have any reach, in order.
func PowerfulRoles() []string { return slices.Sorted(maps.Keys(powers)) }

// IsMachine reports whether a row of sys_user is an integration's.
func IsMachine(user map[string]string) bool {
	isForIntegrations := user["web_service_access_only"] == "true" || user["internal_integration_user"] == "true"
	isNoPerson := user["identity_type"] == "machine" || user["identity_type"] == "ai_agent"
	return isForIntegrations || isNoPerson
}
