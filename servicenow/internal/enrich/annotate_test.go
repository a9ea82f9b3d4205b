package enrich

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestARowThatPanicsKeepsItsRecordAndBlindsNoOther(t *testing.T) {
	e := offline(t, nil)
	e.habits = nil // So any login panics, and under the lock.
	impersonation := rowOf(t, "login_events", noon, map[string]any{"name": "impersonation.start"})
	login := rowOf(t, "login_events", noon, map[string]any{"name": "login", "parm1": "jo"})
	failures := guarded([]*row{impersonation, login}, func(rows []*row) {
		for _, r := range rows {
			r.set(linkKey, "added")
		}
		e.noteLogins(t.Context(), rows)
	})

	expect.Equal(t, "failures", len(failures), 1)
	expect.Equal(t, "the event that failed", failures[0].Event, 1)
	expect.Equal(t, "its record", asJSON(login.Payload), `{"name":"login","parm1":"jo"}`)
	expect.Equal(t, "the other", asJSON(impersonation.Payload), `{"name":"impersonation.start","_link":"added"}`)
	expect.Equal(t, "the lock is free", e.mu.TryLock(), true)
}
