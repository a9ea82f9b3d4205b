package timeline

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

const (
	hideout = "203.0.113.1"
	office  = "192.0.2.1"
)

var ofEve = Selection{Users: []string{"eve"}}

// idOf returns a sys_id that is one digit many times.
func idOf(digit string) string { return strings.Repeat(digit, 32) }

func audit(user, table, id, column string) event {
	return event{"a", "sys_audit", fmt.Sprintf(`"user":%q,"tablename":%q,"documentkey":%q,"fieldname":%q`, user, table, id, column)}
}

func given(id, role, more string) event {
	return event{"a", "role_grants", fmt.Sprintf(
		`"sys_id":%q,"sys_created_by":"eve","user.user_name":"sam","role.name":%q%s`, id, role, more)}
}

// places gives each step with its address.
func places(t *testing.T, sel Selection, events ...event) (got []string) {
	for _, s := range stepsOf(t, sel, events...) {
		from := s.Address
		if s.IsAddressLikely {
			from = "probably " + from
		}
		got = append(got, strings.TrimSpace(s.What+" "+from))
	}
	return got
}

func words(t *testing.T, sel Selection, events ...event) (got []string) {
	for _, s := range stepsOf(t, sel, events...) {
		got = append(got, s.What)
	}
	return got
}

func TestAChangeTakesThePlaceOfTheRequestThatMadeIt(t *testing.T) {
	save := func(address string) event { return ask("eve", address, "/task.do?sys_id="+caseID) }
	edit := audit("eve", "task", caseID, "state")
	for name, tt := range map[string]struct {
		events []event
		want   []string
	}{
		"a form's save is no read": {[]event{save(hideout), edit}, []string{"changed state in task " + hideout}},
		"the owner works meanwhile": {
			[]event{save(hideout), ask("eve", office, "/cmdb_list.do"), edit},
			[]string{"listed cmdb " + office, "changed state in task " + hideout},
		},
		"only a request for another table": {
			[]event{ask("eve", office, "/cmdb_list.do"), edit},
			[]string{"listed cmdb " + office, "changed state in task probably " + office},
		},
		"two places fit alike": {
			[]event{save(office), save(hideout), edit},
			[]string{"read task " + office, "read task " + hideout, "changed state in task probably " + hideout},
		},
		"a list stays a step": {
			[]event{ask("eve", hideout, "/task_list.do"), edit},
			[]string{"listed task " + hideout, "changed state in task " + hideout},
		},
		"another account's request": {[]event{ask("jo", office, "/task.do?sys_id="+caseID), edit}, []string{"changed state in task"}},
		"a request of hours before": {[]event{save(office), hoursLater, edit}, []string{"read task " + office, "changed state in task"}},
	} {
		expect.Equal(t, name, places(t, ofEve, tt.events...), tt.want)
	}
}

func TestAnAddressSelectsTheChangesMadeFromIt(t *testing.T) {
	fromHideout := Selection{Addresses: []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24")}}
	got := words(t, fromHideout,
		ask("eve", hideout, "/task.do"), audit("eve", "task", caseID, "state"),
		ask("eve", office, "/cmdb.do"), audit("eve", "cmdb", idOf("1"), "name"))
	expect.Equal(t, "steps", got, []string{"changed state in task"})
}

func TestOneActIsOneStep(t *testing.T) {
	inLog := event{"a", "role_audit", `"sys_id":"` + idOf("9") + `","changed_by":"eve","operation":"Added","user.user_name":"sam","role.name":"admin"`}
	for name, tt := range map[string]struct {
		events []event
		want   []string
	}{
		"a grant and its log": {[]event{inLog, given(idOf("1"), "admin", "")}, []string{"granted admin to sam"}},
		"two grants":          {[]event{given(idOf("1"), "admin", ""), given(idOf("2"), "itil", "")}, []string{"granted admin to sam", "granted itil to sam"}},
		"the roles that it brings": {
			[]event{given(idOf("2"), "itil", `,"inherited":"true"`), given(idOf("1"), "admin", "")},
			[]string{"granted admin to sam, and with it itil"},
		},
		"a role with no cause": {[]event{given(idOf("2"), "itil", `,"inherited":"true"`)}, []string{"granted itil to sam, by inheritance"}},
		"the columns of one save": {
			[]event{audit("eve", "task", caseID, "state"), audit("eve", "task", caseID, "priority")},
			[]string{"changed priority, state in task"},
		},
		"two people's saves": {
			[]event{audit("jo", "task", caseID, "state"), audit("eve", "task", caseID, "priority")},
			[]string{"changed priority in task"},
		},
	} {
		expect.Equal(t, name, words(t, ofEve, tt.events...), tt.want)
	}
}

func TestTwoSavesOfOneColumnAreTwoSteps(t *testing.T) {
	edit := audit("eve", "task", caseID, "state")
	expect.Equal(t, "steps", lines(t, ofEve, edit, edit), []string{"2 changed state in task " + caseID})
}

func TestAResetNamesItsVictimAndIsInHerTimeline(t *testing.T) {
	account := event{"a", "new_users", `"sys_id":"` + caseID + `","sys_created_by":"jo","user_name":"vera"`}
	for column, want := range map[string]string{"user_password": "password", "email": "mail address"} {
		events := []event{audit("eve", "sys_user", caseID, column), hoursLater, account}
		reset := "changed the " + want + " of vera"
		expect.Equal(t, "the actor's", words(t, ofEve, events...), []string{reset})
		expect.Equal(t, "the victim's", words(t, Selection{Records: []string{"vera"}}, events...)[0], reset)
	}
}

func TestAPlantedRowStandsAtTheTimeInItsID(t *testing.T) {
	made := time.Unix(1e9-600, 0).UTC()
	planted := event{"a", "new_users", `"sys_id":"` + caseID + `","user_name":"svc","sys_created_by":"system",` +
		`"_change":{"kind":"added","backdated":true,"made":"` + made.Format(time.RFC3339) + `"}`}
	steps := stepsOf(t, Selection{Records: []string{"svc"}}, planted)
	expect.Equal(t, "the step", fmt.Sprint(steps[0].Time, " ", steps[0].Actor, steps[0].What), fmt.Sprint(made, " planted the account svc"))
}

func TestNoEarlierValueIsKeptThatWasMasked(t *testing.T) {
	for text, want := range map[string]bool{"false": true, "": true, "[redacted]": false, "key=[redacted]&a": false, "sha256:00": false} {
		expect.Equal(t, text, valueOf(text).IsKnown(), want)
	}
	expect.Equal(t, "a switch in an audit and in a watch", valueOf("1").Digest, valueOf("true").Digest)
}

func TestAnAttachmentIsKnownByItsFilesName(t *testing.T) {
	read := event{"a", "attachment_reads", `"name":"attachment.read","user_name":"eve","parm1":"keys.zip","instance":"` + caseID + `"`}
	expect.Equal(t, "steps", words(t, Selection{Records: []string{"keys.zip"}}, read), []string{"read the attachment keys.zip"})
}

func TestAGuestsResetComesFromTheRequestForThatPage(t *testing.T) {
	got := places(t, Selection{Users: []string{"guest"}}, ask("guest", hideout, "/$pwd_reset.do"), audit("guest", "sys_user", caseID, "user_password"))
	expect.Equal(t, "steps", got, []string{"changed user_password in sys_user " + hideout})
}
