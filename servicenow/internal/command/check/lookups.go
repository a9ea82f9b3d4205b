package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
)

// This file tries the tables that are read besides the feeds' own rows.

const grantByScript = "have the administrator run the script of lc_adapter setup --script"

// checkLookups tries each table that is looked up, or that a dot-walk reaches.
func (p *preflight) checkLookups(ctx context.Context, collected reads.Tables) {
	findingsBefore := len(p.findings)
	tried := 0
	for _, table := range collected.Sorted() {
		if isOnlyWalkedTo := len(table.Feeds)+len(table.Lookups) == 0 && !table.IsUnknown; isOnlyWalkedTo {
			const without = "records lack the columns that their references lead to"
			table.Lookups = []reads.Lookup{{Columns: table.Read, Without: without, Weight: reads.AddsToEvents}}
		}
		if len(table.Lookups) > 0 {
			p.checkLookup(ctx, table)
			tried++
		}
	}
	if tried > 0 && len(p.findings) == findingsBefore {
		p.note(adapter.Pass, "lookups", "", "each of %s answers", report.Count(tried, "table"))
	}
}

func (p *preflight) checkLookup(ctx context.Context, table *reads.Table) {
	var columns []string
	for _, lookup := range table.Lookups {
		columns = append(columns, lookup.Columns...)
	}
	sample, err := p.peek(ctx, table.Name, columns)
	for _, lookup := range table.Lookups {
		if err != nil {
			p.judgeFailedLookup(table.Name, lookup, err)
		} else {
			p.judgeLookupRows(table.Name, lookup, sample)
		}
	}
}

func (p *preflight) specOf(table string) reader.Spec {
	return reader.Spec{Table: table, IDField: catalog.ID, AllDomains: p.LooksUpAllDomains()}
}

// peek returns a few rows of a table. It asks no more for one that has been refused.
func (p *preflight) peek(ctx context.Context, table string, columns []string) (reader.Sample, error) {
	if err := p.refusedTables[table]; err != nil {
		return reader.Sample{}, err
	}
	sample, err := p.Source.Reader(p.specOf(table)).Peek(ctx, distinct.Sorted(columns)...)
	p.noteOutcome(table, err)
	return sample, err
}

func (p *preflight) noteOutcome(table string, err error) {
	if tableapi.Is(err, tableapi.Forbidden, tableapi.NoTable) {
		p.refusedTables[table] = err
	}
}

var statusOfWeight = map[reads.Weight]adapter.Status{
	reads.Optional:        adapter.Unknown,
	reads.AddsToEvents:    adapter.Warn,
	reads.DecidesVerdicts: adapter.Fail,
}

func (p *preflight) judgeFailedLookup(table string, lookup reads.Lookup, err error) {
	known := catalog.TableNamed(table)
	isAbsent := tableapi.Is(err, tableapi.NoTable)
	hasNothingToTell := !known.IsCore && (known.IsOftenAbsent || len(known.Destinations) > 0)
	switch {
	case isAbsent && hasNothingToTell:
	case isAbsent:
		p.noteLookup(milder(statusOfWeight[lookup.Weight]), table, lookup,
			"the instance says that it has no such table; if it has, let that allow access by web services")
	default:
		p.noteLookup(statusOfWeight[lookup.Weight], table, lookup, grantByScript)
		p.lastFinding().Detail += ": " + err.Error()
		distinct.Add(&p.coverage.RefusedLookups, table)
	}
}

// judgeLookupRows looks for what ACLs hide without an error.
func (p *preflight) judgeLookupRows(table string, lookup reads.Lookup, sample reader.Sample) {
	status := milder(statusOfWeight[lookup.Weight])
	if len(sample.Rows) == 0 {
		if areAllHidden := sample.Scanned > 0; areAllHidden {
			p.noteLookup(status, "the rows of "+table, lookup, grantByScript)
			distinct.Add(&p.coverage.RefusedLookups, table)
		}
		return
	}
	for _, column := range lookup.Columns {
		if !sample.Has(column) && !strings.Contains(column, ".") {
			p.noteLookup(status, table+"."+column, lookup, grantByScript+", unless this release has no such column")
			if lookup.Weight != reads.Optional {
				p.coverage.AddUnreadColumns(table, []string{column})
			}
		}
	}
}

// milder is for a sign that may have an honest cause.
func milder(status adapter.Status) adapter.Status {
	if status == adapter.Fail {
		return adapter.Warn
	}
	return status
}

func (p *preflight) noteLookup(status adapter.Status, what string, lookup reads.Lookup, fix string) {
	p.note(status, "lookups", fix, "%s cannot be read, so %s", what, lookup.Without)
	p.share(what, "", "%s, as these cannot be read", lookup.Without)
}

// checkAssessment tries the tables that only assess reads. Collection does not depend on them.
func (p *preflight) checkAssessment(ctx context.Context, collected reads.Tables) {
	const maxNamed = 3
	if p.Preset == "" {
		return
	}
	var refused []string
	for _, table := range slices.Sorted(maps.Keys(assess.Needs())) {
		if collected[table] != nil {
			continue
		}
		if _, err := p.peek(ctx, table, []string{catalog.ID}); err != nil && !tableapi.Is(err, tableapi.NoTable) {
			refused = append(refused, table)
		}
	}
	if len(refused) == 0 {
		p.note(adapter.Pass, "assess", "", "none of the further tables that it reads is refused")
		return
	}
	const cost = "assess will report some checks as unknown, as it cannot read %s"
	p.note(adapter.Unknown, "assess", "to grant those too, add --assess to lc_adapter setup --script",
		cost, strings.Join(refused, ", "))
	p.share("", "", cost, report.Some(refused, maxNamed))
}
