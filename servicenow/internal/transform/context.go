package transform

import (
	"bytes"
	"net/netip"
	"strings"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// The keys under which the adapter adds to a record. No column begins with an underscore.
const (
	ContextKey  = "_context"
	ChangeKey   = "_change"
	InstanceKey = "_instance"
	ScriptKey   = "_script"
	SecretsKey  = "_secrets"
	// AccountKey is true of a failed login whose odd name is known to be an account's.
	AccountKey = "_account"
)

// subject is who did what to whom, as far as it is known.
type subject struct {
	actor, target, role, group party
	ip                         []byte

	// hasAuditID means that sys_audit has an id for whoever really acted. credited is then the name under which they did.
	hasAuditID bool
	credited   []byte

	at           int64 // the record's time
	isLogin      bool  // ip is where the actor has just logged in from
	needsNoLogin bool  // the address of the actor's latest login is not to stand in for ip
}

// party is a name, or else the id of a row from which the name can be looked up.
type party struct {
	name []byte
	id   []byte
	in   nameTable
}

func named(name []byte) party {
	if bytes.Contains(name, []byte(Redacted)) {
		return party{}
	}
	return party{name: name}
}

// nameOrID is for a column that holds one or the other.
func nameOrID(text []byte, in nameTable) party {
	if isSysID(text) {
		return party{id: text, in: in}
	}
	return named(text)
}

var inSysID = setOf(digits + "abcdef")

func isSysID(text []byte) bool {
	return len(text) == 32 && inSysID.span(text) == 32
}

func (p party) isEmpty() bool { return len(p.name) == 0 && len(p.id) == 0 }

// reference returns the party to which a column refers, by its dot-walked name if the row has that.
func (r row) reference(name string, in nameTable) party {
	id := r.text(name)
	if len(id) == 0 {
		return party{}
	}
	if walked := r.text(name + "." + in.column()); len(walked) > 0 {
		return named(walked)
	}
	return party{id: id, in: in}
}

// firstText returns the first of some columns that has a value.
func (r row) firstText(names ...string) []byte {
	for _, name := range names {
		if text := r.text(name); len(text) > 0 {
			return text
		}
	}
	return nil
}

func (r row) firstName(names ...string) party { return named(r.firstText(names...)) }

// subjectOf reads a row by what its table's columns are known to mean.
func subjectOf(tableName string, r row, at int64) subject {
	var s subject
	switch tableName {
	case "sysevent":
		s = subjectOfEvent(r)
	case "sys_audit":
		s = subjectOfAudit(r)
	case "syslog_transaction":
		s.actor = r.firstName(catalog.CreatedBy)
		s.takeAddress(r, "remote_ip", "ip_address")
	default:
		s = subjectOfRow(tableName, r)
	}
	s.at = at
	return s
}

// takeAddress takes the row's own. If that was redacted, a login's must not stand in for it.
func (s *subject) takeAddress(r row, columns ...string) {
	text := r.firstText(columns...)
	s.ip = named(text).name
	s.needsNoLogin = len(text) > 0
}

func subjectOfEvent(r row) (s subject) {
	first, second := r.text("parm1"), r.text("parm2")
	switch name := string(r.text("name")); {
	case name == "login", name == "login.failed":
		s.actor = named(first)
		if _, err := netip.ParseAddr(string(second)); err == nil {
			s.ip = second
		}
		// Anyone can type any name, and a login without an address is not the one before.
		s.isLogin = name == "login"
		s.needsNoLogin = true
	case strings.HasPrefix(name, "external.authentication."):
		s.actor = nameOrID(first, users)
		s.needsNoLogin = true
	case strings.HasPrefix(name, "security.elevated_role."):
		s.actor, s.role = nameOrID(first, users), nameOrID(second, roles)
	case strings.HasPrefix(name, "impersonation."):
		s.actor, s.target = nameOrID(first, users), nameOrID(second, users)
	case name == "sn_vsc.sc_security_export":
		s.actor, s.target = r.firstName("user_name", catalog.CreatedBy), named(first)
	default:
		s.actor = r.firstName("user_name", catalog.CreatedBy)
	}
	return s
}

func subjectOfAudit(r row) (s subject) {
	s.actor = r.firstName("user", catalog.CreatedBy)
	if user := r.text("user"); isSysID(user) { // as with glide.audit.track_impersonation
		s.actor = party{id: user, in: users}
		s.hasAuditID = true
		s.credited = r.firstName(catalog.CreatedBy).name
	}
	changed := r.text("documentkey")
	switch audited := r.text("tablename"); string(audited) {
	case users.table():
		s.target = party{id: changed, in: users}
	case roles.table():
		s.role = party{id: changed, in: roles}
		s.target = s.role
	case groups.table():
		s.group = party{id: changed, in: groups}
		s.target = s.group
	default:
		s.target = named(audited)
	}
	return s
}

// subjectOfRow is for a row that is itself the user, grant, script or setting.
func subjectOfRow(tableName string, r row) (s subject) {
	s.actor = r.firstName(catalog.UpdatedBy, catalog.CreatedBy)
	s.role, s.group = r.reference("role", roles), r.reference("group", groups)
	s.target = r.reference("user", users)
	if !strings.HasPrefix(tableName, "cmdb") { // There it is a device's.
		s.takeAddress(r, "remote_ip", "ip_address")
	}
	switch tableName {
	case "sys_audit_role":
		if by := r.text("changed_by"); len(by) > 0 {
			s.actor = nameOrID(by, users)
		}
		s.group = r.reference("granted_by_group", groups)
	case "sys_user_role_contains":
		s.target, s.role = s.role, r.reference("contains", roles)
	case "sys_group_has_role":
		s.target = s.group
	case "sys_security_acl_role":
		s.target, s.role = r.firstName("sys_security_acl.name"), r.reference("sys_user_role", roles)
	case "ecc_queue":
		s.target = r.firstName("agent")
	case roles.table():
		s.role = r.firstName("name")
	case groups.table():
		s.group = r.firstName("name")
	}
	if s.target.isEmpty() {
		s.target = r.firstName("user_name", "display_value", "target_name", "name", "label", "number", "kb_knowledge_base.title")
	}
	if i := r.find(ChangeKey); i >= 0 {
		s.weighChange(r[i].value)
	}
	return s
}

// weighChange drops the actor of a watch's event where the row cannot tell it.
// A removed row, or one edited in silence, still names whoever changed it before,
// and a planted one names whom it likes. Its cause may tell.
func (s *subject) weighChange(change []byte) {
	kind := string(record.Text(msgp.Locate("kind", change)))
	isBackdated, _, _ := msgp.ReadBoolBytes(msgp.Locate("backdated", change))
	if kind == "removed" || isBackdated {
		s.actor = party{}
		if why := msgp.Locate("cause", change); len(why) > 0 && len(msgp.Locate("by", why)) > 0 {
			s.actor = named(record.Text(msgp.Locate("by", why)))
		}
	}
}

// appendTo appends the MessagePack map of what is known.
func (s *subject) appendTo(b []byte) []byte {
	const emptyMap = 0x80 // In a map of up to 15 keys, the rest of this byte counts them.
	header := len(b)
	b = append(b, emptyMap)
	add := func(key string, text []byte) {
		if len(text) > 0 {
			b = msgp.AppendStringFromBytes(msgp.AppendString(b, key), text)
			b[header]++
		}
	}
	actor := s.actor.name
	if s.hasAuditID && len(actor) == 0 { // The id tells the truth, where sys_created_by may name a victim.
		actor = s.actor.id
	}
	add("actor", actor)
	if len(s.actor.name) > 0 && !isSameUser(s.actor.name, s.credited) {
		add("impersonated", s.credited)
	}
	add("target", s.target.name)
	add("role", s.role.name)
	add("group", s.group.name)
	add("ip", s.ip)
	return b
}

// isSameUser takes a user's name, and a value of sys_created_by, which keeps only 40 characters.
func isSameUser(name, createdBy []byte) bool {
	if utf8.RuneCount(createdBy) == username.Kept && len(name) > len(createdBy) {
		name = name[:len(createdBy)]
	}
	return bytes.EqualFold(name, createdBy)
}
