// Package timeline takes events in any order, and gives what one actor did, in order of time and in plain words.
package timeline

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// The kinds of step.
const (
	Login         = "login"
	Elevation     = "elevation"
	Impersonation = "impersonation"
	Read          = "read"
	Export        = "export"
	Request       = "request"
	Change        = "change"
	Grant         = "grant"
	Script        = "script"
	Command       = "command"
	Alert         = "alert"
)

// Step is something that was done, or a run of like things. It never holds a value of a record.
type Step struct {
	Time     time.Time `json:"time"`
	Until    time.Time `json:"until,omitzero"` // of the last in a run
	Instance string    `json:"instance,omitempty"`
	Kind     string    `json:"kind"`
	Actor    string    `json:"actor,omitempty"`
	ActorID  string    `json:"actor_id,omitempty"` // of whoever really acted, where the row has no name for them
	As       string    `json:"as,omitempty"`       // whom the actor was impersonating
	What     string    `json:"what"`
	Count    int       `json:"count"`
	// Doubt says why it may be someone else's.
	Doubt string `json:"uncertain,omitempty"`

	Table    string   `json:"table,omitempty"`
	Target   string   `json:"target,omitempty"`
	Records  []string `json:"records,omitempty"` // their ids
	Address  string   `json:"address,omitempty"`
	Client   string   `json:"client,omitempty"`
	Bytes    int64    `json:"bytes,omitzero"`
	Priority int      `json:"priority,omitzero"`
	Link     string   `json:"link,omitempty"`

	isEnd bool // of an impersonation, or of a login
	// isCertain means that the row itself says who really acted, so no impersonation can change that.
	isCertain bool
}

// Size returns about how many bytes it takes.
func (s Step) Size() int {
	const ofFields, ofARecord = 300, 64
	size := ofFields + ofARecord*len(s.Records)
	for _, text := range s.texts() {
		size += len(*text)
	}
	return size
}

// stepOf returns one without a kind for an event that is nobody's doing.
func stepOf(e detect.Event) Step {
	o := e.Object()
	s := Step{Time: e.Time.UTC(), Instance: e.Adapter, Actor: actorOf(o), Link: o.Text("_link"), Count: 1}
	switch e.Type {
	case "transactions", "syslog_transaction":
		s.describeRequest(o)
	case "login_events", "privilege_events", "attachment_reads", "exports", "sysevent":
		s.describeEvent(o)
	case "sys_audit", "secret_changes":
		s.Table, s.Records = o.Text("tablename"), ids(o.Text("documentkey"))
		s.creditAudit(o)
		if s.Kind, s.What = Change, "changed "+o.Text("fieldname")+" in "+s.Table; o.Text("fieldname") == "DELETED" {
			s.What = "deleted from " + s.Table
		}
	case "deletions":
		s.Table, s.Records = o.Text("tablename"), ids(o.Text("documentkey"))
		s.Kind, s.What = Change, "deleted from "+s.Table
	case "script_runs":
		s.Kind, s.What = Script, "ran a background script"
	case "mid_commands":
		s.Kind, s.Target, s.What = Command, o.Text("agent"), "ran "+cmp.Or(o.Text("name"), o.Text("topic"))+" on "+o.Text("agent")
	case "servicenow_adapter_release":
		if s.Actor != "" {
			s.Kind, s.Target, s.What = Change, o.Text("name"), "applied the "+strings.ReplaceAll(o.Text("kind"), "_", " ")+" "+o.Text("name")
		}
	case "login_history", "identity_audit", "config_changes": // Other feeds tell the same.
	case "ecc_queue": // These rows are no commands, and nothing has masked them.
	default:
		if s.Actor+o.Text("_change", "kind") != "" {
			s.describeRow(e.Type, o)
		}
	}
	return s
}

