package assume

import (
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// This file holds the probes of logs, accounts and grants.

// reachesBack looks for a row on the earliest day that a log can be counted on to keep.
func reachesBack(table string) probe {
	return func(ctx context.Context, p *prober) (outcome, error) {
		days := int(catalog.Retention(table) / when.Day)
		onDay := func(daysAgo int) (reader.Sample, error) {
			return p.ask(ctx, table, reader.Question{
				Query:   p.daysAgo(daysAgo),
				Columns: []string{catalog.CreatedOn},
				Limit:   1,
				NoCount: true,
			})
		}
		if today, err := onDay(0); err != nil || len(today.Rows) == 0 {
			return noRowOr(err)
		}
		earliest, err := onDay(days - 1)
		switch {
		case err != nil:
			return outcome{}, err
		case earliest.Scanned == 0:
			return refuted("It has rows of today, and none of day %d before.", days)
		case len(earliest.Rows) == 0:
			return unknown(noRow)
		}
		age := p.Source.Clock().Now().Sub(record.Time(earliest.Rows[0][catalog.CreatedOn]))
		if isInRange := int(age/when.Day) == days-1 || int(age/when.Day) == days; !isInRange {
			return unknown("The instance ignores the range.")
		}
		return confirmed("It has a row of day %d before today.", days)
	}
}

func probeAuditIdentity(ctx context.Context, p *prober) (outcome, error) {
	const mostIDs = 20
	rows, err := p.sample(ctx, "sys_audit", "userISNOTEMPTY", sampleRows, "user")
	var ids []string
	for _, r := range rows {
		if sysid.HasShape(r["user"]) && !slices.Contains(ids, r["user"]) && len(ids) < mostIDs {
			ids = append(ids, r["user"])
		}
	}
	if err != nil || len(ids) == 0 {
		return noRowOr(err)
	}

	asked := len(ids)
	for _, table := range []string{transform.IdentityTable, catalog.Users} {
		found, err := p.sample(ctx, table, query.In(catalog.ID, ids), mostIDs, catalog.ID)
		if err != nil && !tableapi.Is(err, tableapi.NoTable) {
			return outcome{}, err
		}
		ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(usualIDsOf(found), id) })
		if len(ids) == 0 {
			break
		}
	}
	const enoughToRefute = 3 // One or two may have been deleted since.
	switch hasFoundNone := len(ids) == asked; {
	case hasFoundNone && asked < enoughToRefute:
		return tooFewOr(nil)
	case hasFoundNone:
		return refuted("None of %s is in either table.", report.Count(asked, "id"))
	}
	return confirmed("It holds for %d of %s.", asked-len(ids), report.Count(asked, "id"))
}

// hasRowWith reports whether the account can see a row that has some value.
func (p *prober) hasRowWith(ctx context.Context, table, column, value string) (bool, error) {
	rows, err := p.sample(ctx, table, column+"="+value, 5, column)
	return slices.ContainsFunc(rows, func(r row) bool { return r[column] == value }), err
}

func probeExportEvents(ctx context.Context, p *prober) (outcome, error) {
	feed := catalog.FeedNamed("exports")
	isRaised, err := p.hasRowWith(ctx, feed.Table.Name, "name", feed.Events[0])
	switch {
	case err != nil:
		return outcome{}, err
	case !isRaised:
		return unknown("The last day has no such event. Export a list, and try again.")
	}
	return confirmed("The last day has such an event.")
}

func probePayloadSearch(ctx context.Context, p *prober) (outcome, error) {
	const table = "ecc_queue"
	const minutes = 10 // The search reads each payload, so its range is short.
	now := p.Source.Clock().Now().Unix()
	question := reader.Question{
		Query:   query.Between(catalog.CreatedOn, when.Range{From: now - minutes*60, To: now + 1}),
		Columns: []string{catalog.ID},
		Limit:   1,
		NoCount: true,
	}
	if all, err := p.ask(ctx, table, question); err != nil || len(all.Rows) == 0 {
		return noRowOr(err)
	}
	question.Query = query.Join(question.Query, "payloadLIKElc_adapter_finds_nothing")
	found, err := p.ask(ctx, table, question)
	switch {
	case tableapi.Is(err, tableapi.Forbidden):
		return refuted("The instance refuses the search.")
	case err != nil:
		return outcome{}, err
	case len(found.Rows) > 0:
		return refuted("The instance ignores the search.")
	}
	return confirmed("A search for a made-up word leaves out the rows that are there.")
}

func probeSecurityAdmins(ctx context.Context, p *prober) (outcome, error) {
	return p.probeVisibility(ctx, catalog.Grants, "role", catalog.SecurityAdminID)
}

func probeInactiveUsers(ctx context.Context, p *prober) (outcome, error) {
	return p.probeVisibility(ctx, catalog.Users, "active", "false")
}

// probeVisibility tells whether the account can see the rows that have some value.
func (p *prober) probeVisibility(ctx context.Context, table, column, value string) (outcome, error) {
	sample, err := p.ask(ctx, table, reader.Question{Query: column + "=" + value, Columns: []string{column}, Limit: 20})
	switch {
	case err != nil:
		return outcome{}, err
	case slices.ContainsFunc(sample.Rows, func(r row) bool { return r[column] == value }):
		return confirmed("The account sees such a row.")
	case len(sample.Rows) == 0 && sample.Total > 0:
		return refuted("The instance counts some, and shows none.")
	}
	return unknown("The account sees no such row. Either there is none, or a query rule keeps them out of the count too.")
}
