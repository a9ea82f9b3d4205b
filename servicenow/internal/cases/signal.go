// Package cases takes signals, and gives the cases that they make. It does no I/O.
//
// The cases are a function of the signals, whatever their order. So the adapter, which meets feeds minutes apart,
// finds the same ones as hunt does, and a row that is sent again after a kill changes nothing.
// Times are Unix seconds on the instance's clock. docs/cases.md and docs/maintainers/design.md explain the joining.
package cases

import (
	"cmp"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Lengths of time.
const (
	Minute = 60
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// Signal is a rule's finding on one row, or on like rows that come close together. It is stored as JSON.
type Signal struct {
	// ID follows from what was found, so that it is the same wherever and however often that is judged.
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Priority int    `json:"priority"`
	Title    string `json:"title"`
	Link     string `json:"link,omitempty"`
	// Time is that of its first row, and Last that of its last.
	Time   int64  `json:"time"`
	Last   int64  `json:"last"`
	Timing Timing `json:"timing,omitzero"`
	// RowHash is that of its first row's id. Of the rows of one second, the one with the least hash is the first.
	RowHash uint32 `json:"row"`
	// Judged is when it was last added to. It is kept for some time after that.
	Judged int64 `json:"judged"`

	Kind rules.Kind `json:"kind,omitempty"`
	// IsRoutine means that it is its actor's daily work, which counts only from a new network.
	IsRoutine bool `json:"routine,omitzero"`
	// RunsCode means that it could plant a row.
	RunsCode bool `json:"runs_code,omitzero"`

	// Actor is empty if the row does not tell. It is guest for whoever has not signed in.
	Actor string `json:"actor,omitempty"`
	// Account is the one that it hands over.
	Account  string         `json:"account,omitempty"`
	Handover rules.Handover `json:"handover,omitempty"`
	// Table and Record are those of the row that was changed, or else of its own row.
	Table  string `json:"table,omitempty"`
	Record string `json:"record,omitempty"`
	// From and To are the times of the rows that it tells of, if those have gone from a log.
	From int64 `json:"from,omitzero"`
	To   int64 `json:"to,omitzero"`

	// Place is that of its request. If that is another row, Fit says how well the two agree.
	Place Place `json:"place,omitzero"`
	Fit   *Fit  `json:"fit,omitzero"`

	// Series is the same for all signals that their rule's limit makes one finding of.
	Series Tie   `json:"series,omitzero"`
	Ties   []Tie `json:"ties,omitempty"`
}

// Timing says what a signal's time is.
type Timing int

// The timings. The numbers are a part of the state format.
const (
	// Done is the time of the act.
	Done Timing = iota
	// Made is the second in a planted row's id.
	Made
	// Found is when the adapter has noticed it, which may be hours after the act.
	Found
)

// Place is where a request came from.
type Place struct {
	Address  string            `json:"address"`
	Standing activity.Standing `json:"standing,omitempty"`
	Session  string            `json:"session,omitempty"`
	// Client is empty for a browser that is usual for the account, which the owner takes abroad too.
	Client string `json:"client,omitempty"`
}

func (p Place) isKnown() bool { return p.Address != "" }
func (p Place) isNew() bool   { return p.Standing == activity.NewNetwork }
func (p Place) isUsual() bool { return p.isKnown() && p.Standing == activity.UsualNetwork }

// foothold returns what an intruder would have to himself there: a new network, or without history an address.
// It is empty for a usual place, and for one that is not known.
func (p Place) foothold() string {
	switch p.Standing {
	case activity.NewNetwork:
		return activity.NetworkOf(p.Address)
	case activity.UnprovenNetwork:
		return p.Address
	}
	return ""
}

// Tie joins a signal to the last one before it that has the same key, if that is no more than Within seconds earlier.
type Tie struct {
	Key    string `json:"key"`
	Within int64  `json:"within"`
	// IsByPlace keeps signals apart that come from different footholds.
	IsByPlace bool `json:"by_place,omitzero"`
	// IsOfOnsets passes over a signal that only goes on with its series. So a feed that has been failing
	// for weeks does not draw the next outage into its case.
	IsOfOnsets bool `json:"of_onsets,omitzero"`
}

// IsStrong reports whether it opens a case by itself.
func (s *Signal) IsStrong() bool { return s.Priority >= rules.AlertPriority }

// weight is what a weak signal adds to the doubt about a foothold.
func (s *Signal) weight() int {
	if s.Kind == "" {
		return 0
	}
	return s.Priority - 1
}

// isFaint reports whether it says no more than that an account has come from a new network, as many do each day.
func (s *Signal) isFaint() bool { return s.Kind == rules.Origin && s.weight() <= faintWeight }

// isDailyWork reports whether it can mean nothing to any case.
func (s *Signal) isDailyWork() bool { return s.IsRoutine && !s.IsStrong() && !s.Place.isNew() }

func (s *Signal) isByAccount() bool { return catalog.IsAccount(s.Actor) }

// distanceTo is the seconds between a time and the nearest of the signal's.
func (s *Signal) distanceTo(at int64) int64 { return max(0, s.Time-at, at-s.Last) }

func earlierFirst(a, b *Signal) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(b.Priority, a.Priority), strings.Compare(a.ID, b.ID))
}

// AccountKey is the same for all ways in which rows write one account's name.
func AccountKey(name string) string { return strings.ToLower(username.Cut(name)) }
