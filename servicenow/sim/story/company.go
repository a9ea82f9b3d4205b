// Package story puts a company on a simulated instance: its people and configuration, a working day, one whole
// intrusion, and the published attacks with the alerts that each should raise.
// The tests of the rules and "lc_adapter demo intrusion"
// both play it. All of it is model-written.
package story

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// Secret is a part of every value that must stay on the instance.
const Secret = "s3cr3t"

type row = instance.Row

// Step is something that is done on the instance.
type Step struct {
	Technique int // which of the known attacks it plays, from 1; 0 for honest work
	What      string
	Play      func(*Company)
	// Alerts list its findings of priority 5 or more, each by the start of its name.
	Alerts []string
	// IsSlow means that only a full comparison or a recheck finds it.
	IsSlow bool
}

// Company is an instance that has been in use for years.
type Company struct {
	*instance.Instance
	cleanedLogin string // the id of the row that the intruder will remove
}

var founding = time.Date(1999, 5, 6, 7, 8, 9, 0, time.UTC) // before fake time begins

// stockRoles have the same id on every instance.
var stockRoles = map[string]string{
	"admin":          "2831a114c611228501d4ea6c309d626d",
	"security_admin": "b2d8f7130a0a0baa5bf52498ecaadeb4",
}

// id returns the sys_id of the row that the story knows by a name.
func id(name string) string {
	if stock, ok := stockRoles[name]; ok {
		return stock
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:32]
}

// New furnishes an instance. It has every table of preset=security_full but protected_table_log.
func New(in *instance.Instance) *Company {
	c := &Company{Instance: in}
	c.createTables()
	c.hirePeople()
	c.configure()
	return c
}

func (c *Company) createTables() {
	for _, table := range []string{
		"sys_audit_role",
		"sys_security_table_level_audit",
		"sys_audit_delete",
		"sys_user_login_history",
		"sys_script_execution_history",
		"sys_outbound_http_log",
	} {
		c.CreateTable(table)
	}
	for _, table := range []string{
		"sys_update_xml",
		"sys_user_has_role_time_limited",
		"sys_processor",
		"sn_aia_tool",
		"sys_public",
		"sys_trigger",
		"sys_dictionary",
		"sys_user_grmember",
		"sys_group_has_role",
		"sys_user_role_contains",
		"sys_security_acl_role",
		"kb_uc_can_read_mtom",
		"sys_authentication_policy",
		"sys_authentication_policy_criteria_m2m",
		"sys_group_filter_criteria",
		"sys_auth_policy_criteria_group",
		"sysauto_script",
		"sys_transform_map",
		"sysauto_ms_report_builder",
		"ecc_agent_jar",
		"oauth_entity",
		"user_multifactor_auth",
		"sys_user_public_credential",
		"api_key",
		"sso_properties",
		"saml2_update1_properties",
		"sys_certificate",
		"ldap_server_config",
		"ldap_server_url",
		"ip_access",
		"instance",
		"sysauto_report",
		"scheduled_data_export",
		"http_connection",
		"sys_email_account",
	} {
		c.CreateTable(table, "sys_updated_on", "sys_mod_count")
	}
	c.CreateTable("sys_audit", "tablename", "fieldname")
	c.CreateTable("sysevent", "name", "parm1")
	c.CreateTable("syslog_transaction", "url", "sys_created_by", "user_agent", "output_length")
	c.CreateTable("ecc_queue", "queue", "agent", "topic", "payload", "agent_correlator")
	c.CreateTable("sys_trigger", "script", "document")
	c.CreateTable("sys_dictionary", "internal_type")
	c.CreateTable("sys_update_version", "name", "state")
	c.CreateTable("sys_update_xml", "name", "update_set", "remote_update_set")
	c.CreateTable("sys_upgrade_history_log", "file_name")
	c.CreateTable("sys_user_group", "parent")

	targets := map[string]string{
		"user":              "sys_user",
		"role":              "sys_user_role",
		"contains":          "sys_user_role",
		"group":             "sys_user_group",
		"kb_knowledge_base": "kb_knowledge_base",
		"sys_user_role":     "sys_user_role",
		"sys_security_acl":  "sys_security_acl",
		"user_criteria":     "user_criteria",
	}
	references := map[string][]string{
		"sys_audit_role":                 {"user", "role"},
		"sys_user_has_role":              {"user", "role"},
		"sys_user_has_role_time_limited": {"user", "role"},
		"sys_user_grmember":              {"user", "group"},
		"sys_group_has_role":             {"group", "role"},
		"sys_user_role_contains":         {"role", "contains"},
		"sys_user_login_history":         {"user"},
		"user_multifactor_auth":          {"user"},
		"sys_user_public_credential":     {"user"},
		"api_key":                        {"user"},
		"sys_security_acl_role":          {"sys_security_acl", "sys_user_role"},
		"kb_uc_can_read_mtom":            {"kb_knowledge_base", "user_criteria"},
	}
	for table, columns := range references {
		for _, column := range columns {
			c.Reference(table, column, targets[column])
		}
	}
}

func (c *Company) hirePeople() {
	for _, name := range append([]string{"sam", "dana", "leaver", "temp"}, agents...) {
		c.plant("sys_user", name, account(name))
	}
	c.plant("sys_user", "mid.eu", with(account("mid.eu"), row{"web_service_access_only": "true"}))
	for _, name := range []string{"admin", "itil", "knowledge", "business_rule_admin", "u_viewer"} {
		c.plant("sys_user_role", name, row{"name": name})
	}
	// It shows only after elevation.
	c.InsertHidden("sys_user_role", founding, row{"sys_id": id("security_admin"), "name": "security_admin"})
	for _, name := range []string{"Service Desk", "Database Admins"} {
		c.plant("sys_user_group", name, row{"name": name})
	}
	c.plant("sys_user_has_role", "sam has admin", grantOf("admin", "sam"))
	c.plant("sys_user_has_role", "leaver has itil", grantOf("itil", "leaver"))
}

