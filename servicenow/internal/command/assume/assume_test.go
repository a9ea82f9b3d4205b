package assume

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

// private is in each value that no result may quote.
const private = "zq"

type bench struct{ *feedtest.Bench }

func onInstance(t *testing.T, test func(b bench)) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		time.Sleep(time.Until(time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC))) // Only ids of recent years hold a time.
		b.Config.Name = private
		test(bench{b})
	})
}

func (b bench) add(n int, table string, ago time.Duration, columns sim.Row) {
	for i := range n {
		b.Instance.Insert(table, b.Instance.Now().Add(-ago-time.Duration(i)*time.Second), columns)
	}
}

func (b bench) set(change func(*sim.Options)) { b.Instance.Configure(change) }

func (b bench) check() map[string]adapter.Assumption {
	b.Helper()
	results, err := Check(b.Context(), b.Connect(plan.ToRead))
	expect.NoError(b, err)
	byID := map[string]adapter.Assumption{}
	for _, result := range results {
		byID[result.ID] = result
	}
	expect.Equal(b, "ids that repeat", len(results)-len(byID), 0)
	expect.Equal(b, "something of the instance is quoted", strings.Contains(fmt.Sprint(results), private), false)
	return byID
}

type furnish func(b bench)

func rows(table string, columns sim.Row) furnish {
	return func(b bench) { b.add(30, table, time.Minute, columns) }
}

func both(first furnish, change func(*sim.Options)) furnish {
	return func(b bench) {
		first(b)
		b.set(change)
	}
}

func event(name, column, value string) furnish {
	return rows("sysevent", sim.Row{"name": name, column: value})
}

func logOf(table string, days int) furnish {
	return func(b bench) {
		for day := range days {
			b.add(1, table, time.Duration(day)*when.Day+time.Hour, nil)
		}
	}
}

func hidden(table string, columns sim.Row) furnish {
	return func(b bench) { b.Instance.InsertHidden(table, b.Instance.Now(), columns) }
}

func auditBy(identityTable string) furnish {
	return func(b bench) {
		b.Instance.CreateTable(catalog.Users)
		for _, digit := range []string{"a", "b", "c"} {
			id := strings.Repeat(digit, 32)
			b.add(1, identityTable, time.Hour, sim.Row{"sys_id": id, "user": private})
			b.add(1, "sys_audit", time.Hour, sim.Row{"user": id})
		}
	}
}

// scripts adds rows whose ids were made some days after their dates, beside honest ones.
func scripts(backdated int) furnish {
	return func(b bench) {
		b.add(30, "sys_script", 400*when.Day, nil)
		for range backdated {
			b.add(1, "sys_script", 400*when.Day, sim.Row{"sys_id": b.Instance.MintID(b.Instance.Now().AddDate(0, 0, -9))})
		}
	}
}

func grantsWithRoles(b bench) {
	b.Instance.Reference(catalog.Grants, "role", catalog.Roles)
	b.add(1, catalog.Roles, time.Hour, sim.Row{"sys_id": "r", "name": private})
	b.add(1, catalog.Grants, time.Hour, sim.Row{"role": "r"})
}

var (
	roles    = rows(catalog.Roles, sim.Row{"name": private})
	commands = rows("ecc_queue", sim.Row{"payload": private})
)

