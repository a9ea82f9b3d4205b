package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// fixedWords are for the verbs that have no object.
var fixedWords = map[activity.Verb]string{
	activity.LogIn:        "logged in",
	activity.FailLogin:    "failed to log in",
	activity.SignOn:       "logged in by single sign-on",
	activity.FailSignOn:   "failed to log in by single sign-on",
	activity.LogOut:       "logged out",
	activity.EndElevation: "ended an elevation",
	activity.OpenScripts:  "opened or ran a background script",
	activity.RunScript:    "ran a background script",
}

// words says what was done, without who did it.
func (s *Step) words() string {
	if s.isRequest && s.RunsCode && s.Verb != activity.OpenScripts {
		return s.wordsOfVerb() + ", with code in a parameter"
	}
	return s.wordsOfVerb()
}

func (s *Step) wordsOfVerb() string {
	switch s.Verb {
	case activity.Elevate:
		return "elevated to " + s.Role
	case activity.Impersonate:
		return "began to impersonate " + s.Target
	case activity.StopImpersonating:
		return "stopped impersonating " + s.Target

	case activity.ReadRecord:
		return "read " + cmp.Or(s.Thing(), s.Table)
	case activity.ReadAttachment:
		return "read " + cmp.Or(s.Thing(), "an attachment")
	case activity.List:
		return "listed " + s.Table
	case activity.CallTableAPI:
		return "called the Table API on " + cmp.Or(s.Thing(), s.Table)
	case activity.Export:
		return "exported " + s.Table
	case activity.CallWebService:
		return "called a web service on " + s.Table
	case activity.SubmitForm:
		return "submitted a form of " + cmp.Or(s.Thing(), s.Table)
	case activity.Request:
		return "requested " + s.Subject

	case activity.RunCommand:
		return "ran " + s.Subject + " on " + s.Target
	case activity.ApplyRelease:
		return "applied the " + s.Subject + " " + s.Target
	case activity.Grant:
		return "granted " + s.Given() + " to " + s.Holder() + s.whatCameAlong()
	case activity.Revoke:
		return "took " + s.Given() + " from " + s.Holder() + s.whatCameAlong()
	case activity.Add, activity.Change, activity.Remove, activity.Save, activity.ChangeColumn, activity.Delete:
		if s.Danger != "" {
			return s.wordsOfChange() + ", whose code " + s.Danger
		}
		return s.wordsOfChange()
	}
	return fixedWords[s.Verb]
}

// Thing names its record, as in "the business rule Set priority". It is empty if no event names that.
func (s *Step) Thing() string {
	noun := catalog.TableNamed(s.Table).Noun
	switch {
	case s.Target == "":
		return ""
	case s.Table == attachments:
		return "the attachment " + s.Target
	case s.Table == APIKeys && s.TargetTable == catalog.Users && !s.isRequest:
		return strings.TrimSpace("the API key "+s.Subject) + " of " + s.Target
	case s.TargetTable == catalog.Users && s.Table != catalog.Users:
		return "a row of " + s.Target + " in " + s.Table
	case noun != "":
		return "the " + noun + " " + s.Target
	}
	return s.Target + " in " + s.Table
}

// holderNouns stand before the name of whatever gets a role. An account needs none.
var holderNouns = map[string]string{catalog.Groups: "the group ", catalog.Roles: "the role "}

// Holder is whoever a grant is for.
func (s *Step) Holder() string { return holderNouns[s.TargetTable] + s.Target }

// Given is what a grant gives.
func (s *Step) Given() string {
	if s.Role == "" && s.Group != "" {
		return "membership of " + s.Group
	}
	return s.Role
}

func (s *Step) whatCameAlong() string {
	const mostNamed = 5
	var text string
	if len(s.Brought) > 0 {
		isOfAdmins := func(role string) bool { return role == "admin" || role == "security_admin" }
		others := slices.DeleteFunc(slices.Sorted(slices.Values(s.Brought)), isOfAdmins)
		ofAdmins := slices.DeleteFunc(slices.Clone(s.Brought), func(role string) bool { return !isOfAdmins(role) })
		roles := append(ofAdmins, others...)
		text = ", and with it " + strings.Join(roles[:min(len(roles), mostNamed)], ", ")
		if more := len(roles) - mostNamed; more > 0 {
			text += fmt.Sprintf(" and %d more", more)
		}
	}
	switch {
	case s.IsPlanted:
		text += ", in a back-dated row"
	case s.IsInherited:
		text += ", by inheritance"
	}
	return text
}

var pastTenses = map[activity.Verb]string{
	activity.Add:          "added",
	activity.Change:       "changed",
	activity.ChangeColumn: "changed",
	activity.Remove:       "removed",
	activity.Delete:       "deleted",
	activity.Save:         "saved",
}

func (s *Step) wordsOfChange() string {
	did := pastTenses[s.Verb]
	if s.IsPlanted {
		did = "planted"
	}
	columns := s.columnNames()
	thing := s.Thing()
	ways := s.waysIn()

	switch {
	case len(ways) > 0 && s.Target != "":
		thing = "the " + strings.Join(ways, " and the ") + " of " + s.Target
		columns = slices.DeleteFunc(columns, func(name string) bool { return waysByColumn[name] != "" })
	case thing == "" && s.Verb == activity.ChangeColumn:
		return "changed " + strings.Join(columns, ", ") + " in " + s.Table
	case thing == "" && s.Verb == activity.Delete:
		return "deleted from " + s.Table
	case thing == "":
		thing = cmp.Or(s.Record(), "a row") + " in " + s.Table
	}
	if len(columns) == 0 || s.Verb == activity.Add {
		return did + " " + thing
	}
	return did + " " + thing + " (" + strings.Join(columns, ", ") + ")"
}

func (s *Step) columnNames() (names []string) {
	for _, column := range s.Columns {
		names = append(names, column.Name)
	}
	return names
}

// waysByColumn are the columns of an account by which it can be taken over.
var waysByColumn = map[string]string{"user_password": "password", "email": "mail address", "mobile_phone": "phone number"}

// waysIn returns those of an account that a change has touched.
func (s *Step) waysIn() (ways []string) {
	if catalog.TableNamed(s.Table).Is(catalog.SecondFactor) {
		return []string{"second factor"}
	}
	if s.Table != catalog.Users || s.Verb == activity.Add || s.IsRemoval() {
		return nil
	}
	for _, column := range s.Columns {
		if way := waysByColumn[column.Name]; way != "" {
			ways = append(ways, way)
		}
	}
	if len(ways) == 0 && s.Reset != "" {
		return []string{s.Reset}
	}
	return ways
}

// titleOf returns a finding's, with the real actor in it if the step was taken under an impersonation.
func (s *Step) titleOf(f finding) string {
	if s.As == "" {
		return f.title
	}
	both := s.Actor + ", as " + s.As
	for _, name := range []string{s.As, s.Actor} {
		if rest, beginsWithName := strings.CutPrefix(f.title, name+" "); beginsWithName {
			return both + ", " + rest
		}
	}
	return f.title + " (by " + both + ")"
}
