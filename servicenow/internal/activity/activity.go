// Package activity reads a row once, and says who did what to what, and from where.
//
// Read does so in Go, for _context, enrichment and timelines. PlacesOf says where the same parts
// lie in a shipped event, for the rules and exceptions that LimaCharlie runs. Both follow the catalog.
package activity

import "cmp"

// Activity is what one row tells. A part that the row does not tell is empty.
// Its texts may point into the row.
type Activity struct {
	// Verb is empty for a row that is nobody's doing, or that only echoes another table's.
	Verb Verb
	// IsRepeat means that an earlier event has told the same, as it has of a late verdict.
	IsRepeat bool

	// Actor is whoever really acted.
	Actor Party
	// Credited is the name under which the row was written, if it gives the actor only as an id.
	Credited string
	// IsTracked means that the platform has recorded the actor apart from any impersonation.
	IsTracked bool
	// Impersonated is the account under whose name the actor worked, if that is known to be another's.
	Impersonated string

	// Target is the account, group, role or named thing that it was done to.
	Target Party
	// Role and Group are those that were given, taken or used.
	Role, Group Party
	// Table and RecordID are of what was read or changed.
	Table, RecordID string
	// Columns are those that were changed.
	Columns []string
	// Subject is the rest of what was done: the path of a request, a command, or a kind of release.
	Subject string
	// Danger says what harm the code that was saved could do.
	Danger string

	// Address, Session and Client are those of the request itself, never those of an earlier login.
	Address, Session, Client string
	// Bytes is the size of what was read.
	Bytes int64
	// Link is the address of the row's form.
	Link string
}

// Party is an account, a group, a role or a named thing.
type Party struct {
	Name string
	// ID and Table are set if the row refers to it without naming it.
	ID, Table string
}

// IsZero reports whether there is no such party.
func (p Party) IsZero() bool { return p.Name == "" && p.ID == "" }

// String returns its name, or else its id.
func (p Party) String() string { return cmp.Or(p.Name, p.ID) }

// Verb is what was done. Rules name it by this text.
type Verb string

// The verbs of a session.
const (
	LogIn             Verb = "log in"
	FailLogin         Verb = "fail to log in"
	SignOn            Verb = "sign on" // by single sign-on
	FailSignOn        Verb = "fail to sign on"
	LogOut            Verb = "log out"
	Elevate           Verb = "elevate"
	EndElevation      Verb = "end an elevation"
	Impersonate       Verb = "impersonate"
	StopImpersonating Verb = "stop impersonating"
)

// The verbs of reading, and of other requests.
const (
	ReadRecord     Verb = "read a record"
	ReadAttachment Verb = "read an attachment"
	List           Verb = "list"
	Export         Verb = "export"
	CallTableAPI   Verb = "call the Table API"
	CallWebService Verb = "call a web service"
	SubmitForm     Verb = "submit a form"
	OpenScripts    Verb = "open background scripts" // which looks the same as running one
	Request        Verb = "request"                 // anything else
)

// The verbs of changing and running.
const (
	Add    Verb = "add"
	Change Verb = "change"
	Remove Verb = "remove"
	// Save is for a row that does not tell whether it is new.
	Save Verb = "save"
	// ChangeColumn and Delete are what an audit log tells of a row of another table.
	ChangeColumn Verb = "change a column"
	Delete       Verb = "delete"
	Grant        Verb = "grant"
	Revoke       Verb = "revoke"
	ApplyRelease Verb = "apply a release"
	RunScript    Verb = "run a script"
	RunCommand   Verb = "run a command"
)

// IsFailure reports whether the actor is only a name that someone has typed.
func (v Verb) IsFailure() bool { return v == FailLogin || v == FailSignOn }

// IsSignIn reports whether it is a try at signing in, whatever came of it.
func (v Verb) IsSignIn() bool { return v == LogIn || v == SignOn || v.IsFailure() }
