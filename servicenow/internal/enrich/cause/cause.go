// Package cause takes rows of configuration that have changed, and gives the save,
// update set, upgrade, application, back-out or import that explains each. An explanation
// must be recent, and agree with the row where it has a payload. It is no acquittal.
package cause

import (
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// The tables that record why a row changed.
const (
	Updates      = "sys_update_xml"
	UpdateSets   = "sys_update_set"
	UpgradeLog   = "sys_upgrade_history_log"
	Upgrades     = "sys_upgrade_history"
	Versions     = "sys_update_version"
	Applications = "sys_store_app"
)

// Columns are those that a Finder reads, by table.
var Columns = map[string][]string{
	Updates:    {"name", "action", "update_set", "payload", catalog.UpdatedOn, catalog.UpdatedBy},
	UpdateSets: {"name", "state", "remote_sys_id", catalog.CreatedBy, catalog.UpdatedOn, catalog.UpdatedBy},
	UpgradeLog: {"file_name", "disposition", "upgrade_history", "payload", catalog.CreatedOn},
	Upgrades:   {"from_version", "to_version", catalog.CreatedOn, catalog.CreatedBy},
	Versions: {
		"name", "state", "source", "source_table", "reverted_from", "payload", catalog.CreatedOn, catalog.CreatedBy,
	},
	Applications:     {"name", "scope"},
	RemoteUpdateSets: {"name", "state", "update_set", catalog.UpdatedOn, catalog.UpdatedBy},
	requestLog:       {catalog.ID, "url", catalog.CreatedOn, catalog.CreatedBy},
}

// datedBy are the columns on which a Finder asks for a range of time.
var datedBy = map[string]string{
	Updates:    catalog.UpdatedOn,
	UpgradeLog: catalog.CreatedOn,
	Versions:   catalog.CreatedOn,
}

// The kinds of cause.
const (
	Save        = "save"
	UpdateSet   = "update_set"
	Patch       = "patch"
	Upgrade     = "upgrade"
	Application = "application"
	BackOut     = "back_out"
	Import      = "import"
	// Revert is a save that has brought back an earlier version, which may have its old dates.
	Revert  = "revert"
	Bulk    = catalog.BulkRelease
	Pending = catalog.PendingRelease
)

// Cause is the _change.cause of an event.
type Cause struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	By   string `json:"by,omitempty"`
	// Release is the id that all changes of one release share. It is empty for a save and a revert.
	Release string `json:"release,omitempty"`
}

// These begin a Release that has no row of its own.
const (
	withoutRun = "application:"
	backOutOf  = "back-out:"
	importOf   = "import:"
)

// Table returns the table that holds a release's own row, or "" if it has none.
func (c Cause) Table() string {
	if strings.HasPrefix(c.Release, withoutRun) {
		return ""
	}
	switch c.Kind {
	case UpdateSet:
		return UpdateSets
	case Patch, Upgrade, Application:
		return Upgrades
	}
	return ""
}

// Answer is a cause, or the zero value if there is none.
type Answer struct {
	Cause
	// IsOwed means that an outage may have hidden the true cause.
	IsOwed bool
	// FollowsRelease means that it is a save of a row which a release has just brought. So its old date is no forgery.
	FollowsRelease bool
}
