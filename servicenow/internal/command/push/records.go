package push

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/history"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// This file makes the records that are wanted.

var (
	//go:embed procedure.md
	procedureText string
	//go:embed silence.py
	silencePlaybook string
)

const (
	procedureName = "servicenow-cases"
	playbookName  = "servicenow-silence"
)

// Rules returns every rule that any release has had. Only those that report cases are enabled, and the single rules
// if there are needTags for them.
func Rules(needTags []string, exceptions []exception.Exception) (wanted []Wanted, _ error) {
	all, err := rules.Printed(len(needTags) > 0, exceptions)
	if err != nil {
		return nil, err
	}
	for _, rule := range all {
		text, err := rule.RecordJSON()
		w := Wanted{Name: rule.Name}
		if err := errors.Join(err, json.Unmarshal(text, &w.Record)); err != nil {
			return nil, fmt.Errorf("%s: %w", rule.Name, err)
		}
		if rules.IsSingle(rule.Name) {
			w.Record.Metadata.Tags = append(w.Record.Metadata.Tags, needTags...)
		}
		wanted = append(wanted, w)
	}
	return wanted, nil
}

func enabled[Data any](name, comment string, data Data) Wanted {
	text, _ := json.Marshal(data) // Each is a struct of this file, with texts and numbers.
	metadata := hive.Metadata{Enabled: true, Tags: []string{rules.Tag}, Comment: comment}
	return Wanted{Name: name, Record: hive.Record{Data: text, Metadata: metadata}}
}

// Procedure tells LimaCharlie's AI agents how to work a case.
func Procedure() Wanted {
	return enabled(procedureName, "From lc_adapter.", struct {
		Description string `json:"description"`
		Text        string `json:"text"`
	}{
		Description: "How to investigate a detection or case whose name starts with \"ServiceNow:\", from lc_adapter",
		Text:        procedureText,
	})
}

// SilencePlaybook raises a detection if a sensor has sent nothing for a while.
func SilencePlaybook() Wanted {
	return enabled(playbookName, "Reports a ServiceNow adapter that has gone silent.", struct {
		Python string `json:"python"`
	}{Python: silencePlaybook})
}

// SilenceRule returns the rule that runs that playbook for an adapter's sensor, each half hour.
// secret names the API key that the playbook gets.
func SilenceRule(ctx context.Context, p *plan.Plan, secret string) (Wanted, error) {
	if *p.Heartbeat == 0 {
		return Wanted{}, adapter.Mark(adapter.ErrConfig,
			errors.New("without a heartbeat, a quiet instance looks like a stopped adapter: set heartbeat to 5m"))
	}
	source, err := stored.Open(ctx, p)
	if err != nil {
		return Wanted{}, err
	}
	if sensors := source.Sensors(); len(sensors) != 1 {
		return Wanted{}, adapter.Mark(adapter.ErrConfig, fmt.Errorf("%d sensors may be this adapter's: "+
			"give it an installation key or a client_options.hostname of its own, and no mapping to several sensors", len(sensors)))
	}
	return silenceRuleOf(p, source.Sensors()[0], secret), nil
}

func silenceRuleOf(p *plan.Plan, sensor history.Sensor, secret string) Wanted {
	const (
		shortestSilence  = time.Hour
		missedHeartbeats = 3
	)
	type question struct {
		SensorID string `json:"sid"`
		Adapter  string `json:"adapter"`
		Seconds  int    `json:"seconds"`
	}
	type request struct {
		Name        string   `json:"name"`
		Credentials string   `json:"credentials"`
		Data        question `json:"data"`
	}
	type action struct {
		Action          string  `json:"action"`
		Extension       string  `json:"extension name"`
		ExtensionAction string  `json:"extension action"`
		Request         request `json:"extension request"`
	}
	type rule struct {
		Detect  map[string]string `json:"detect"`
		Respond []action          `json:"respond"`
	}

	silence := max(shortestSilence, *p.Heartbeat*missedHeartbeats)
	return enabled(playbookName+"-"+sensor.ID, "Asks whether the ServiceNow adapter "+p.Name+" has gone silent.", rule{
		Detect: map[string]string{"target": "schedule", "event": "30m_per_org", "op": "exists", "path": "/"},
		Respond: []action{{
			Action:          "extension request",
			Extension:       "ext-playbook",
			ExtensionAction: "run_playbook",
			Request: request{
				Name:        literal(playbookName),
				Credentials: literal("hive://secret/" + secret),
				Data: question{
					SensorID: literal(sensor.ID),
					Adapter:  literal(p.Name),
					Seconds:  int(silence.Seconds()),
				},
			},
		}},
	})
}

// literal keeps a text as it is in a request to an extension, which takes any other for a path into the event.
func literal(text string) string { return fmt.Sprintf("{{ %q }}", text) }
