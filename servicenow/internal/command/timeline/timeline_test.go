package timeline

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
)

const caseID = "0123456789abcdef0123456789abcdef"

type event struct{ instance, feed, columns string }

func ask(user, address, url string) event {
	return event{"a", "transactions", fmt.Sprintf(`"sys_created_by":%q,"remote_ip":%q,"url":%q,"output_length":"1000"`, user, address, url)}
}

func change(user, table string) event {
	return event{"a", "sys_audit", fmt.Sprintf(`"user":%q,"tablename":%q,"fieldname":"f","newvalue":"hunter2"`, user, table)}
}

func impersonate(edge string) event {
	return event{"a", "privilege_events", `"name":"impersonation.` + edge + `","parm1":"eve","parm2":"jo"`}
}

func logged(name, first, second string) event {
	return event{"a", "sysevent", fmt.Sprintf(`"name":%q,"parm1":%q,"parm2":%q`, name, first, second)}
}

// These stand between two events that have one time, or are nine hours apart.
var sameSecond, hoursLater = event{feed: "same"}, event{feed: "later"}

// stepsOf takes events a second apart, and adds them in the wrong order. It returns the runs that are selected.
func stepsOf(t *testing.T, sel Selection, events ...event) []Step {
	var all Steps
	back := 0
	for i, e := range slices.Backward(events) {
		if shift := map[event]int{sameSecond: 2, hoursLater: -9 * 3600}[e]; shift != 0 {
			back += shift
			continue
		}
		expect.NoError(t, all.Add(judge.Judged{Event: e.at(t, time.Unix(int64(1e9+i+back), 0))}))
	}
	return selected(t, &all, sel)
}

func (e event) at(t *testing.T, at time.Time) detect.Event {
	o, err := new(detect.Parser).Parse([]byte("{" + e.columns + "}"))
	expect.NoError(t, err)
	return detect.Event{Adapter: e.instance, Type: e.feed, Time: at}.With(o)
}

func selected(t *testing.T, all *Steps, sel Selection) (runs []Step) {
	ignore := func(*Step) {}
	keep := func(s Step) error {
		runs = append(runs, s)
		return nil
	}
	expect.NoError(t, all.Select(sel, Listener{Step: ignore, Run: keep, OtherChange: ignore}))
	return runs
}

