package activity

import (
	"strconv"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// The keys under which the adapter adds to a record. No column begins with an underscore.
const (
	AccessKey = "_access"
	// AccountKey is true of a failed login whose odd name is known to be an account's.
	AccountKey     = "_account"
	ACLKey         = "_acl"
	ChangeKey      = "_change"
	CollectorKey   = "_collector"
	ContextKey     = "_context"
	DestinationKey = "_destination"
	InstanceKey    = "_instance"
	LinkKey        = "_link"
	ProbeKey       = "_probe"
	RequestKey     = "_request"
	ResetKey       = "_reset"
	ScriptKey      = "_script"
	SecretsKey     = "_secrets"
	UsualKey       = "_usual"
	VersionKey     = "_version"
	// VerdictKey is only on a catalog.VerdictEvent.
	VerdictKey = "_verdict"
)

// Keys are all that a feed's record can have.
var Keys = []string{
	AccessKey, AccountKey, ACLKey, ChangeKey, CollectorKey, ContextKey, DestinationKey, InstanceKey,
	LinkKey, ProbeKey, RequestKey, ResetKey, ScriptKey, SecretsKey, UsualKey, VersionKey,
}

// The paths of the notes that are read of most rows. One that is written out in a call of a Row costs an allocation.
var (
	changeKindPath      = []string{ChangeKey, "kind"}
	backdatedPath       = []string{ChangeKey, "backdated"}
	madePath            = []string{ChangeKey, "made"}
	newNetworkPath      = []string{UsualKey, "new_network"}
	unprovenNetworkPath = []string{UsualKey, "unproven_network"}
	actorPath           = []string{ContextKey, string(Actor)}
	targetPath          = []string{ContextKey, string(Target)}
	rolePath            = []string{ContextKey, string(Role)}
	groupPath           = []string{ContextKey, string(Group)}
	impersonatedPath    = []string{ContextKey, "impersonated"}
)

// Row is a record in any encoding.
type Row interface {
	// Column returns a column's raw text, or "".
	Column(name string) string
	// Note returns the text or the boolean at a path beneath one of the Keys, or "".
	Note(path ...string) string
	// NoteKeys returns the keys of the object at such a path.
	NoteKeys(path ...string) []string
}

// Parsed is a Row in JSON.
type Parsed struct{ detect.Object }

// Column also takes one that has a display value beside its raw one.
func (p Parsed) Column(name string) string {
	text, parts := p.Member(name)
	switch {
	case parts.IsZero():
		return text
	case parts.Has("value"):
		return parts.Text("value")
	}
	return parts.Text("display_value")
}

// Note implements Row.
func (p Parsed) Note(path ...string) string { return p.Text(path...) }

// NoteKeys implements Row.
func (p Parsed) NoteKeys(path ...string) []string {
	object := p.Object
	for _, key := range path {
		object = object.Object(key)
	}
	return object.Names()
}

// Packed is a Row in MessagePack.
type Packed []byte

// Value returns the MessagePack at a path of keys, or nil.
func (p Packed) Value(path ...string) []byte {
	value := []byte(p)
	for _, key := range path {
		value = record.Find(value, key)
	}
	return value
}

// Column implements Row.
func (p Packed) Column(name string) string { return string(record.Text(p.Value(name))) }

// Note implements Row.
func (p Packed) Note(path ...string) string {
	value := p.Value(path...)
	if msgp.NextType(value) == msgp.BoolType {
		isTrue, _, _ := msgp.ReadBoolBytes(value)
		return strconv.FormatBool(isTrue)
	}
	return string(record.Text(value))
}

// NoteKeys implements Row.
func (p Packed) NoteKeys(path ...string) (keys []string) {
	for key := range record.Columns(p.Value(path...)) {
		keys = append(keys, string(key))
	}
	return keys
}

// ChangeKind is what a watch has found of a row. It is empty for an event that is no watch's.
type ChangeKind string

// The kinds.
const (
	Added   ChangeKind = "added"
	Changed ChangeKind = "changed"
	Removed ChangeKind = "removed"
)

// ChangeKindOf returns that of a row.
func ChangeKindOf(row Row) ChangeKind { return ChangeKind(row.Note(changeKindPath...)) }

// IsBackdated reports whether a watch has found that a row's own dates cannot be true.
func IsBackdated(row Row) bool { return row.Note(backdatedPath...) == "true" }

// MadeAt returns the time in the id of a row that was planted, and the zero time for any other.
func MadeAt(row Row) (made time.Time) {
	if text := row.Note(madePath...); text != "" {
		made, _ = time.Parse(time.RFC3339, text)
	}
	return made
}
