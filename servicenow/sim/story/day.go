package story

import (
	"fmt"
	"time"
)

// DayLength is that of the working day.
const DayLength = 8 * time.Hour

var agents = []string{"abel", "beth", "chen", "devi", "emil", "fay", "gus", "hana"}

func (c *Company) agent(n int) visit {
	n %= len(agents)
	return c.as(agents[n], fmt.Sprint("192.0.2.", 10+n))
}

func (c *Company) sam() visit  { return c.as("sam", "192.0.2.2") }
func (c *Company) dana() visit { return c.as("dana", "192.0.2.3") }

// Work writes the logs of one minute of the working day, counted from 0, and dates them at.
func (c *Company) Work(minute int, at time.Time) {
	if minute == 0 {
		c.sam().on(at).logIn()
		c.dana().on(at).logIn()
		c.dana().on(at).request("/navpage.do", 40_000)
	}
	agent := c.agent(minute).on(at)
	if minute < len(agents) {
		for range minute { // The last one needs eight tries.
			c.as("guest", agent.address).on(at).event("login.failed", agent.user, agent.address)
		}
		c.as("guest", agent.address).on(at).request("/login.do?user_name="+agent.user+"&user_password="+Secret, 7000)
		agent.logIn()
	}
	agent.workOnTicket(minute)
	c.as("guest", fmt.Sprint("198.51.100.", 100+minute%100)).on(at).browsePortal()
	warehouse := c.as("warehouse", "192.0.2.200").on(at).using("Java/21")
	warehouse.request("/api/now/table/task?sysparm_query=sys_updated_on%3E1999-01-01&sysparm_limit=100", 300_000)

	switch minute % 60 {
	case 10:
		agent.event("sn_vsc.sc_security_export", "incident", `{"exportByteSize":180000,"exportRecordCount":900}`)
	case 20:
		agent.searchAtLength()
	case 30:
		agent.event("external.authentication.succeeded", agent.user, "/sp?id=ticket&access_token="+Secret)
		agent.event("external.authentication.failed", agent.user, "the assertion has expired")
	case 40:
		c.as("system", "").on(at).sendToMID("SSHCommand", "uname -a", "<parameter name='password' value='"+Secret+"'/>")
	}
	if minute == 2*60 {
		c.cleanedLogin = c.dana().on(at).logIn()
	}
}

// WorkUntilNow writes the logs of a whole working day that has just ended.
func (c *Company) WorkUntilNow() {
	start := c.Now().Add(-DayLength)
	for minute := range int(DayLength.Minutes()) {
		c.Work(minute, start.Add(time.Duration(minute)*time.Minute))
	}
}

func (v visit) workOnTicket(n int) {
	v.request("/incident_list.do?sysparm_query=active%3Dtrue%5Eshort_descriptionLIKE"+Secret, 90_000)
	v.request("/now/nav/ui/classic/params/target/incident.do%3Fsys_id%3D"+id(fmt.Sprint(n))+"%26sysparm_ck%3D"+Secret,
		60_000)
	v.request("/incident.do?sysparm_ck="+Secret+"&incident.work_notes=try+"+Secret+"&sys_action=sysverb_update", 60_000)
	v.request("/api/now/ui/presence?sysparm_auto_request=true", 300)
	v.audit("incident", "state", "1", "2")
	v.event("attachment.read", "screenshot.png", "incident")
}

func (v visit) browsePortal() {
	v.request("/login.do;jsessionid="+Secret+"?jvar_page_title=Welcome", 7000)
	v.request("/api/now/sp/page?id=index&t="+Secret, 30_000)
	v.request("/api/now/sp/search", 12_000)
}

func (v visit) searchAtLength() {
	for n := range 30 {
		v.request(fmt.Sprint("/incident_list.do?sysparm_query=numberSTARTSWITHINC00", n), 90_000)
	}
}

