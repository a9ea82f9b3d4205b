package assess

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/memnet"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

type bench = feedtest.Bench

// today is when the tests assess. Only the ids of recent years hold a time.
var today = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

// inCompany runs a test on the demo's company.
func inCompany(t *testing.T, test func(b *bench)) {
	feedtest.Run(t, func(b *bench) {
		time.Sleep(time.Until(today))
		story.New(b.Instance).AddHistory()
		test(b)
	})
}

// onQuietInstance runs a test on an instance that has every table, the stock roles of admin, and one plain account.
func onQuietInstance(t *testing.T, test func(b *bench)) {
	feedtest.Run(t, func(b *bench) {
		time.Sleep(time.Until(today))
		for table, columns := range Needs() {
			b.Instance.CreateTable(table, columns...)
		}
		b.Instance.CreateTable("sys_trigger", "document")
		addStock(b, roleTable, sim.Row{"sys_id": catalog.AdminID, "name": "admin"})
		b.Instance.InsertHidden(roleTable, daysAgo(b, 900), sim.Row{"sys_id": catalog.SecurityAdminID})
		addOld(b, 800, userTable, sim.Row{"user_name": "founder"})
		test(b)
	})
}

// with returns a row with some columns changed.
func with(r, changes sim.Row) sim.Row {
	r = maps.Clone(r)
	maps.Copy(r, changes)
	return r
}

// addOld inserts a row that was honestly made some days ago, and returns its id.
func addOld(b *bench, days int, table string, columns sim.Row) string {
	return b.Instance.Insert(table, daysAgo(b, days), columns)["sys_id"]
}

// addStock inserts an old row whose id says nothing of where it was made, and returns that id.
func addStock(b *bench, table string, columns sim.Row) string {
	id := fmt.Sprintf("%032x", 1+len(b.Instance.Rows(table)))
	return addOld(b, 900, table, with(sim.Row{"sys_id": id}, columns))
}

// addCustomised inserts a row together with the update that records its save, and returns its id.
func addCustomised(b *bench, table string, columns sim.Row) string {
	id := add(b, table, columns)
	add(b, updateTable, sim.Row{"name": table + "_" + id})
	return id
}

// addBackdated inserts a row that was made ten days ago and claims to be years old, and returns its id.
func addBackdated(b *bench, table string, columns sim.Row) string {
	return addOld(b, 2000, table, with(columns, sim.Row{"sys_id": b.Instance.MintID(daysAgo(b, 10))}))
}

// addAccount inserts an active account that signed in yesterday, unless the columns say otherwise.
func addAccount(b *bench, name string, columns sim.Row) string {
	usual := sim.Row{
		"user_name":       name,
		"active":          "true",
		"locked_out":      "false",
		"last_login_time": stampDaysAgo(1),
	}
	return addOld(b, 400, userTable, with(usual, columns))
}

// addHolder inserts an account with a direct grant of a role, and returns the account's id.
func addHolder(b *bench, name, role string, columns sim.Row) string {
	id := addAccount(b, name, columns)
	addGrant(b, id, role, nil)
	return id
}

func addGrant(b *bench, user, role string, columns sim.Row) {
	add(b, grantTable, with(sim.Row{"user": user, "role": roleID(b, role), "inherited": "false"}, columns))
}

// join puts an account into a group, which has some roles.
func join(b *bench, user, group string, roles ...string) {
	add(b, memberTable, sim.Row{"user": user, "group": groupID(b, group)})
	for _, role := range roles {
		add(b, groupRoleTable, sim.Row{"group": groupID(b, group), "role": roleID(b, role)})
	}
}

func nestRole(b *bench, outer, inner string) {
	add(b, nestedRoleTable, sim.Row{"role": roleID(b, outer), "contains": roleID(b, inner)})
}

// roleID returns the id of a role, and makes the role if need be.
func roleID(b *bench, name string) string {
	if name == "security_admin" {
		return catalog.SecurityAdminID
	}
	return findOrAdd(b, roleTable, name)
}

// groupID returns the id of a group, and makes the group if need be.
func groupID(b *bench, name string) string { return findOrAdd(b, groupTable, name) }

func findOrAdd(b *bench, table, name string) string {
	for _, r := range b.Instance.Rows(table) {
		if r["name"] == name {
			return r["sys_id"]
		}
	}
	return addOld(b, 500, table, sim.Row{"name": name})
}

func setProperty(b *bench, name, value string) string {
	return add(b, propertyTable, sim.Row{"name": name, "value": value})
}

// hideProperty makes a property that an ACL hides.
func hideProperty(b *bench, name string) { b.Instance.Hide(propertyTable, setProperty(b, name, "")) }

// hideColumn takes one as table.column.
func hideColumn(b *bench, column string) {
	b.Instance.Configure(func(o *sim.Options) { o.HiddenFields[column] = true })
}

