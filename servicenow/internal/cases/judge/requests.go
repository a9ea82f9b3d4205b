package judge

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// noteRequest keeps a request that may have made a change which is a signal, and any from a new network.
func (s *sighting) noteRequest(book *cases.Book) {
	if !s.isRequest() {
		return
	}
	table := activity.TableChanged(s.row)
	if table == "" && activity.StandingOf(s.row) != activity.NewNetwork {
		return
	}
	actor, place := s.actor(), s.place()
	if actor == "" || actor == catalog.Guest || place.Address == "" {
		return
	}
	at := s.event.Time.Unix()
	book.AddRequest(cases.Request{
		Account: kept(actor),
		Table:   kept(table),
		Place:   place,
		First:   at,
		Last:    at,
		Judged:  max(s.now, at),
	})
}
