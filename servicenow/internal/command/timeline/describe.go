package timeline

import (
	"cmp"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// kinds are those of steps, by verb.
var kinds = map[activity.Verb]string{
	activity.LogIn:             Login,
	activity.FailLogin:         Login,
	activity.SignOn:            Login,
	activity.FailSignOn:        Login,
	activity.LogOut:            Login,
	activity.Elevate:           Elevation,
	activity.EndElevation:      Elevation,
	activity.Impersonate:       Impersonation,
	activity.StopImpersonating: Impersonation,
	activity.ReadRecord:        Read,
	activity.ReadAttachment:    Read,
	activity.List:              Read,
	activity.CallTableAPI:      Read,
	activity.Export:            Export,
	activity.CallWebService:    Request,
	activity.SubmitForm:        Request,
	activity.Request:           Request,
	activity.OpenScripts:       Script,
	activity.RunScript:         Script,
	activity.RunCommand:        Command,
	activity.Add:               Change,
	activity.Change:            Change,
	activity.Remove:            Change,
	activity.Save:              Change,
	activity.ChangeColumn:      Change,
	activity.Delete:            Change,
	activity.ApplyRelease:      Change,
	activity.Grant:             Grant,
	activity.Revoke:            Grant,
}

const (
	attachments       = "sys_attachment"
	passwordResetPage = "/$pwd_reset.do"
)

// stepOf takes an event and its activity. One that is nobody's doing gives a step without a kind.
func stepOf(e detect.Event, a *activity.Activity) *Step {
	row := activity.Parsed{Object: e.Object()}
	s := &Step{
		Time:     e.Time.UTC(),
		Instance: e.Adapter,
		Table:    a.Table,
		Records:  ids(a.RecordID),
		Address:  a.Address,
		Session:  activity.Visit{Session: a.Session}.SessionEnd(),
		Client:   a.Client,
		Bytes:    a.Bytes,
		Link:     a.Link,
		Deed:     Deed{Verb: a.Verb, Role: a.Role.String(), Group: a.Group.String(), Subject: a.Subject, Danger: a.Danger},
		passage:  passage{source: e.Type, standing: activity.StandingOf(row), isRepeat: a.IsRepeat},
	}
	s.credit(a)

	feed := e.Type
	if a.IsRepeat {
		feed = row.Note(activity.VerdictKey, "feed")
	}
	if table := catalog.TableOfType(feed); table.RowsAre == catalog.Requests {
		s.describeRequest(a, row)
	} else {
		s.describeRow(a, row, table, feed)
	}
	s.settleKind()
	return s
}

// credit says who took the step.
func (s *Step) credit(a *activity.Activity) {
	s.Actor = cmp.Or(a.Actor.Name, a.Credited, a.Actor.ID)
	if a.IsTracked && a.Actor.Name == "" {
		// The name is only that of an account which the actor may have been impersonating.
		s.ActorID = a.Actor.ID
		return
	}
	s.As = a.Impersonated
	s.isCertain = a.IsTracked || s.As != ""
}

func (s *Step) settleKind() {
	s.Kind = kinds[s.Verb]
	if s.Danger != "" {
		s.Kind = Script
	}
}

func (s *Step) describeRequest(a *activity.Activity, row activity.Parsed) {
	url := activity.URL(row.Column("url"))
	s.isRequest = true
	s.touched = catalog.BaseTable(a.TableTouched())
	if strings.HasPrefix(string(url), passwordResetPage) {
		s.touched = catalog.Users
	}
	if url.ReadsAttachment() {
		s.Verb, s.Table, s.touched = activity.ReadAttachment, attachments, attachments
	}

	// The answer to a save is one record.
	const longestAnswerToSave = 50_000
	isOfAPI := a.Verb == activity.CallTableAPI || a.Verb == activity.CallWebService
	asksForRows := strings.Contains(string(url), "sysparm_query") || strings.Contains(string(url), "sysparm_limit")
	s.isQuery = isOfAPI && (asksForRows || a.Bytes > longestAnswerToSave)

	_, s.Sought, _ = strings.Cut(row.Note(activity.UsualKey, "read"), "searched for ")
	hasCode := row.Has(activity.RequestKey, "script_in") || row.Has(activity.RequestKey, "jelly_in")
	s.RunsCode = hasCode || a.Verb == activity.OpenScripts
	if row.Note(activity.RequestKey, "reads_sessions") == "true" {
		s.Sought = "the tokens of sessions"
	}
}

// describeRow is for an event of any table but the log of requests. The table is unnamed if the catalog lacks it.
func (s *Step) describeRow(a *activity.Activity, row activity.Parsed, table *catalog.Table, feed string) {
	s.Target, s.TargetTable = a.Target.String(), a.Target.Table
	s.Reset = row.Note(activity.ResetKey, "what")
	s.RunsCode = a.Verb == activity.RunScript
	s.ReadsCredentials = row.Note(activity.ScriptKey, "does", "reads_credentials") == "true" ||
		row.Note(activity.ProbeKey, "reads_credentials") == "true"

	switch a.Verb {
	case activity.Impersonate, activity.StopImpersonating:
		s.TargetTable, s.touched = catalog.Users, table.Name
	case activity.Export:
		s.Target, s.touched = "", a.Table
	case activity.ReadAttachment:
		s.Target, s.touched = row.Column("parm1"), a.Table
	case activity.RunScript:
		s.Target, s.touched = "", table.Name
	case activity.RunCommand:
		s.Records, s.touched = ids(row.Column(catalog.ID)), table.Name
	case activity.ApplyRelease:
		s.isUndated = true
	case activity.ChangeColumn, activity.Delete:
		s.describeAudit(a, row, table)
	case activity.Add, activity.Change, activity.Remove, activity.Save, activity.Grant, activity.Revoke:
		s.Table = cmp.Or(a.Table, table.Name, feed)
		s.describeThing(a, row, table)
	}
	if s.Table == catalog.Users && kinds[s.Verb] == Change {
		s.TargetTable = catalog.Users
	}
}

func (s *Step) describeAudit(a *activity.Activity, row activity.Parsed, log *catalog.Table) {
	s.touched = catalog.BaseTable(a.Table)
	if log.RowsAre == catalog.Audits && a.Target.ID == "" { // Its target is then only the table.
		s.Target = ""
	}
	s.Target = cmp.Or(row.Note(activity.ResetKey, "account"), row.Note(activity.AccessKey, "holder_name"), s.Target)
	if s.Target == s.Record() {
		s.Target = ""
	}
	for _, name := range a.Columns {
		column := Column{Name: name}
		if row.Has("oldvalue") && !catalog.IsJournal(name) {
			column.Before, column.After = valueOf(row.Column("oldvalue")), valueOf(row.Column("newvalue"))
		}
		s.Columns = append(s.Columns, column)
	}
}

// describeThing is for a row that is itself the grant, account, script or setting, or a version of one.
func (s *Step) describeThing(a *activity.Activity, row activity.Parsed, table *catalog.Table) {
	s.touched = catalog.BaseTable(s.Table)
	s.isUndated = activity.IsBackdated(row) || activity.ChangeKindOf(row) == activity.Removed
	if made := activity.MadeAt(row); !made.IsZero() {
		s.Time, s.IsPlanted = made.UTC(), true
	}
	if isFirstSave := row.Column(catalog.ModCount) == "0"; a.Verb == activity.Save && isFirstSave && table.RowsAre != catalog.Versions {
		s.Verb = activity.Add
	}
	if s.Target != "" && s.Target == row.Column("user.user_name") {
		s.TargetTable = catalog.Users
	}
	if s.Table == APIKeys {
		s.Subject = row.Column("name")
	}
	if confers := table.Confers; confers != nil {
		s.IsInherited = (confers.Inherited != "" && row.Column(confers.Inherited) == "true") || (table.Log != nil && s.Group != "")
		if table.Log != nil { // Its request is for the table of which it tells.
			s.touched = catalog.Grants
		}
	}

	previous := activity.Parsed{Object: row.Object.Object(activity.ChangeKey).Object("previous")}
	for _, name := range a.Columns {
		s.Columns = append(s.Columns, Column{Name: name, Before: valueOf(previous.Column(name)), After: valueOf(row.Column(name))})
	}
}

// switches are written as digits in an audit, and as words elsewhere.
var switches = map[string]string{"0": "false", "1": "true"}

func valueOf(text string) Value {
	const longest = 300
	if isMasked := strings.Contains(text, transform.RedactedStart) || strings.Contains(text, "sha256:"); isMasked {
		return Value{}
	}
	digest := xxhash.Sum64String(cmp.Or(switches[text], text))
	return Value{Text: cut(text, longest), Digest: int64(digest>>1) | 1}
}