// creditAudit says who made a change. With glide.audit.track_impersonation, the column user has the id of whoever
// really acted, and sys_created_by has the account that they may have been impersonating.
func (s *Step) creditAudit(o detect.Object) {
	user, resolved := o.Text("user"), o.Text("_context", "actor")
	switch {
	case !isID(user):
		s.Actor = cmp.Or(resolved, user, s.Actor)
		s.As = o.Text("_context", "impersonated")
		s.isCertain = s.As != ""
	case resolved != "" && !isID(resolved):
		s.Actor, s.As = resolved, o.Text("_context", "impersonated")
		s.isCertain = true
	default:
		s.Actor, s.ActorID = cmp.Or(o.Text("sys_created_by"), user), user
	}
}

// actorOf does not believe a row that was removed, planted or silently edited.
func actorOf(o detect.Object) string {
	if o.Has("_context") || o.Text("_change", "backdated") == "true" || o.Text("_change", "kind") == "removed" {
		return o.Text("_context", "actor")
	}
	return cmp.Or(o.Text("sys_updated_by"), o.Text("sys_created_by"), o.Text("by"))
}

// ids takes a column that holds one, or none.
func ids(id string) []string {
	const longest = 1000
	return strings.Fields(id[:min(len(id), longest)])
}

// isFailedLogin reports whether its actor is only a name that someone has typed.
func (s Step) isFailedLogin() bool { return s.Kind == Login && strings.HasPrefix(s.What, "failed") }

func (s *Step) describeEvent(o detect.Object) {
	first, second := o.Text("parm1"), o.Text("parm2")
	who := cmp.Or(o.Text("_context", "actor"), first)
	switch name := o.Text("name"); name {
	case "login", "login.failed":
		s.Kind, s.Actor, s.Address, s.What = Login, who, second, map[bool]string{true: "logged in", false: "failed to log in"}[name == "login"]
	case "logout":
		s.Kind, s.Actor, s.What, s.isEnd = Login, who, "logged out", true
	case "external.authentication.succeeded":
		s.Kind, s.Actor, s.What = Login, who, "logged in by single sign-on"
	case "external.authentication.failed":
		s.Kind, s.Actor, s.What = Login, who, "failed to log in by single sign-on"
	case "security.elevated_role.enabled":
		s.Kind, s.Actor, s.What = Elevation, who, "elevated to "+cmp.Or(o.Text("_context", "role"), second)
	case "security.elevated_role.disabled":
		s.Kind, s.Actor, s.What = Elevation, who, "ended an elevation"
	case "impersonation.start", "impersonation.end":
		s.Kind, s.Actor, s.Target, s.isEnd = Impersonation, who, cmp.Or(o.Text("_context", "target"), second), name == "impersonation.end"
		s.What = map[bool]string{false: "began to impersonate ", true: "stopped impersonating "}[s.isEnd] + s.Target
	case "attachment.read":
		s.Kind, s.Table, s.Records, s.What = Read, "sys_attachment", ids(o.Text("instance")), "read an attachment"
	case "sn_vsc.sc_security_export":
		s.Kind, s.Table, s.What = Export, first, "exported "+first
		if size := exportSize.FindStringSubmatch(second); size != nil {
			s.Bytes, _ = strconv.ParseInt(size[1], 10, 64)
		}
	}
}

var (
	exportSize   = regexp.MustCompile(`exportByteSize\W+([0-9]{1,15})`)
	exportFormat = regexp.MustCompile(`(^|&)(CSV|XLSX?|EXCEL|XML|JSON(v2)?|PDF)([&=]|$)`)
	isID         = regexp.MustCompile(`^[0-9a-f]{32}$`).MatchString
)

