package transform

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const nameLife = time.Hour

// IdentityTable says who really made the audited changes. Only releases that can track impersonation have it.
const IdentityTable = "sys_audit_identity"

// namedTables are those in which a party's id is looked up.
var namedTables = []string{catalog.Users, catalog.Roles, catalog.Groups}

// LookupColumns are the columns that a Directory reads, by table.
var LookupColumns = lookupColumns()

func lookupColumns() map[string][]string {
	columns := map[string][]string{
		IdentityTable: {catalog.ID, "user", "source_table", "source_id"},
		eventTable:    {catalog.CreatedOn, "name", "parm1", "parm2"},
	}
	for _, table := range namedTables {
		columns[table] = []string{catalog.ID, catalog.TableNamed(table).NameColumn}
	}
	return columns
}

// Directory looks up names and addresses for all the feeds of an adapter. It is safe for concurrent use.
type Directory struct {
	source *lookup.Source
	names  map[string]*lookup.Lookup[string] // by table

	mu     sync.Mutex // It is never held during a request.
	logins cache[*userLogins]
}

// NewDirectory returns a directory that knows only the well-known roles.
func NewDirectory(source *lookup.Source) *Directory {
	d := &Directory{source: source, names: map[string]*lookup.Lookup[string]{}}
	for _, table := range namedTables {
		nameColumn := catalog.TableNamed(table).NameColumn
		d.addLookup(table, func(row lookup.Row) string { return row[nameColumn] })
	}
	d.addLookup(IdentityTable, nameOfIdentity)
	return d
}

func (d *Directory) addLookup(table string, nameOf func(lookup.Row) string) {
	rows := reader.Matching{Table: table, By: catalog.ID, Columns: LookupColumns[table]}
	d.names[table] = lookup.New(d.source, lookup.Spec[string]{
		Question:   lookup.Question{Table: table, About: "names"},
		Life:       nameLife,
		AbsentLife: nameLife,
		Read:       lookup.OneRow(rows, nameOf),
	})
}

// nameOfIdentity returns the name of an identity's account, or that account's id.
func nameOfIdentity(row lookup.Row) string {
	if row["user"] == "" && row["source_table"] == catalog.Users {
		return row["source_id"]
	}
	return row["user"]
}

// complete fills in the names and addresses that the subjects' own rows lack.
func (d *Directory) complete(ctx context.Context, subjects []subject) {
	d.fillNames(ctx, subjects)
	d.fillTrackedActors(ctx, subjects)
	if stale := d.fillAddresses(subjects, false); len(stale) > 0 {
		d.lookUpLogins(ctx, stale)
		d.fillAddresses(subjects, true)
	}
}

func (d *Directory) fillNames(ctx context.Context, subjects []subject) {
	unnamed := map[string][]*activity.Party{} // by table
	for i := range subjects {
		s := &subjects[i]
		for _, party := range [...]*activity.Party{&s.actor, &s.target, &s.role, &s.group} {
			if party.Name == "" && party.ID != "" {
				unnamed[party.Table] = append(unnamed[party.Table], party)
			}
		}
	}
	for _, table := range namedTables {
		d.name(ctx, table, unnamed[table])
	}
}

// name gives each party the name that its id has in a table, if that can be found.
func (d *Directory) name(ctx context.Context, table string, parties []*activity.Party) {
	var ids []string
	for _, party := range parties {
		if name := catalog.WellKnownRoles[party.ID]; table == catalog.Roles && name != "" {
			party.Name = name
		} else {
			ids = append(ids, strings.Clone(party.ID)) // The lookup keeps it, and the record's buffer is used again.
		}
	}
	names := d.names[table].Find(ctx, ids...)
	for _, party := range parties {
		if party.Name == "" {
			party.Name = names.Of(party.ID).Value
		}
	}
}

// fillTrackedActors names whoever really made each change that sys_audit credits to an id. Sources disagree
// on whether that is an account's or an identity's. fillNames has tried the first.
func (d *Directory) fillTrackedActors(ctx context.Context, subjects []subject) {
	var unnamed []*activity.Party
	for i := range subjects {
		if s := &subjects[i]; s.isTracked && s.actor.Name == "" {
			unnamed = append(unnamed, &s.actor)
		}
	}
	d.name(ctx, IdentityTable, unnamed)

	var accounts []*activity.Party
	for _, party := range unnamed {
		if sysid.HasShape(party.Name) {
			party.ID, party.Name = party.Name, ""
			accounts = append(accounts, party)
		}
	}
	d.name(ctx, catalog.Users, accounts)
}
