package respond

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestSessionsComeFirstThenAccountsThenKeys(t *testing.T) {
	r := respondTo(t,
		add("new_users", "sys_user", idOf("1"), `"user_name":"svc"`),
		add("role_grants", "sys_user_has_role", idOf("2"), `"user.user_name":"sam","role.name":"admin"`),
		append(ask("eve", hideout, "/api/now/ui/impersonate/1"), row{"privilege_events", `"name":"impersonation.start","parm1":"eve","parm2":"jo"`}),
		add("oauth_clients", "oauth_entity", idOf("3"), `"name":"Backup"`),
		edit("kim", "sys_user", idOf("1"), "locked_out", "0", "1"),
	)
	expect.Equal(t, "the list", linesOf(r.containList()), []string{
		"to do: End the sessions of eve from 203.0.113.1",
		"to do: Lock the account eve",
		"done: Lock the account svc",
		"check: Lock the account sam",
		"to do: Revoke any OAuth tokens of eve",
		"to do: Revoke any API keys of eve",
		"to do: Revoke any OAuth tokens of svc",
		"to do: Revoke any API keys of svc",
		"to do: Revoke the OAuth client Backup",
		"check: Block 203.0.113.1",
	})
	expect.Text(t, "the session", r.containList()[0].Notes[0], "ends in 0000cafe")
}

func TestAnAccountThatIsUnlockedOrUsedAgainIsToBeLockedAgain(t *testing.T) {
	created := add("new_users", "sys_user", idOf("1"), `"user_name":"svc"`)
	locked := edit("kim", "sys_user", idOf("1"), "locked_out", "0", "1")
	for name, last := range map[string]act{
		"unlocked": edit("kim", "sys_user", idOf("1"), "locked_out", "1", "0"),
		"used":     ask("svc", hideout, "/incident_list.do"),
		"locked by itself": append(
			edit("kim", "sys_user", idOf("1"), "locked_out", "1", "0"), edit("svc", "sys_user", idOf("1"), "locked_out", "0", "1")...),
		"locked by nobody": append(
			edit("kim", "sys_user", idOf("1"), "locked_out", "1", "0"), edit("", "sys_user", idOf("1"), "locked_out", "0", "1")...),
		"locked only by failed logins": append(
			edit("kim", "sys_user", idOf("1"), "locked_out", "1", "0"), edit("guest", "sys_user", idOf("1"), "locked_out", "0", "1")...),
	} {
		for _, item := range respondTo(t, created, locked, last).containList() {
			expect.Equal(t, name+": "+item.What, item.Status == Done, false)
		}
	}
}

func TestARevivedAccountAndAKeysOwnerAreHeldToo(t *testing.T) {
	named := func(id, name string) act {
		return act{{"new_users", `"sys_id":"` + id + `","sys_created_by":"kim","user_name":"` + name + `"`}}
	}
	r := respondTo(t,
		named(idOf("1"), "tom"),
		edit("eve", "sys_user", idOf("1"), "active", "0", "1"),
		add("api_keys", "api_key", idOf("2"), `"name":"Reports","user.user_name":"svc"`),
		edit("kim", "api_key", idOf("2"), "active", "1", "0"),
		edit("eve", "oauth_entity", idOf("3"), "redirect_url", "a", "b"),
	)
	expect.Equal(t, "fates", r.fates()[1:], []string{"The account tom was revived by eve", "The account svc was given an API key by eve"})
	lines := linesOf(r.containList())
	expect.Equal(t, "the last items", lines[len(lines)-2:], []string{"done: Revoke the API key Reports of svc", "check: Block " + hideout})
}
