package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	// longestUnlogged is how far an impersonation is taken to reach, where its start or its end was not logged.
	longestUnlogged = 8 * time.Hour
	// LongestImpersonation is the most by which an end may follow its start.
	LongestImpersonation = 24 * time.Hour
	// maxOpen is how many impersonations by one account, or of one, wait for their ends.
	// Automated tests start thousands.
	maxOpen = 100
)

// edgeKind is in the order in which the edges of one second are taken.
type edgeKind int

const (
	startEdge edgeKind = iota
	endEdge
	logoutEdge
)

// edge is the start or the end of an impersonation, or a logout, which has no target.
type edge struct {
	kind                    edgeKind
	at                      time.Time
	instance, actor, target string
}

// namesAnother is false of the end that some releases log under the impersonator's own name.
func (e edge) namesAnother() bool { return e.target != "" && !strings.EqualFold(e.target, e.actor) }

// impersonation includes both of its seconds.
type impersonation struct {
	instance string
	// by has impersonated of.
	by, of string
	// impersonator is the account of by, once it has begun.
	impersonator account
	from, to     time.Time
	// doubt says why the steps under it may be the real user's.
	doubt string
}

// addDoubt keeps the first that there is.
func (i *impersonation) addDoubt(doubt string) { i.doubt = cmp.Or(i.doubt, doubt) }

// pair returns the impersonations that some edges tell of, in the order of their starts.
func pair(edges []edge) (all []*impersonation) {
	byActor := func(a, b edge) int {
		byName := cmp.Compare(strings.ToLower(a.actor), strings.ToLower(b.actor))
		return cmp.Or(cmp.Compare(a.instance, b.instance), byName)
	}
	slices.SortStableFunc(edges, byActor)
	for len(edges) > 0 {
		ofOneActor := 1
		for ofOneActor < len(edges) && byActor(edges[0], edges[ofOneActor]) == 0 {
			ofOneActor++
		}
		all = append(all, pairOwn(edges[:ofOneActor])...)
		edges = edges[ofOneActor:]
	}

	slices.SortStableFunc(all, func(a, b *impersonation) int {
		return cmp.Or(a.from.Compare(b.from), cmp.Compare(a.by, b.by), cmp.Compare(a.of, b.of))
	})
	return all
}

// pairOwn takes the edges of one account, which may have several sessions.
func pairOwn(edges []edge) (all []*impersonation) {
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.kind, b.kind)) })

	var open []*impersonation
	var previous time.Time
	for n, e := range edges {
		open = slices.DeleteFunc(open, func(i *impersonation) bool { return e.at.Sub(i.from) > LongestImpersonation })
		open = open[max(0, len(open)-maxOpen):]

		switch {
		case e.kind == startEdge && e.namesAnother():
			begun := withoutEnd(e, edges[n+1:])
			all = append(all, begun)
			open = append(open, begun)
		case e.kind == endEdge:
			if ended := endedBy(e, open); ended >= 0 {
				open[ended].to = e.at
				open[ended].doubt = ""
				open = slices.Delete(open, ended, ended+1)
			} else if e.namesAnother() && !previous.Equal(e.at) {
				all = append(all, withoutStart(e, previous))
			}
		}
		previous = e.at
	}
	return all
}

// endedBy returns the place of the latest impersonation that an end fits, or -1.
// One that began in the end's own second is taken only if there is no other.
func endedBy(end edge, open []*impersonation) int {
	place := -1
	for n, i := range open {
		fits := !end.namesAnother() || strings.EqualFold(i.of, end.target)
		if fits && (place < 0 || i.from.Before(end.at)) {
			place = n
		}
	}
	return place
}

// withoutEnd is what a start stands for until its end is found. It lasts up to the account's next start or logout.
func withoutEnd(start edge, later []edge) *impersonation {
	i := &impersonation{
		instance: start.instance,
		by:       start.actor,
		of:       start.target,
		from:     start.at,
		to:       start.at.Add(longestUnlogged),
		doubt:    "no end of the impersonation was logged",
	}
	for _, e := range later {
		if e.at.After(i.to) {
			break
		}
		if e.kind != endEdge {
			i.to = e.at
			i.doubt = ""
			break
		}
	}
	return i
}

// withoutStart is what an end stands for that has no start. It reaches back to the account's edge before.
func withoutStart(end edge, previous time.Time) *impersonation {
	from := end.at.Add(-longestUnlogged)
	if previous.After(from) {
		from = previous
	}
	return &impersonation{
		instance: end.instance,
		by:       end.actor,
		of:       end.target,
		from:     from,
		to:       end.at,
		doubt:    "no start of the impersonation was logged",
	}
}
