package enrich

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// questionKey holds, between a watch and Annotate, what is needed to find a change's cause. It never ships.
const questionKey = "_question"

// WithQuestion returns a watch's event with the change whose cause Annotate is to find.
func WithQuestion(event []byte, question cause.Change) []byte {
	text, _ := json.Marshal(question, jsontext.AllowInvalidUTF8(true)) // It has only texts and numbers.
	return record.With(event, questionKey, msgp.AppendStringFromBytes(nil, text))
}

// takeQuestion undoes WithQuestion.
func (r *row) takeQuestion() {
	var question cause.Change
	if json.Unmarshal([]byte(r.text(questionKey)), &question, jsontext.AllowInvalidUTF8(true)) == nil {
		r.question = &question
	}
	r.remove(questionKey)
}

// pendingCause keeps the rules from judging a change. They pass over those of any release.
var pendingCause = cause.Cause{Kind: cause.Pending, Release: cause.Pending}

// noteCauses says why each change that a watch has found was made.
func (e *Enricher) noteCauses(ctx context.Context, rows []*row) {
	var asking []*row
	var questions []cause.Change
	for _, r := range rows {
		if r.question != nil {
			asking = append(asking, r)
			questions = append(questions, *r.question)
		}
	}
	for i, answer := range e.Causes.Explain(ctx, questions) {
		e.setCause(asking[i], answer)
	}
}

// setCause gives a row its cause, or has it wait for one. One that may not wait counts as unexplained.
func (e *Enricher) setCause(r *row, answer cause.Answer) {
	why := answer.Cause
	why.Name = e.masked(why.Name)
	if answer.IsOwed && r.mayWait {
		why, r.isOwed = pendingCause, true
	}
	if slices.Contains(r.withheld, catalog.UpdatedBy) || slices.Contains(r.withheld, catalog.CreatedBy) {
		why.By = ""
	}
	if why.Kind != "" {
		r.setInChange("cause", why)
	}
}

// setRelease is setCause for a row of which only a release counts as a cause.
func (e *Enricher) setRelease(r *row, answer cause.Answer) {
	if answer.Release == "" {
		answer.Cause = cause.Cause{}
	}
	e.setCause(r, answer)
}

func causeOf(r *row) cause.Cause {
	part := func(key string) string { return r.text(transform.ChangeKey, "cause", key) }
	return cause.Cause{Kind: part("kind"), Name: part("name"), By: part("by"), Release: part("release")}
}
