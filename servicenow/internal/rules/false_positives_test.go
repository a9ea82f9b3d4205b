package rules_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// isSilenced reports whether an exception drops what its rule says of one event.
func isSilenced(t *testing.T, e exception.Exception, eventType, members string) bool {
	t.Helper()
	e.Rule = "servicenow-" + e.Rule
	falsePositives, err := rules.FalsePositives([]exception.Exception{e}, rules.BuiltIn())
	expect.NoError(t, err)
	event := detect.Event{Type: eventType, Time: exceptedAt, Record: []byte("{" + members + "}")}
	reports := func(falsePositives []*detect.FalsePositive) bool {
		evaluator := detect.NewEvaluator(rules.BuiltIn())
		evaluator.FalsePositives = falsePositives
		findings, err := evaluator.Evaluate(event)
		expect.NoError(t, err)
		return slices.ContainsFunc(findings, func(f detect.Finding) bool { return f.Rule == e.Rule })
	}
	if !reports(nil) {
		t.Fatalf("%s says nothing of %s", e.Rule, members)
	}
	return !reports(falsePositives)
}

var exceptedAt = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func TestAnExceptionGoesByTheActorThatCanBeBelieved(t *testing.T) {
	const script = `"sys_id":"r1","sys_created_by":"sam","sys_updated_by":"jo"`
	long := strings.Repeat("a", username.Kept) + "@example.com"
	for _, tt := range []struct {
		actor, members string
		want           bool
	}{
		{"JO", script, true},
		{"sam", script, false},
		{"sam", `"sys_id":"r1","sys_created_by":"sam"`, true},
		{"jo", script + `,"_change":{"kind":"removed"},"_context":{}`, false},
		{"jo", script + `,"_change":{"kind":"changed"},"_context":{"actor":"jo"}`, true},
		{"jo", script + `,"_context":{"actor":"kim"}`, false},
		{long, `"sys_id":"r1","sys_updated_by":"` + username.Cut(long) + `"`, true},
		{username.Cut(long), script + `,"_context":{"actor":"` + long + `"}`, true},
	} {
		e := exception.Exception{Rule: "login-script-changed", Actor: tt.actor}
		expect.Equal(t, tt.actor+" on "+tt.members, isSilenced(t, e, "login_scripts", tt.members), tt.want)
	}
}

func TestAnExceptionHoldsOnlyWhereAllThatItNamesMatches(t *testing.T) {
	const (
		login   = `"name":"login","parm1":"admin","parm2":"192.0.2.7","sys_created_by":"guest"`
		request = `"url":"/sys.scripts.do","sys_created_by":"jo","remote_ip":"192.0.2.7","table":"task"`
		grant   = `"user.user_name":"sam","sys_created_by":"jo","_access":{"gives":"admin","holder":"u1"}`
	)
	office, other := netip.MustParsePrefix("192.0.2.0/24"), netip.MustParsePrefix("203.0.113.0/24")
	type e = exception.Exception
	for _, tt := range []struct {
		exception          exception.Exception
		eventType, members string
		want               bool
	}{
		{e{Rule: "admin-login", Actor: "admin", Address: office}, "login_events", login, true},
		{e{Rule: "admin-login", Actor: "guest"}, "login_events", login, false},
		{e{Rule: "admin-login", Actor: "admin", Address: other}, "login_events", login, false},
		{e{Rule: "background-script", Address: office, Target: "task"}, "transactions", request, true},
		{e{Rule: "background-script", Actor: "jo"}, "script_runs", `"sys_id":"r1","sys_created_by":"jo"`, true},
		{e{Rule: "privileged-role-granted", Target: "sam"}, "role_grants", grant, true},
		{e{Rule: "privileged-role-granted", Subject: "sam", Actor: "jo"}, "role_audit", grant, true},
		{e{Rule: "privileged-role-granted", Target: "kim"}, "group_members", grant, false},
		{e{Rule: "privileged-role-granted", Address: office}, "role_grants", grant, false},
		{e{Rule: "feed-unhealthy", Target: "exports"}, catalog.StatusEvent, `"feed":"exports","state":"failing"`, true},
		{e{Rule: "admin-login", From: exceptedAt, Until: exceptedAt.Add(time.Second)}, "login_events", login, true},
		{e{Rule: "admin-login", From: exceptedAt.Add(time.Millisecond)}, "login_events", login, false},
		{e{Rule: "admin-login", Until: exceptedAt}, "login_events", login, false},
	} {
		expect.Equal(t, fmt.Sprintf("%+v", tt.exception), isSilenced(t, tt.exception, tt.eventType, tt.members), tt.want)
	}
}

// A log's author is its actor. In a rule that reads a log and a watch, that must not hold of the watch's rows.
func TestAnExceptionNeverBelievesAForgedOrStaleAuthor(t *testing.T) {
	const byJo = `"sys_id":"r1","sys_created_by":"jo","sys_updated_by":"jo","_context":{},`
	const planted, removed = `"_change":{"kind":"added","backdated":true},`, `"_change":{"kind":"removed"},`
	for _, tt := range []struct{ rule, eventType, members string }{
		{"privileged-role-granted", "role_grants", byJo + planted + `"_access":{"gives":"admin"}`},
		{"script-role-granted", "group_members", byJo + planted + `"_access":{"gives":"path"}`},
		{"collector-attacked", "role_grants", byJo + removed + `"_collector":"took a role"`},
		{"script-changes-accounts", "business_rules", byJo + planted + `"_script":{"newly":{"grants_roles":true}}`},
		{"script-changes-accounts", "business_rules", `"sys_created_by":"jo","sys_updated_by":"sam","_script":{"newly":{"grants_roles":true}}`},
	} {
		e := exception.Exception{Rule: tt.rule, Actor: "jo"}
		expect.Equal(t, tt.rule+" on "+tt.members, isSilenced(t, e, tt.eventType, tt.members), false)
	}
}

func TestALateVerdictHasThePartiesAndTheExceptionsOfItsRecord(t *testing.T) {
	const verdict = `{"name":"impersonation.start","parm1":"jo","parm2":"sam","user_name":"jo","sys_created_by":"system",
		"_verdict":{"feed":"privilege_events","rule":"servicenow-impersonation","priority":6,"title":"late"}}`
	const grant = `{"sys_created_by":"jo","_verdict":{"feed":"role_audit","rule":"servicenow-privileged-role-granted","priority":8}}`
	judge := func(record string, exceptions ...exception.Exception) []detect.Finding {
		evaluator := detect.NewEvaluator(rules.BuiltIn())
		var err error
		evaluator.FalsePositives, err = rules.FalsePositives(exceptions, rules.BuiltIn())
		expect.NoError(t, err)
		findings, err := evaluator.Evaluate(detect.Event{Type: catalog.VerdictEvent, Time: exceptedAt, Record: []byte(record)})
		expect.NoError(t, err)
		return findings
	}
	data := judge(verdict)[0].Data
	expect.Equal(t, "the parties", []string{data["actor"], data["target"]}, []string{"jo", "sam"})
	onSam := exception.Exception{Rule: "servicenow-impersonation", Actor: "jo", Target: "sam"}
	expect.Equal(t, "with an exception for them", len(judge(verdict, onSam)), 0)
	byJo := exception.Exception{Rule: "servicenow-privileged-role-granted", Actor: "jo"}
	expect.Equal(t, "of a rule that has several feeds", []int{len(judge(grant)), len(judge(grant, byJo))}, []int{1, 0})
}
