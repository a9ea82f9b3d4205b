package judge

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// tableIfMayPlace reports whether a request may have made a change which is a signal, or comes from a new network.
// It returns the table of that change, if there is any.
func tableIfMayPlace(request activity.Row) (table string, mayPlace bool) {
	table = activity.TableChanged(request)
	return table, table != "" || activity.StandingOf(request) == activity.NewNetwork
}

// request returns one that may give a signal its place.
func (s *sighting) request() (none cases.Request, isKept bool) {
	if !s.isRequest() {
		return none, false
	}
	table, mayPlace := tableIfMayPlace(s.row)
	if !mayPlace {
		return none, false
	}
	actor, place := s.actor(), s.place()
	if actor == "" || actor == catalog.Guest || place.Address == "" {
		return none, false
	}
	at := s.event.Time.Unix()
	return cases.Request{
		Account: kept(actor),
		Table:   kept(table),
		Place:   place,
		First:   at,
		Last:    at,
		Judged:  max(s.now, at),
	}, true
}
