// Package timeline takes events in any order, and gives what one actor did, in order of time and in plain words.
package timeline

import (
	"strings"
	"time"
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
)

// Step is something that was done, or a run of like things. It never holds a value of a record.
type Step struct {
	Time     time.Time `json:"time"`
	Until    time.Time `json:"until,omitzero"` // of the last in a run
	Instance string    `json:"instance,omitempty"`
	Kind     string    `json:"kind"`
	Actor    string    `json:"actor,omitempty"`
	ActorID  string    `json:"actor_id,omitempty"` // of whoever really acted, where the row has no name for them
	As       string    `json:"as,omitempty"`       // whom the actor was impersonating
	What     string    `json:"what"`
	Count    int       `json:"count"`
	// Doubt says why it may be someone else's.
	Doubt string `json:"uncertain,omitempty"`

	Table    string   `json:"table,omitempty"`
	Target   string   `json:"target,omitempty"`
	Records  []string `json:"records,omitempty"` // their ids
	Address  string   `json:"address,omitempty"`
	Client   string   `json:"client,omitempty"`
	Bytes    int64    `json:"bytes,omitzero"`
	Priority int      `json:"priority,omitzero"`
	Link     string   `json:"link,omitempty"`

	isEnd bool // of an impersonation, or of a login
	// isCertain means that the row itself says who really acted, so no impersonation can change that.
	isCertain bool
}

// Size returns about how many bytes it takes.
func (s Step) Size() int {
	const ofFields, ofARecord = 300, 64
	size := ofFields + ofARecord*len(s.Records)
	for _, text := range s.texts() {
		size += len(*text)
	}
	return size
}

func (s Step) isReading() bool { return s.Kind == Read || s.Kind == Export }

// isChange is true of a script that was saved, and false of one that was only run.
func (s Step) isChange() bool {
	isSavedScript := s.Kind == Script && s.Target != ""
	return s.Kind == Change || s.Kind == Grant || isSavedScript
}

// isFailedLogin reports whether its actor is only a name that someone has typed.
func (s Step) isFailedLogin() bool { return s.Kind == Login && strings.HasPrefix(s.What, "failed") }

// ids takes a column that holds one, or none.
func ids(id string) []string {
	const longest = 1000
	return strings.Fields(id[:min(len(id), longest)])
}
