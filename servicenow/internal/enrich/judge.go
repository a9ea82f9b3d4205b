package enrich

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/usp"
)

// concern is what a built-in rule says of one change.
type concern struct {
	Rule     string `json:"rule"`
	Priority int    `json:"priority"`
	What     string `json:"what"`
}

// judge asks the built-in rules what they would say of a change that someone had made by hand, with honest times.
// So what makes a release dangerous is written once, in the rules.
func judge(r *row, by string) (concerns []concern) {
	byHand := &row{Event: &usp.Event{Type: r.Type, Payload: r.Payload}}
	if r.kind() != "" {
		byHand.setInChange("backdated", false)
	}
	byHand.setInChange("cause", false)
	byHand.set(transform.ContextKey, map[string]string{"actor": by})
	event, ok := asDetected(*byHand.Event)
	if !ok {
		return nil
	}
	for _, f := range detect.Judge(rules.BuiltIn(), event) {
		concerns = append(concerns, concern{f.Rule, f.Priority, rules.ShortTitle(f)})
	}
	return concerns
}

// asDetected returns an event in the form that rules take.
func asDetected(event usp.Event) (detect.Event, bool) {
	var record bytes.Buffer
	_, err := msgp.UnmarshalAsJSON(&record, event.Payload)
	return detect.Event{Type: event.Type, Time: event.Time, Record: record.Bytes()}, err == nil
}

// findingsOf returns what an evaluator reports of its next event.
func findingsOf(evaluator *detect.Evaluator, event usp.Event) []detect.Finding {
	next, ok := asDetected(event)
	if !ok {
		return nil
	}
	findings, _ := evaluator.Evaluate(next) // It fails only for a record that is no object.
	return findings
}

func byPriority(a, b concern) int { return cmp.Compare(b.Priority, a.Priority) }

func worstOf(concerns []concern) concern {
	if len(concerns) == 0 {
		return concern{}
	}
	return slices.MinFunc(concerns, byPriority)
}