// Chores are the working day's changes to people and configuration.
var Chores = []Step{
	{
		What: "the HR system adds staff",
		Play: func(c *Company) {
			for n := range 12 {
				name := fmt.Sprint("starter.", n)
				c.as("hr.sync", "192.0.2.201").add("sys_user", name, account(name))
				c.sam().grant("itil", name)
				c.sam().add("sys_user_grmember", name+" joins", row{"user": id(name), "group": id("Service Desk")})
			}
		},
	},
	{
		What: "people change jobs, and one leaves",
		Play: func(c *Company) {
			c.sam().add("sys_user_grmember", "abel joins", row{"user": id("abel"), "group": id("Database Admins")})
			c.sam().add("sys_group_has_role", "the desk has knowledge", row{
				"group": id("Service Desk"),
				"role":  id("knowledge"),
			})
			c.sam().revoke("itil", "leaver")
			c.sam().edit("sys_user", "leaver", row{"active": "false"})
		},
	},
	{
		What: "an account is locked out",
		Play: func(c *Company) { c.as("system", "").edit("sys_user", "hana", row{"locked_out": "true"}) },
	},
	{
		What: "the service desk unlocks it",
		Play: func(c *Company) {
			c.agent(0).edit("sys_user", "hana", row{"locked_out": "false", "user_password": Secret + "2"})
			c.agent(0).audit("sys_user", "user_password", Secret, Secret+"2")
		},
	},
	{
		What: "an admin works on scripts",
		Play: func(c *Company) {
			script := "var r = new sn_ws.RESTMessageV2('chat'); " +
				"r.setRequestHeader('Authorization', 'Bearer " + Secret + "0123'); r.execute();"
			c.sam().edit("sys_script", "Notify chat", row{"script": script})
			c.sam().audit("sys_script", "script", "notify(current);", script)
			c.sam().add("sys_update_xml", "update", row{
				"type":        "Business Rule",
				"target_name": "Notify chat",
				"payload":     script,
			})
			c.sam().edit("sys_script_include", "Billing", row{
				"script": "var password = '" + Secret + "2'; var retries = 3;",
			})
			c.sam().add("sysauto_script", "Close old tickets", row{
				"name":      "Close old tickets",
				"script":    "closeOld(30);",
				"condition": "isUp({token: '" + Secret + "'})",
			})
		},
	},
	{
		What: "an admin rotates secrets and hardens a setting",
		Play: func(c *Company) {
			c.sam().edit("sys_properties", "x_billing.api_token", row{"value": Secret + "2"})
			c.sam().audit("sys_properties", "value", Secret, Secret+"2")
			columns := []string{"client_secret", "password", "jdbc_password", "ssh_private_key", "u_vendor_api_key"}
			for _, column := range columns {
				c.sam().audit("u_integration", column, Secret, Secret+"2")
			}
			c.sam().record("sys_security_table_level_audit", row{"table_name": "sys_user", "new_value": Secret})
			c.sam().add("sys_properties", "entities", row{"name": "glide.stax.allow_entity_resolution", "value": "false"})
		},
	},
	{
		What: "an update set brings code that was written a month ago",
		Play: func(c *Company) {
			c.sam().commit("Leave requests", "sys_script", "Fill in leave", row{
				"active": "true",
				"script": "fill(current);",
			})
		},
	},
	{
		What: "an upgrade loads 300 ACLs, half of them with the vendor's dates",
		Play: func(c *Company) {
			history := c.as("system", "").record("sys_upgrade_history", row{
				"from_version": "glide-zurich-patch7.zip",
				"to_version":   "glide-australia-patch2.zip",
			})
			for n := range 300 {
				upgrade := c.as("system", "")
				name := fmt.Sprint("task.u_column_", n)
				files := []string{"sys_security_acl_" + id(name), "sys_security_acl_role_" + id(name+" needs itil")}
				for _, file := range files {
					upgrade.record("sys_upgrade_history_log", row{
						"upgrade_history": history,
						"file_name":       file,
						"disposition":     "1",
					})
				}
				if n%2 == 0 {
					upgrade = upgrade.on(founding)
				}
				upgrade.add("sys_security_acl", name, row{"name": name, "operation": "query_range", "active": "false"})
				upgrade.add("sys_security_acl_role", name+" needs itil", row{
					"sys_security_acl": id(name),
					"sys_user_role":    id("itil"),
				})
			}
		},
	},
}
