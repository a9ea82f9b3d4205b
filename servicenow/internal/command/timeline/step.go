// Package timeline takes events in any order, and gives what was done, in order of time and in plain words.
//
// Each event becomes a step. The steps are sorted, and then pass some stages: they get their names, those of one act
// become one, they are placed at their requests, and are credited to whoever really took them. Only then are they selected.
package timeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// The kinds of step.
const (
	Login         = "login"
	Elevation     = "elevation"
	Impersonation = "impersonation"
	Read          = "read"
	Export        = "export"
	Request       = "request"
	Change        = "change"
	Grant         = "grant"
	Script        = "script"
	Command       = "command"
	Alert         = "alert"
	// Signal is a finding too weak for an alert. Only a case's timeline has them.
	Signal = "signal"
)

// Step is something that was done, or a run of like things. Its JSON has no value of a record, other than names.
type Step struct {
	Time     time.Time `json:"time"`
	Until    time.Time `json:"until,omitzero"` // of the last in a run
	Instance string    `json:"instance,omitempty"`
	Kind     string    `json:"kind"`
	Actor    string    `json:"actor,omitempty"`
	ActorID  string    `json:"actor_id,omitempty"` // of whoever really acted, where no event has a name for them
	As       string    `json:"as,omitempty"`       // whom the actor was impersonating
	What     string    `json:"what"`
	Count    int       `json:"count"`
	// Doubt says why it may be someone else's.
	Doubt string `json:"uncertain,omitempty"`

	Table   string   `json:"table,omitempty"`
	Target  string   `json:"target,omitempty"`
	Records []string `json:"records,omitempty"` // their ids
	Address string   `json:"address,omitempty"`
	// IsAddressLikely means that the address is only that of the account's nearest request.
	IsAddressLikely bool   `json:"address_uncertain,omitzero"`
	Session         string `json:"session,omitempty"` // the end of its id
	Client          string `json:"client,omitempty"`
	Bytes           int64  `json:"bytes,omitzero"`
	Priority        int    `json:"priority,omitzero"`
	Link            string `json:"link,omitempty"`

	Deed    `json:"-"`
	passage `json:"-"`
}

// Deed is what a step's words are made of.
type Deed struct {
	Verb activity.Verb
	// TargetTable is set if the target is an account, a group or a role.
	TargetTable string
	Role, Group string
	// Brought are the roles that came or went with a grant.
	Brought []string
	// Subject is a path, a command, a kind of release, or the name of an API key.
	Subject string
	Danger  string
	Columns []Column
	// Reset is the way into an account that the adapter has found changed.
	Reset string
	// Sought is the kinds of secret that a request has searched for, in words.
	Sought string

	IsPlanted, IsInherited bool
	// RunsCode is true of a request that may have run some, and ReadsCredentials of code that asks for those.
	RunsCode, ReadsCredentials bool
}

// Column is one that was changed.
type Column struct {
	Name          string
	Before, After Value
}

// Value is that of a column. It is zero if no event has it, or it has been masked.
type Value struct {
	// Text may have been cut short.
	Text   string
	Digest int64
}

// IsKnown is true of an empty value too.
func (v Value) IsKnown() bool { return v.Digest != 0 }

// Is reports whether it is that of a switch, and is on or off as given.
func (v Value) Is(isOn bool) bool {
	return cmp.Or(switches[v.Text], v.Text) == strconv.FormatBool(isOn)
}

// passage is what only the stages need of a step.
type passage struct {
	// source is the type of its event.
	source string
	// touched is the table by which a change and its request find each other.
	touched  string
	standing activity.Standing
	findings []finding
	signals  []string

	isRequest bool
	// isQuery means that a request has surely read, and not saved.
	isQuery bool
	// isCertain means that the row itself says who really acted, so no impersonation can change that.
	isCertain bool
	// isUndated means that its time is when it was noticed.
	isUndated bool
	// isRepeat means that it only has further findings of another step.
	isRepeat bool

	// These are not encoded.
	isAbsorbed bool // by another step
	rival      cases.Place
}

// finding is what a rule has made of a step.
type finding struct {
	title, rule, signal, series string
	priority                    int64
	period                      time.Duration
}

// Size returns about how many bytes it takes.
func (s *Step) Size() int {
	const ofFields, ofARecord, ofAPart = 700, 64, 400
	size := ofFields + ofARecord*len(s.Records) + ofAPart*(len(s.Columns)+len(s.findings))
	for _, text := range s.texts() {
		size += len(*text)
	}
	return size + len(s.What)
}

// Record returns the id of the one that it is about, or "".
func (s *Step) Record() string {
	if len(s.Records) == 0 {
		return ""
	}
	return s.Records[0]
}

// IsFinding reports whether it is what a rule says of another step.
func (s *Step) IsFinding() bool { return s.Kind == Alert || s.Kind == Signal }

// IsReading reports whether it has fetched rows or files.
func (s *Step) IsReading() bool { return s.Kind == Read || s.Kind == Export }

// IsChange is true of a script that was saved, and false of one that was only run.
func (s *Step) IsChange() bool {
	return s.Kind == Change || s.Kind == Grant || (s.Kind == Script && s.Danger != "")
}

// IsRemoval reports whether its record has gone.
func (s *Step) IsRemoval() bool {
	return s.Verb == activity.Remove || s.Verb == activity.Delete || s.Verb == activity.Revoke
}

// IsByAccount is false of a guest's step, of the platform's, and of one that names nobody or only a typed name.
func (s *Step) IsByAccount() bool {
	return catalog.IsAccount(s.Actor) && !s.Verb.IsFailure()
}

// Handover returns how it gives someone the use of the account that is its target, or "".
func (s *Step) Handover() rules.Handover {
	switch {
	case s.IsFinding() || s.Target == "" || s.TargetTable != catalog.Users:
		return ""
	case s.Verb == activity.Impersonate:
		return rules.Impersonated
	case s.Verb == activity.Grant:
		return rules.Raised
	case s.Table == catalog.Users && (s.Verb == activity.Add || s.switches("active", true)):
		return rules.Created
	case s.Table == catalog.Users && s.switches("locked_out", false), s.Table == APIKeys && s.Verb == activity.Add:
		return rules.Reset
	case s.IsChange() && len(s.waysIn()) > 0:
		return rules.Reset
	}
	return ""
}

// APIKeys is the table of those. Each lets its holder in as some account.
const APIKeys = "api_key"

// switches reports whether it turns a column on or off, as given.
func (s *Step) switches(name string, isOn bool) bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Name == name && c.Before.Is(!isOn) && c.After.Is(isOn) })
}

// signedBy returns the name under which it was logged.
func (s *Step) signedBy() string { return cmp.Or(s.As, s.Actor) }

// isEnd is true at that of an impersonation, or of a login.
func (s *Step) isEnd() bool { return s.Verb == activity.LogOut || s.Verb == activity.StopImpersonating }

func (s *Step) place() cases.Place {
	return cases.Place{Address: s.Address, Standing: s.standing, Session: s.Session}
}

// ids takes a column that holds one, or none.
func ids(id string) []string {
	const longest = 1000
	return strings.Fields(id[:min(len(id), longest)])
}
