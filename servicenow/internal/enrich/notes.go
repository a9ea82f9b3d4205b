package enrich

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/access"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/baseline"
)

// These are the keys that the steps add, as they ship. docs/events.md explains them to users.

// accessNote is the _access of an event.
type accessNote struct {
	// Reach and Path are of what a row confers, or of the account that is impersonated.
	Reach string `json:"reach,omitempty"`
	Path  string `json:"path,omitempty"`
	// Role is the one at which the path ends.
	Role  string `json:"role,omitempty"`
	Gives gift   `json:"gives,omitempty"`
	// Holder is the id of the account, group or role that gets it, and HolderName its name if the row lacks that.
	Holder     string `json:"holder,omitempty"`
	HolderName string `json:"holder_name,omitempty"`
	IsMachine  bool   `json:"machine,omitzero"`
	// ActorReach is that of whoever has impersonated, or has given something.
	ActorReach string `json:"actor_reach,omitempty"`
}

func noteOf(p access.Path) accessNote {
	return accessNote{Reach: p.Reach.String(), Path: p.String(), Role: p.Role()}
}

// pendingReach is that of an account while its lookup is awaited. No rule takes it for any other.
const pendingReach = "pending"

// gift is what is new about a grant.
type gift string

const (
	givesNothingNew gift = ""
	givesAdmin      gift = "admin"
	givesPath       gift = "path"
	// givesUnknown is for a brief grant whose deleted row could not be read.
	givesUnknown gift = "unknown"
)

// aclNote is the _acl of an event.
type aclNote struct {
	// Query is the name of the operation, if the ACL only decides which queries may be made. It then opens no row.
	Query string `json:"query,omitempty"`
	// IsOpened means that an ACL which has the role public has been turned from queries to rows.
	IsOpened bool `json:"opened,omitzero"`
	// IsPending means that the operation could not be looked up yet.
	IsPending bool `json:"pending,omitzero"`
}

// batchNote is the _change.batch of an event: the changes that were found together,
// and are of one author or, if none is known, of one kind.
type batchNote struct {
	ID    string   `json:"id"`
	Count int      `json:"count"`
	Names []string `json:"names,omitempty"`
}

// probeNote is the _probe of an event.
type probeNote struct {
	ReadsCredentials *bool `json:"reads_credentials,omitzero"`
	// IsPending means that the script could not be searched yet.
	IsPending bool `json:"pending,omitzero"`
}

// requestNote is the _request of an event. It tells what a URL held before its values were redacted.
type requestNote struct {
	// ScriptIn and JellyIn name a parameter.
	ScriptIn      string `json:"script_in,omitempty"`
	JellyIn       string `json:"jelly_in,omitempty"`
	ReadsSessions bool   `json:"reads_sessions,omitzero"`
	// Network is that of a guest who reads a record.
	Network string `json:"network,omitempty"`
}

// resetNote is the _reset of an event: someone other than its owner has changed a way into an account.
type resetNote struct {
	What string `json:"what"`
	// Account is its name, if the row lacks that.
	Account   string `json:"account,omitempty"`
	IsOfAdmin bool   `json:"of_admin,omitzero"`
	IsRoutine bool   `json:"routine,omitzero"`
}

// destinationNote is the _destination of an event: one that the instance has never named before.
type destinationNote struct {
	Host string `json:"host"`
	// Owner is what all hosts of its organization share.
	Owner  string `json:"owner"`
	IsSure bool   `json:"sure,omitzero"`
}

// usualNote is the _usual of an event. Package baseline decides all of it but Name.
type usualNote struct {
	IsNewNetwork      bool `json:"new_network,omitzero"`
	IsUnprovenNetwork bool `json:"unproven_network,omitzero"`
	IsNewClient       bool `json:"new_client,omitzero"`
	// IsMachine is said only with a new network or client.
	IsMachine        bool                   `json:"machine,omitzero"`
	IsDormant        bool                   `json:"dormant,omitzero"`
	IsLocalLogin     bool                   `json:"local_login,omitzero"`
	Session          baseline.SessionChange `json:"session,omitempty"`
	IsRoutine        bool                   `json:"routine,omitzero"`
	UnusualMegabytes uint32                 `json:"unusual_megabytes,omitzero"`
	// Reading is the level of the worst doubt about it, and Read says what that is.
	Reading    string `json:"reading,omitempty"`
	Read       string `json:"read,omitempty"`
	IsOfVolume bool   `json:"of_volume,omitzero"`
	// Strangers is how many names have failed today, from networks that are not theirs.
	Strangers uint32 `json:"strangers,omitzero"`
	// Many is how many names an address has tried, or from how many addresses guests have read.
	Many uint32 `json:"many,omitzero"`
	// Addresses is from how many a name has been tried.
	Addresses uint32 `json:"addresses,omitzero"`
	// Name is one that was tried, in lower case, if it was typed otherwise. The instance takes no account of case.
	Name string `json:"name,omitzero"`
}

func noteOfNetwork(s activity.Standing) usualNote {
	return usualNote{IsNewNetwork: s == activity.NewNetwork, IsUnprovenNetwork: s == activity.UnprovenNetwork}
}

func noteOfOrigin(o baseline.Origin) usualNote {
	note := noteOfNetwork(o.Network)
	note.IsNewClient = o.IsNewClient
	note.IsMachine = o.IsMachine && (note.IsNewNetwork || note.IsNewClient)
	note.IsDormant = o.IsDormant
	note.Session = o.Session
	return note
}

// unprovenNote is on most requests of an instance's first days, so it is packed only once.
var unprovenNote, _ = record.Pack(noteOfNetwork(activity.UnprovenNetwork))

// setUsual gives a row its note, unless that is empty.
func (r *row) setUsual(note usualNote) {
	switch note {
	case usualNote{}:
	case noteOfNetwork(activity.UnprovenNetwork): // No rule reports that, so it does not count as noted.
		r.Payload = record.With(r.Payload, activity.UsualKey, unprovenNote)
	default:
		r.set(activity.UsualKey, note)
	}
}

// verdictNote is the _verdict of an event: what a built-in rule says of a record, now that its answers have come.
type verdictNote struct {
	Feed     string `json:"feed"`
	Rule     string `json:"rule"`
	Priority int    `json:"priority"`
	Title    string `json:"title"`
	// Group and Member are the keys of its suppression.
	// Where the first rule reports once an hour, they are that rule's.
	Group  string `json:"group"`
	Member string `json:"member"`
}

// versionNote is the _version of an event.
type versionNote struct {
	Table string `json:"table,omitempty"`
	Name  string `json:"name,omitempty"`
	// Undone is what the rules say of a version that this one has replaced within minutes.
	Undone *concern `json:"undone,omitzero"`
}
