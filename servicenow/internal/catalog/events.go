package catalog

// The types of the events that the adapter makes itself. Every other type is the name of a feed.
const (
	GapEvent      = "servicenow_adapter_gap"
	MismatchEvent = "servicenow_adapter_mismatch"
	StatusEvent   = "servicenow_adapter_status"
	ReleaseEvent  = "servicenow_adapter_release"
	BaselineEvent = "servicenow_adapter_baseline"
	CaseEvent     = "servicenow_adapter_case"
	// VerdictEvent has the record of some feed, which has been judged again.
	VerdictEvent = "servicenow_adapter_verdict"
)

// OwnEvents are all of those.
var OwnEvents = []string{GapEvent, MismatchEvent, StatusEvent, ReleaseEvent, BaselineEvent, CaseEvent, VerdictEvent}

// The accounts that are nobody.
const (
	// System is credited with what the platform does by itself.
	System = "system"
	// Guest is whoever has not signed in.
	Guest = "guest"
)

// IsAccount reports whether an actor is someone in particular, and not nobody, a guest or the platform.
func IsAccount(actor string) bool { return actor != "" && actor != Guest && actor != System }

// Two causes of a change are no release, and have these in place of a release's id.
const (
	// BulkRelease stands for many changes together that nothing explains, as after a clone.
	BulkRelease = "bulk"
	// PendingRelease stands for a cause that could not be looked up yet.
	PendingRelease = "pending"
)
