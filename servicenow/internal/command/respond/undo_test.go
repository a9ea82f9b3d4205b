package respond

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAChangeIsFollowedToTheEndOfTheEvents(t *testing.T) {
	state := func(user, before, after string) act { return edit(user, "task", idOf("1"), "state", before, after) }
	raise := add("eve", "role_grants", "sys_user_has_role", idOf("2"), `"user.user_name":"sam","role.name":"admin"`)
	const changed, granted = "eve changed state in task", "eve granted admin to sam"
	for name, tt := range map[string]struct {
		acts []act
		want string
	}{
		"it stands":            {[]act{state("eve", "a", "b")}, "to do: " + changed + " <a>"},
		"twice":                {[]act{state("eve", "a", "b"), state("eve", "b", "c")}, "to do: " + changed + " <a>"},
		"restored":             {[]act{state("eve", "a", "b"), state("sam", "b", "a")}, "done: " + changed},
		"restored by eve":      {[]act{state("eve", "a", "b"), state("eve", "b", "a")}, "done: " + changed},
		"restored, and again":  {[]act{state("eve", "a", "b"), state("sam", "b", "a"), state("eve", "a", "b")}, "to do: " + changed + " <a>"},
		"a third value":        {[]act{state("eve", "a", "b"), state("sam", "b", "c")}, "check: " + changed + " <a>"},
		"another column":       {[]act{state("eve", "a", "b"), edit("sam", "task", idOf("1"), "priority", "b", "a")}, "to do: " + changed + " <a>"},
		"two masked values":    {[]act{state("eve", "[redacted]", "[redacted]")}, "to do: " + changed},
		"the record has gone":  {[]act{state("eve", "a", "b"), remove("sam", "task", idOf("1"))}, "check: " + changed + " <a>"},
		"a grant":              {[]act{raise}, "to do: " + granted},
		"a grant that is gone": {[]act{raise, remove("sam", "sys_user_has_role", idOf("2"))}, "done: " + granted},
		"a script":             {[]act{ask("eve", hideout, "/sys.scripts.do")}, "check: eve opened or ran a background script"},
	} {
		expect.Equal(t, name, linesOf(respondTo(t, tt.acts...).undoList()), []string{tt.want})
	}
}

func TestNoEarlierValueIsShownThatIsSecretCodeOrPersonal(t *testing.T) {
	for _, place := range [][2]string{
		{"u_integration", "client_secret"}, {"sys_properties", "value"}, {"sys_script", "script"}, {"sn_hr_core_case", "short_description"},
	} {
		item := respondTo(t, edit("eve", place[0], idOf("1"), place[1], "hunter2", "other")).undoList()[0]
		expect.Text(t, place[0], fmt.Sprint(item.Earlier, item.Notes), `^\[\] \[Secret, or in no event: the earlier `+place[1])
	}
}

func TestNoFloodOfTicketsPushesAGrantOffTheList(t *testing.T) {
	var flood act
	for i := range maxChanged + 2 {
		flood = append(flood, edit("eve", "task", fmt.Sprintf("%032x", i), "state", "a", "b")[1])
	}
	flood = append(flood, ask("eve", hideout, "/task.do")...)
	raise := add("eve", "role_grants", "sys_user_has_role", idOf("f"), `"user.user_name":"sam","role.name":"admin"`)
	expect.Equal(t, "the first items", linesOf(respondTo(t, flood, raise).undoList())[:2], []string{
		"check: This list has no room for 2 more changes. The steps have them.",
		"to do: eve granted admin to sam",
	})
}
