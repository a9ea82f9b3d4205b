package assess

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

// addVersion records a current version of a script, unless the columns say otherwise.
func addVersion(b *feedtest.Bench, at time.Time, name, script string, columns sim.Row) string {
	version := sim.Row{
		"name":         name,
		"state":        "current",
		"source_table": "sys_update_set",
		"payload":      "<record_update><row><script>" + script + "</script></row></record_update>",
	}
	maps.Copy(version, columns)
	return b.Instance.Insert(versionTable, at, version)["sys_id"]
}

// addStock inserts a row whose id says nothing of where it was made, and returns that id.
func addStock(b *feedtest.Bench, table string, columns sim.Row) string {
	columns["sys_id"] = fmt.Sprintf("%032x", 1+len(b.Instance.Rows(table)))
	return b.Instance.Insert(table, daysAgo(b, 900), columns)["sys_id"]
}

// addBackdated inserts a row that was made ten days ago and claims to be years old, and returns its id.
func addBackdated(b *feedtest.Bench, table string, columns sim.Row) string {
	columns["sys_id"] = b.Instance.MintID(daysAgo(b, 10))
	return b.Instance.Insert(table, daysAgo(b, 2000), columns)["sys_id"]
}

func TestEveryScriptThatThePresetWatchesIsRead(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		var planted []string
		for _, feed := range catalog.Feeds() {
			for _, redaction := range feed.Redact {
				if redaction.Script {
					name := feed.Table.Name + "." + redaction.Field
					columns := sim.Row{"name": name, "script": "tidy();", redaction.Field: unlocksAccounts}
					add(b, updateTable, sim.Row{"name": feed.Table.Name + "_" + addBackdated(b, feed.Table.Name, columns)})
					planted = append(planted, name)
				}
			}
		}
		expect.Text(b, "planted", fmt.Sprint(planted), `sys_script\.condition.*sys_trigger\.script.*sn_aia_tool\.script`)
		a := assess(b)
		for _, name := range planted {
			expect.Equal(b, name+" is dangerous", verdictOn(a, "dangerous-script", name), "fail medium")
			expect.Equal(b, name+" is back-dated", verdictOn(a, "backdated-row", name), "fail critical")
		}
	})
}

func TestAProtectedScriptIsNoGapUnlessItWasMadeHere(t *testing.T) {
	for _, isColumnAbsent := range []bool{true, false} {
		inCompany(t, func(b *feedtest.Bench) {
			const table = "sys_ui_action"
			columns := sim.Row{"name": "Vendor's", "sys_policy": "protected"}
			if !isColumnAbsent {
				columns["script"] = ""
			}
			b.Instance.Delete(versionTable, b.Instance.Rows(versionTable)[0]["sys_id"])
			id := addStock(b, table, columns)
			addVersion(b, daysAgo(b, 900), table+"_"+id, "secret();", sim.Row{"source_table": "sys_store_app"})
			a := assess(b)
			expect.Equal(b, "unchecked", a.Unchecked(Low), nil)
			passed := findingOn(a, "script-differs-from-version", "scripts that differ from their versions")
			expect.Text(b, "the pass", passed.Evidence, "leaves out 1 protected script")

			add(b, table, sim.Row{"name": "Ours", "sys_policy": "protected"})
			ours := findingOn(assess(b), "dangerous-script", "Ours")
			expect.Equal(b, "one that was made here", ours.Status, Unknown)
			expect.Text(b, "its fix", ours.Fix, "^Ask whoever made it")
		})
	}
}

func TestACustomisedScriptThatDoesNotParseIsUnknown(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		addStock(b, "sys_script", sim.Row{"name": "Stock", "script": "if ("})
		id := addStock(b, "sys_script", sim.Row{"name": "Ours", "script": "if ("})
		add(b, updateTable, sim.Row{"name": "sys_script_" + id})
		expect.Equal(b, "unknown", subjects(assess(b), "dangerous-script", Unknown), []string{"Ours"})
	})
}

func TestUpdatesAreFoundUnderTheRowsOwnName(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		names := map[string]string{}
		for _, title := range []string{"by name", "by class", "without id", "renamed"} {
			id := addStock(b, widgetTable, sim.Row{"name": title, "public": "true", "script": unlocksAccounts})
			names[title] = "u_banner_" + id
			columns := sim.Row{"sys_update_name": names[title]}
			switch title {
			case "by class":
				columns = sim.Row{"sys_class_name": "u_banner"}
			case "without id":
				names[title] = "u_footer_main"
				columns["sys_update_name"] = names[title]
			case "renamed": // The column was edited, and the records kept the usual name.
				names[title] = widgetTable + "_" + id
			}
			b.Instance.EditSilently(widgetTable, id, columns)
			addVersion(b, daysAgo(b, 5), names[title], "data.title = 1;", nil)
		}
		a := assess(b)
		for title := range names {
			expect.Equal(b, title+" differs", verdictOn(a, "script-differs-from-version", title), "fail high")
			expect.Equal(b, title+" is dangerous", verdictOn(a, "dangerous-script", title), "fail medium")
			expect.Equal(b, title+" is public", verdictOn(a, "public-widget", title), "fail medium")
		}
	})
}

