package assume

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
)

// This file holds the probes of ids, updates and upgrades.

// enoughIDs is the fewest that say anything about an instance's ids.
const enoughIDs = 20

// sampleOfEach joins the samples of some tables. It fails only if none can be read.
func (p *prober) sampleOfEach(ctx context.Context, tables []string, columns ...string) (rows map[string][]row, err error) {
	rows = map[string][]row{}
	for _, table := range tables {
		found, errOne := p.sample(ctx, table, "", sampleRows, columns...)
		if errOne == nil {
			rows[table] = found
		} else {
			err = errOne
		}
	}
	if len(rows) > 0 && !stopsRun(ctx, err) {
		return rows, nil
	}
	return nil, err
}

func probeTimeInIDs(ctx context.Context, p *prober) (outcome, error) {
	rows, err := p.sample(ctx, "sys_audit", catalog.ID+"ISNOTEMPTY", sampleRows, catalog.ID, catalog.CreatedOn)
	rows = slices.DeleteFunc(rows, func(r row) bool { return r[catalog.ID] == "" || r[catalog.CreatedOn] == "" })
	if err != nil || len(rows) < enoughIDs {
		return tooFewOr(err)
	}
	agreeing := 0
	for _, r := range rows {
		if sysid.Agrees(r[catalog.ID], record.Time(r[catalog.CreatedOn])) {
			agreeing++
		}
	}
	const evidence = "It holds for %d of %s of the last day."
	if isOfMost := 2*agreeing > len(rows); !isOfMost {
		return refuted(evidence, agreeing, report.Count(len(rows), "audit row"))
	}
	return confirmed(evidence, agreeing, report.Count(len(rows), "audit row"))
}

func tooFewOr(err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return unknown("There are too few rows to tell by.")
}

var stockTables = []string{"sys_script_include", "sys_script", "sys_security_acl"}

func probeStockIDs(ctx context.Context, p *prober) (outcome, error) {
	// An intruder plants a few rows among tens of thousands. More in a small sample are the vendor's.
	const mostOfIntruder = 2
	byTable, err := p.sampleOfEach(ctx, stockTables, catalog.ID, catalog.CreatedOn)
	var rows []row
	nodes := sysid.Nodes{}
	for _, found := range byTable {
		rows = append(rows, found...)
	}
	for _, r := range rows {
		nodes.Learn(r[catalog.ID], record.Time(r[catalog.CreatedOn]))
	}
	if err != nil || len(rows) < enoughIDs || len(nodes) == 0 {
		return tooFewOr(err)
	}

	backdated := 0
	for _, r := range rows {
		if nodes.IsBackdated(r[catalog.ID], record.Time(r[catalog.CreatedOn]), p.Source.Clock().Now()) {
			backdated++
		}
	}
	switch {
	case backdated == 0:
		return confirmed("None of %s does.", report.Count(len(rows), "row"))
	case backdated <= mostOfIntruder:
		return unknown("Of %d rows, %d did, which may be an intruder's. Run lc_adapter assess.", len(rows), backdated)
	}
	return refuted("Of %d rows, %d did.", len(rows), backdated)
}

func probeUpdateNames(ctx context.Context, p *prober) (outcome, error) {
	byTable, err := p.sampleOfEach(ctx, stockTables, catalog.ID, catalog.ClassName, catalog.UpdateName)
	if err != nil {
		return outcome{}, err
	}
	// The watch on the dictionary reads only each table's own row, which has no element.
	const ofTables = "collection"
	dictionary, err := p.sample(ctx, catalog.Dictionary, "internal_type="+ofTables, sampleRows,
		catalog.ID, catalog.UpdateName, "name", "internal_type")
	if stopsRun(ctx, err) {
		return outcome{}, err
	}
	byTable[catalog.Dictionary] = slices.DeleteFunc(dictionary, func(r row) bool { return r["internal_type"] != ofTables })

	named := 0
	var otherwise []string // the table of each row that has another name
	for table, rows := range byTable {
		for _, r := range rows {
			if r[catalog.UpdateName] == "" {
				continue
			}
			named++
			if r[catalog.UpdateName] != payload.DerivedName(table, r[catalog.ID], r) {
				otherwise = append(otherwise, table)
			}
		}
	}
	switch misfits := len(otherwise); {
	case named == 0:
		return unknown(noRow)
	case misfits > 0:
		return refuted("It fails for %d of %s, in %s.",
			misfits, report.Count(named, "row"), strings.Join(distinct.Sorted(otherwise), ", "))
	}
	return confirmed("It holds for %s.", report.Count(named, "row"))
}

// probeUpgradeVersions can only confirm. Applications are in the same table, and an instance may never have had an upgrade.
func probeUpgradeVersions(ctx context.Context, p *prober) (outcome, error) {
	rows, err := p.sample(ctx, cause.Upgrades, "", sampleRows, "to_version")
	isPlatforms := func(r row) bool { return strings.HasPrefix(r["to_version"], cause.PlatformPrefix) }
	switch {
	case err != nil || len(rows) == 0:
		return noRowOr(err)
	case !slices.ContainsFunc(rows, isPlatforms):
		return unknown("None of %s has such a version, but all may be applications'.", report.Count(len(rows), "run"))
	}
	return confirmed("An upgrade has such a version.")
}

func probeProtectedScripts(ctx context.Context, p *prober) (outcome, error) {
	const table, policy, protected = "sys_script_include", "sys_policy", "protected"
	rows, err := p.sample(ctx, table, policy+"="+protected, 5, policy, "script")
	rows = slices.DeleteFunc(rows, func(r row) bool { return r[policy] != protected })
	if err != nil || len(rows) == 0 {
		return noRowOr(err)
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r["script"] != "" }) {
		return refuted("A protected row has come with its script.")
	}
	return confirmed("%s came without a script.", report.Count(len(rows), "protected row"))
}
