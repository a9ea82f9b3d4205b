package assess

import (
	"slices"
	"time"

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

type version struct {
	saved        time.Time
	digests      digests // nil unless it is of a script that was read
	isDelivered  bool    // an upgrade or a store application wrote it, or it is a revert to such a version
	revertedFrom string  // the id of the version that it brought back
}

// noteUpdateName remembers the name of a row's updates. It has the row's class, which may extend the table
// that was read, and for some rows it holds no id.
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

// originNamed returns the origin to which a name's records are added.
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
			all.savedHere = later(all.savedHere, o.savedHere)
			all.upgraded = later(all.upgraded, o.upgraded)
			all.versions = append(all.versions, o.versions...)
		}
	}
	return all
}

func (o *origin) noteSaveHere(at time.Time) {
	o.isSavedHere = true
	o.savedHere = later(o.savedHere, at)
}

// takeUpdate takes a row of sys_update_xml. One that is only in a retrieved set may never have been committed.
func (f *facts) takeUpdate(r row) {
	o := f.originNamed(r["name"])
	if r["remote_update_set"] != "" {
		o.isRetrieved = true
	}
	if r["remote_update_set"] == "" || r["update_set"] != "" {
		o.noteSaveHere(later(record.Time(r[catalog.CreatedOn]), record.Time(r[catalog.UpdatedOn])))
	}
}

// takeVersion takes a row of sys_update_version. A previous version was replaced, and one in the state history
// was never loaded, so neither says what the row should hold.
func (f *facts) takeVersion(r row) {
	if r["state"] != "current" {
		return
	}
	o, v := f.originNamed(r["name"]), f.versionOf(r)
	o.versions = append(o.versions, v)
	if r["source_table"] == "sys_update_set" {
		o.noteSaveHere(v.saved)
	}
}

// takeRevertedVersion takes a version that a current one claims to have brought back.
func (f *facts) takeRevertedVersion(r row) {
	earlier := f.versionOf(r)
	versions := f.originNamed(r["name"]).versions
	for i, v := range versions {
		if v.revertedFrom == r[catalog.ID] && earlier.isDelivered && !v.digests.differ(earlier.digests) {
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
	if c := f.codeByName[r["name"]]; c != nil && !c.isWithheld {
		if saved, isRow := payload.Parse(r["payload"]); isRow && !saved.IsDeleted {
			v.digests = digestsOf(c.table, saved.Columns)
		}
	}
	return v
}

// takeUpgradeLogRow counts only the files that were written. An upgrade also lists those that it skipped.
func (f *facts) takeUpgradeLogRow(r row) {
	if catalog.WasApplied(r["disposition"]) && !catalog.WasDeleted(r["disposition"]) {
		o := f.originNamed(r["file_name"])
		o.upgraded = later(o.upgraded, record.Time(r[catalog.CreatedOn]))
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
			at = later(at, v.saved)
		}
	}
	return at
}

// isCustomised reports whether a row was made or changed on this instance, and has not gone back to stock since.
func (f *facts) isCustomised(key rowKey) bool {
	return f.originOf(key).isSavedHere && f.deliveredAt(key).IsZero()
}

// contradictedVersion returns the date of a script's current version, if the script is not what that holds.
func (f *facts) contradictedVersion(c *code) (saved time.Time, isContradicted bool) {
	versions := slices.DeleteFunc(f.originOf(c.key()).versions, func(v version) bool { return v.digests == nil })
	if !c.table.IsTracked || len(versions) == 0 {
		return time.Time{}, false
	}
	for _, v := range versions {
		saved = later(saved, v.saved)
	}
	matches := slices.ContainsFunc(versions, func(v version) bool {
		isLatest := v.saved.Equal(saved) || v.revertedFrom != ""
		return isLatest && !v.digests.differ(c.digests)
	})
	return saved, !matches
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