// trials have, for each probe, an instance that confirms it and one that refutes it. Some can only be confirmed.
var trials = map[string]struct{ confirms, refutes furnish }{
	"dates-in-utc": {rows("sys_audit", nil), both(rows("sys_audit", nil), func(o *sim.Options) { o.Zone = time.FixedZone("", 7200) })},
	"order-of-ids": {roles, both(roles, func(o *sim.Options) {
		o.NoRange[catalog.Roles+".sys_id"], o.DropDeniedTerms = true, true
	})},
	"counts":                     {roles, both(roles, func(o *sim.Options) { o.CountCoversPage = true })},
	"counts-include-hidden-rows": {confirms: hidden(catalog.Roles, sim.Row{"sys_id": catalog.SecurityAdminID})},
	"web-services": {
		func(b bench) {
			for _, table := range catalog.Tables() {
				b.add(1, "sys_db_object", time.Hour, sim.Row{"name": table.Name, "ws_access": "true"})
			}
		},
		rows("sys_db_object", sim.Row{"name": "sysevent", "ws_access": "false"}),
	},
	"audit-index": {rows("sys_audit", nil), both(rows("sys_audit", nil), func(o *sim.Options) {
		o.Latency = func(int) time.Duration { return 20 * time.Second }
	})},
	"events-kept":   {logOf("sysevent", 6), logOf("sysevent", 5)},
	"requests-kept": {logOf("syslog_transaction", 49), logOf("syslog_transaction", 7)},
	"audit-booleans": {
		rows("sys_audit", sim.Row{"fieldname": "locked_out", "newvalue": "0"}),
		rows("sys_audit", sim.Row{"fieldname": "locked_out", "newvalue": private}),
	},
	"audit-identity":       {auditBy("sys_audit_identity"), auditBy("u_elsewhere")},
	"failed-login-address": {event("login.failed", "parm2", "192.0.2.1"), event("login.failed", "parm2", "")},
	"failed-single-sign-on-name": {
		event("external.authentication.failed", "parm1", private),
		event("external.authentication.failed", "parm1", strings.Repeat("A", 32)),
	},
	"attachment-reader": {event("attachment.read", "sys_created_by", private), event("attachment.read", "sys_created_by", "system")},
	"export-events":     {confirms: event("sn_vsc.sc_security_export", "parm1", private)},
	"probe-search":      {commands, both(commands, func(o *sim.Options) { o.NoRange["ecc_queue.payload"] = true })},
	"role-audit-operations": {
		rows("sys_audit_role", sim.Row{"operation": "ADDED"}), rows("sys_audit_role", sim.Row{"operation": private}),
	},
	"names-of-references": {grantsWithRoles, both(grantsWithRoles, func(o *sim.Options) { o.Forbidden[catalog.Roles] = true })},
	"grants-of-security-admin": {
		rows(catalog.Grants, sim.Row{"role": catalog.SecurityAdminID}),
		hidden(catalog.Grants, sim.Row{"role": catalog.SecurityAdminID}),
	},
	"inactive-users": {rows(catalog.Users, sim.Row{"active": "false"}), hidden(catalog.Users, sim.Row{"active": "false"})},
	"plugin-states":  {rows("v_plugin", sim.Row{"active": "active"}), rows("v_plugin", sim.Row{"active": private})},
	"time-in-ids": {rows("sys_audit", nil), func(b bench) {
		for i := range 30 {
			b.add(1, "sys_audit", time.Minute, sim.Row{"sys_id": fmt.Sprintf("%032x", i)})
		}
	}},
	"login-statuses": {
		rows("sys_user_login_history", sim.Row{"login_status": "SUCCESS"}),
		rows("sys_user_login_history", sim.Row{"login_status": private}),
	},
	"local-logins":   {confirms: rows("sys_user_login_history", sim.Row{"authentication_method_used": "DB"})},
	"rotation-types": {rows("sys_table_rotation", sim.Row{"type": "rotate"}), rows("sys_table_rotation", sim.Row{"type": private})},
	"protected-scripts": {
		rows("sys_script_include", sim.Row{"sys_policy": "protected"}),
		rows("sys_script_include", sim.Row{"sys_policy": "protected", "script": private}),
	},
	"time-in-stock-ids": {scripts(0), scripts(5)},
	"update-names": {
		rows(catalog.Dictionary, sim.Row{"internal_type": "collection", "name": private, "sys_update_name": "sys_dictionary_" + private + "_null"}),
		rows("sys_script", sim.Row{"sys_update_name": private}),
	},
	"upgrade-dispositions": {
		rows("sys_upgrade_history_log", sim.Row{"disposition": "104"}),
		rows("sys_upgrade_history_log", sim.Row{"disposition": private}),
	},
	"upgrade-versions": {confirms: rows("sys_upgrade_history", sim.Row{"to_version": "glide-" + private})},
	"version-sources": {
		rows("sys_update_version", sim.Row{"source_table": "sys_store_app"}),
		rows("sys_update_version", sim.Row{"source_table": private}),
	},
	"columns-of-sys_installation_exit": {
		rows("sys_installation_exit", sim.Row{"overrides": ""}), rows("sys_installation_exit", sim.Row{"name": private}),
	},
}

func TestEachProbeTellsATrueClaimFromAFalseOne(t *testing.T) {
	for _, a := range assumptions() {
		trial, hasTrial := trials[a.id]
		sharesItsProbe := strings.HasPrefix(a.id, "columns-of-")
		expect.Equal(t, a.id+" has a trial", hasTrial || sharesItsProbe, a.probe != nil)
		for want, furnish := range map[adapter.Verdict]furnish{adapter.Confirmed: trial.confirms, adapter.Refuted: trial.refutes} {
			if furnish == nil {
				continue
			}
			onInstance(t, func(b bench) {
				b.Instance.CreateTable("sys_script")
				furnish(b)
				got := b.check()[a.id]
				expect.Equal(b, a.id+": "+got.Evidence, got.Verdict, want)
			})
		}
	}
}

