package transform

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func TestAFaultInMaskingWithholdsTheValuesOfItsRowAlone(t *testing.T) {
	redactor := redactorOf(t, Rule{Field: "pin", IfField: "note", IfPattern: "."})
	redactor.tests[0].pattern = nil // So it panics on a row that has a note.
	stage := &Stage{Masking: Masking{Redactor: redactor}}
	const withNote, withheld = `{"sys_id":"1","note":"a","_link":"b"}`, `{"sys_id":"1","note":"[redacted]"}`

	events := eventsOf(t, `{"sys_id":"0","name":"a"}`, withNote)
	release, failures := stage.Apply(t.Context(), events)
	defer release()
	expect.Equal(t, "the first", asJSON(t, events[0].Payload), `{"sys_id":"0","name":"a"}`)
	expect.Equal(t, "the second", asJSON(t, events[1].Payload), withheld)
	expect.Equal(t, "failures", len(failures), 1)
	expect.Equal(t, "it is the second's masking", failures[0].Event == 1 && failures[0].IsOfMasking, true)

	forWatch := stage.Mask(eventsOf(t, withNote)[0].Payload, Earlier{})
	expect.Equal(t, "for a watch", asJSON(t, forWatch.Row), withheld)
	expect.Equal(t, "it says so", forWatch.Err != nil, true)
}

func TestAFaultInALookupLeavesOnlyTheContextOut(t *testing.T) {
	inOffice(t, func(o *office) {
		o.directory.names[catalog.Users] = nil
		stage := &Stage{Table: "sys_user_has_role", Directory: o.directory, Masking: Masking{Credentials: NewCredentials("", nil)}}
		events := eventsOf(o, `{"password":"a","user":"u1"}`)
		release, failures := stage.Apply(o.Context(), events)
		defer release()
		expect.Equal(o, "the record", asJSON(o, events[0].Payload), `{"password":"[redacted]","user":"u1","_context":{}}`)
		expect.Equal(o, "it is a failure of enrichment", len(failures) == 1 && !failures[0].IsOfMasking, true)
	})
}

func TestAWithheldRowKeepsTheColumnsByWhichItsFeedKeepsItsPlace(t *testing.T) {
	row := Masking{KeyColumns: []string{"at"}}.withhold(packed(t, values{"": "a", "at": "b", "note": "c"}))
	expect.Equal(t, "the record", asJSON(t, row), `{"at":"b","note":"[redacted]"}`)
}

func TestTheErrorOfAPanicQuotesOnlyTheRuntime(t *testing.T) {
	var none []int
	expect.Text(t, "of the runtime", Guard(func() { _ = none[len(none)] }).Error(), "index out of range")
	expect.Text(t, "of any other", Guard(func() { panic("hunter2") }).Error(), "a panic with a string$")
}
