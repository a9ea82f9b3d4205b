package push

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/usp"
)

// This file proves the whole path: from a case event, through the rule, to a detection that can be read.

const (
	trialTitle = "TEST from lc_adapter rules push: nothing has happened, so close this case"

	// DetectionLimit is how long a detection may take. LimaCharlie promises no time, and expects a minute or two.
	DetectionLimit = 5 * time.Minute
	ackLimit       = time.Minute
	longestPause   = 10 * time.Second
	// clocksDiffer widens the search, as a detection has LimaCharlie's time.
	clocksDiffer = 15 * time.Minute
)

// trialCase is a case event that is marked as a test.
type trialCase struct {
	cases.Event
	IsTest bool `json:"test"`
}

// Trial is one test case on its way.
type Trial struct {
	ID     string
	plan   *plan.Plan
	client *history.Client
	sent   time.Time
}

// SendTrial sends a test case as the adapter would, and returns once that has its ack.
// It first makes sure that detections can be read, so that no case is opened in vain.
func SendTrial(ctx context.Context, p *plan.Plan) (*Trial, error) {
	client, err := stored.NewClient(&p.ClientOptions)
	if err != nil {
		return nil, err
	}
	t := &Trial{ID: "test-" + strings.ToLower(rand.Text()[:10]), plan: p, client: client, sent: time.Now()}
	if err := client.Detections(ctx, t.sent, t.sent.Add(time.Second), func(history.Detection) {}); err != nil {
		return nil, err
	}
	if err := t.send(ctx); err != nil {
		return nil, fmt.Errorf("send the test case: %w", delivery.CloudError(err))
	}
	return t, nil
}

func (t *Trial) send(ctx context.Context) error {
	if err := usp.Verify(ctx, t.plan.ClientOptions); err != nil { // A client would go on trying for ever.
		return err
	}
	outcome := make(chan error, 1)
	settle := func(err error) {
		select {
		case outcome <- err:
		default: // The first one counts.
		}
	}
	client, err := usp.Open(t.plan.ClientOptions, usp.Hooks{
		Refused:  settle,
		Rejected: func(reason string) { settle(fmt.Errorf("LimaCharlie dropped it: %.200s", reason)) },
	})
	if err != nil {
		return err
	}
	defer client.Close()

	ctx, cancel := context.WithTimeoutCause(ctx, ackLimit, errors.New("no ack came within "+when.Short(ackLimit)))
	defer cancel()
	if err := client.Ship(ctx, []usp.Event{t.event()}, func(int) { settle(nil) }); err != nil {
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *Trial) event() usp.Event {
	return delivery.OwnEvent(catalog.CaseEvent, t.sent, trialCase{IsTest: true, Event: cases.Event{
		Adapter:  t.plan.Name,
		Case:     t.ID,
		Title:    trialTitle,
		Priority: rules.AlertPriority,
		Opened:   when.Format(t.sent.Unix()),
		Triage:   []string{"Close this case."},
	}})
}

// Await returns the name of the test case's detection, and how long that took.
// It fails if none comes, or if the rule's templates have not come out as they should.
func (t *Trial) Await(ctx context.Context) (name string, took time.Duration, _ error) {
	for pause := time.Second; ; pause = min(2*pause, longestPause) {
		var found []history.Detection
		err := t.client.Detections(ctx, t.sent.Add(-clocksDiffer), time.Now().Add(clocksDiffer), func(d history.Detection) {
			if t.isSourceOf(d) {
				found = append(found, d)
			}
		})
		took = time.Since(t.sent)
		switch {
		case err != nil:
			return "", took, err
		case len(found) > 0:
			name, err = t.judge(found)
			return name, took, err
		case took >= DetectionLimit:
			return "", took, fmt.Errorf("LimaCharlie took the test case %s, but no detection came within %s. "+
				"Rules that are new may need a moment, so try again. Otherwise look for an error on the rule, "+
				"for a false-positive rule that drops it, and for a mapping in client_options that changes the event",
				t.ID, when.Short(DetectionLimit))
		}
		if err := when.Sleep(ctx, pause); err != nil {
			return "", took, err
		}
	}
}

// ofCase is an event, or a detection's data.
type ofCase struct {
	Case string `json:"case"`
}

// Other rules' detections may have any shape. What does not fit stays empty, and so does not match.

func (t *Trial) isInDataOf(d history.Detection) bool {
	var data ofCase
	_ = json.Unmarshal(d.Data, &data)
	return data.Case == t.ID
}

func (t *Trial) isSourceOf(d history.Detection) bool {
	var source struct {
		Event ofCase `json:"event"`
	}
	_ = json.Unmarshal(d.Source, &source)
	return source.Event.Case == t.ID || t.isInDataOf(d)
}

func (t *Trial) judge(found []history.Detection) (name string, _ error) {
	for _, d := range found {
		if strings.Contains(d.Name, trialTitle) && t.isInDataOf(d) {
			return d.Name, nil
		}
	}
	return "", fmt.Errorf("the test case %s became the detection %.200q, which lacks its title or its id. "+
		"LimaCharlie may read the rule's templates in another way than we assume: please report this", t.ID, found[0].Name)
}
