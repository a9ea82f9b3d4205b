package assess

import (
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// origin is what updates, versions and the upgrade log say of where a row came from.
type origin struct {
	isSavedHere bool      // by hand, or by the commit of an update set
	savedHere   time.Time // the last such save
	isRetrieved bool      // an update set from another instance carries it, committed or not
	upgraded    time.Time // when an upgrade, a plugin or an application last wrote it; zero for never
	versions    []version // the current ones; there should be one at most
}

// version is a row of sys_update_version, which holds one save of another row.
type version struct {
	saved        time.Time
	digests      digests // nil unless it is of a script that was read
	isDelivered  bool    // an upgrade or a store application wrote it, or it is a revert to such a version
	revertedFrom string  // the id of the version that it brought back
}

// originNeeds are what tells a customised row from a stock one.
func originNeeds() []need { return allOf(updateTable, versionTable) }

// noteUpdateName remembers the name of a row's updates, if that is not the usual <table>_<sys_id>.
// It differs where the row's class extends the table that was read, and some names hold no id at all.
func (f *facts) noteUpdateName(table string, r row) {
	id := r[catalog.ID]
	if name := payload.NameOfRow(table, id, r); name != payload.NameOf(table, id) {
		f.updateNames[rowKey{table: table, id: id}] = name
	}
}

// namesOf returns the names under which a row may be listed, its own first.
// The usual name is always among them, so that editing sys_update_name hides no record.
func (f *facts) namesOf(key rowKey) []string {
	usual := payload.NameOf(key.table, key.id)
	if own, hasOne := f.updateNames[key]; hasOne {
		return []string{own, usual}
	}
	return []string{usual}
}

// originNamed returns what is known under an update name, so that the caller can add to it.
func (f *facts) originNamed(name string) *origin {
	if f.origins[name] == nil {
		f.origins[name] = &origin{}
	}
	return f.origins[name]
}

// originOf returns what is known under all of a row's names.
func (f *facts) originOf(key rowKey) origin {
	var all origin
	for _, name := range f.namesOf(key) {
		if o := f.origins[name]; o != nil {
			all.isSavedHere = all.isSavedHere || o.isSavedHere
			all.isRetrieved = all.isRetrieved || o.isRetrieved
			all.savedHere = when.Later(all.savedHere, o.savedHere)
			all.upgraded = when.Later(all.upgraded, o.upgraded)
			all.versions = append(all.versions, o.versions...)
		}
	}
	return all
}

func (o *origin) noteSaveHere(at time.Time) {
	o.isSavedHere = true
	o.savedHere = when.Later(o.savedHere, at)
}

// takeUpdate takes a row of sys_update_xml. One that is only in a retrieved set may never have been committed.
func (f *facts) takeUpdate(r row) {
	o := f.originNamed(r["name"])
	isRetrieved := r["remote_update_set"] != ""
	isInLocalSet := r["update_set"] != ""
	if isRetrieved {
		o.isRetrieved = true
	}
	if isInLocalSet || !isRetrieved {
		created := record.Time(r[catalog.CreatedOn])
		updated := record.Time(r[catalog.UpdatedOn])
		o.noteSaveHere(when.Later(created, updated))
	}
}

// takeVersion takes a row of sys_update_version. A previous version was replaced, and one in the state history
// was never loaded, so neither says what the row should hold.
func (f *facts) takeVersion(r row) {
	if r["state"] != "current" {
		return
	}
	o := f.originNamed(r["name"])
	v := f.versionOf(r)
	o.versions = append(o.versions, v)
	if r["source_table"] == "sys_update_set" {
		o.noteSaveHere(v.saved)
	}
}

// takeRevertedVersion takes a version that a current one claims to have brought back.
// The current one counts as stock only if this one is stock, and both hold the same scripts.
func (f *facts) takeRevertedVersion(r row) {
	earlier := f.versionOf(r)
	versions := f.originNamed(r["name"]).versions
	for i, v := range versions {
		isTrueRevert := v.revertedFrom == r[catalog.ID] && !v.digests.differ(earlier.digests)
		if isTrueRevert && earlier.isDelivered {
			versions[i].isDelivered = true
		}
	}
}

func (f *facts) versionOf(r row) version {
	v := version{
		saved:        record.Time(r[catalog.CreatedOn]),
		isDelivered:  r["source_table"] == upgradeTable || r["source_table"] == "sys_store_app",
		revertedFrom: r["reverted_from"],
	}
	c := f.codeByName[r["name"]]
	if c == nil || c.isWithheld {
		return v
	}
	saved, isRow := payload.Parse(r["payload"])
	if isRow && !saved.IsDeleted {
		v.digests = digestsOf(c.table, saved.Columns)
	}
	return v
}

// takeUpgradeLogRow notes that an upgrade has written a row. The log also lists those that it skipped or deleted.
func (f *facts) takeUpgradeLogRow(r row) {
	if catalog.WasApplied(r["disposition"]) && !catalog.WasDeleted(r["disposition"]) {
		o := f.originNamed(r["file_name"])
		o.upgraded = when.Later(o.upgraded, record.Time(r[catalog.CreatedOn]))
	}
}

// scriptsOf returns the digests of a row's scripts, or nil if it has none that were read.
func (f *facts) scriptsOf(key rowKey) digests {
	if c := f.codeByName[payload.NameOf(key.table, key.id)]; c != nil {
		return c.digests
	}
	return nil
}

// deliveredAt returns when a release last wrote what a row now holds, or zero if none is known to have.
func (f *facts) deliveredAt(key rowKey) time.Time {
	o := f.originOf(key)
	var at time.Time
	if o.upgraded.After(o.savedHere) {
		at = o.upgraded
	}
	for _, v := range o.versions {
		if v.isDelivered && !v.digests.differ(f.scriptsOf(key)) {
			at = when.Later(at, v.saved)
		}
	}
	return at
}

// isCustomised reports whether a row was made or changed on this instance, and has not gone back to stock since.
func (f *facts) isCustomised(key rowKey) bool {
	return f.originOf(key).isSavedHere && !f.isDelivered(key)
}

// isDelivered reports whether a release is known to have written what a row now holds.
func (f *facts) isDelivered(key rowKey) bool { return !f.deliveredAt(key).IsZero() }

// contradictedVersion returns the date of a script's current version, and whether the script differs from it.
func (f *facts) contradictedVersion(c *code) (saved time.Time, isContradicted bool) {
	hasNoScript := func(v version) bool { return v.digests == nil }
	versions := slices.DeleteFunc(f.originOf(c.key()).versions, hasNoScript)
	if !c.table.IsTracked || len(versions) == 0 {
		return time.Time{}, false
	}
	for _, v := range versions {
		saved = when.Later(saved, v.saved)
	}
	// If several versions claim to be current, the script must match the latest, or a revert.
	for _, v := range versions {
		mayBeInEffect := v.saved.Equal(saved) || v.revertedFrom != ""
		if mayBeInEffect && !v.digests.differ(c.digests) {
			return saved, false
		}
	}
	return saved, true
}
