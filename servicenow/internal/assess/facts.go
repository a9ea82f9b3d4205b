package assess

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/script"
	"github.com/uspadapters/usp-adapters/servicenow/internal/sysid"
)

const (
	userTable      = "sys_user"
	roleTable      = "sys_user_role"
	groupTable     = "sys_user_group"
	grantTable     = "sys_user_has_role"
	timedTable     = "sys_user_has_role_time_limited"
	memberTable    = "sys_user_grmember"
	groupRoleTable = "sys_group_has_role"
	nestTable      = "sys_user_role_contains"
	aclTable       = "sys_security_acl"
	aclRoleTable   = "sys_security_acl_role"
	versionTable   = "sys_update_version"
	updateTable    = "sys_update_xml"
	upgradeTable   = "sys_upgrade_history"
	loginTable     = "sys_user_login_history"

	grantColumns = "sys_created_on user role inherited"
)

// facts are what has been read. The large tables are kept in small forms of their own, and no script's text is kept.
type facts struct {
	now     time.Time
	scripts script.Reader
	// doubts say why a table's rows may not all be here, by table.
	doubts map[string]string

	rows       map[string][]row // of the small tables
	users      map[string]*user
	graph      *access.Graph
	direct     []link // grants
	inherited  []link // of roles that lead to admin
	members    []link
	acls       map[string]*acl
	code       []code
	versions   map[string]version // the current ones, by name
	customised map[string]bool    // by name

	nodes      sysid.Nodes
	localNodes sysid.Nodes // those that have made accounts or grants, which no release carries
	suspects   []suspect

	properties  map[string]map[string]property // by table and name
	samples     map[string]reader.Sample
	oldest      map[string]time.Time
	hasLoginRow map[string]bool

	seesSecurityAdmin bool
	solved            []*holder
}

func newFacts(account string) *facts {
	return &facts{
		scripts: script.Reader{Account: account}, doubts: map[string]string{}, rows: map[string][]row{}, users: map[string]*user{},
		graph: access.NewGraph(), acls: map[string]*acl{}, versions: map[string]version{}, customised: map[string]bool{},
		nodes: sysid.Nodes{}, localNodes: sysid.Nodes{}, properties: map[string]map[string]property{}, samples: map[string]reader.Sample{},
		oldest: map[string]time.Time{}, hasLoginRow: map[string]bool{},
	}
}

func (f *facts) doubt(table, why string) { f.doubts[table] = cmp.Or(f.doubts[table], why) }

type user struct {
	id, name                                   string
	created, lastLogin                         time.Time
	isActive, isLockedOut, isMachine, mayUseUI bool
	hasLoginColumn                             bool
}

// link is a grant or a membership.
type link struct {
	id, user, to string
	created      time.Time
}

func linkOf(r row, column string) link {
	return link{r[catalog.ID], r["user"], r[column], record.Time(r[catalog.CreatedOn])}
}

type acl struct {
	id, name, operation string
	allows              bool // it is active, and no rule that denies
	hasTest             bool // a condition, a script or an attribute
	roles               []string
}

// code is a row that holds a script.
type code struct {
	catalog.CodeTable
	id, name string
	updated  time.Time
	digest   [sha256.Size]byte
	danger   string
}

type version struct {
	digest    [sha256.Size]byte
	hasScript bool
	saved     time.Time
}

// suspect is a row whose id is younger than it claims to be, if that id can be believed.
type suspect struct {
	table, id, name    string
	holder, held, user string // for a row that links two others
	claimed            time.Time
}

// noteID takes any row. The instance's time is not yet known, so the host's, with a day to spare, sifts the ids.
func (f *facts) noteID(table string, r row) {
	id, created := r[catalog.ID], record.Time(r[catalog.CreatedOn])
	f.nodes.Learn(id, created)
	if table == userTable || table == grantTable || table == memberTable {
		f.localNodes.Learn(id, created)
	}
	if nounOf(table) != "" && sysid.IsYounger(id, created, time.Now().Add(24*time.Hour)) {
		s := suspect{table: table, id: id, name: cmp.Or(r["user_name"], r["name"]), user: r["user"], claimed: created}
		s.holder, s.held = cmp.Or(r["group"], r["sys_security_acl"]), cmp.Or(r["role"], r["sys_user_role"])
		if table == nestTable {
			s.holder, s.held = r["role"], r["contains"]
		}
		f.suspects = append(f.suspects, s)
	}
}