func refuseTable(b *bench, table string) {
	b.Instance.Configure(func(o *sim.Options) { o.Forbidden[table] = true })
}

// ignoreConditionsOn has the instance drop every condition on a table, as it does with one that it cannot apply.
func ignoreConditionsOn(b *bench, table string) {
	b.Config.BaseURL = memnet.Serve(b.T, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == table {
			parameters := r.URL.Query()
			var kept []string
			for term := range strings.SplitSeq(parameters.Get("sysparm_query"), "^") {
				if strings.Contains(term, "sys_id") { // Paging depends on these.
					kept = append(kept, term)
				}
			}
			parameters.Set("sysparm_query", strings.Join(kept, "^"))
			r.URL.RawQuery = parameters.Encode()
		}
		b.Instance.ServeHTTP(w, r)
	}))
}

func stampDaysAgo(days int) string { return sim.Stamp(today.AddDate(0, 0, -days)) }

func stampIn(d time.Duration) string { return sim.Stamp(today.Add(d)) }

// unlocksAccounts is a script that does what backdoors do.
const unlocksAccounts = "u.locked_out = false;"

// nobodysID is the id of no row.
const nobodysID = "0123456789abcdef0123456789abcdef"

// add inserts a row now, and returns its id.
func add(b *bench, table string, columns sim.Row) string {
	return b.Instance.Insert(table, b.Instance.Now(), columns)["sys_id"]
}

func addACL(b *bench, role string, columns sim.Row) string {
	id := add(b, "sys_security_acl", columns)
	add(b, "sys_security_acl_role", sim.Row{"sys_security_acl": id, "sys_user_role": role})
	return id
}

// addVersion records a current version of a script, unless the columns say otherwise.
func addVersion(b *bench, at time.Time, name, script string, columns sim.Row) string {
	version := sim.Row{
		"name":         name,
		"state":        "current",
		"source_table": "sys_update_set",
		"payload":      "<record_update><row><script>" + script + "</script></row></record_update>",
	}
	maps.Copy(version, columns)
	return b.Instance.Insert(versionTable, at, version)["sys_id"]
}

func daysAgo(b *bench, days int) time.Time { return b.Instance.Now().AddDate(0, 0, -days) }

func idOf(b *bench, table, column, value string) string {
	rows := b.Instance.Rows(table)
	return rows[slices.IndexFunc(rows, func(r sim.Row) bool { return r[column] == value })]["sys_id"]
}

func userID(b *bench, name string) string { return idOf(b, "sys_user", "user_name", name) }

func failTable(b *bench, table string, fault sim.Fault) {
	onEachRequest(b, func(r sim.Request) sim.Fault {
		if r.Table == table {
			return fault
		}
		return nil
	})
}

// failRequests has the instance fail those requests to a table whose query has some text.
func failRequests(b *bench, table, text string) {
	onEachRequest(b, func(r sim.Request) sim.Fault {
		if r.Table == table && strings.Contains(r.Params.Get("sysparm_query"), text) {
			return sim.Status(503)
		}
		return nil
	})
}

// invalidTable is what an instance answers for a table that it lacks, or hides.
func invalidTable(table string) sim.Fault { return sim.XMLError(400, "Invalid table "+table, "") }

func assess(b *bench) Assessment {
	b.Helper()
	a, err := Run(b.Context(), b.Connect(plan.ToRead), func(float64) {})
	expect.NoError(b, err)
	return a
}

func subjects(a Assessment, check string, status Status) (names []string) {
	for _, f := range a.Findings {
		if f.Check == check && f.Status == status {
			names = append(names, f.Subject)
		}
	}
	slices.Sort(names)
	return names
}

// verdictOn returns the status and severity of each finding of a check about a subject, or "".
func verdictOn(a Assessment, check, subject string) string {
	var verdicts []string
	for _, f := range a.Findings {
		if f.Check == check && f.Subject == subject {
			verdicts = append(verdicts, string(f.Status)+" "+string(f.Severity))
		}
	}
	return strings.Join(verdicts, ", ")
}

func findingOn(a Assessment, check, subject string) Finding {
	for _, f := range a.Findings {
		if f.Check == check && f.Subject == subject {
			return f
		}
	}
	return Finding{}
}

func uncheckedTables(a Assessment, least Severity) []string {
	var tables []string
	for _, f := range a.Unchecked(least) {
		tables = append(tables, f.Table)
	}
	slices.Sort(tables)
	return slices.Compact(tables)
}

// onEachRequest has a function see the requests from now on, and spoil their answers if it wants to.
func onEachRequest(b *bench, see func(sim.Request) sim.Fault) {
	b.Instance.Configure(func(o *sim.Options) { o.Fault = see })
}
