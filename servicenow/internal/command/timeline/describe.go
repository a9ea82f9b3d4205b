package timeline

import (
	"cmp"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// stepOf puts an event's activity into words. An event that is nobody's doing gives a step without a kind.
func stepOf(e detect.Event, a activity.Activity) Step {
	s := Step{
		Time:     e.Time.UTC(),
		Instance: e.Adapter,
		Count:    1,
		Table:    a.Table,
		Records:  ids(a.RecordID),
		Address:  a.Address,
		Client:   a.Client,
		Bytes:    a.Bytes,
		Link:     a.Link,
		isEnd:    a.Verb == activity.LogOut || a.Verb == activity.StopImpersonating,
	}
	s.credit(a)
	s.describe(a, e.Type)
	return s
}

// credit says who took the step.
func (s *Step) credit(a activity.Activity) {
	s.Actor = cmp.Or(a.Actor.Name, a.Credited, a.Actor.ID)
	if a.IsTracked && a.Actor.Name == "" {
		// The name is only that of an account which the actor may have been impersonating.
		s.ActorID = a.Actor.ID
		return
	}
	s.As = a.Impersonated
	s.isCertain = a.IsTracked || s.As != ""
}

// describe sets the step's kind and its words.
func (s *Step) describe(a activity.Activity, eventType string) {
	say := func(kind string, words ...string) { s.Kind, s.What = kind, strings.Join(words, " ") }
	switch a.Verb {
	case activity.LogIn:
		say(Login, "logged in")
	case activity.FailLogin:
		say(Login, "failed to log in")
	case activity.SignOn:
		say(Login, "logged in by single sign-on")
	case activity.FailSignOn:
		say(Login, "failed to log in by single sign-on")
	case activity.LogOut:
		say(Login, "logged out")
	case activity.Elevate:
		say(Elevation, "elevated to", a.Role.String())
	case activity.EndElevation:
		say(Elevation, "ended an elevation")
	case activity.Impersonate:
		s.Target = a.Target.String()
		say(Impersonation, "began to impersonate", s.Target)
	case activity.StopImpersonating:
		s.Target = a.Target.String()
		say(Impersonation, "stopped impersonating", s.Target)

	case activity.ReadRecord:
		say(Read, "read", a.Table)
	case activity.ReadAttachment:
		say(Read, "read an attachment")
	case activity.List:
		say(Read, "listed", a.Table)
	case activity.CallTableAPI:
		say(Read, "called the Table API on", a.Table)
	case activity.Export:
		say(Export, "exported", a.Table)
	case activity.CallWebService:
		say(Request, "called a web service on", a.Table)
	case activity.SubmitForm:
		say(Request, "submitted a form of", a.Table)
	case activity.Request:
		say(Request, "requested", a.Subject)

	case activity.OpenScripts:
		say(Script, "opened or ran a background script")
	case activity.RunScript:
		say(Script, "ran a background script")
	case activity.RunCommand:
		s.Target = a.Target.String()
		say(Command, "ran", a.Subject, "on", s.Target)

	case activity.ChangeColumn:
		say(Change, "changed", strings.Join(a.Columns, ", "), "in", a.Table)
	case activity.Delete:
		say(Change, "deleted from", a.Table)
	case activity.ApplyRelease:
		s.Target = a.Target.String()
		say(Change, "applied the", a.Subject, s.Target)
	case activity.Grant, activity.Revoke:
		s.Table = eventType
		s.describeGrant(a)
	case activity.Add, activity.Change, activity.Remove, activity.Save:
		s.Table = cmp.Or(a.Table, eventType)
		s.describeSave(a)
	}
}

// holderNouns stand before the name of whatever gets a role. An account needs none.
var holderNouns = map[string]string{catalog.Groups: "the group ", catalog.Roles: "the role "}

func (s *Step) describeGrant(a activity.Activity) {
	s.Kind = Grant
	s.Target = a.Target.String()
	holder := holderNouns[a.Target.Table] + s.Target
	given := a.Role.String()
	if a.Role.IsZero() && !a.Group.IsZero() {
		given = "membership of " + a.Group.String()
	}
	if a.Verb == activity.Revoke {
		s.What = "took " + given + " from " + holder
	} else {
		s.What = "granted " + given + " to " + holder
	}
}

var pastTenses = map[activity.Verb]string{
	activity.Add:    "added",
	activity.Change: "changed",
	activity.Remove: "removed",
	activity.Save:   "saved",
}

// describeSave is for a row that is itself the account, script or setting.
func (s *Step) describeSave(a activity.Activity) {
	s.Kind = Change
	s.Target = cmp.Or(a.Target.Name, a.RecordID)
	s.What = pastTenses[a.Verb] + " " + s.Target + " in " + s.Table
	if len(a.Columns) > 0 {
		s.What += " (" + strings.Join(a.Columns, ", ") + ")"
	}
	if a.Danger != "" {
		s.Kind = Script
		s.What += ", whose code " + a.Danger
	}
}
