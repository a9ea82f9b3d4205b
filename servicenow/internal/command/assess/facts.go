package assess

import (
	"cmp"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// facts are what has been read. The large tables are kept in small forms of their own, and no script's text is kept.
type facts struct {
	now  time.Time        // by the instance's clock
	rows map[string][]row // of the small tables

	// What could not be read.
	doubts         map[string]doubt           // by topic, which is mostly a table
	missingColumns map[string]map[string]bool // by table and column

	// Who may do what.
	users             map[string]*user
	goneAccounts      map[string]bool // by id: a grant names them, and they have no row
	graph             *access.Graph
	seesSecurityAdmin bool
	direct            []link // grants
	inherited         []link // grants of roles that lead to admin
	members           []link
	acls              map[string]*acl
	holders           []*holder // the nearest to admin first
	idleGrants        []grant   // those that would lead to admin, and give nothing now

	// Code, and where rows came from.
	scripts     script.Reader
	code        []*code
	codeByName  map[string]*code     // by the name of its updates
	updateNames map[rowKey]string    // of the rows whose name is not <table>_<sys_id>
	origins     map[string]*origin   // by the name of the updates
	nodes       sysid.Nodes          // those whose ids can be believed
	peopleOf    map[string][]dateRow // by node, some of the accounts, grants and memberships that it has made
	suspects    []suspect

	// Settings and logs.
	properties  map[string]map[string]property // by table and name
	samples     map[string]reader.Sample
	oldest      map[string]time.Time
	hasLoginRow map[string]bool
}

func newFacts(account string) *facts {
	return &facts{
		rows:           map[string][]row{},
		doubts:         map[string]doubt{},
		missingColumns: map[string]map[string]bool{},
		users:          map[string]*user{},
		goneAccounts:   map[string]bool{},
		graph:          access.NewGraph(),
		acls:           map[string]*acl{},
		scripts:        script.Reader{Account: account},
		codeByName:     map[string]*code{},
		updateNames:    map[rowKey]string{},
		origins:        map[string]*origin{},
		nodes:          sysid.Nodes{},
		peopleOf:       map[string][]dateRow{},
		properties:     map[string]map[string]property{},
		samples:        map[string]reader.Sample{},
		oldest:         map[string]time.Time{},
		hasLoginRow:    map[string]bool{},
	}
}

// rowKey names one row.
type rowKey struct{ table, id string }

func (f *facts) keep(table string, r row) { f.rows[table] = append(f.rows[table], r) }

func (f *facts) noteMissingColumn(table, column string) {
	if f.missingColumns[table] == nil {
		f.missingColumns[table] = map[string]bool{}
	}
	f.missingColumns[table][column] = true
}

type user struct {
	id, name           string
	created, lastLogin time.Time
	isMachine          bool
	mayUseUI           bool
	isInactive         bool
	isLockedOut        bool
	// These are false if the row, or the columns that say so, could not be read.
	isStatusKnown, isLastLoginKnown bool
}

func (f *facts) takeUser(r row) {
	f.users[r[catalog.ID]] = &user{
		id:               r[catalog.ID],
		name:             cmp.Or(r["user_name"], r[catalog.ID]),
		created:          record.Time(r[catalog.CreatedOn]),
		lastLogin:        record.Time(r["last_login_time"]),
		isMachine:        catalog.IsMachine(r),
		mayUseUI:         r["web_service_access_only"] != "true",
		isInactive:       r["active"] == "false",
		isLockedOut:      r["locked_out"] == "true",
		isStatusKnown:    has(r, "active") && has(r, "locked_out"),
		isLastLoginKnown: has(r, "last_login_time"),
	}
}

// userName returns an account's name, or its id if it cannot be read.
func (f *facts) userName(id string) string {
	if u := f.users[id]; u != nil {
		return u.name
	}
	return id
}

func roleNode(id string) access.Node  { return access.Node{Kind: access.Role, ID: id} }
func groupNode(id string) access.Node { return access.Node{Kind: access.Group, ID: id} }

func (f *facts) roleName(id string) string  { return f.graph.Name(roleNode(id)) }
func (f *facts) groupName(id string) string { return f.graph.Name(groupNode(id)) }

func (f *facts) takeRole(r row) {
	f.graph.SetName(roleNode(r[catalog.ID]), r["name"])
	if r[catalog.ID] == catalog.SecurityAdminID {
		f.seesSecurityAdmin = true
	}
}

func (f *facts) takeNestedRole(r row) {
	f.graph.Link(roleNode(r["role"]), roleNode(r["contains"]))
	f.keep(nestTable, r)
}

func (f *facts) takeGroup(r row) {
	f.graph.SetName(groupNode(r[catalog.ID]), r["name"])
	f.graph.Link(groupNode(r[catalog.ID]), groupNode(r["parent"]))
}

func (f *facts) takeGroupRole(r row) { f.graph.Link(groupNode(r["group"]), roleNode(r["role"])) }

// has reports whether a row came with a column, even an empty one.
func has(r row, column string) bool {
	_, isThere := r[column]
	return isThere
}

func byID(rows []row) map[string]row {
	index := map[string]row{}
	for _, r := range rows {
		index[r[catalog.ID]] = r
	}
	return index
}
