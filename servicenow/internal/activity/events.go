package activity

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// event is what the rows of sysevent that have one name mean.
type event struct {
	verb Verb
	layout
}

// An event has two parameters, whose meaning depends on its name.
var (
	userInFirst  = columns{{name: "parm1", table: catalog.Users, mayHoldName: true}}
	userInSecond = columns{{name: "parm2", table: catalog.Users, mayHoldName: true}}
	roleInSecond = columns{{name: "parm2", table: catalog.Roles, mayHoldName: true}}
	eventsUser   = plain("user_name", catalog.CreatedBy)

	login         = layout{actor: plain("parm1"), address: plain("parm2")}
	logout        = layout{actor: plain("parm1", "user_name", catalog.CreatedBy)}
	elevation     = layout{actor: userInFirst, role: roleInSecond}
	impersonation = layout{actor: userInFirst, target: userInSecond}
)

// events are those that are understood, by name.
var events = map[string]*event{
	"login":                             {verb: LogIn, layout: login},
	"login.failed":                      {verb: FailLogin, layout: login},
	"logout":                            {verb: LogOut, layout: logout},
	"external.authentication.succeeded": {verb: SignOn, layout: layout{actor: userInFirst}},
	"external.authentication.failed":    {verb: FailSignOn, layout: layout{actor: userInFirst}},
	"security.elevated_role.enabled":    {verb: Elevate, layout: elevation},
	"security.elevated_role.disabled":   {verb: EndElevation, layout: elevation},
	"impersonation.start":               {verb: Impersonate, layout: impersonation},
	"impersonation.end":                 {verb: StopImpersonating, layout: impersonation},
	"attachment.read":                   {verb: ReadAttachment, layout: layout{actor: eventsUser}},
	"sn_vsc.sc_security_export":         {verb: Export, layout: layout{actor: eventsUser, target: plain("parm1")}},
}

var otherEvent = &event{layout: layout{actor: eventsUser}}

// families have the parties of the events that are not listed, by how their names begin.
var families = map[string]*event{
	"external.authentication.": {layout: layout{actor: userInFirst}},
	"security.elevated_role.":  {layout: elevation},
	"impersonation.":           {layout: impersonation},
}

func eventNamed(name string) *event {
	if e := events[name]; e != nil {
		return e
	}
	for prefix, e := range families {
		if strings.HasPrefix(name, prefix) {
			return e
		}
	}
	return otherEvent
}

// VerbOfEvent returns that of the rows of sysevent that have a name, or "".
func VerbOfEvent(name string) Verb { return eventNamed(name).verb }

// EventWith returns the name of the event that has a verb, or "".
func EventWith(verb Verb) string {
	for name, e := range events {
		if e.verb == verb {
			return name
		}
	}
	return ""
}

func readEvent(row Row) Activity {
	e := eventNamed(row.Column("name"))
	a := e.read(row)
	a.Verb = e.verb
	return a
}

// exportSize finds the bytes in the JSON of Security Center's event.
var exportSize = regexp.MustCompile(`exportByteSize\W+([0-9]{1,15})`)

func (a *Activity) describeEvent(row Row) {
	switch a.Verb {
	case ReadAttachment:
		a.Table = "sys_attachment"
		a.RecordID = row.Column("instance")
	case Export:
		a.Table = a.Target.Name
		if size := exportSize.FindStringSubmatch(row.Column("parm2")); size != nil {
			a.Bytes, _ = strconv.ParseInt(size[1], 10, 64)
		}
	}
}
