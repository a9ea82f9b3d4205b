package assess

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

var upgradeSource = source{
	table:    upgradeTable,
	columns:  "sys_created_on upgrade_finished",
	optional: "upgrade_started",
}

var updateSource = source{
	table:    updateTable,
	columns:  "name",
	optional: "sys_created_on sys_updated_on update_set remote_update_set",
	take:     (*facts).takeUpdate,
}

var versionSource = source{
	table:     versionTable,
	columns:   "sys_created_on name state source_table payload",
	optional:  "reverted_from",
	condition: "state=current",
	take:      (*facts).takeVersion,
	mayLack: func(f *facts, r row, column string) bool {
		c := f.codeByName[r["name"]]
		hasScriptToCompare := c != nil && !c.isWithheld
		return column == "payload" && !hasScriptToCompare
	},
}

var upgradeLogSource = source{
	table:   upgradeLogTable,
	columns: "sys_created_on file_name disposition",
	take:    (*facts).takeUpgradeLogRow,
}

// readUpdatesAndVersions finds out which rows were made or changed here, and what their scripts should be.
func (c *collector) readUpdatesAndVersions(ctx context.Context) {
	f := c.facts
	trackedTables := catalog.NamesOf(isTrackedCode)
	code := f.nameSetOf(trackedTables)
	c.readByNames(ctx, versionSource, code)
	c.readRevertedVersions(ctx)

	codeAndPages := f.nameSetOf(append(trackedTables, uiPageTable, portalPageTable))
	c.readByNames(ctx, updateSource, codeAndPages)

	// The version of an account or a client holds its secret, so these are read without their payloads.
	bareVersions := versionSource
	bareVersions.columns = "sys_created_on name state source_table"
	others := f.namesOfAll(f.rowsThatAReleaseMayExplain())
	c.readWith(ctx, bareVersions, "name", code.lacking(others))
	c.readWith(ctx, updateSource, "name", codeAndPages.lacking(others))
}

// readRevertedVersions reads the versions that current ones have brought back, which may be stock.
func (c *collector) readRevertedVersions(ctx context.Context) {
	var ids []string
	for _, o := range c.facts.origins {
		for _, v := range o.versions {
			if v.revertedFrom != "" {
				ids = append(ids, v.revertedFrom)
			}
		}
	}
	reverted := versionSource
	reverted.condition = ""
	reverted.take = (*facts).takeRevertedVersion
	c.readWith(ctx, reverted, catalog.ID, ids)
}

// readUpgradeLog asks whether a release wrote the rows that would otherwise be findings.
// The log lists every file of every upgrade, so it is asked only by name.
func (c *collector) readUpgradeLog(ctx context.Context) {
	f := c.facts
	keys := f.rowsThatAReleaseMayExplain()
	for _, script := range f.code {
		if f.mayNeedUpgradeLog(script) {
			keys = append(keys, script.key())
		}
	}
	c.readWith(ctx, upgradeLogSource, "file_name", f.namesOfAll(keys))
}

// mayNeedUpgradeLog reports whether a script would be a finding, unless an upgrade has written it.
func (f *facts) mayNeedUpgradeLog(c *code) bool {
	if _, isContradicted := f.contradictedVersion(c); isContradicted {
		return true
	}
	isSuspect := c.danger != "" || c.doesNotParse || c.isWithheld
	mayBeMadeHere := f.isCustomised(c.key()) || len(f.localRowsFromNodeOf(c.id)) > 0
	return isSuspect && (mayBeMadeHere || c.table.NeedsProofOfStock)
}

// rowsThatAReleaseMayExplain returns the rows whose ids would lead to a finding, unless they came in a release.
// Those are the back-dated rows, and the rows that tell whether a suspect script was made on this instance.
func (f *facts) rowsThatAReleaseMayExplain() []rowKey {
	var keys []rowKey
	for _, s := range f.backdatedRows() {
		keys = append(keys, s.rowKey)
	}
	for _, c := range f.code {
		if c.danger == "" && !c.isWithheld {
			continue
		}
		for _, local := range f.localRowsFromNodeOf(c.id) {
			keys = append(keys, local.rowKey)
		}
	}
	return keys
}

func (f *facts) namesOfAll(keys []rowKey) []string {
	var names []string
	for _, key := range keys {
		names = append(names, f.namesOf(key)...)
	}
	return names
}

// nameSet stands for the update names of all rows of some tables, in a form that fits into a few queries.
type nameSet struct {
	prefixes []string // one for each class; none begins with another
	others   []string // the names that are not <class>_<sys_id>
}

// nameSetOf returns the names of the tables' rows, and of the rows of those that extend them.
func (f *facts) nameSetOf(tables []string) nameSet {
	var prefixes, others []string
	for _, table := range tables {
		prefixes = append(prefixes, table+"_")
	}
	for key, name := range f.updateNames {
		if !slices.Contains(tables, key.table) {
			continue
		}
		if class, _ := payload.Named(name); class != "" {
			prefixes = append(prefixes, class+"_")
		} else {
			others = append(others, name)
		}
	}
	var set nameSet
	slices.Sort(prefixes) // That puts sys_script_ before sys_script_include_, which it covers.
	for _, prefix := range prefixes {
		if !set.has(prefix) {
			set.prefixes = append(set.prefixes, prefix)
		}
	}
	set.others = set.lacking(others)
	return set
}

func (s nameSet) has(name string) bool {
	for _, prefix := range s.prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return slices.Contains(s.others, name)
}

// lacking returns those of the names that are not in the set.
func (s nameSet) lacking(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), s.has)
}

// readByNames reads the rows of a source whose name is in a set.
func (c *collector) readByNames(ctx context.Context, s source, names nameSet) {
	const prefixesPerQuery = 25
	for prefixes := range slices.Chunk(names.prefixes, prefixesPerQuery) {
		if !c.read(ctx, s.where(query.StartsWithAny("name", prefixes))) {
			return
		}
	}
	c.readWith(ctx, s, "name", names.others)
}
