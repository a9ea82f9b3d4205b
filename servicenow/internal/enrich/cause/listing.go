package cause

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file finds the row of an update set, an upgrade's log or the versions that lists a change.

// commitSlack is the seconds by which a row may be saved after its listing. A commit lists a file before it applies it.
const commitSlack = 60

// listing is a record of a change: an update, a line of an upgrade's log, or a version.
type listing struct {
	name      string
	by        string
	payload   string
	at        int64
	isRemoval bool
	source    Source

	// Only a version has these: its own id, and that of the version that it brings back.
	id           string
	revertedFrom string
}

// listingTable is a table whose rows are listings.
type listingTable struct {
	name       string
	nameColumn string
	// read reports false for a row that has changed nothing on this instance.
	read func(lookup.Row) (l listing, wasApplied bool)
}

var (
	updateListings  = listingTable{name: Updates, nameColumn: "name", read: listingOfUpdate}
	upgradeListings = listingTable{name: UpgradeLog, nameColumn: "file_name", read: listingOfFile}
	versionListings = listingTable{name: Versions, nameColumn: "name", read: listingOfVersion}
)

func listingOfUpdate(row lookup.Row) (l listing, wasApplied bool) {
	l = listing{
		name:      row["name"],
		by:        row[catalog.UpdatedBy],
		payload:   row["payload"],
		at:        record.Time(row[catalog.UpdatedOn]).Unix(),
		isRemoval: row["action"] == "DELETE",
		source:    Source{Table: UpdateSets, ID: row["update_set"]},
	}
	isCommitted := row["update_set"] != "" // One that was only retrieved has just a remote set.
	return l, isCommitted
}

func listingOfFile(row lookup.Row) (l listing, wasApplied bool) {
	l = listing{
		name:      row["file_name"],
		payload:   row["payload"],
		at:        record.Time(row[catalog.CreatedOn]).Unix(),
		isRemoval: catalog.WasDeleted(row["disposition"]),
		source:    Source{Table: Upgrades, ID: row["upgrade_history"]},
	}
	return l, catalog.WasApplied(row["disposition"])
}

func listingOfVersion(row lookup.Row) (l listing, wasApplied bool) {
	l = listing{
		id:           row[catalog.ID],
		name:         row["name"],
		by:           row[catalog.CreatedBy],
		payload:      row["payload"],
		at:           record.Time(row[catalog.CreatedOn]).Unix(),
		revertedFrom: row["reverted_from"],
	}
	if row["source_table"] == Applications && l.revertedFrom == "" {
		l.source = Source{Table: Applications, ID: row["source"]}
	}
	return l, l.payload != "" && !catalog.WasNeverLoaded(row["state"])
}

// findListings gives each inquiry the newest row of a table that fits it, unless it has a newer one already.
func (f *Finder) findListings(ctx context.Context, inquiries []*inquiry, table listingTable) error {
	byName := map[string][]*inquiry{}
	since := int64(math.MaxInt64)
	for _, q := range inquiries {
		since = min(since, q.Since)
		for _, name := range q.names() {
			byName[name] = append(byName[name], q)
		}
	}
	rows := reader.Matching{
		Table:     table.name,
		Columns:   Columns[table.name],
		By:        table.nameColumn,
		Values:    slices.Collect(maps.Keys(byName)),
		Condition: datedBy[table.name] + ">=" + query.Stamp(since),
	}

	return f.source.Each(ctx, "the causes of changes", rows, func(row lookup.Row) {
		found, wasApplied := table.read(row)
		if !wasApplied {
			return
		}
		kept := found
		kept.payload = "" // It may be large.
		for _, q := range byName[found.name] {
			isNewest := q.listing == nil || found.at >= q.listing.at
			if isNewest && f.fits(found, q.Change) {
				q.listing = &kept
			}
			if !found.isRemoval && found.at >= q.Since {
				q.sources = append(q.sources, found.source)
			}
		}
	})
}

// fits reports whether a listing could be that of a change.
func (f *Finder) fits(l listing, c Change) bool {
	isTooOld := l.at < c.Since
	if isTooOld || l.isRemoval != c.IsRemoval {
		return false
	}
	if c.IsRemoval { // There are no values left to compare.
		return true
	}
	if l.payload != "" {
		return f.agrees(l.payload, c)
	}

	// Without a payload, there are only the date and the name to go by.
	wasSavedSince := c.UpdatedAt > l.at+commitSlack
	mayBeAnothers := c.IsNameInDoubt && l.name == c.Name
	return !wasSavedSince && !mayBeAnothers
}
