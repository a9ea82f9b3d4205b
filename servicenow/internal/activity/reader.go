package activity

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Reader reads the rows of one table. It is safe for concurrent use.
type Reader struct {
	table *catalog.Table
	layout
}

func newReader(table *catalog.Table) *Reader { return &Reader{table: table, layout: layoutOf(table)} }

// readers are those of the catalog's tables, by name.
var readers = sync.OnceValue(func() map[string]*Reader {
	all := map[string]*Reader{}
	for _, table := range catalog.Tables() {
		all[table.Name] = newReader(table)
	}
	return all
})

var (
	usualReader = sync.OnceValue(func() *Reader { return newReader(&catalog.Table{}) })
	// In the CMDB an address is a device's, and not that of whoever saved the row.
	cmdbReader = sync.OnceValue(func() *Reader {
		return newReader(&catalog.Table{Activity: catalog.Parts{Address: []string{}}})
	})
	// noticeReader is for the adapter's own events, but for verdicts.
	noticeReader = &Reader{
		table:  &catalog.Table{RowsAre: catalog.Echoes},
		layout: layout{actor: plain("by"), target: plain("table", "feed", "name")},
	}
)

// ReaderOf returns that of a table, which the catalog need not have.
func ReaderOf(table string) *Reader {
	if reader := readers()[table]; reader != nil {
		return reader
	}
	if strings.HasPrefix(table, "cmdb") {
		return cmdbReader()
	}
	return usualReader()
}

// readerOfType takes the name of a preset's feed, of a table, or of one of the adapter's own events.
func readerOfType(eventType string) *Reader {
	if feed := catalog.FeedNamed(eventType); feed != nil {
		return ReaderOf(feed.Table.Name)
	}
	if eventType != catalog.VerdictEvent && slices.Contains(catalog.OwnEvents, eventType) {
		return noticeReader
	}
	return ReaderOf(eventType)
}

// Who returns the parties and the address that a row's own columns give, and an event's verb.
// It is the quick half of Read, for all that ships.
func (r *Reader) Who(row Row) Activity {
	switch r.table.RowsAre {
	case catalog.Events:
		return readEvent(row)
	case catalog.Requests:
		return r.read(row)
	case catalog.Audits:
		return r.readAudit(row)
	}
	a := r.read(row)
	if !namesItsActor(row) {
		a.Actor, a.Credited = Party{Name: row.Note(ChangeKey, "cause", "by")}, ""
	}
	return a
}

// namesItsActor is false for some of a watch's events. A row that was removed, or edited in
// silence, still names whoever changed it before. One that was planted names whom it likes.
func namesItsActor(row Row) bool {
	return ChangeKindOf(row) != Removed && !IsBackdated(row)
}

func (r *Reader) readAudit(row Row) Activity {
	a := r.read(row)
	a.IsTracked = a.Actor.ID != ""

	audited := row.Column("tablename")
	changed := Party{ID: row.Column("documentkey"), Table: audited}
	switch audited {
	case catalog.Users:
		a.Target = changed
	case catalog.Roles:
		a.Target, a.Role = changed, changed
	case catalog.Groups:
		a.Target, a.Group = changed, changed
	default:
		a.Target = Party{Name: audited}
	}
	return a
}

// Read returns all that an event tells. The type is the name of a preset's feed, of a table, or of one of
// the adapter's own events. If the row has been enriched, it uses the names that were looked up.
func Read(eventType string, row Row) Activity {
	if eventType == catalog.VerdictEvent {
		a := readAs(row.Note(VerdictKey, "feed"), row)
		a.IsRepeat = true
		return a
	}
	return readAs(eventType, row)
}

func readAs(eventType string, row Row) Activity {
	r := readerOfType(eventType)
	feed := catalog.FeedNamed(eventType)
	a := r.Who(row)
	if feed != nil && tellsOfCreation(feed) && ChangeKindOf(row) == "" {
		a.Actor.Name = cmp.Or(row.Column(catalog.CreatedBy), a.Actor.Name)
	}
	a.takeContext(row)
	a.Link = row.Column(LinkKey)

	switch {
	case eventType == catalog.ReleaseEvent:
		a.describeRelease(row)
	case r.table.RowsAre == catalog.Commands && feed == nil:
		// These are the rows that the feed leaves out. They are no commands, and nothing has masked them.
	default:
		a.describe(r.table, row)
	}
	return a
}