func TestWhatCannotBeReadIsUnknownAndItsErrorIsNotQuoted(t *testing.T) {
	for name, furnish := range map[string]furnish{
		"no tables": func(bench) {},
		"empty tables": func(b bench) {
			for _, table := range catalog.Tables() {
				b.Instance.CreateTable(table.Name)
			}
		},
		"refusals": both(roles, func(o *sim.Options) {
			o.Fault = func(sim.Request) sim.Fault { return sim.Status(http.StatusForbidden) }
		}),
	} {
		onInstance(t, func(b bench) {
			furnish(b)
			for id, result := range b.check() {
				isQuickWhenEmpty := id == "audit-index" && name == "empty tables"
				expect.Equal(b, name+": "+id+" is unknown", result.Verdict == adapter.Undecided, !isQuickWhenEmpty)
				expect.Equal(b, name+": "+id+" quotes an error", strings.Contains(result.Evidence, "Invalid table"), false)
			}
		})
	}
}

func TestTooLittleEvidenceDecidesNothing(t *testing.T) {
	hiding := func(column string) func(*sim.Options) { return func(o *sim.Options) { o.HiddenFields[column] = true } }
	for id, furnishings := range map[string][]furnish{
		"failed-login-address": {
			rows("sysevent", sim.Row{"parm2": private}), // The instance drops a condition on name, which no row has.
			both(event("login.failed", "parm2", "192.0.2.1"), hiding("sysevent.parm2")),
		},
		"time-in-ids":       {both(rows("sys_audit", nil), hiding("sys_audit.sys_created_on"))},
		"time-in-stock-ids": {scripts(1)},
		"web-services":      {rows("sys_db_object", sim.Row{"name": "sysevent", "ws_access": "true"})},
		"local-logins":      {rows("sys_user_login_history", sim.Row{"authentication_method_used": private})},
		"audit-identity": {func(b bench) {
			b.Instance.CreateTable(catalog.Users)
			rows("sys_audit", sim.Row{"user": strings.Repeat("a", 32)})(b)
		}},
	} {
		for _, furnish := range furnishings {
			onInstance(t, func(b bench) {
				furnish(b)
				expect.Equal(b, id, b.check()[id].Verdict, adapter.Undecided)
			})
		}
	}
}

func TestItKeepsToTheTierAndTheBudgetAndAsksLittle(t *testing.T) {
	onInstance(t, func(b bench) {
		for _, table := range catalog.Tables() {
			rows(table.Name, nil)(b)
		}
		var tap sim.Tap
		b.set(func(o *sim.Options) { o.Fault = tap.Answer })
		b.Config.Preset, b.Config.Tier, b.Config.MaxRequestsPerHour = catalog.SecurityFull, 1, 60
		p, err := plan.Compile(b.Config, plan.Options{Purpose: plan.ToRead})
		expect.NoError(b, err)
		session, err := p.Connect(plan.Use{})
		expect.NoError(b, err)
		defer session.Close()

		began := time.Now()
		_, err = Check(b.Context(), session)
		expect.NoError(b, err)
		requests := tap.TakeRequests()
		isBeyondTier := func(r sim.Request) bool { return catalog.TierOf(r.Table) > 1 }
		expect.Equal(b, "a request is beyond the tier", slices.ContainsFunc(requests, isBeyondTier), false)
		const burst = 10
		expect.Equal(b, "it has waited for the budget", time.Since(began) >= time.Duration(len(requests)-burst)*time.Minute, true)
		expect.Equal(b, "it has made some requests", len(requests) > burst, true)
	})
}

var update = flag.Bool("update", false, "rewrite the list in docs/assumptions.md")

func TestTheManualHasTheList(t *testing.T) {
	const path, heading = "../../../../docs/assumptions.md", "\n## The list\n"
	page, err := os.ReadFile(path)
	expect.NoError(t, err)
	want, _, _ := strings.Cut(string(page), heading)
	want += heading + "\n| Id | We assume | If that is false |\n|---|---|---|\n"
	var byHand string
	for _, a := range assumptions() {
		if a.probe != nil {
			want += fmt.Sprintf("| `%s` | %s | %s |\n", a.id, a.claim, a.ifRefuted)
		} else {
			byHand += fmt.Sprintf("| `%s` | %s | %s | %s |\n", a.id, a.claim, a.ifRefuted, a.howToTry)
		}
	}
	want += "\nA check that only reads cannot try these, so they are always unknown.\n\n" +
		"| Id | We assume | If that is false | To find out |\n|---|---|---|---|\n" + byHand
	if *update {
		expect.NoError(t, os.WriteFile(path, []byte(want), 0o600))
		return
	}
	expect.Equal(t, "docs/assumptions.md, which go generate rewrites", strings.Split(string(page), "\n"), strings.Split(want, "\n"))
}
