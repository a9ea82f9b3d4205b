package rules

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// The events in this file are model-written, in the shape that preset=security_full ships.

type record = map[string]any

var morning = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

func evaluate(t *testing.T, judge *detect.Evaluator, feed string, at time.Time, r record) []detect.Finding {
	t.Helper()
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := judge.Evaluate(detect.Event{Type: feed, Time: at, Record: text})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// activity is one record of a feed, which comes a number of times, a second apart.
type activity struct {
	times  int
	feed   string
	record record
}

func (a activity) with(more record) activity {
	a.record = maps.Clone(a.record)
	maps.Copy(a.record, more)
	return a
}

func requests(times int, user, url string) activity {
	return activity{times, "transactions", record{
		"sys_id": "0f3c2a9e47d1b2105c8e91d4f16d43aa", "sys_created_on": "2026-03-02 09:00:00", "sys_created_by": user,
		"type": "form", "url": url, "table": "", "remote_ip": "198.51.100.20", "session": "[redacted]7C41D09B",
		"user_agent": "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/141.0 Safari/537.36", "output_length": "8200",
		"_context": record{"actor": user, "ip": "198.51.100.20"},
	}}
}

func logged(times int, feed, actor string, columns record) activity {
	return activity{times, feed, record{"sys_id": "r1", "sys_created_by": actor, "_context": record{"actor": actor}}}.with(columns)
}

// watched is a watch's event. Without an actor, the row's times do not account for it.
func watched(feed, actor, kind string, columns, previous record) activity {
	a := activity{1, feed, record{
		"sys_id": "r1", "sys_created_on": "2018-05-06 07:08:09", "sys_created_by": "system", "sys_updated_by": "system",
		"_change": record{"kind": kind, "previous": previous, "backdated": actor == "" && kind != "removed"},
	}}
	if actor != "" {
		a = a.with(record{"sys_updated_by": actor, "_context": record{"actor": actor}})
	}
	return a.with(columns)
}

// alerts returns the names of the findings of priority 5 or more.
func alerts(t *testing.T, all []*detect.Rule, activities []activity) (names []string) {
	t.Helper()
	judge, at := detect.NewEvaluator(all), morning
	for _, a := range activities {
		for range a.times {
			at = at.Add(time.Second)
			for _, finding := range evaluate(t, judge, a.feed, at, a.record) {
				if strings.Contains(finding.Name, "<no value>") || strings.Contains(finding.Name, "{{") {
					t.Errorf("%s reports %q", finding.Rule, finding.Name)
				}
				if finding.Priority >= 5 {
					names = append(names, strings.TrimPrefix(finding.Name, "ServiceNow: "))
				}
			}
		}
	}
	return names
}

func TestEachTechniqueRaisesAnAlertThatSaysWhoDidWhat(t *testing.T) {
	all := builtIn(t)
	does := func(activities ...activity) []activity { return activities }
	for _, technique := range []struct {
		number     int
		activities []activity
		alert      string
	}{
		{1, does(requests(40, "guest", "/api/now/sp/widget/widget-simple-list?t=sys_user&f=[redacted]")),
			"guest at 198.51.100.20 read tables through the Simple List widget"},
		{2, does(requests(300, "guest", "/api/now/sp/rectangle/c6545050ff223100ba13ffffffffffe8")),
			"guest at 198.51.100.20 made 100 portal or knowledge requests in 10 minutes"},
		{3, does(requests(3, "guest", "/login.do?jvar_page_title=%253cj:jelly")),
			"guest at 198.51.100.20 tried Jelly injection (CVE-2024-4879)"},
		{4, does(requests(80, "mallory", "/sys_user_list.do?sysparm_query=u_tax_idSTARTSWITH[redacted]")),
			"mallory at 198.51.100.20 ran 50 range filters in 5 minutes (CVE-2025-3648)"},
		{5, does(watched("security_settings", "mallory", "changed", record{"name": "sn_aia.enable_usecase_tool_execution_mode_override", "value": "true"}, record{"value": "false"})),
			`mallory set sn_aia.enable_usecase_tool_execution_mode_override to "true"`},
		{6, does(requests(2, "guest", "/api/sn_va_as_service/bot/integration")),
			"guest at 198.51.100.20 called the Virtual Agent API (CVE-2025-12420)"},
		{7, does(requests(5, "guest", "/api/now/related_list_edit/create")),
			"guest at 198.51.100.20 called related_list_edit without signing in (KB3067321)"},
		{8, does(requests(5, "guest", "/api/now/sp/search").with(record{"user_agent": "Go-http-client/2.0"})),
			"guest at 198.51.100.20 searched the portal with Go-http-client/2.0"},
		{9, does(requests(1, "guest", "/assessment_thanks.do?sysparm_assessable_type=javascript%3Aa()")),
			"guest at 198.51.100.20 tried to escape the script sandbox (CVE-2026-6875)"},
		{10, does(requests(5, "jo", "/navpage.do"), requests(5, "jo", "/navpage.do").with(record{"user_agent": "curl/8", "remote_ip": "203.0.113.9"})),
			"the session of jo went on in another browser, at 203.0.113.9"},
		{10, does(watched("new_users", "mallory", "changed", record{"user_name": "mid.eu", "web_service_access_only": "false"}, record{"web_service_access_only": "true"})),
			"mallory let the machine account mid.eu log in as a person"},
		{11, does(watched("user_criteria", "mallory", "added", record{"name": "Staff", "advanced": "true", "script": "a();"}, nil)),
			"mallory added the script of Staff in user_criteria"},
		{11, does(watched("role_grants", "mallory", "added", record{"user.user_name": "sam", "role.name": "action_designer"}, nil)),
			"mallory granted action_designer, which can lead to admin, to sam"},
		{12, does(watched("nested_roles", "mallory", "added", record{"role.name": "u_viewer", "contains.name": "admin"}, nil)),
			"mallory put admin inside the role u_viewer"},
		{12, does(watched("role_grants", "mallory", "added", record{
			"role": "b2d8f7130a0a0baa5bf52498ecaadeb4", "_context": record{"actor": "mallory", "target": "sam", "role": "security_admin"},
		}, nil)), "mallory granted security_admin to sam"},
		{13, does(watched("new_users", "", "added", record{"user_name": "svc.legacy"}, nil)),
			"svc.legacy was planted in new_users, dated 2018-05-06 07:08:09 and credited to system"},
		{14, does(watched("business_rules", "", "changed", record{"name": "Set priority", "script": "b();"}, record{"script": "a();"})),
			"Set priority in business_rules was edited without a trace: script"},
		{14, does(watched("business_rules", "mallory", "changed", record{"name": "Set priority", "script": "u.locked_out = false;"}, record{"script": "a();"})),
			"mallory changed Set priority in business_rules, whose code grants roles or resets accounts"},
		{15, does(watched("scheduled_jobs", "mallory", "added", record{"name": "Sync", "script": "eval(new GlideHTTPRequest(u).get().getBody())"}, nil)),
			"mallory added Sync in scheduled_jobs, whose code fetches text and runs it"},
		{16, does(logged(3, "mid_commands", "mallory", record{"topic": "Command", "agent": "mid.server.eu", "name": "net[redacted]"})),
			"mallory ran net[redacted] on mid.server.eu"},
		{16, does(logged(1, "mid_commands", "mallory", record{"topic": "JavascriptProbe", "agent": "mid.server.eu"})),
			"mallory sent mid.server.eu a script that reads stored credentials"},
		{17, does(watched("auth_policy_conditions", "", "removed", record{"label": "Trusted networks"}, nil)),
			"someone removed Trusted networks in auth_policy_conditions"},
		{18, does(activity{1, "servicenow_adapter_mismatch", record{"reason": "rows_vanished", "count": 2_000_000, "table": "syslog_transaction", "from": "08:00", "to": "08:01"}}),
			"2000000 rows vanished from syslog_transaction, between 08:00 and 08:01"},
		{19, does(watched("login_scripts", "mallory", "changed", record{"name": "MultiSSOLogin", "script": "b();"}, record{"script": "a();"})),
			"mallory changed the login script MultiSSOLogin"},
		{20, does(logged(1, "privilege_events", "mallory", record{"name": "impersonation.start", "parm1": "mallory", "parm2": "root.sam"})),
			"mallory impersonated root.sam"},
	} {
		if got := alerts(t, all, technique.activities); !slices.Equal(got, []string{technique.alert}) {
			t.Errorf("technique %d raises %q, want only %q", technique.number, got, technique.alert)
		}
	}
}

var honestDay = []activity{
	logged(6, "login_events", "jo", record{"name": "login.failed", "parm1": "jo", "parm2": "192.0.2.1"}),
	logged(40, "login_events", "jo", record{"name": "login", "parm1": "jo", "parm2": "192.0.2.1"}),
	logged(300, "sys_audit", "jo", record{"tablename": "incident", "fieldname": "state", "oldvalue": "1", "newvalue": "2"}),
	logged(150, "deletions", "system", record{"tablename": "sys_user_has_role"}),
	logged(8, "exports", "jo", record{"name": "sn_vsc.sc_security_export", "parm1": "incident", "parm2": `{"exportByteSize":180000,"exportRecordCount":900}`}),
	watched("new_users", "hr.sync", "added", record{"user_name": "kim", "active": "true", "web_service_access_only": "false"}, nil),
	watched("new_users", "jo", "changed", record{"user_name": "kim", "locked_out": "false"}, record{"locked_out": "true"}),
	watched("role_grants", "sam", "added", record{"user.user_name": "kim", "role.name": "itil", "inherited": "false"}, nil),
	watched("role_grants", "sam", "added", record{"user.user_name": "kim", "role.name": "sn_cmdb_editor", "inherited": "true"}, nil),
	watched("role_grants", "", "removed", record{"user.user_name": "lee", "role.name": "admin"}, nil),
	watched("group_members", "sam", "added", record{"user.user_name": "kim", "group.name": "Database Admins"}, nil),
	watched("business_rules", "sam", "changed", record{"name": "Notify", "script": "new sn_ws.RESTMessageV2('chat').execute();"}, record{"script": "a();"}),
	watched("security_settings", "sam", "added", record{"name": "glide.stax.allow_entity_resolution", "value": "false"}, nil),
	requests(60, "guest", "/api/now/sp/page?id=[redacted]"),
	requests(20, "guest", "/api/now/sp/search"),
	requests(2, "guest", "/login.do?jvar_page_title=Welcome"),
	requests(30, "jo", "/incident_list.do?sysparm_query=numberSTARTSWITH[redacted]"),
	requests(80, "jo", "/incident_list.do?sysparm_query=active=[redacted]^short_descriptionLIKE[redacted]"),
	requests(300, "jo", "/incident.do?sys_id=[redacted]&sysparm_view=[redacted]&sysparm_record_target=[redacted]"),
	requests(5, "jo", "/navpage.do").with(record{"remote_ip": "192.0.2.99"}),
	requests(400, "warehouse", "/api/now/table/task?sysparm_query=sys_updated_on>[redacted]&sysparm_limit=100"),
}

func TestAnHonestDayRaisesNoAlert(t *testing.T) {
	if got := alerts(t, builtIn(t), honestDay); len(got) > 0 {
		t.Errorf("it raises %q", got)
	}
}

func TestAnUpgradesInactiveACLsAreOneAlert(t *testing.T) {
	loaded := watched("acl_changes", "system", "added", record{"name": "incident.*", "active": "false"}, nil)
	loaded.times = 500
	if got := alerts(t, builtIn(t), []activity{loaded}); len(got) != 1 {
		t.Errorf("it raises %d", len(got))
	}
}

// BenchmarkHunt reads and judges lines with the built-in rules. Requests meet the most rules.
func BenchmarkHunt(b *testing.B) {
	onlyRequests := slices.DeleteFunc(slices.Clone(honestDay), func(a activity) bool { return a.feed != "transactions" })
	for name, activities := range map[string][]activity{"day": honestDay, "requests": onlyRequests} {
		b.Run(name, func(b *testing.B) {
			var lines []byte
			for _, a := range activities {
				text, _ := json.Marshal(a.record)
				for i := range a.times {
					at := morning.Add(time.Duration(i) * time.Second).Format(time.RFC3339)
					lines = fmt.Appendf(lines, `{"event_type":%q,"time":%q,"record":%s}`+"\n", a.feed, at, text)
				}
			}
			judge, events := detect.NewEvaluator(builtIn(b)), 0
			for b.Loop() {
				reader := detect.NewReader(bytes.NewReader(lines))
				for event, err := reader.Next(); err == nil; event, err = reader.Next() {
					if _, err := judge.Evaluate(event); err != nil {
						b.Fatal(err)
					}
					events++
				}
			}
			b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
		})
	}
}