func lines(t *testing.T, sel Selection, events ...event) (got []string) {
	for _, s := range stepsOf(t, sel, events...) {
		line := fmt.Sprint(s.Count, " ", s.What, " ", s.As, " ", s.Doubt, " ", strings.Join(s.Records, " "))
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	return got
}

func TestWorkUnderAnImpersonationIsTheImpersonators(t *testing.T) {
	read, elsewhere := ask("eve", "203.0.113.1", "/hr_case.do?sys_id="+caseID+"&sysparm_ck=hunter2"), change("jo", "on_another_instance")
	elsewhere.instance = "b"
	events := []event{read, read, change("kim", "others"), impersonate("start"), change("jo", "payroll"), elsewhere, impersonate("end"), change("jo", "own_work")}
	got := lines(t, Selection{Users: []string{"EVE"}}, events...)
	expect.Equal(t, "eve's", got, []string{"2 read hr_case " + caseID, "1 began to impersonate jo", "1 changed f in payroll jo", "1 stopped impersonating jo"})
	got = lines(t, Selection{Users: []string{"jo"}}, events...)
	expect.Equal(t, "jo's", got, []string{"1 changed f in on_another_instance", "1 changed f in own_work"})
	got = lines(t, Selection{Records: []string{caseID}, Span: when.Span{From: time.Unix(1e9+1, 0)}}, events...)
	expect.Equal(t, "the record's", got, []string{"1 read hr_case " + caseID})
}

func TestItIsUncertainWhereTheRealUserWasActiveToo(t *testing.T) {
	events := []event{
		ask("eve", "203.0.113.1", "/a_list.do"), impersonate("start"), change("jo", "payroll"),
		ask("jo", "203.0.113.1", "/b_list.do"), ask("jo", "192.0.2.1", "/own_list.do"), impersonate("end"),
	}
	const doubted = "1 changed f in payroll jo jo was active at the same time"
	got := lines(t, Selection{Users: []string{"eve"}}, events...)
	expect.Equal(t, "eve's", got, []string{"1 listed a", "1 began to impersonate jo", doubted, "1 listed b jo", "1 stopped impersonating jo"})
	got = lines(t, Selection{Users: []string{"jo"}}, events...)
	expect.Equal(t, "jo's", got, []string{doubted, "1 listed own"})
}

func TestTheImpersonatorIsFollowedThroughSwitchesChainsAndLogouts(t *testing.T) {
	start, end := func(by, of string) event { return logged("impersonation.start", by, of) }, func(by, of string) event { return logged("impersonation.end", by, of) }
	unnamed := change("jo", "a")
	unnamed.instance = ""
	for name, tt := range map[string]struct {
		events []event
		want   []string // eve's changes
	}{
		"a switch in one second": {[]event{start("eve", "bob"), end("eve", "bob"), sameSecond, start("eve", "jo"), change("jo", "a"), change("bob", "b"), end("eve", "jo")}, []string{"1 changed f in a jo"}},
		"again in one second":    {[]event{start("eve", "jo"), end("eve", "jo"), sameSecond, start("eve", "jo"), change("jo", "a"), end("eve", "jo"), change("jo", "b")}, []string{"1 changed f in a jo"}},
		"all in one second":      {[]event{start("eve", "jo"), sameSecond, change("jo", "a"), sameSecond, end("eve", "jo"), change("jo", "b")}, []string{"1 changed f in a jo"}},
		"a chain":                {[]event{start("eve", "bob"), start("bob", "jo"), change("jo", "a"), end("bob", "jo"), change("jo", "b"), end("eve", "bob")}, []string{"1 changed f in a jo"}},
		"a logout": {
			[]event{start("eve", "jo"), change("jo", "a"), logged("logout", "eve", ""), change("jo", "b")}, []string{"1 changed f in a jo"},
		},
		"a logout from another session": {
			[]event{start("eve", "jo"), logged("logout", "eve", ""), change("jo", "a"), end("eve", "jo")}, []string{"1 changed f in a jo"},
		},
		"two sessions": {
			[]event{start("eve", "bob"), start("eve", "jo"), change("bob", "a"), end("eve", "bob"), change("jo", "b"), change("bob", "c"), end("eve", "jo")},
			[]string{"1 changed f in a bob", "1 changed f in b jo"},
		},
		"a switch with no end":             {[]event{start("eve", "bob"), start("eve", "jo"), change("bob", "a"), end("eve", "jo")}, []string{}},
		"no end":                           {[]event{start("eve", "jo"), change("jo", "a"), hoursLater, change("jo", "b")}, []string{"1 changed f in a jo no end of the impersonation was logged"}},
		"a late end":                       {[]event{start("eve", "jo"), hoursLater, change("jo", "a"), end("eve", "jo")}, []string{"1 changed f in a jo"}},
		"no start":                         {[]event{change("jo", "a"), hoursLater, change("jo", "b"), end("eve", "jo")}, []string{"1 changed f in b jo no start of the impersonation was logged"}},
		"an export that names no instance": {[]event{start("eve", "jo"), unnamed, end("eve", "jo")}, []string{"1 changed f in a jo"}},
		"an id for a name": {
			[]event{start("eve", "jo"), {"a", "sys_audit", `"user":"` + caseID + `","sys_created_by":"jo","tablename":"a","fieldname":"f"`}, end("eve", "jo")},
			[]string{"1 changed f in a jo"},
		},
	} {
		got := lines(t, Selection{Users: []string{"eve"}}, tt.events...)
		expect.Equal(t, name, slices.DeleteFunc(got, func(line string) bool { return !strings.Contains(line, "changed") }), tt.want)
	}
}

func TestARowThatNothingHasMaskedIsNotShown(t *testing.T) {
	got := lines(t, Selection{Users: []string{"eve"}}, event{"a", "ecc_queue", `"sys_created_by":"eve","name":"mysql --password=hunter2"`})
	expect.Equal(t, "steps", len(got), 0)
}

func TestAnAddressThatBothUseProvesNothing(t *testing.T) {
	const office = "192.0.2.1"
	got := lines(t, Selection{Users: []string{"jo"}},
		logged("login", "eve", office), impersonate("start"), logged("login", "jo", office), ask("jo", office, "/now/sow/record/incident/"+caseID), impersonate("end"))
	expect.Equal(t, "jo's", got, []string{"1 logged in", "1 read incident jo jo was active at the same time " + caseID})
}

func TestAnAuditRowThatGivesAnIDIsCreditedToWhoeverReallyActed(t *testing.T) {
	audit := func(context string) event {
		return event{"a", "sys_audit", `"user":"` + caseID + `","sys_created_by":"jo","tablename":"a","fieldname":"f"` + context}
	}
	byEve, byJo := audit(`,"_context":{"actor":"eve","impersonated":"jo"}`), audit(`,"_context":{"actor":"jo"}`)
	const doubted = "1 changed f in a the row gives whoever really acted only as the id " + caseID
	for name, tt := range map[string]struct {
		user   string
		events []event
		want   []string
	}{
		"the impersonator":      {"eve", []event{byEve}, []string{"1 changed f in a jo"}},
		"the victim":            {"jo", []event{byEve}, nil},
		"another impersonation": {"kim", []event{logged("impersonation.start", "kim", "jo"), byEve}, []string{"1 began to impersonate jo"}},
		"the user's own":        {"jo", []event{impersonate("start"), byJo}, []string{"1 changed f in a"}},
		"an id with no name":    {"jo", []event{audit("")}, []string{doubted}},
		"that id as a user":     {caseID, []event{audit(`,"_context":{"actor":"` + caseID + `"}`)}, []string{doubted}},
	} {
		got := lines(t, Selection{Users: []string{tt.user}}, tt.events...)
		expect.Equal(t, name, got, tt.want)
	}
}

func TestALongNameFindsTheRowsThatCutIt(t *testing.T) {
	const whole = "annabelle.featherstonehaugh@partners.example.org"
	read := ask(whole[:40], "", "/a_list.do")
	got := lines(t, Selection{Users: []string{whole}}, read)
	expect.Equal(t, "alone", got, []string{"1 listed a"})
	got = lines(t, Selection{Users: []string{"eve"}}, logged("impersonation.start", "eve", whole), read, logged("impersonation.end", "eve", whole))
	expect.Equal(t, "impersonated", got[1], "1 listed a "+whole)
	got = lines(t, Selection{Users: []string{whole}}, logged("login", whole+".uk", ""), read)
	expect.Text(t, "with a namesake", fmt.Sprint(got), "^.1 listed a several accounts")
}

func TestAStepIsUncertainIfItsNameIsBothAnAccountsAndTheStartOfAnothers(t *testing.T) {
	const whole = "annabelle.featherstonehaugh@partners.example.org"
	read := ask(whole[:40], "", "/a_list.do")
	account := event{"a", "new_users", fmt.Sprintf(`"sys_created_by":"jo","user_name":%q`, whole[:40])}
	for _, known := range []event{logged("login", whole[:40], ""), account} {
		got := lines(t, Selection{Users: []string{whole}}, known, logged("login", whole, ""), read)
		expect.Text(t, known.feed, got[len(got)-1], "^1 listed a several accounts")
	}
}
