package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

const (
	// longestUnlogged is how far an impersonation is taken to reach, where its start or its end was not logged.
	longestUnlogged = 8 * time.Hour
	// longestLogged is the most by which an end may follow its start.
	longestLogged = 24 * time.Hour
	// mostOpen is how many of one account's impersonations wait for their ends. Automated tests start thousands.
	mostOpen = 100
)

type account struct{ instance, name string }

// accountOf gives the same for a long name and for what sys_created_by keeps of it.
func accountOf(instance, name string) account {
	return account{instance: instance, name: strings.ToLower(username.Cut(name))}
}

// edge is the start or the end of an impersonation, or a logout, which has no target.
type edge struct {
	at                      time.Time
	instance, actor, target string
	isEnd, isLogout         bool
}

// impersonation includes both of its seconds.
type impersonation struct {
	instance, by, of string
	from, to         time.Time
	doubt            string // why steps under it may be the real user's
}

// pair returns the impersonations that some edges tell of, by their start.
func pair(edges []edge) (all []*impersonation) {
	byActor := func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.instance, b.instance), cmp.Compare(strings.ToLower(a.actor), strings.ToLower(b.actor)))
	}
	slices.SortStableFunc(edges, byActor)
	for len(edges) > 0 {
		own := 1
		for own < len(edges) && byActor(edges[0], edges[own]) == 0 {
			own++
		}
		all = append(all, pairOwn(edges[:own])...)
		edges = edges[own:]
	}
	slices.SortStableFunc(all, func(a, b *impersonation) int {
		return cmp.Or(a.from.Compare(b.from), cmp.Compare(a.by, b.by), cmp.Compare(a.of, b.of))
	})
	return all
}

// pairOwn takes the edges of one account, which may have several sessions.
func pairOwn(edges []edge) (all []*impersonation) {
	// Times are in whole seconds. Within one, starts come first, and each end takes the earliest start that it can.
	rank := map[bool]int{false: 0, true: 1}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Or(a.at.Compare(b.at), rank[a.isEnd]-rank[b.isEnd]) })
	var open []*impersonation
	var previous time.Time
	for at, e := range edges {
		open = slices.DeleteFunc(open, func(i *impersonation) bool { return e.at.Sub(i.from) > longestLogged })
		open = open[max(0, len(open)-mostOpen):]
		namesAnother := e.target != "" && !strings.EqualFold(e.target, e.actor)
		switch ended := endedBy(e, open, namesAnother); {
		case e.isLogout:
		case !e.isEnd && namesAnother:
			begun := unended(e, edges[at+1:])
			all, open = append(all, begun), append(open, begun)
		case e.isEnd && ended >= 0:
			open[ended].to, open[ended].doubt = e.at, ""
			open = slices.Delete(open, ended, ended+1)
		case e.isEnd && namesAnother && !previous.Equal(e.at):
			from := slices.MaxFunc([]time.Time{previous, e.at.Add(-longestUnlogged)}, time.Time.Compare)
			all = append(all, &impersonation{e.instance, e.actor, e.target, from, e.at, "no start of the impersonation was logged"})
		}
		previous = e.at
	}
	return all
}

// endedBy returns the place of the latest impersonation that an end fits, or -1. One that began in the same second comes last.
func endedBy(end edge, open []*impersonation, namesTarget bool) int {
	place := -1
	for at, i := range open {
		if fits := !namesTarget || strings.EqualFold(i.of, end.target); fits && (place < 0 || i.from.Before(end.at)) {
			place = at
		}
	}
	return place
}

// unended is what a start stands for until its end is found: it lasts up to the account's next start or logout.
func unended(start edge, later []edge) *impersonation {
	i := &impersonation{start.instance, start.actor, start.target, start.at, start.at.Add(longestUnlogged), "no end of the impersonation was logged"}
	next := slices.IndexFunc(later, func(e edge) bool { return !e.isEnd || e.isLogout || e.at.After(i.to) })
	if next >= 0 && !later[next].at.After(i.to) {
		i.to, i.doubt = later[next].at, ""
	}
	return i
}
