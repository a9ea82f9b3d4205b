package catalog

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestEachStockRoleHasTheReachThatIsKnownOfIt(t *testing.T) {
	byReach := map[string]string{}
	for _, role := range PowerfulRoles() {
		power := PowerOf(role)
		byReach[power.Reach.String()] += role + " "
		expect.Equal(t, role+" says how", power.How != "", true)
	}
	expect.Equal(t, "roles", byReach, map[string]string{
		"admin": "admin security_admin ",
		"equivalent": "action_designer business_rule_admin catalog_admin import_admin import_scheduler pa_admin " +
			"pa_data_collector scim_admin scim_config_admin user_criteria_admin workflow_admin workflow_creator ",
		"likely": "agent_admin background_script_admin flow_designer impersonator oauth_admin script_fix_admin " +
			"script_include_admin soap_script sp_admin ui_action_admin ui_macro_admin ui_page_admin user_admin ",
		"common": "sn_cmdb_editor ",
	})
	expect.Equal(t, "itil", PowerOf("itil").Reach.String(), "none")
	expect.Equal(t, "nearer is more", slices.IsSorted([]Reach{NoReach, Common, Likely, Equivalent, Admin}), true)
}

func TestAnyOneMarkMakesAnAccountAMachine(t *testing.T) {
	person := map[string]string{
		"web_service_access_only":   "false",
		"internal_integration_user": "false",
		"identity_type":             "human",
	}
	expect.Equal(t, "a person", IsMachine(person), false)
	expect.Equal(t, "a row without those columns", IsMachine(nil), false)
	for _, mark := range []string{
		"web_service_access_only=true",
		"internal_integration_user=true",
		"identity_type=machine",
		"identity_type=ai_agent",
	} {
		column, value, _ := strings.Cut(mark, "=")
		account := maps.Clone(person)
		account[column] = value
		expect.Equal(t, mark, IsMachine(account), true)
	}
}
