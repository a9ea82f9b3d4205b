package timeline

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func TestEachActivityHasItsKindAndItsWords(t *testing.T) {
	jo, admin := activity.Party{Name: "jo"}, activity.Party{Name: "admin"}
	desk := activity.Party{Name: "Desk", Table: catalog.Groups}
	for want, a := range map[string]activity.Activity{
		"login: logged in":                                {Verb: activity.LogIn},
		"login: failed to log in":                         {Verb: activity.FailLogin},
		"login: logged in by single sign-on":              {Verb: activity.SignOn},
		"login: failed to log in by single sign-on":       {Verb: activity.FailSignOn},
		"login: logged out":                               {Verb: activity.LogOut},
		"elevation: elevated to admin":                    {Verb: activity.Elevate, Role: admin},
		"elevation: ended an elevation":                   {Verb: activity.EndElevation},
		"impersonation: began to impersonate jo":          {Verb: activity.Impersonate, Target: jo},
		"impersonation: stopped impersonating jo":         {Verb: activity.StopImpersonating, Target: jo},
		"read: read task":                                 {Verb: activity.ReadRecord, Table: "task"},
		"read: read an attachment":                        {Verb: activity.ReadAttachment},
		"read: listed task":                               {Verb: activity.List, Table: "task"},
		"read: called the Table API on task":              {Verb: activity.CallTableAPI, Table: "task"},
		"export: exported task":                           {Verb: activity.Export, Table: "task"},
		"request: called a web service on task":           {Verb: activity.CallWebService, Table: "task"},
		"request: submitted a form of task":               {Verb: activity.SubmitForm, Table: "task"},
		"request: requested /sp":                          {Verb: activity.Request, Subject: "/sp"},
		"script: opened or ran a background script":       {Verb: activity.OpenScripts},
		"script: ran a background script":                 {Verb: activity.RunScript},
		"command: ran df on jo":                           {Verb: activity.RunCommand, Subject: "df", Target: jo},
		"change: changed state in task":                   {Verb: activity.ChangeColumn, Columns: []string{"state"}, Table: "task"},
		"change: deleted from task":                       {Verb: activity.Delete, Table: "task"},
		"change: applied the patch jo":                    {Verb: activity.ApplyRelease, Subject: "patch", Target: jo},
		"grant: granted admin to jo":                      {Verb: activity.Grant, Role: admin, Target: jo},
		"grant: took admin from the group Desk":           {Verb: activity.Revoke, Role: admin, Target: desk, Group: desk},
		"grant: granted membership of Desk to jo":         {Verb: activity.Grant, Group: desk, Target: jo},
		"change: added jo in feed":                        {Verb: activity.Add, Target: jo},
		"change: removed r1 in feed":                      {Verb: activity.Remove, RecordID: "r1"},
		"change: changed jo in feed (a, b)":               {Verb: activity.Change, Target: jo, Columns: []string{"a", "b"}},
		"script: saved jo in job, whose code erases logs": {Verb: activity.Save, Target: jo, Table: "job", Danger: "erases logs"},
		": ": {},
	} {
		step := stepOf(detect.Event{Type: "feed"}, &a)
		expect.Equal(t, string(a.Verb), step.Kind+": "+step.words(), want)
	}
}

func found(name string, priority int) judge.Found {
	return judge.Found{Finding: detect.Finding{Rule: name, Name: "ServiceNow: " + name, Priority: priority}}
}

func TestOnlyFindingsThatAlertBecomeSteps(t *testing.T) {
	var all Steps
	findings := []judge.Found{found("background", 4), found("an alert", 5)}
	expect.NoError(t, all.Add(judge.Judged{Event: ask("jo", "", "/task_list.do").at(t, time.Time{}), Found: findings}))

	var got []string
	for _, s := range selected(t, &all, Selection{Users: []string{"jo"}}) {
		got = append(got, fmt.Sprint(s.Kind, ": ", s.What, " ", s.Priority, s.Bytes))
	}
	expect.Equal(t, "steps", got, []string{"read: listed task 0 1000", "alert: an alert 5 0"})
}

func TestAnAlertOnWorkUnderAnImpersonationNamesTheRealActor(t *testing.T) {
	var all Steps
	start := time.Unix(1e9, 0)
	findings := []judge.Found{found("jo ran a script", 7), found("payroll was changed", 6)}
	expect.NoError(t, all.Add(judge.Judged{Event: impersonate("start").at(t, start)}))
	expect.NoError(t, all.Add(judge.Judged{Event: change("jo", "payroll").at(t, start.Add(time.Second)), Found: findings}))

	steps := selected(t, &all, Selection{Users: []string{"eve"}})
	expect.Equal(t, "alerts", []string{steps[2].What, steps[3].What},
		[]string{"eve, as jo, ran a script", "payroll was changed (by eve, as jo)"})
}

func TestARunEndsAtAnyDifferenceOrALongPause(t *testing.T) {
	first := Step{Time: time.Unix(0, 0), Kind: Read, What: "listed task", Actor: "jo", Address: "192.0.2.1", Count: 1}
	for name, tt := range map[string]struct {
		change func(*Step)
		runs   int
	}{
		"half an hour later": {func(s *Step) { s.Time = s.Time.Add(30 * time.Minute) }, 1},
		"later still":        {func(s *Step) { s.Time = s.Time.Add(30*time.Minute + time.Second) }, 2},
		"other words":        {func(s *Step) { s.What = "listed user" }, 2},
		"another kind":       {func(s *Step) { s.Kind = Alert }, 2},
		"another actor":      {func(s *Step) { s.Actor = "sam" }, 2},
		"as another":         {func(s *Step) { s.As = "sam" }, 2},
		"in doubt":           {func(s *Step) { s.Doubt = "perhaps" }, 2},
		"another address":    {func(s *Step) { s.Address = "192.0.2.2" }, 2},
		"another instance":   {func(s *Step) { s.Instance = "b" }, 2},
	} {
		runs := 0
		f := folder{visit: func(Step) error { runs++; return nil }}
		second := first
		tt.change(&second)
		expect.NoError(t, errors.Join(f.add(first), f.add(second), f.flush()))
		expect.Equal(t, name, runs, tt.runs)
	}
}

func TestALateVerdictIsAnAlertOnItsRecordAndNoStepOfItsOwn(t *testing.T) {
	var all Steps
	const verdict = `"sys_id":"g1","sys_created_by":"jo","user.user_name":"sam","_verdict":{"feed":"role_grants"}`
	late := event{feed: catalog.VerdictEvent, columns: verdict}.at(t, time.Time{})
	expect.NoError(t, all.Add(judge.Judged{Event: late, Found: []judge.Found{found("late", 8)}}))

	var got []string
	for _, s := range selected(t, &all, Selection{Records: []string{"g1"}}) {
		got = append(got, s.Kind+" on "+s.Target)
	}
	expect.Equal(t, "steps", got, []string{"alert on sam"})
}
