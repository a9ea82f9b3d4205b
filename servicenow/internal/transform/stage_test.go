package transform

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/usp"
)

// eventsOf makes records of JSON objects, dated now.
func eventsOf(tb testing.TB, objects ...string) (events []usp.Event) {
	tb.Helper()
	var set record.Set
	for _, object := range objects {
		set.Add([]byte(object), &record.Layout{})
	}
	for _, row := range set.Rows {
		events = append(events, usp.Event{Time: time.Now(), Payload: set.Record(row)})
	}
	return events
}

func asJSON(tb testing.TB, payload []byte) string {
	tb.Helper()
	var text bytes.Buffer
	_, err := msgp.UnmarshalAsJSON(&text, payload)
	expect.NoError(tb, err)
	return text.String()
}

// apply runs a stage that must not fail.
func apply(tb testing.TB, stage *Stage, events []usp.Event) (release func()) {
	tb.Helper()
	release, failures := stage.Apply(tb.Context(), events)
	expect.Equal(tb, "failures", len(failures), 0)
	return release
}

func redactorOf(tb testing.TB, rules ...Rule) *Redactor {
	tb.Helper()
	redactor, err := NewRedactor(rules)
	expect.NoError(tb, err)
	return redactor
}

func TestConstantsYieldToColumnsAndToTheAdaptersKeys(t *testing.T) {
	constants, err := PackConstants(map[string]any{"env": "prod", "a": "constant"})
	expect.NoError(t, err)
	events := eventsOf(t, `{"a":"column"}`, `{"b":"column"}`)
	defer apply(t, &Stage{Constants: constants}, events)()
	expect.Equal(t, "with the column", asJSON(t, events[0].Payload), `{"a":"column","env":"prod"}`)
	expect.Equal(t, "without it", asJSON(t, events[1].Payload), `{"b":"column","a":"constant","env":"prod"}`)

	_, err = PackConstants(map[string]any{activity.ContextKey: "mine"})
	expect.Text(t, "the error", fmt.Sprint(err), "cannot have _context")
}

func TestAnOutputOutlivesItsInputAndLaterBatches(t *testing.T) {
	stage := &Stage{Masking: Masking{Redactor: redactorOf(t, Rule{Field: "url", URL: true})}}
	first := eventsOf(t, `{"url":"/first?a=1","n":"1"}`)
	input := first[0].Payload
	defer apply(t, stage, first)()
	clear(input)
	for range 3 {
		apply(t, stage, eventsOf(t, `{"url":"/later?b=2","n":"2"}`))()
	}
	expect.Equal(t, "the first record", asJSON(t, first[0].Payload), `{"url":"/first?a=[redacted]","n":"1"}`)
}

// BenchmarkStage is the stage alone. BenchmarkTransforms, in internal/bench, has the whole adapter.
func BenchmarkStage(b *testing.B) {
	audit := []Rule{{Field: "oldvalue", IfField: "fieldname", IfPattern: "passw|secret"}, {Field: "newvalue", IfField: "fieldname", IfPattern: "passw|secret"}}
	requests := []Rule{{Field: "url", URL: true, QueryParameters: []string{"sysparm_query"}}, {Field: "session", Pattern: "^.{9,24}"}}
	request := func(i int) sim.Row {
		url := fmt.Sprint("/incident_list.do?sysparm_view=default&sysparm_query=active%3Dtrue%5Eshort_descriptionLIKEprinter", i)
		return sim.Row{"sys_created_by": "jo", "url": url, "remote_ip": "192.0.2.1", "session": fmt.Sprintf("%032X", i%50)}
	}
	for _, feed := range []struct {
		table string
		rules []Rule
		row   func(int) sim.Row
	}{{"sys_audit", audit, sim.Audit}, {"syslog_transaction", requests, request}} {
		b.Run(feed.table, func(b *testing.B) {
			objects := make([]string, 1000)
			for i := range objects {
				text, err := json.Marshal(feed.row(i))
				expect.NoError(b, err)
				objects[i] = string(text)
			}
			input, events := eventsOf(b, objects...), make([]usp.Event, len(objects))
			for i := range input {
				input[i].Time = time.Now().Add(-time.Minute) // Before the one lookup of logins.
			}
			stage := &Stage{Table: feed.table, Masking: Masking{Redactor: redactorOf(b, feed.rules...)}, Directory: newOffice(b).directory}
			b.ReportAllocs()
			for b.Loop() {
				copy(events, input)
				apply(b, stage, events)()
			}
		})
	}
}
