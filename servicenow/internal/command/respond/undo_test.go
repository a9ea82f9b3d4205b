package respond

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

func TestAChangeIsFollowedToTheEndOfTheEvents(t *testing.T) {
	state := func(user, before, after string) act { return edit(user, "task", idOf("1"), "state", before, after) }
	raise := add("role_grants", "sys_user_has_role", idOf("2"), `"user.user_name":"sam","role.name":"admin"`)
	const changed, granted = "eve changed state in task", "eve granted admin to sam"
	for name, tt := range map[string]struct {
		acts []act
		want string
	}{
		"it stands":            {[]act{state("eve", "1", "2")}, "to do: " + changed + " <1>"},
		"twice":                {[]act{state("eve", "1", "2"), state("eve", "2", "3")}, "to do: " + changed + " <1>"},
		"restored":             {[]act{state("eve", "1", "2"), state("sam", "2", "1")}, "done: " + changed},
		"restored by eve":      {[]act{state("eve", "1", "2"), state("eve", "2", "1")}, "done: " + changed},
		"restored, and again":  {[]act{state("eve", "1", "2"), state("sam", "2", "1"), state("eve", "1", "2")}, "to do: " + changed + " <1>"},
		"a third value":        {[]act{state("eve", "1", "2"), state("sam", "2", "3")}, "check: " + changed + " <1>"},
		"another column":       {[]act{state("eve", "1", "2"), edit("sam", "task", idOf("1"), "priority", "2", "1")}, "to do: " + changed + " <1>"},
		"two masked values":    {[]act{state("eve", "[redacted]", "[redacted]")}, "to do: " + changed},
		"the record has gone":  {[]act{state("eve", "1", "2"), remove("sam", "task", idOf("1"))}, "check: " + changed + " <1>"},
		"a grant":              {[]act{raise}, "to do: " + granted},
		"a grant that is gone": {[]act{raise, remove("sam", "sys_user_has_role", idOf("2"))}, "done: " + granted},
		"a watched column": {
			[]act{edit("eve", "sys_user", idOf("3"), "email", "jo@acme.test", "x")}, "to do: eve changed email in sys_user <jo@acme.test>",
		},
		"a save that left no row": {[]act{ask("eve", hideout, "/sys_rest_message.do?sys_action=save")}, "check: eve submitted a form of sys_rest_message"},
		"a script":                {[]act{ask("eve", hideout, "/sys.scripts.do")}, "check: eve opened or ran a background script"},
	} {
		expect.Equal(t, name, linesOf(respondTo(t, tt.acts...).undoList()), []string{tt.want})
	}
}

func TestNoEarlierValueIsShownThatIsSecretCodeOrPersonal(t *testing.T) {
	for _, place := range [][2]string{
		{"u_integration", "client_secret"}, {"sys_properties", "value"}, {"sys_script", "script"}, {"sn_hr_core_case", "short_description"},
		{"u_integration", "u_pin"}, {"core_company", "u_iban"}, {"sys_user", "u_ssn"}, {"sys_user", "mobile_phone"},
	} {
		item := respondTo(t, edit("eve", place[0], idOf("1"), place[1], "hunter2", "other")).undoList()[0]
		expect.Text(t, place[0], fmt.Sprint(item.Earlier, item.Notes), `^\[\] \[Not shown here: the earlier `+place[1])
	}
}

func TestNoFloodOfTicketsPushesAGrantOffTheList(t *testing.T) {
	var flood act
	for i := range maxChanged + 2 {
		flood = append(flood, edit("eve", "task", fmt.Sprintf("%032x", i), "state", "1", "2")[1])
	}
	flood = append(flood, ask("eve", hideout, "/task.do")...)
	raise := add("role_grants", "sys_user_has_role", idOf("f"), `"user.user_name":"sam","role.name":"admin"`)
	expect.Equal(t, "the first items", linesOf(respondTo(t, flood, raise).undoList())[:2], []string{
		"check: This list has no room for 2 more changes. The steps have them.",
		"to do: eve granted admin to sam",
	})
}

func TestAChoiceOrAPropertyIsShownOnlyWhereItTellsNothingPrivate(t *testing.T) {
	for _, tt := range []struct {
		table, name, column, value string
		isShown                    bool
	}{
		{"task", "", "u_is_urgent", "true", true},
		{"sn_hr_core_profile", "", "u_is_on_leave", "true", false},
		{"sys_user", "jo", "u_age", "57", false},
		{"sys_user", "jo", "locked_out", "true", true},
		{"sys_properties", "glide.ui.session_timeout", "value", "120", true},
		{"sys_properties", "glide.email.test.user", "value", "testers@acme.test", true},
		{"sys_properties", "sn_chat.webhook", "value", "https://hooks.acme.test/T1/B2", false},
		{"sys_properties", "acme.door", "value", "4711", false},
	} {
		step := &timeline.Step{Table: tt.table, Target: tt.name}
		expect.Equal(t, tt.column+" of "+tt.table+" "+tt.name, isHarmless(step, tt.column, tt.value), tt.isShown)
	}
}

func TestARemovalThatMayBeTheCleanUpIsOnlyToBeChecked(t *testing.T) {
	r := respondTo(t, edit("eve", "sys_script", idOf("1"), "active", "0", "1"))
	removal := r.undoing.all[0].step
	removal.Verb, removal.Actor, removal.Doubt = activity.Delete, "sam", "it may be the clean-up"
	r.undoing.add(&removal)
	items := r.undoList()
	expect.Equal(t, "the items", len(items), 1)
	expect.Equal(t, "its status", items[0].Status, ToCheck)
}
