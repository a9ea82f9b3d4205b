package assume

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file holds the probes of how the API behaves. Most use the table of roles, which is small and never empty.

func probeDates(ctx context.Context, p *prober) (outcome, error) {
	const table = "sys_audit" // Nearly every config may read its dates.
	rows, err := p.sample(ctx, table, "", 5, catalog.ID, catalog.CreatedOn)
	isUsable := func(r row) bool { return !record.Time(r[catalog.CreatedOn]).IsZero() && query.IsSafe(r[catalog.ID]) }
	i := slices.IndexFunc(rows, isUsable)
	if err != nil || i < 0 {
		return noRowOr(err)
	}

	at := record.Time(rows[i][catalog.CreatedOn]).Unix()
	sameRow := catalog.ID + "=" + rows[i][catalog.ID]
	inSecond := func(second int64) ([]row, error) {
		condition := query.Join(query.Between(catalog.CreatedOn, when.Second(second)), sameRow)
		found, err := p.ask(ctx, table, reader.Question{Query: condition, Columns: []string{catalog.ID}, Limit: 1, NoCount: true})
		return found.Rows, err
	}
	inOwn, errOwn := inSecond(at)
	inNext, errNext := inSecond(at + 1)
	switch err := errors.Join(errOwn, errNext); {
	case err != nil:
		return outcome{}, err
	case len(inNext) > 0:
		return unknown("The instance ignores the range.")
	case len(inOwn) == 0:
		return refuted("A row is not found by its own time.")
	}
	return confirmed("A row is found by its own time, and not by the next second.")
}

// noRowOr is the end of a probe that has no row to go on.
func noRowOr(err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return unknown(noRow)
}

func probeOrderOfIDs(ctx context.Context, p *prober) (outcome, error) {
	const byID = "ORDERBY" + catalog.ID
	rows, err := p.sample(ctx, catalog.Roles, byID, sampleRows, catalog.ID)
	ids := usualIDsOf(rows)
	if err != nil || len(ids) < 3 {
		return noRowOr(err)
	}
	if !slices.IsSorted(ids) {
		return refuted("%s did not come in order.", report.Count(len(ids), "id"))
	}
	middle := ids[len(ids)/2]
	rows, err = p.sample(ctx, catalog.Roles, query.Join(catalog.ID+">"+middle, byID), sampleRows, catalog.ID)
	if err != nil {
		return outcome{}, err
	}
	if later := usualIDsOf(rows); len(later) == 0 || later[0] != ids[len(ids)/2+1] {
		return refuted("A range did not begin at the next id.")
	}
	return confirmed("%s came in order, and a range began at the next one.", report.Count(len(ids), "id"))
}

func usualIDsOf(rows []row) (ids []string) {
	for _, r := range rows {
		if sysid.HasShape(r[catalog.ID]) {
			ids = append(ids, r[catalog.ID])
		}
	}
	return ids
}

func probeCounts(ctx context.Context, p *prober) (outcome, error) {
	sample, err := p.ask(ctx, catalog.Roles, reader.Question{Columns: []string{catalog.ID}, Limit: 1})
	switch {
	case err != nil || sample.Total == 0:
		return noRowOr(err)
	case sample.Total == reader.Unknown:
		return refuted("The header is missing, or counts nothing beyond the last page.")
	}
	return confirmed("It counts the table from beyond its last page.")
}

// probeHiddenRows asks for the role security_admin. Every instance has it, and shows it only after elevation.
func probeHiddenRows(ctx context.Context, p *prober) (outcome, error) {
	question := reader.Question{Query: catalog.ID + "=" + catalog.SecurityAdminID, Columns: []string{catalog.ID}, Limit: 1}
	sample, err := p.ask(ctx, catalog.Roles, question)
	switch {
	case err != nil:
		return outcome{}, err
	case len(sample.Rows) > 0:
		return unknown("The role security_admin is visible, so there is no hidden row to tell by.")
	case sample.Total == reader.Unknown:
		return unknown("The instance gives no counts.")
	case sample.Total == 0: // A query rule would keep it out of the count as well.
		return unknown("The role security_admin is neither shown nor counted, so something other than an ACL may hide it.")
	}
	return confirmed("The role security_admin is hidden, and counted.")
}

func probeWebServices(ctx context.Context, p *prober) (outcome, error) {
	ours := catalog.NamesOf(func(t *catalog.Table) bool { return t.Why != "" })
	rows, err := p.sample(ctx, catalog.TableOfTables, query.In("name", ours), sampleRows, "name", catalog.WebServiceAccess)
	var open, closed, hidden []string
	for _, name := range ours {
		has := func(value string) bool {
			return slices.ContainsFunc(rows, func(r row) bool { return r["name"] == name && r[catalog.WebServiceAccess] == value })
		}
		if has("false") {
			closed = append(closed, name)
		} else if has("true") {
			open = append(open, name)
		} else if catalog.TableNamed(name).IsCore {
			hidden = append(hidden, name)
		}
	}
	switch {
	case len(closed) > 0:
		return refuted("These are closed: %s.", strings.Join(closed, ", "))
	case len(open) == 0:
		return noRowOr(err)
	case len(hidden) > 0:
		return unknown("Some tables that every instance has are not listed. They include %s.", hidden[0])
	}
	return confirmed("Of %d tables, %d are listed as open, and the others are not listed.", len(ours), len(open))
}

// probeAuditIndex asks for a range that is empty. Without an index, only a reading of the whole table can tell that.
// It is no heavier than one poll.
func probeAuditIndex(ctx context.Context, p *prober) (outcome, error) {
	const quick, slow = time.Second, 5 * time.Second
	nextYear := when.Second(p.Source.Clock().Now().AddDate(1, 0, 0).Unix())
	sample, err := p.ask(ctx, "sys_audit", reader.Question{
		Query:   query.Between(catalog.CreatedOn, nextYear),
		Columns: []string{catalog.ID},
		Limit:   1,
		NoCount: true,
	})
	switch took := sample.Took.Round(10 * time.Millisecond); {
	case tableapi.TooHeavy(err):
		return refuted("The instance gave up on an empty range.")
	case err != nil:
		return outcome{}, err
	case len(sample.Rows) > 0:
		return unknown("The instance ignores the range.")
	case took > slow:
		return refuted("An empty range took %v.", took)
	case took > quick:
		return unknown("An empty range took %v, which may be the network or a busy node.", took)
	}
	return confirmed("An empty range took under a second.")
}