// TargetsAccounts reports whether the target of an event of some type can be an account.
func TargetsAccounts(eventType string) bool {
	r := readerOfType(eventType)
	switch r.table.RowsAre {
	case catalog.Events, catalog.Audits, catalog.Deletions:
		return true
	}
	if feed := catalog.FeedNamed(eventType); feed == nil || r.table.Name == catalog.Users {
		return feed != nil
	}
	if len(r.target) == 0 {
		return false
	}
	first := r.target[0]
	return first.table == catalog.Users && catalog.FeedNamed(eventType).Ships(first.name)
}

// tellsOfCreation reports whether a feed's plain rows ship because they were made, whoever has saved them since.
func tellsOfCreation(feed *catalog.Feed) bool { return feed.FollowsInSecurity == catalog.CreatedOn }

// takeContext takes the names that the adapter has worked out. They win over the row's columns,
// because the adapter knew the row's table, which the name of a user's own feed does not tell.
func (a *Activity) takeContext(row Row) {
	take := func(party *Party, path []string) {
		name := row.Note(path...)
		isUnresolved := sysid.HasShape(name) && party.ID != ""
		if name != "" && !isUnresolved {
			party.Name = name
		}
	}
	take(&a.Actor, actorPath)
	take(&a.Target, targetPath)
	take(&a.Role, rolePath)
	take(&a.Group, groupPath)
	a.Impersonated = row.Note(impersonatedPath...)
}

// describe adds the verb, and what it was done to.
func (a *Activity) describe(table *catalog.Table, row Row) {
	switch table.RowsAre {
	case catalog.Echoes, catalog.Calls:
	case catalog.Events:
		a.describeEvent(row)
	case catalog.Requests:
		a.describeRequest(VisitOf(row))
	case catalog.Audits:
		a.describeAudit(row)
	case catalog.Deletions:
		a.describeDeletion(row)
	case catalog.ScriptRuns:
		a.Verb = RunScript
	case catalog.Commands:
		a.Verb = RunCommand
		a.Subject = cmp.Or(row.Column("name"), row.Column("topic"))
	default:
		a.describeThing(table, row)
	}
}

func (a *Activity) describeAudit(row Row) {
	a.describeDeletion(row)
	if column := row.Column("fieldname"); column != "DELETED" {
		a.Verb = ChangeColumn
		a.Columns = []string{column}
	}
}

func (a *Activity) describeDeletion(row Row) {
	a.Verb = Delete
	a.Table = row.Column("tablename")
	a.RecordID = row.Column("documentkey")
}

func (a *Activity) describeRelease(row Row) {
	if !a.Actor.IsZero() {
		a.Verb = ApplyRelease
		a.Subject = strings.ReplaceAll(row.Column("kind"), "_", " ")
	}
}

var verbsOfChanges = map[ChangeKind]Verb{Added: Add, Changed: Change, Removed: Remove}

// describeThing is for a row that is itself the grant, account, script or setting, or a version of one.
func (a *Activity) describeThing(table *catalog.Table, row Row) {
	kind := ChangeKindOf(row)
	if kind == "" && a.Actor.IsZero() {
		return
	}
	a.RecordID = row.Column(catalog.ID)
	a.Table = row.Note(VersionKey, "table")
	if table.RowsAre == catalog.Versions {
		_, saved := payload.Named(row.Column("name"))
		a.RecordID = cmp.Or(saved, a.RecordID)
	}
	if name := row.Note(VersionKey, "name"); name != "" {
		a.Target = Party{Name: name}
	}

	if isGrant := table.Confers != nil && table.Confers.Holder != catalog.ID; isGrant {
		a.Target.Table = table.Referenced(table.Confers.Holder)
		a.Verb = Grant
		if kind == Removed || strings.EqualFold(row.Column("operation"), "removed") {
			a.Verb = Revoke
		}
		return
	}
	a.Verb = cmp.Or(verbsOfChanges[kind], Save)
	a.Columns = row.NoteKeys(ChangeKey, "previous")
	a.Danger = row.Note(ScriptKey, "danger")
}