func (c *Company) configure() {
	named := func(table, name string, columns row) { c.plant(table, name, with(columns, row{"name": name})) }
	named("sys_properties", "x_billing.api_token", row{"value": Secret})
	named("sys_properties", "glide.ui.escape_text", row{"value": "true"})
	named("sys_properties", "sn_aia.enable_usecase_tool_execution_mode_override", row{"value": "false"})
	named("sys_security_acl", "incident", row{"operation": "read", "active": "true"})
	named("sys_script", "Set priority", row{"active": "true", "script": "setPriority(current);"})
	named("sys_script", "Set title", row{"active": "true", "script": "u.setDisplayValue('title', 'Engineer');"})
	named("sys_script", "Notify chat", row{"active": "true", "script": "notify(current);"})
	named("sys_script_include", "Billing", row{"active": "true", "script": "var password = '" + Secret + "';"})
	named("sys_installation_exit", "MultiSSOLogin", row{"active": "true", "script": "return login(request);"})
	named("sys_ws_operation", "Get orders", row{"active": "true", "requires_authentication": "true"})
	named("sp_widget", "Simple List", row{"public": "false"})
	named("user_criteria", "Staff", row{"advanced": "false", "script": ""})
	named("user_criteria", "Guest User", row{"advanced": "false", "script": ""})
	c.plant("kb_knowledge_base", "IT", row{"title": "IT"})
	c.plant("sys_auth_policy_condition", "Trusted networks", row{"label": "Trusted networks", "condition": "office=true"})
}

func with(columns, more row) row {
	all := maps.Clone(columns)
	maps.Copy(all, more)
	return all
}

func account(name string) row {
	return row{
		"user_name":               name,
		"user_password":           Secret,
		"active":                  "true",
		"locked_out":              "false",
		"web_service_access_only": "false",
	}
}

func grantOf(role, user string) row {
	return row{"role": id(role), "user": id(user), "inherited": "false"}
}

// plant stores a row that claims to have been there from the start.
func (c *Company) plant(table, name string, columns row) {
	c.Insert(table, founding, with(columns, row{
		"sys_id":         id(name),
		"sys_created_by": "system",
		"sys_updated_by": "system",
		"sys_mod_count":  "0",
	}))
}

// visit is one user at one address, at one moment.
type visit struct {
	company                *Company
	user, address, browser string
	at                     time.Time
}

const chrome = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) " +
	"AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"

func (c *Company) as(user, address string) visit {
	return visit{company: c, user: user, address: address, browser: chrome, at: c.Now()}
}

func (v visit) on(at time.Time) visit {
	v.at = at
	return v
}

func (v visit) using(browser string) visit {
	v.browser = browser
	return v
}

// record writes a row of a log, and returns its id.
func (v visit) record(table string, columns row) string {
	return v.company.Insert(table, v.at, with(columns, row{"sys_created_by": v.user}))["sys_id"]
}

func (v visit) add(table, name string, columns row) {
	v.record(table, with(columns, row{"sys_id": id(name), "sys_updated_by": v.user, "sys_mod_count": "0"}))
}

func (v visit) edit(table, name string, changes row) {
	v.company.Update(table, id(name), v.at, with(changes, row{"sys_updated_by": v.user}))
}

func (v visit) audit(table, column, from, to string) {
	v.record("sys_audit", row{
		"tablename":   table,
		"documentkey": id(table),
		"fieldname":   column,
		"oldvalue":    from,
		"newvalue":    to,
		"user":        v.user,
	})
}

func (v visit) event(name, parm1, parm2 string) {
	v.record("sysevent", row{
		"name":      name,
		"parm1":     parm1,
		"parm2":     parm2,
		"user_name": v.user,
		"uri":       "/navpage.do?sysparm_ck=" + Secret,
	})
}

// logIn returns the id of its row in the login history.
func (v visit) logIn() string {
	v.event("login", v.user, v.address)
	return v.record("sys_user_login_history", row{"user": id(v.user)})
}

func (v visit) request(url string, size int) {
	v.record("syslog_transaction", row{
		"type":          "form",
		"url":           url,
		"remote_ip":     v.address,
		"user_agent":    v.browser,
		"output_length": strconv.Itoa(size),
		"session":       Secret + id(v.user)[len(Secret):],
	})
}

func (v visit) grant(role, user string) {
	v.add("sys_user_has_role", user+" has "+role, grantOf(role, user))
	v.record("sys_audit_role", row{"operation": "Added", "role": id(role), "user": id(user), "changed_by": id(v.user)})
}

func (v visit) revoke(role, user string) {
	grant := id(user + " has " + role)
	v.company.Delete("sys_user_has_role", grant)
	v.record("sys_audit_role", row{"operation": "Removed", "role": id(role), "user": id(user), "changed_by": id(v.user)})
	v.record("sys_audit_delete", row{"tablename": "sys_user_has_role", "documentkey": grant, "payload": Secret})
}

func (v visit) sendToMID(topic, name, payload string) {
	correlator := ""
	if v.user == "system" {
		correlator = id("a job")
	}
	v.record("ecc_queue", row{
		"queue":            "output",
		"agent":            "mid.server.eu",
		"topic":            topic,
		"name":             name,
		"payload":          payload,
		"agent_correlator": correlator,
	})
}
