package respond

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestSessionsComeFirstThenAccountsThenKeys(t *testing.T) {
	r := respondTo(t,
		add("eve", "new_users", "sys_user", idOf("1"), `"user_name":"svc"`),
		add("eve", "role_grants", "sys_user_has_role", idOf("2"), `"user.user_name":"sam","role.name":"admin"`),
		append(ask("eve", hideout, "/api/now/ui/impersonate/1"), row{"privilege_events", `"name":"impersonation.start","parm1":"eve","parm2":"jo"`}),
		add("eve", "oauth_clients", "oauth_entity", idOf("3"), `"name":"Backup"`),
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
	created := add("eve", "new_users", "sys_user", idOf("1"), `"user_name":"svc"`)
	locked := edit("kim", "sys_user", idOf("1"), "locked_out", "0", "1")
	for name, last := range map[string]act{
		"unlocked": edit("kim", "sys_user", idOf("1"), "locked_out", "1", "0"),
		"used":     ask("svc", hideout, "/incident_list.do"),
	} {
		for _, item := range respondTo(t, created, locked, last).containList() {
			expect.Equal(t, name+": "+item.What, item.Status == Done, false)
		}
	}
}
