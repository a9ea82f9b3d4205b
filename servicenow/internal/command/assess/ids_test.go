package assess

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestOnlyAReleaseExplainsAnIdThatIsYoungerThanItsRow(t *testing.T) {
	inCompany(t, func(b *bench) {
		account := func(name string) string {
			return "sys_user_" + addBackdated(b, userTable, sim.Row{"user_name": name})
		}
		add(b, upgradeLogTable, sim.Row{"file_name": account("of.a.plugin"), "disposition": "201"})
		addVersion(b, daysAgo(b, 10), account("of.an.application"), "", sim.Row{"source_table": "sys_store_app"})
		add(b, upgradeLogTable, sim.Row{"file_name": account("skipped"), "disposition": "4"})
		logUpgrade(b, daysAgo(b, 2000), account("logged.too.early"))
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
	inCompany(t, func(b *bench) {
		made := daysAgo(b, 50)
		fromVendor := func(table string, columns sim.Row) string {
			id := b.Instance.MintID(made)
			columns["sys_id"] = onAnotherNode(id)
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

func TestTheInstanceBeginsWithItsEarliestUpgradeInWhateverOrderTheyAreRead(t *testing.T) {
	for _, days := range [][]int{{900, 100}, {100, 900}} {
		onQuietInstance(t, func(b *bench) {
			for _, ago := range days {
				addStock(b, upgradeTable, sim.Row{"upgrade_started": stampDaysAgo(ago)})
			}
			add(b, "sys_script", backdoor) // From the node of an account that is 800 days old.
			expect.Equal(b, fmt.Sprint(days), verdictOn(assess(b), "script-without-update", "Sync"), "fail medium")
		})
	}
}