// nounOf returns what a row of a table is called. It is empty for a table of bookkeeping, whose ids honestly disagree with its dates.
func nounOf(table string) string {
	if i := slices.IndexFunc(catalog.CodeTables, func(t catalog.CodeTable) bool { return t.Name == table }); i >= 0 {
		return catalog.CodeTables[i].Noun
	}
	return map[string]string{
		userTable: "account", roleTable: "role", groupTable: "group", grantTable: "grant", timedTable: "time-limited grant", memberTable: "membership",
		groupRoleTable: "group's role", nestTable: "nested role", aclRoleTable: "ACL's role", "oauth_entity": "OAuth client",
	}[table]
}

func roleNode(id string) access.Node  { return access.Node{Kind: access.Role, ID: id} }
func groupNode(id string) access.Node { return access.Node{Kind: access.Group, ID: id} }

// sources name their columns, so that no password, token or secret is ever asked for.
func sources() []source {
	all := []source{
		{roleTable, "sys_created_on name", "", func(f *facts, r row) {
			f.graph.SetName(roleNode(r[catalog.ID]), r["name"])
			f.seesSecurityAdmin = f.seesSecurityAdmin || r[catalog.ID] == catalog.SecurityAdminID
		}},
		{nestTable, "sys_created_on role contains", "", func(f *facts, r row) {
			f.graph.Link(roleNode(r["role"]), roleNode(r["contains"]))
			f.rows[nestTable] = append(f.rows[nestTable], r)
		}},
		{groupTable, "sys_created_on name parent", "", func(f *facts, r row) {
			f.graph.SetName(groupNode(r[catalog.ID]), r["name"])
			f.graph.Link(groupNode(r[catalog.ID]), groupNode(r["parent"]))
		}},
		{groupRoleTable, "sys_created_on group role", "", func(f *facts, r row) { f.graph.Link(groupNode(r["group"]), roleNode(r["role"])) }},
		{userTable, "sys_created_on user_name active locked_out last_login_time web_service_access_only internal_integration_user identity_type?", "", takeUser},
		{memberTable, "sys_created_on user group", "", func(f *facts, r row) { f.members = append(f.members, linkOf(r, "group")) }},
		{grantTable, grantColumns, "inherited!=true^ORinheritedISEMPTY", func(f *facts, r row) {
			if r["inherited"] != "true" {
				f.direct = append(f.direct, linkOf(r, "role"))
			}
		}},
		{timedTable, "sys_created_on user role active? start_time? end_time?", "", nil},
		{"user_multifactor_auth", "user is_validated?", "", nil},
		{"sys_user_public_credential", "user", "", nil},
	}
	var names []string
	for _, t := range catalog.CodeTables {
		extra := map[string]string{
			aclTable:           " operation decision_type? condition security_attribute?",
			"sys_ws_operation": " requires_authentication requires_acl_authorization web_service_definition",
			"sp_widget":        " public",
			"user_criteria":    " advanced user group role company department location",
		}[t.Name]
		all = append(all, source{t.Name, "sys_created_on sys_updated_on name active? " + t.Column + extra, "", func(f *facts, r row) { f.takeCode(t, r, extra != "") }})
		if t.IsTracked {
			names = append(names, "nameSTARTSWITH"+t.Name+"_")
		}
	}
	isOfCode := strings.Join(names, "^OR")
	return append(all, []source{
		{aclRoleTable, "sys_created_on sys_security_acl sys_user_role", "", func(f *facts, r row) {
			if a := f.acls[r["sys_security_acl"]]; a != nil {
				a.roles = append(a.roles, r["sys_user_role"])
			}
		}},
		{versionTable, "sys_created_on name state source_table payload", "state=current^" + isOfCode, takeVersion},
		{updateTable, "name", isOfCode + "^ORnameSTARTSWITHsys_public_^ORnameSTARTSWITHsp_page_", func(f *facts, r row) { f.customised[r["name"]] = true }},
		{upgradeTable, "upgrade_started? upgrade_finished", "", nil},
		{"sys_ws_definition", "active", "active=false", nil},
		{"sys_public", "page active", "active=true", nil},
		{"sp_page", "id title public", "public=true", nil},
		{"kb_knowledge_base", "title active", "", nil},
		{"kb_uc_can_read_mtom", "kb_knowledge_base user_criteria", "", nil},
		{"kb_uc_cannot_read_mtom", "kb_knowledge_base user_criteria", "", nil},
		{"sys_report", "title is_published roles?", "is_published=true^ORrolesLIKEpublic", nil},
		{"oauth_entity", "sys_created_on name type active user access_token_lifespan refresh_token_lifespan", "", nil},
		{"oauth_credential", "sys_created_on peer user type expires", "", nil},
		{"v_plugin", "id name active", "", nil},
		{"sys_scope", "scope", "", nil},
		{"sys_auto_flush", "tablename age active conditions", "tablenameIN" + strings.Join(logs, ","), nil},
		{"sys_table_rotation", "name type? duration rotations", "nameIN" + strings.Join(logs, ","), nil},
		{"sys_dictionary", "name element audit attributes", "nameIN" + strings.Join(tablesToAudit, ",") + "^elementISEMPTY", nil},
	}...)
}

