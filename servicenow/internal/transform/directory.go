package transform

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
)

const (
	// lookupTime is the longest that a batch waits for its lookups. What is not known by then is left out.
	lookupTime  = 30 * time.Second
	nameLife    = time.Hour
	failureRest = 5 * time.Minute
	refusalRest = time.Hour
)

var errSlowLookup = fmt.Errorf("no answer within %v", lookupTime)

// nameTable is a table in which ids can be looked up.
type nameTable int

const (
	users nameTable = iota
	roles
	groups
	nameTables
)

func (t nameTable) table() string {
	return [...]string{"sys_user", "sys_user_role", "sys_user_group"}[t]
}
func (t nameTable) column() string { return [...]string{"user_name", "name", "name"}[t] }

// LookupColumns are the columns that a Directory reads, by table.
var LookupColumns = map[string][]string{
	users.table():  {catalog.ID, users.column()},
	roles.table():  {catalog.ID, roles.column()},
	groups.table(): {catalog.ID, groups.column()},
	eventTable:     {catalog.CreatedOn, "name", "parm1", "parm2"},
}

// Directory looks up names and addresses for all the feeds of an adapter, in
// batches, and remembers them. It is safe for concurrent use.
type Directory struct {
	source  *reader.Source
	readers map[string]*reader.Reader // by table
	log     *slog.Logger

	mu         sync.Mutex // It is never held during a request.
	names      [nameTables]cache[cachedName]
	logins     cache[*userLogins]
	restsUntil map[string]time.Time // the tables whose lookups have failed
	throttle   when.Throttle
}

type cachedName struct {
	name  []byte // empty if the instance showed no such row
	asked time.Time
}

// NewDirectory returns a directory that knows only the well-known roles. Without a source it looks nothing up.
func NewDirectory(source *reader.Source, allDomains bool, log *slog.Logger) *Directory {
	d := &Directory{source: source, readers: map[string]*reader.Reader{}, log: log, restsUntil: map[string]time.Time{}}
	if source == nil {
		return d
	}
	for name := range LookupColumns {
		spec := reader.Spec{Name: ContextKey, Table: name, IDField: catalog.ID, PageSize: 1000, AllDomains: allDomains}
		if name == eventTable {
			spec.IDField = "parm1" // Logins are looked up by their user's name.
		}
		d.readers[name] = source.Reader(spec)
	}
	return d
}

// complete fills in the names and addresses that the subjects' own rows lack.
func (d *Directory) complete(ctx context.Context, subjects []subject) {
	ctx, cancel := context.WithTimeoutCause(ctx, lookupTime, errSlowLookup)
	defer cancel()
	unknown := d.fillNames(subjects)
	for in, ids := range unknown {
		if len(ids) > 0 {
			d.lookUpNames(ctx, nameTable(in), ids)
			d.fillNames(subjects)
		}
	}
	if stale := d.fillAddresses(subjects, false); len(stale) > 0 {
		d.lookUpLogins(ctx, stale)
		d.fillAddresses(subjects, true)
	}
}

// fillNames takes names from the cache, and returns the ids that it lacks.
func (d *Directory) fillNames(subjects []subject) (unknown [nameTables][]reader.Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	listed := map[string]bool{}
	expired := time.Now().Add(-nameLife)
	for i := range subjects {
		s := &subjects[i]
		for _, p := range [...]*party{&s.actor, &s.target, &s.role, &s.group} {
			if len(p.name) > 0 || len(p.id) == 0 {
				continue
			}
			if name := catalog.WellKnownRoles[string(p.id)]; p.in == roles && name != "" {
				p.name = []byte(name)
				continue
			}
			cached, _ := d.names[p.in].get(p.id)
			if cached.asked.After(expired) {
				p.name = cached.name
			} else if id := string(p.id); !listed[id] && (isSysID(p.id) || query.IsSafe(id)) { // The first test is the quicker.
				listed[id] = true
				unknown[p.in] = append(unknown[p.in], reader.Key{ID: id})
			}
		}
	}
	return unknown
}

func (d *Directory) lookUpNames(ctx context.Context, in nameTable, ids []reader.Key) {
	d.lookUp(ctx, in.table(), ids, func(r *reader.Reader, batch []reader.Key, condition string) error {
		found, err := r.Sample(ctx, reader.Question{Query: condition, Columns: LookupColumns[in.table()], Limit: len(batch), NoCount: true})
		if err != nil {
			return err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		now := time.Now()
		for _, key := range batch {
			d.names[in].put(key.ID, cachedName{asked: now})
		}
		for _, row := range found.Rows {
			d.names[in].put(row[catalog.ID], cachedName{[]byte(row[in.column()]), now})
		}
		return nil
	})
}

// lookUp calls ask for batches of keys, unless the table is resting after a failure.
func (d *Directory) lookUp(ctx context.Context, tableName string, keys []reader.Key, ask func(r *reader.Reader, batch []reader.Key, condition string) error) {
	d.mu.Lock()
	isResting := time.Now().Before(d.restsUntil[tableName])
	d.mu.Unlock()
	if isResting || d.source == nil || ctx.Err() != nil { // An earlier lookup may have used up the time, which is not this table's fault.
		return
	}
	r := d.readers[tableName]
	err := r.InBatches(keys, func(batch []reader.Key, condition string) error { return ask(r, batch, condition) })
	isCutShort := ctx.Err() != nil && !errors.Is(context.Cause(ctx), errSlowLookup) // by a stop, or by one feed's poll_timeout
	if err == nil || isCutShort {
		return
	}

	d.mu.Lock()
	defer d.mu.Unlock()
	d.restsUntil[tableName] = time.Now().Add(failureRest)
	if reader.IsRefusal(err) {
		d.restsUntil[tableName] = time.Now().Add(refusalRest)
	}
	if d.throttle.Allow(tableName, when.Day) {
		d.log.Warn("a lookup for _context failed, so events ship without what it would have added", "error", r.Spec().Explain(err))
	}
}
