package respond

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// A drawing has no more than a reader can take in. The lists and the steps have all.
const (
	maxNodes  = 8 // in each column
	maxArrows = 20
	maxLanes  = 10
)

// scriptTakes is how long after a script has run it is taken to explain what names nobody.
const scriptTakes = 2 * time.Minute

// anchorOf takes a place among the steps that are shown.
func anchorOf(place int) string { return "step-" + strconv.Itoa(place+1) }

// sketch is a drawing while it is being made.
type sketch struct {
	report.Drawing
	// steps are how many each arrow from an address stands for.
	steps      map[int]int
	isCutShort bool
}

// drawing has the addresses on the left and the accounts on the right. It leaves out the steps that are in doubt.
func (r *Response) drawing() (_ report.Drawing, isCutShort bool) {
	k := sketch{Drawing: report.Drawing{LeftTitle: "Addresses", RightTitle: "Accounts"}, steps: map[int]int{}}
	var script *timeline.Step // the last that has run
	for i := range r.shown {
		s := &r.shown[i]
		if s.Doubt != "" || s.IsFinding() {
			continue
		}
		if s.RunsCode {
			script = s
		}
		if s.Address != "" {
			k.addUse(r.addressNode(s.Address), r.accountNode(actorOf(s)), s, i)
		}
		if s.Handover() == "" {
			continue
		}
		giver, arrow := actorOf(s), report.Arrow{IsOnRight: true, Text: stamp(s.Time) + ": " + headlineOf(s, false), Anchor: anchorOf(i)}
		if s.Actor == "" && script != nil && s.Time.Sub(cmp.Or(script.Until, script.Time)) <= scriptTakes {
			giver = actorOf(script)
			arrow.Text += ", just as " + headlineOf(script, false)
		}
		if from, to := r.accountNode(giver), r.accountNode(s.Target); from != to {
			k.addArrow(&k.Right, from, to, arrow)
		}
	}
	for i, n := range k.steps {
		if n > 1 {
			k.Arrows[i].Text += fmt.Sprintf(", the first of %s from there", report.Count(n, "step"))
		}
	}
	return k.Drawing, k.isCutShort
}

// actorOf takes whoever has failed to log in for a guest.
func actorOf(s *timeline.Step) string {
	if s.Verb.IsFailure() {
		return catalog.Guest
	}
	return cmp.Or(s.Actor, "someone")
}

func (r *Response) addressNode(address string) report.Node {
	if r.Trail.IsFoothold(address) {
		return report.Node{Tone: report.Bad, Title: address, Note: "unfamiliar"}
	}
	return report.Node{Tone: report.Neutral, Title: address, Note: "in ordinary use"}
}

func (r *Response) accountNode(name string) report.Node {
	a := r.holdings.byKey[cases.AccountKey(name)]
	switch {
	case name == catalog.Guest:
		return report.Node{Tone: report.Neutral, Title: name, Note: "not signed in"}
	case a == nil:
		return report.Node{Tone: report.Neutral, Title: name, Note: "no account is named"}
	case r.isColleagues(a):
		return report.Node{Tone: report.Neutral, Title: a.name, Note: "may have been tricked"}
	case len(a.handovers) == 0:
		return report.Node{Tone: report.Bad, Title: a.name, Note: "used"}
	case a.hasActed:
		return report.Node{Tone: report.Bad, Title: a.name, Note: handoverWords(&a.handovers[0]) + ", used"}
	}
	return report.Node{Tone: report.Caution, Title: a.name, Note: handoverWords(&a.handovers[0])}
}

func (k *sketch) addUse(address, account report.Node, s *timeline.Step, place int) {
	text := stamp(s.Time) + ": " + headlineOf(s, false) + ", from " + s.Address
	if i := k.addArrow(&k.Left, address, account, report.Arrow{Text: text, Anchor: anchorOf(place)}); i >= 0 {
		k.steps[i] += s.Count
	}
}

// addArrow returns the place of the one between two nodes, or -1 if there is no room for it.
func (k *sketch) addArrow(column *[]report.Node, from, to report.Node, arrow report.Arrow) int {
	hasRoom := func(nodes []report.Node, node report.Node) bool {
		return len(nodes) < maxNodes || slices.Contains(nodes, node)
	}
	isSame := func(other report.Arrow) bool {
		return other.IsOnRight == arrow.IsOnRight && (*column)[other.From] == from && k.Right[other.To] == to
	}
	if i := slices.IndexFunc(k.Arrows, isSame); i >= 0 {
		return i
	}
	if !hasRoom(*column, from) || !hasRoom(k.Right, to) || len(k.Arrows) == maxArrows {
		k.isCutShort = true
		return -1
	}
	arrow.From = placeOf(column, from)
	arrow.To = placeOf(&k.Right, to)
	k.Arrows = append(k.Arrows, arrow)
	return len(k.Arrows) - 1
}

// placeOf adds an item to a list that lacks it.
func placeOf[T comparable](list *[]T, item T) int {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return slices.Index(*list, item)
}

// axis has a lane for each actor.
func (r *Response) axis() report.Axis {
	axis := report.Axis{Legend: []report.Cell{
		{Tone: report.Bad, Detail: "alert"},
		{Tone: report.Caution, Detail: "change, script or command"},
		{Tone: report.Neutral, Detail: "any other step"},
	}}
	for i := range r.shown {
		s := &r.shown[i]
		lane := actorOf(s)
		if len(axis.Lanes) >= maxLanes && !slices.Contains(axis.Lanes, lane) {
			lane = "all others"
		}
		mark := report.Mark{Lane: placeOf(&axis.Lanes, lane), Time: s.Time, Tone: toneOf(s), Text: headlineOf(s, false), Anchor: anchorOf(i)}
		axis.Marks = append(axis.Marks, mark)
	}
	return axis
}
