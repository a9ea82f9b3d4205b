package assess

import (
	"slices"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestUpdatesAreFoundUnderTheRowsOwnName(t *testing.T) {
	inCompany(t, func(b *bench) {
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
	inCompany(t, func(b *bench) {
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
			{"store, then edited", func(name string) {
				addVersion(b, lately, name, other, fromStore)
			}, []string{differs, unrecorded}},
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

func TestTheNamesOfWholeTablesTakeFewConditions(t *testing.T) {
	f := newFacts("collector")
	f.noteUpdateName("sp_widget", row{"sys_id": nobodysID, "sys_class_name": "u_banner"})
	f.noteUpdateName("sp_widget", row{"sys_id": "2", "sys_update_name": "u_footer"})
	f.noteUpdateName("sp_widget", row{"sys_id": "3", "sys_update_name": "sp_widget_header"})
	f.noteUpdateName("sys_user_role", row{"sys_id": "4", "sys_update_name": "of_another_table"})
	expect.Equal(t, "names", f.nameSetOf([]string{"sys_script_include", "sys_script", "sp_widget"}), nameSet{
		prefixes: []string{"sp_widget_", "sys_script_", "u_banner_"},
		others:   []string{"u_footer"},
	})
}