func takeUser(f *facts, r row) {
	_, hasLoginColumn := r["last_login_time"]
	isAPIOnly := r["web_service_access_only"] == "true"
	f.users[r[catalog.ID]] = &user{
		id: r[catalog.ID], name: cmp.Or(r["user_name"], r[catalog.ID]), created: record.Time(r[catalog.CreatedOn]), lastLogin: record.Time(r["last_login_time"]),
		isActive: r["active"] != "false", isLockedOut: r["locked_out"] == "true", mayUseUI: !isAPIOnly, hasLoginColumn: hasLoginColumn,
		isMachine: catalog.IsMachine(r),
	}
}

func digestOf(text string) [sha256.Size]byte { return sha256.Sum256([]byte(payload.Plain(text))) }

func (f *facts) takeCode(t catalog.CodeTable, r row, keepsRow bool) {
	id := r[catalog.ID]
	text, isReadable := r[t.Column]
	if isReadable && (text != "" || t.Name != aclTable) {
		c := code{CodeTable: t, id: id, name: cmp.Or(r["name"], id), updated: record.Time(r[catalog.UpdatedOn]), digest: digestOf(text)}
		if does := f.scripts.Does([]byte(text)); r["active"] != "false" && !does.Has(script.DoesNotParse) {
			c.danger = script.Danger(does, does)
		}
		f.code = append(f.code, c)
	}
	if text != "" {
		r[t.Column] = "some"
	}
	if t.Name == aclTable {
		f.acls[id] = &acl{
			id: id, name: r["name"], operation: r["operation"], allows: r["active"] != "false" && r["decision_type"] != "deny",
			hasTest: r["condition"]+r["script"]+r["security_attribute"] != "",
		}
	} else if keepsRow {
		f.rows[t.Name] = append(f.rows[t.Name], r)
	}
}

func takeVersion(f *facts, r row) {
	table, _ := payload.Named(r["name"])
	i := slices.IndexFunc(catalog.CodeTables, func(t catalog.CodeTable) bool { return t.Name == table })
	v := version{saved: record.Time(r[catalog.CreatedOn])}
	if i < 0 || r["state"] != "current" || v.saved.Before(f.versions[r["name"]].saved) {
		return
	}
	saved, _ := payload.Parse(r["payload"])
	text, hasScript := saved.Columns[catalog.CodeTables[i].Column]
	v.digest, v.hasScript = digestOf(text), hasScript && !saved.IsDeleted
	f.versions[r["name"]] = v
	if r["source_table"] == "sys_update_set" {
		f.customised[r["name"]] = true
	}
}

func (f *facts) isCustomised(table, id string) bool { return f.customised[payload.NameOf(table, id)] }

// userName returns the id of an account that cannot be read.
func (f *facts) userName(id string) string {
	if u := f.users[id]; u != nil {
		return u.name
	}
	return id
}
