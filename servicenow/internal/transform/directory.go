package transform

import (
	"context"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const nameLife = time.Hour

// IdentityTable says who really made the audited changes. Only releases that can track impersonation have it.
const IdentityTable = "sys_audit_identity"

// nameTable is a table in which ids can be looked up.
type nameTable int

const (
	users nameTable = iota
	roles
	groups
	identities // each is whoever really made some audited changes
	nameTables
)

func (t nameTable) table() string {
	return [...]string{"sys_user", "sys_user_role", "sys_user_group", IdentityTable}[t]
}

func (t nameTable) column() string { return [...]string{"user_name", "name", "name", "user"}[t] }

// LookupColumns are the columns that a Directory reads, by table.
var LookupColumns = map[string][]string{
	users.table():      {catalog.ID, users.column()},
	roles.table():      {catalog.ID, roles.column()},
	groups.table():     {catalog.ID, groups.column()},
	identities.table(): {catalog.ID, identities.column(), "source_table", "source_id"},
	eventTable:         {catalog.CreatedOn, "name", "parm1", "parm2"},
}

// Directory looks up names and addresses for all the feeds of an adapter. It is safe for concurrent use.
type Directory struct {
	source *lookup.Source
	names  [nameTables]*lookup.Lookup[string]

	mu     sync.Mutex // It is never held during a request.
	logins cache[*userLogins]
}

// NewDirectory returns a directory that knows only the well-known roles.
func NewDirectory(source *lookup.Source) *Directory {
	d := &Directory{source: source}
	for in := range nameTables {
		rows := reader.Matching{Table: in.table(), By: catalog.ID, Columns: LookupColumns[in.table()]}
		d.names[in] = lookup.New(source, lookup.Spec[string]{
			Question:   lookup.Question{Table: in.table(), About: "names"},
			Life:       nameLife,
			AbsentLife: nameLife,
			Read:       lookup.OneRow(rows, in.nameIn),
		})
	}
	return d
}

// nameIn returns the name that a row has. For an identity, that may be the id of its account.
func (t nameTable) nameIn(row lookup.Row) string {
	name := row[t.column()]
	if t == identities && name == "" && row["source_table"] == users.table() {
		return row["source_id"]
	}
	return name
}

// complete fills in the names and addresses that the subjects' own rows lack.
func (d *Directory) complete(ctx context.Context, subjects []subject) {
	d.fillNames(ctx, subjects)
	d.fillAuditActors(ctx, subjects)
	if stale := d.fillAddresses(subjects, false); len(stale) > 0 {
		d.lookUpLogins(ctx, stale)
		d.fillAddresses(subjects, true)
	}
}

func (d *Directory) fillNames(ctx context.Context, subjects []subject) {
	var unnamed [nameTables][]*party
	for i := range subjects {
		s := &subjects[i]
		for _, p := range [...]*party{&s.actor, &s.target, &s.role, &s.group} {
			if len(p.name) == 0 && len(p.id) > 0 {
				unnamed[p.in] = append(unnamed[p.in], p)
			}
		}
	}
	for in, parties := range unnamed {
		d.name(ctx, nameTable(in), parties)
	}
}

// name gives each party the name that its id has in a table, if that can be found.
func (d *Directory) name(ctx context.Context, in nameTable, parties []*party) {
	var ids []string
	for _, p := range parties {
		if name := catalog.WellKnownRoles[string(p.id)]; in == roles && name != "" {
			p.name = []byte(name)
		} else {
			ids = append(ids, string(p.id))
		}
	}
	names := d.names[in].Find(ctx, ids...)
	for _, p := range parties {
		if len(p.name) == 0 {
			p.name = []byte(names.Of(string(p.id)).Value)
		}
	}
}

// fillAuditActors names whoever really made each change that sys_audit credits to an id. Sources disagree
// on whether that is an account's or an identity's. fillNames has tried the first.
func (d *Directory) fillAuditActors(ctx context.Context, subjects []subject) {
	var unnamed []*party
	for i := range subjects {
		if s := &subjects[i]; s.hasAuditID && len(s.actor.name) == 0 {
			unnamed = append(unnamed, &s.actor)
		}
	}
	d.name(ctx, identities, unnamed)

	var accounts []*party
	for _, p := range unnamed {
		if isSysID(p.name) {
			p.id, p.name = p.name, nil
			accounts = append(accounts, p)
		}
	}
	d.name(ctx, users, accounts)
}
