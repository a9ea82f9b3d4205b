package cause

import (
	"context"
	"math"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/lookup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// commitSlack is the seconds by which a row may be saved after its listing. A commit lists a file before it applies it.
const commitSlack = 60

// listing is a record of a change: an update, a line of an upgrade's log, or a version.
type listing struct {
	name, by, payload string
	at                int64
	isRemoval         bool
	source            Source
	id, revertedFrom  string // of a version, and of the one that it brings back
}

// inquiry is a change, and what has been found about it.
type inquiry struct {
	Change
	listing *listing // the newest that fits
	answer  Answer
}

// Explain returns the cause of each change. A table that is refused explains nothing.
func (f *Finder) Explain(ctx context.Context, changes []Change) []Answer {
	inquiries := make([]inquiry, len(changes))
	var listable []*inquiry
	for i, c := range changes {
		inquiries[i].Change = c
		if catalog.TravelsInReleases(c.Table) || (c.Table == "sys_user" && c.IsBackdated) {
			listable = append(listable, &inquiries[i])
		}
	}
	f.explainByUpdates(ctx, listable)

	var backdated []*inquiry
	for _, q := range listable {
		if q.IsBackdated && q.answer.Release == "" && catalog.TravelsInReleases(q.Table) { // An account has no versions.
			backdated = append(backdated, q)
		}
	}
	f.explainByVersions(ctx, backdated)

	answers := make([]Answer, len(changes))
	for i, q := range inquiries {
		answers[i] = q.answer
	}
	return answers
}

// explainByUpdates finds saves, update sets, upgrades, and the applications that an upgrade's log lists.
func (f *Finder) explainByUpdates(ctx context.Context, inquiries []*inquiry) {
	errUpdates := f.findListings(ctx, inquiries, Updates, "name", listingOfUpdate)
	errUpgrades := f.findListings(ctx, inquiries, UpgradeLog, "file_name", listingOfFile)
	isCutShort := lookup.IsOutage(errUpdates) || lookup.IsOutage(errUpgrades)

	sources := f.Sources(ctx, sourcesOf(inquiries))
	for _, q := range inquiries {
		if l := q.listing; l != nil {
			q.answer = sources[l.source]
			if l.source.Table == UpdateSets {
				q.answer.By = l.by
			}
			if l.source.Table == UpdateSets && q.answer.Kind == "" {
				q.answer.Kind = Save
			}
		}
		if isCutShort && q.answer.Release == "" {
			q.answer.IsOwed = true
		}
	}
}

// explainByVersions finds what may leave no update behind, or one that looks forged: a revert, and a store application.
func (f *Finder) explainByVersions(ctx context.Context, inquiries []*inquiry) {
	for _, q := range inquiries {
		q.listing = nil
	}
	errVersions := f.findListings(ctx, inquiries, Versions, "name", listingOfVersion)
	reverts, errReverts := f.confirmReverts(ctx, inquiries)
	isCutShort := lookup.IsOutage(errVersions) || lookup.IsOutage(errReverts)

	sources := f.Sources(ctx, sourcesOf(inquiries))
	for _, q := range inquiries {
		switch l := q.listing; {
		case reverts[q]:
			q.answer = Answer{Cause: Cause{Kind: Revert, By: l.by}}
		case l != nil && sources[l.source] != Answer{}:
			q.answer = sources[l.source]
		case isCutShort:
			q.answer.IsOwed = true
		}
	}
}

// confirmReverts reports of which changes the earlier version that they claim to bring back has the row's values.
func (f *Finder) confirmReverts(ctx context.Context, inquiries []*inquiry) (map[*inquiry]bool, error) {
	earlier := reader.Matching{Table: Versions, Columns: Columns[Versions], By: catalog.ID}
	claims := map[string][]*inquiry{}
	for _, q := range inquiries {
		if q.listing != nil && q.listing.revertedFrom != "" {
			earlier.Values = append(earlier.Values, q.listing.revertedFrom)
			claims[q.listing.revertedFrom] = append(claims[q.listing.revertedFrom], q)
		}
	}
	confirmed := map[*inquiry]bool{}
	err := f.source.Each(ctx, "earlier versions", earlier, func(row lookup.Row) {
		for _, q := range claims[row[catalog.ID]] {
			isEarlier := row[catalog.ID] != q.listing.id && record.Time(row[catalog.CreatedOn]).Unix() <= q.listing.at
			confirmed[q] = isEarlier && row["name"] == q.listing.name && f.agrees(row["payload"], q.Change)
		}
	})
	return confirmed, err
}

func sourcesOf(inquiries []*inquiry) (sources []Source) {
	for _, q := range inquiries {
		if q.listing != nil {
			sources = append(sources, q.listing.source)
		}
	}
	return sources
}

// findListings gives each inquiry the newest row of a table that fits it, unless it has a newer one already.
func (f *Finder) findListings(ctx context.Context, inquiries []*inquiry, table, nameColumn string, read func(lookup.Row) (listing, bool)) error {
	rows := reader.Matching{Table: table, Columns: Columns[table], By: nameColumn}
	byName := map[string][]*inquiry{}
	since := int64(math.MaxInt64)
	for _, q := range inquiries {
		since = min(since, q.Since)
		for _, name := range q.names() {
			rows.Values = append(rows.Values, name)
			byName[name] = append(byName[name], q)
		}
	}
	rows.Condition = DatedBy[table] + ">=" + query.Stamp(since)

	return f.source.Each(ctx, "the causes of changes", rows, func(row lookup.Row) {
		l, isApplied := read(row)
		if !isApplied {
			return
		}
		kept := l
		kept.payload = "" // It may be large.
		for _, q := range byName[l.name] {
			isNewest := q.listing == nil || l.at >= q.listing.at
			if isNewest && f.fits(l, q.Change) {
				q.listing = &kept
			}
		}
	})
}

func (f *Finder) fits(l listing, c Change) bool {
	switch {
	case l.at < c.Since, l.isRemoval != c.IsRemoval:
		return false
	case c.IsRemoval:
		return true
	case l.payload != "":
		return f.agrees(l.payload, c)
	}
	wasSavedSince := c.UpdatedAt > l.at+commitSlack
	mayBeAnothers := c.IsNameInDoubt && l.name == c.Name
	return !wasSavedSince && !mayBeAnothers
}

func listingOfUpdate(row lookup.Row) (l listing, isApplied bool) {
	return listing{
		name:      row["name"],
		by:        row[catalog.UpdatedBy],
		payload:   row["payload"],
		at:        record.Time(row[catalog.UpdatedOn]).Unix(),
		isRemoval: row["action"] == "DELETE",
		source:    Source{Table: UpdateSets, ID: row["update_set"]},
	}, row["update_set"] != "" // One with only a remote set has not been committed.
}

func listingOfFile(row lookup.Row) (l listing, isApplied bool) {
	return listing{
		name:      row["file_name"],
		payload:   row["payload"],
		at:        record.Time(row[catalog.CreatedOn]).Unix(),
		isRemoval: catalog.WasDeleted(row["disposition"]),
		source:    Source{Table: Upgrades, ID: row["upgrade_history"]},
	}, catalog.WasApplied(row["disposition"])
}

func listingOfVersion(row lookup.Row) (l listing, isApplied bool) {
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
