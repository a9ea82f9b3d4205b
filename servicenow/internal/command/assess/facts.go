package assess

import (
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// facts are all that has been read from an instance. The checks see nothing else.
// Of a large table only the few things that the checks ask about are kept, and a script's text is never kept.
type facts struct {
	now  time.Time        // by the instance's clock
	rows map[string][]row // by table, for the small ones

	// What could not be read.
	doubts         map[string]doubt           // by topic, which is mostly a table
	missingColumns map[string]map[string]bool // by table and column

	// Who may do what.
	users             map[string]*user // by id
	goneAccounts      map[string]bool  // by id: a grant names them, and they have no row
	graph             *access.Graph
	seesSecurityAdmin bool
	directGrants      []assignment
	inheritedGrants   []assignment // only of roles that lead to admin
	memberships       []assignment
	acls              map[string]*acl // by id
	holders           []*holder       // the nearest to admin first
	idleGrants        []grant         // those that would lead to admin, and give nothing now

	// Code, and where rows came from.
	scripts     script.Reader
	code        []*code
	codeByName  map[string]*code   // by the name of its updates
	updateNames map[rowKey]string  // of the rows whose name is not <table>_<sys_id>
	origins     map[string]*origin // by the name of the updates

	// What ids say.
	nodes     sysid.Nodes           // those whose ids can be believed
	localRows map[string][]datedRow // by node, some of the accounts, grants and memberships that it has made
	suspects  []suspect

	// Settings and logs.
	properties  map[string]map[string]property // by table and name
	samples     map[string]reader.Sample       // by sampleKey
	oldest      map[string]time.Time           // by log, the time of its oldest row
	hasLoginRow map[string]bool                // by account id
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
		localRows:      map[string][]datedRow{},
		properties:     map[string]map[string]property{},
		samples:        map[string]reader.Sample{},
		oldest:         map[string]time.Time{},
		hasLoginRow:    map[string]bool{},
	}
}

// rowKey names one row.
type rowKey struct{ table, id string }

func keyOf(table string, r row) rowKey { return rowKey{table: table, id: r[catalog.ID]} }

func (f *facts) keep(table string, r row) { f.rows[table] = append(f.rows[table], r) }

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