func TestAScriptIsJudgedByWhereItsTextCameFrom(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		const other = "tidy();"
		long, lately := daysAgo(b, 90), daysAgo(b, 2)
		fromStore := sim.Row{"source_table": "sys_store_app"}
		upgrade := func(name, disposition string) {
			b.Instance.Insert(upgradeLogTable, lately, sim.Row{"file_name": name, "disposition": disposition})
		}
		revert := func(name, stockScript string) {
			stock := addVersion(b, long, name, stockScript, sim.Row{"source_table": upgradeTable, "state": "previous"})
			addVersion(b, lately, name, unlocksAccounts, sim.Row{"reverted_from": stock})
			add(b, updateTable, sim.Row{"name": name})
		}
		const differs, dangerous, unrecorded = "script-differs-from-version", "dangerous-script", "script-without-update"
		cases := []struct {
			title  string
			record func(name string)
			fails  []string
		}{
			{"no record", func(string) {}, []string{unrecorded}},
			{"saved", func(name string) { addVersion(b, lately, name, unlocksAccounts, nil) }, []string{dangerous}},
			{"store", func(name string) { addVersion(b, lately, name, unlocksAccounts, fromStore) }, nil},
			{"store, then edited", func(name string) { addVersion(b, lately, name, other, fromStore) }, []string{differs, unrecorded}},
			{"second pass", func(name string) { upgrade(name, "101") }, nil},
			{"base application", func(name string) { upgrade(name, "202") }, nil},
			{"skipped", func(name string) { upgrade(name, "4") }, []string{unrecorded}},
			{"saved, then upgraded", func(name string) {
				addVersion(b, long, name, other, nil)
				upgrade(name, "102")
			}, nil},
			{"saved, and the upgrade's version never loaded", func(name string) {
				addVersion(b, long, name, unlocksAccounts, nil)
				addVersion(b, lately, name, other, sim.Row{"source_table": "sys_store_app", "state": "history"})
				upgrade(name, "104")
			}, []string{dangerous}},
			{"reverted to stock", func(name string) { revert(name, unlocksAccounts) }, nil},
			{"claims a revert to stock", func(name string) { revert(name, other) }, []string{dangerous}},
			{"retrieved, and not committed", func(name string) {
				add(b, updateTable, sim.Row{"name": name, "remote_update_set": "1"})
			}, []string{unrecorded}},
		}
		for _, c := range cases {
			r := b.Instance.Insert("sys_script", long, sim.Row{"name": c.title, "script": unlocksAccounts})
			c.record("sys_script_" + r["sys_id"])
		}
		a := assess(b)
		for _, c := range cases {
			fails := slices.DeleteFunc([]string{differs, dangerous, unrecorded}, func(check string) bool {
				return verdictOn(a, check, c.title) == ""
			})
			expect.Equal(b, c.title, strings.Join(fails, " "), strings.Join(c.fails, " "))
		}
	})
}

func TestOnlyAReleaseExplainsAnIdThatIsYoungerThanItsRow(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		account := func(name string) string { return "sys_user_" + addBackdated(b, userTable, sim.Row{"user_name": name}) }
		add(b, upgradeLogTable, sim.Row{"file_name": account("of.a.plugin"), "disposition": "201"})
		addVersion(b, daysAgo(b, 10), account("of.an.application"), "", sim.Row{"source_table": "sys_store_app"})
		add(b, upgradeLogTable, sim.Row{"file_name": account("skipped"), "disposition": "4"})
		b.Instance.Insert(upgradeLogTable, daysAgo(b, 2000), sim.Row{"file_name": account("logged.too.early"), "disposition": "1"})
		add(b, updateTable, sim.Row{"name": account("in.an.update"), "remote_update_set": "1"})
		role := addBackdated(b, roleTable, sim.Row{"name": "u_matched_by_name"})
		add(b, updateTable, sim.Row{"name": "sys_user_role_" + role, "remote_update_set": "1"})

		b.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(r sim.Request) sim.Fault {
				isOfAccount := strings.Contains(r.Params.Get("sysparm_query"), "sys_user_")
				if isOfAccount && strings.Contains(r.Params.Get("sysparm_fields"), "payload") {
					b.Errorf("it asks for the payload of an account: %v", r.Params)
				}
				return nil
			}
		})
		a := assess(b)
		explained := []string{"of.a.plugin", "of.an.application", "u_matched_by_name"}
		expect.Equal(b, "explained", subjects(a, "backdated-row", Pass), explained)
		for _, name := range []string{"skipped", "logged.too.early", "in.an.update"} {
			expect.Equal(b, name, verdictOn(a, "backdated-row", name), "fail critical")
		}
	})
}

func TestAnAccountFromAReleaseDoesNotMakeItsNodeOurs(t *testing.T) {
	inCompany(t, func(b *feedtest.Bench) {
		made := daysAgo(b, 50)
		fromVendor := func(table string, columns sim.Row) string {
			id := b.Instance.MintID(made)
			columns["sys_id"] = id[:24] + "fefefe" + id[30:]
			return b.Instance.Insert(table, made, columns)["sys_id"]
		}
		fromVendor("sys_script", sim.Row{"name": "Vendor's", "script": unlocksAccounts})
		worker := fromVendor(userTable, sim.Row{"user_name": "vendor.worker"})
		verdict := func() string { return verdictOn(assess(b), "script-without-update", "Vendor's") }
		expect.Equal(b, "if nothing says where the account came from", verdict(), "fail medium")

		update := add(b, updateTable, sim.Row{"name": "sys_user_" + worker})
		expect.Equal(b, "if an update set carried it", verdict(), "")

		b.Instance.Delete(updateTable, update)
		b.Instance.Insert(upgradeTable, daysAgo(b, 40), sim.Row{"upgrade_finished": sim.Stamp(daysAgo(b, 40))})
		expect.Equal(b, "if it is older than the instance", verdict(), "")
	})
}