// describeRequest shows the path of a URL, and of its parameters only a record's id.
func (s *Step) describeRequest(o detect.Object) {
	s.Address, s.Client = o.Text("remote_ip"), o.Text("user_agent")
	s.Bytes, _ = strconv.ParseInt(o.Text("output_length"), 10, 64)
	path, parameters, _ := strings.Cut(o.Text("url"), "?")
	path, _, _ = strings.Cut(path, ";")
	for parameter := range strings.SplitSeq(parameters, "&") {
		if id, isOne := strings.CutPrefix(parameter, "sys_id="); isOne && isID(id) {
			s.Records = ids(id)
		}
	}
	page, isPage := strings.CutSuffix(strings.TrimPrefix(path, "/"), ".do")
	list, isList := strings.CutSuffix(page, "_list")
	_, resource, isOfAPI := strings.Cut(path, "/table/")
	_, workspaceRecord, isInWorkspace := strings.Cut(path, "/record/")
	switch {
	case strings.HasPrefix(page, "sys.scripts"):
		s.Kind, s.What = Script, "opened or ran a background script"
	case isOfAPI && strings.HasPrefix(path, "/api/now/"):
		table, id, _ := strings.Cut(resource, "/")
		if s.Kind, s.Table, s.What = Read, table, "called the Table API on "+table; isID(id) {
			s.Records = ids(id)
		}
	case isInWorkspace && strings.HasPrefix(path, "/now/"):
		table, rest, _ := strings.Cut(workspaceRecord, "/")
		id, _, _ := strings.Cut(rest, "/")
		if s.Kind, s.Table, s.What = Read, table, "read "+table; isID(id) {
			s.Records = ids(id)
		}
	case isPage && strings.Contains(parameters, "sysparm_action="): // It may read or write.
		s.Kind, s.Table, s.What = Request, list, "called a web service on "+list
	case isPage && len(parameters) > 0 && parameters != strings.ToLower(parameters) && exportFormat.MatchString(parameters):
		s.Kind, s.Table, s.What = Export, list, "exported "+list
	case isPage && isList:
		s.Kind, s.Table, s.What = Read, list, "listed "+list
	case isPage && strings.Contains(parameters, "sys_action="):
		s.Kind, s.Table, s.What = Request, page, "submitted a form of "+page
	case isPage && s.Records != nil:
		s.Kind, s.Table, s.What = Read, page, "read "+page
	default:
		s.Kind, s.Table, s.What = Request, o.Text("table"), "requested "+path
	}
}

// describeRow is for a row that is itself the grant, account, script or setting.
func (s *Step) describeRow(feed string, o detect.Object) {
	first := func(paths ...[]string) (text string) {
		for _, path := range paths {
			text = cmp.Or(text, o.Text(path...))
		}
		return text
	}
	column := func(path ...string) []string { return path }
	kind := cmp.Or(o.Text("_change", "kind"), strings.ToLower(o.Text("operation")), "saved")
	s.Table, s.Records = cmp.Or(o.Text("_version", "table"), feed), ids(o.Text("sys_id"))
	role := first(column("contains.name"), column("_context", "role"), column("role.name"), column("role"))
	user, group := first(column("user.user_name"), column("_context", "target"), column("user")), first(column("group.name"), column("_context", "group"), column("group"))
	verb, to := "granted ", " to "
	if kind == "removed" {
		verb, to = "took ", " from "
	}
	switch feed {
	case "role_grants", "timed_role_grants", "role_audit":
		s.Kind, s.Target, s.What = Grant, user, verb+role+to+user
	case "group_roles":
		s.Kind, s.Target, s.What = Grant, group, verb+role+to+"the group "+group
	case "nested_roles":
		s.Kind, s.Target = Grant, first(column("role.name"), column("role"))
		s.What = verb + role + to + "the role " + s.Target
	case "group_members":
		s.Kind, s.Target, s.What = Grant, user, verb+"membership of "+group+to+user
	default:
		s.Target = first(column("_version", "name"), column("user_name"), column("name"), column("label"), column("page"), column("_context", "target"), column("sys_id"))
		s.Kind, s.What = Change, cmp.Or(o.Text("_change", "kind"), "saved")+" "+s.Target+" in "+s.Table
		if columns := o.Object("_change").Object("previous").Names(); len(columns) > 0 {
			s.What += " (" + strings.Join(columns, ", ") + ")"
		}
		if danger := o.Text("_script", "danger"); danger != "" {
			s.Kind, s.What = Script, s.What+", whose code "+danger
		}
	}
}
