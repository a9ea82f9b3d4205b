// Package respond takes the steps of a timeline, and gives what a responder works from: their sum, the lists of what to
// contain, undo and rotate, and a case's story. It writes all that as text and as a page. It never writes to the instance.
package respond

import (
	"time"

	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// These bound the memory of a report. The lines of --json have no limit.
const (
	maxStepsShown = 20_000
	maxBytesShown = 32 << 20
)

// Subject is what a timeline is of.
type Subject struct {
	// Name is that of the accounts, addresses or records. It is empty for a case.
	Name string
	// IsPartial means that some events could not be read, or that only a part of a case was asked for.
	IsPartial bool
	// These are set only for a case.
	Case     *cases.Case
	Trail    *cases.Trail
	Instance string
}

// Response is what a timeline adds up to.
type Response struct {
	Subject
	known   *timeline.Known
	summary summary
	undoing undoing
	// These are filled only for a case.
	holdings holdings
	exposure exposure

	// shown are the first runs of steps, as many as a report holds.
	shown      []timeline.Step
	runs       int
	shownBytes int
}

// New returns one that has been told of no step yet.
func New(subject Subject, known *timeline.Known) *Response {
	r := &Response{Subject: subject, known: known, summary: newSummary(), undoing: newUndoing()}
	if subject.Case != nil {
		r.holdings = newHoldings()
		r.exposure = newExposure(known.SecretsByTable(subject.Instance))
	}
	return r
}

// Listener fills it. Each run of steps is also given to visit.
func (r *Response) Listener(visit func(timeline.Step) error) timeline.Listener {
	keepAndVisit := func(run timeline.Step) error {
		r.runs++
		r.shownBytes += run.Size()
		if r.runs <= maxStepsShown && r.shownBytes <= maxBytesShown {
			r.shown = append(r.shown, run)
		}
		return visit(run)
	}
	return timeline.Listener{Step: r.add, Run: keepAndVisit, OtherChange: r.addOther}
}

func (r *Response) add(s *timeline.Step) {
	r.summary.add(s)
	r.undoing.add(s)
	if r.Case != nil {
		r.holdings.add(s)
		r.exposure.add(s)
	}
}

func (r *Response) addOther(s *timeline.Step) {
	r.undoing.addOther(s)
	if r.Case != nil {
		r.holdings.addOther(s)
	}
}

// IsEmpty reports whether no step was selected.
func (r *Response) IsEmpty() bool { return r.runs == 0 }

// IsCutShort reports whether a report lacks some of the steps.
func (r *Response) IsCutShort() bool { return r.runs > len(r.shown) }

// Status is how an Item stands.
type Status string

// The statuses.
const (
	ToDo Status = "to do"
	// ToCheck is for what the events cannot settle.
	ToCheck Status = "check"
	Done    Status = "done"
)

// Item is one of a list.
type Item struct {
	Status Status    `json:"status"`
	What   string    `json:"what"`
	Time   time.Time `json:"time,omitzero"`
	Notes  []string  `json:"notes,omitempty"`
	// Earlier has the values to which columns go back.
	Earlier []EarlierValue `json:"earlier,omitempty"`
	Table   string         `json:"table,omitempty"`
	Record  string         `json:"record,omitempty"`
	Link    string         `json:"link,omitempty"`
}

// EarlierValue is one that a column had before.
type EarlierValue struct {
	Column string `json:"column"`
	Value  string `json:"value"`
}

// Outcome is a case's story and its lists. It is the last line of its timeline in JSON.
type Outcome struct {
	// Time is that of the last step.
	Time      time.Time `json:"time"`
	Instance  string    `json:"instance,omitempty"`
	Kind      string    `json:"kind"`
	Case      string    `json:"case"`
	Priority  int       `json:"priority"`
	What      string    `json:"what"`
	IsPartial bool      `json:"partial,omitzero"`
	Story     []string  `json:"story"`
	Triage    []string  `json:"triage"`
	Contain   []Item    `json:"contain"`
	Undo      []Item    `json:"undo"`
	Rotate    []Item    `json:"rotate"`
	Version   string    `json:"version"`
}

// Outcome is only for a case.
func (r *Response) Outcome() Outcome {
	return Outcome{
		Time:      r.summary.last,
		Instance:  r.Instance,
		Kind:      "case",
		Version:   version.String(),
		Case:      r.Case.ID,
		Priority:  r.Case.Priority(),
		What:      r.worst(),
		IsPartial: r.IsPartial,
		Story:     r.story(),
		Triage:    r.Case.Triage(),
		Contain:   r.containList(),
		Undo:      r.undoList(),
		Rotate:    r.rotateList(),
	}
}

// linkTo returns the address of a record's form, or without an id that of its table's list. A table's name may come
// from a URL that an intruder has typed.
func (r *Response) linkTo(instance, table, id string) string {
	root := r.known.Root(instance)
	switch {
	case root == "" || !activity.IsTableName(table):
		return ""
	case sysid.HasShape(id):
		return catalog.Link(root, table, id)
	}
	return root + "/" + table + "_list.do"
}

func stamp(at time.Time) string { return at.Format(time.DateTime) }
