// Package inspect takes a description of an adapter, and gives what can be found
// out about it by reading: the preflight of a start, a swap or check, and the
// commands verify, volume and setup. It never moves a position.
package inspect

import (
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// Adapter is a valid config, with its defaults filled in.
type Adapter struct {
	Name              string
	Instance          string // its root URL
	Auth              string
	HasProvider       bool   // its tokens come from some other provider than the instance
	Username          string // empty if the way of signing in has none
	Preset            string
	Feeds             []Feed // those that are enabled
	Earliest          when.Moment
	HasEnd            bool              // once or latest is set
	Limits            tableapi.Limits   // of the budget
	StateDir          string            // empty if there is none, or the run does not use it
	IsPreview         bool              // it writes to standard output, and has a state file of its own
	IsDefaultStateDir bool              // the config names none
	AllDomains        bool              // for _context and the audit settings
	Cloud             *usp.Options      // nil unless the events go to LimaCharlie
	Advice            []adapter.Finding // what is allowed in the config, but probably not meant

	// Client and Source are nil for a command that makes no request.
	Client *tableapi.Client
	Source *reader.Source
}

// Kind is how a feed collects.
type Kind int

// The kinds of feed.
const (
	Tail     Kind = iota // follows a time column
	Snapshot             // ships the whole table on each run
	Watch                // ships what differs from the rows that it remembers
)

// Feed is one feed of an Adapter.
type Feed struct {
	reader.Spec
	Kind     Kind
	Key      state.Key
	Identity string // the Filter of its saved position and receipts
	// Extra is its extra_query, which is a part of its Filter.
	Extra query.Filter
	// Transforms lack their Directory; HasContext says whether there would be one.
	Transforms transform.Stage
	HasContext bool

	IsPreset        bool // the preset asks for its table, which the instance may lack
	HasPresetFields bool // and the user has not chosen its columns

	Schedule        when.Schedule // of the polls of a quiet feed
	BusySchedule    when.Schedule // and of one that finds rows
	RecheckWindow   time.Duration // 0 if it is not rechecked
	RecheckInterval time.Duration
	CompareInterval time.Duration // of a watch

	// For a swap: the running adapter has the same feed, or one of its name that is failing.
	IsUnchanged, WasFailing bool
}

// keyColumns are those by which a feed keeps its place.
func (f Feed) keyColumns() []string {
	if f.TimeField == "" {
		return []string{f.IDField}
	}
	return []string{f.IDField, f.TimeField}
}
