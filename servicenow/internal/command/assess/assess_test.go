package assess

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func TestAnOldIntrusionAndNeglectAreFoundCheaplyAndWithoutASecret(t *testing.T) {
	inCompany(t, func(b *bench) {
		a := assess(b)
		backdated := []string{"Archive sync", "admin inside u_viewer", "svc.archive", "u_viewer for svc.archive"}
		for check, want := range map[string][]string{
			"backdated-row":                   backdated,
			"script-differs-from-version":     {"Notify chat"},
			"dangerous-script":                {"Archive sync", "Notify chat"},
			"role-contains-admin":             {"u_viewer"},
			"login-without-record":            {"svc.archive"},
			"path-to-admin":                   {"contractor.lee", "svc.archive", "svc.hr"},
			"time-limited-grant":              {"dana"},
			"dormant-admin":                   {"contractor.lee"},
			"machine-admin":                   {"svc.hr"},
			"admin-exempt-from-mfa":           {"contractor.lee"},
			"admin-without-second-factor":     {"contractor.lee", "dana", "svc.archive"},
			"endpoint-without-authentication": {"List staff"},
			"open-knowledge-base":             {"IT"},
			"oauth-leads-to-admin":            {"HR feed"},
			"log-cut-short":                   {"syslog_transaction"},
			"unexplained-grant":               nil,
		} {
			expect.Equal(b, check, subjects(a, check, Fail), want)
		}
		expect.Text(b, "the day", fmt.Sprint(a.Findings), "made on 2025-08-05")
		expect.Text(b, "a path", findingOn(a, "path-to-admin", "contractor.lee").Evidence,
			"group Platform on call > group Platform > role admin")
		expect.Equal(b, "a secret shows", strings.Contains(fmt.Sprint(a), story.Secret), false)
		if requests := b.Instance.Stats().Requests; requests > 150 {
			b.Errorf("%d requests", requests)
		}
	})
}

// addFurtherFaults gives the company what the checks that its story leaves out would find.
func addFurtherFaults(b *bench) {
	now := b.Instance.Now()
	abel, staff := userID(b, "abel"), userID(b, "staff.39")
	add(b, "sys_user_has_role", sim.Row{"user": abel, "role": catalog.SecurityAdminID, "inherited": "true"})
	addGrant(b, userID(b, "contractor.lee"), "admin", sim.Row{"inherited": "true"})
	desk := idOf(b, "sys_user_group", "name", "Service Desk")
	b.Instance.Insert("sys_user_grmember", now.AddDate(-3, 0, 0), sim.Row{"user": staff, "group": desk})
	add(b, "sys_script", sim.Row{"name": "Quiet", "script": unlocksAccounts})
	client := add(b, "oauth_entity", sim.Row{"name": "Mobile", "type": "client", "refresh_token_lifespan": "86400"})
	expires := sim.Stamp(now.AddDate(5, 0, 0))
	add(b, "oauth_credential", sim.Row{"peer": client, "user": staff, "type": "refresh_token", "expires": expires})

	public := add(b, "sys_user_role", sim.Row{"name": "public"})
	payroll := addACL(b, public, sim.Row{"name": "u_payroll", "operation": "write"})
	add(b, "sys_update_xml", sim.Row{"name": "sys_security_acl_" + payroll})
	writer := add(b, "sys_user_role", sim.Row{"name": "u_writer"})
	addACL(b, writer, sim.Row{"name": "sys_script", "operation": "write"})
	add(b, "sys_user_has_role", sim.Row{"user": staff, "role": writer, "inherited": "false"})
	add(b, "sys_public", sim.Row{"page": "u_status", "active": "true"})
	add(b, "sys_report", sim.Row{"title": "Salaries", "is_published": "true"})
	add(b, "sys_dictionary", sim.Row{"name": "sys_user", "audit": "true", "attributes": "no_audit_delete=true"})
}

func TestEachFurtherSignAndExposure(t *testing.T) {
	inCompany(t, func(b *bench) {
		addFurtherFaults(b)
		a := assess(b)
		for check, want := range map[string][]string{
			"unexplained-grant":      {"security_admin for abel"},
			"older-than-its-account": {"Service Desk for staff.39"},
			"script-without-update":  {"Quiet"},
			"token-outlives-client":  {"staff.39 through Mobile"},
			"path-to-admin":          {"contractor.lee", "staff.39", "svc.archive", "svc.hr"},
			"public-acl":             {"u_payroll (write)"},
			"public-page":            {"u_status"},
			"published-report":       {"Salaries"},
			"table-not-audited":      {"sys_user"},
		} {
			expect.Equal(b, check, subjects(a, check, Fail), want)
		}
	})
}

func TestUnreadableIsNeitherAbsentNorFixed(t *testing.T) {
	inCompany(t, func(b *bench) {
		const csrf = "glide.security.use_csrf_token"
		before := assess(b)
		expect.Equal(b, "the setting at first", verdictOn(before, "hardening-setting", csrf), "fail medium")

		b.Instance.Hide("sys_properties", idOf(b, "sys_properties", "name", csrf))
		b.Instance.Hide("sys_ws_operation", idOf(b, "sys_ws_operation", "name", "List staff"))
		b.Instance.Delete("sys_auto_flush", idOf(b, "sys_auto_flush", "active", "true"))
		b.Instance.Insert("sys_public", b.Instance.Now(), sim.Row{"page": "u_status", "active": "true"})
		refuseTable(b, clientTable)
		after := assess(b)
		expect.Equal(b, "the hidden setting", verdictOn(after, "hardening-setting", csrf), "unknown medium")
		for _, check := range []string{"endpoint-without-authentication", "oauth-leads-to-admin"} {
			expect.Text(b, check, fmt.Sprint(subjects(after, check, Unknown)), `\((sys_ws_operation|oauth_entity)\)`)
			expect.Equal(b, check+" passes", subjects(after, check, Pass), nil)
		}
		after.Since(before)
		expect.Equal(b, "fixed", subjectsOf(after.Fixed), []string{"syslog_transaction"})
		expect.Equal(b, "new", newSubjects(after), []string{"u_status"})
	})
}
