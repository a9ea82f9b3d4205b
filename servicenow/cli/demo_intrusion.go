package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/analyst"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// alertDetails matches the ends of the alerts that would wrap a line.
var alertDetails = regexp.MustCompile(`(, between| and credited to| in script_includes,| \(on) .*`)

// intrusionDemo plays the story, with rules behind the simulated cloud.
type intrusionDemo struct {
	*demo
	company *story.Company
	analyst *analyst.Analyst
}

func (c *commands) demoIntrusionCommand() *cobra.Command {
	var saveAs string
	command := &cobra.Command{
		Use:   "intrusion",
		Short: "Play a working day and an intrusion, and show the alerts",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			builtIn := rules.BuiltIn()
			return c.demoIntrusion(command.Context(), builtIn, saveAs)
		},
	}
	command.Flags().StringVar(&saveAs, "save", "", "also write the events to `FILE`, for hunt and timeline")
	return command
}

// save writes what the cloud holds, as output=stdout would have.
func (i intrusionDemo) save(name string) error {
	type line struct {
		Type    string         `json:"event_type"`
		Time    time.Time      `json:"time"`
		Adapter string         `json:"adapter"`
		Record  map[string]any `json:"record"`
	}
	var lines []byte
	for _, event := range i.cloud.Events() {
		saved := line{Type: event.Type, Time: event.Time.UTC(), Adapter: i.config.Name, Record: event.Record}
		text, err := json.Marshal(saved, json.Deterministic(true))
		if err != nil {
			return err
		}
		lines = append(lines, text...)
		lines = append(lines, '\n')
	}
	i.say("\nNow try: lc_adapter timeline %s --user dana", printable.Line(name))
	return os.WriteFile(name, lines, 0o600)
}

func (c *commands) demoIntrusion(ctx context.Context, rules []*detect.Rule, saveAs string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("the demo ran out of time"))
	defer cancel()
	return c.betweenSimulators(func(d *demo) error {
		d.config.Preset = "security_full"
		d.config.Once = true // A single run ends with the comparisons and rechecks that otherwise come hours apart.
		d.config.Backfill = story.DayLength + time.Hour
		d.config.Logger = slog.New(slog.DiscardHandler)
		i := intrusionDemo{demo: d, company: story.New(d.instance), analyst: analyst.New(d.cloud, rules)}
		d.say("The real adapter and rules, on a simulated ServiceNow and LimaCharlie.")
		if err := i.playDay(ctx); err != nil {
			return err
		}
		isLeftOut := func(step story.Step) bool { return !step.InDemo }
		attacks := slices.DeleteFunc(slices.Clone(story.Attacks), isLeftOut)
		if err := i.playIntrusion(ctx, attacks); err != nil {
			return err
		}
		if saveAs == "" {
			return nil
		}
		return i.save(saveAs)
	})
}

// playDay plays honest work, and fails if that raises an alert.
func (i intrusionDemo) playDay(ctx context.Context) error {
	i.company.WorkUntilNow()
	if err := i.collectOnce(ctx); err != nil { // The watches learn their tables.
		return err
	}
	alerts, err := i.alertsOf(ctx, story.Chores)
	if err != nil {
		return err
	}
	isOfEveryFirstStart := func(f detect.Finding) bool { return f.Rule == "servicenow-new-baseline" }
	alerts = slices.DeleteFunc(alerts, isOfEveryFirstStart)
	i.say("\nA working day of logins, tickets, grants and two releases: %d events, %d alerts.",
		i.cloud.Count(), len(alerts))
	if len(alerts) > 0 {
		return fmt.Errorf("honest work raised an alert: %s", printable.Line(alerts[0].Name))
	}
	return nil
}

// playIntrusion plays the steps, prints each one's alerts, and fails if an alert is missing.
func (i intrusionDemo) playIntrusion(ctx context.Context, steps []story.Step) error {
	alerts, err := i.alertsOf(ctx, steps)
	if err != nil {
		return err
	}
	const line = "%-32s %8v  %s"
	i.say("\n"+line, "Then an intruder", "Priority", "Alert")
	missing := 0
	for _, step := range steps {
		for _, expected := range step.Alerts {
			isExpected := func(f detect.Finding) bool { return strings.HasPrefix(f.Name, expected) }
			found := slices.IndexFunc(alerts, isExpected)
			if found < 0 {
				missing++
				i.say(line, "  "+step.What, "", "MISSING: "+expected)
				continue
			}
			headline := alertDetails.ReplaceAllString(alerts[found].Name, "")
			i.say(line, "  "+step.What, alerts[found].Priority, printable.Line(headline))
		}
	}
	if missing > 0 {
		return fmt.Errorf("%d of the expected alerts did not come", missing)
	}
	return nil
}

// alertsOf plays the steps, and returns the alerts since it was last called.
func (i intrusionDemo) alertsOf(ctx context.Context, steps []story.Step) ([]detect.Finding, error) {
	for _, step := range steps {
		step.Play(i.company)
	}
	if err := i.collectOnce(ctx); err != nil {
		return nil, err
	}
	return i.analyst.Alerts()
}

// collectOnce runs the adapter until it has caught up.
func (i intrusionDemo) collectOnce(ctx context.Context) error {
	a, err := servicenow.Start(ctx, i.config)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = a.Shutdown(ctx) }) // Wait returns the same error.
	defer stop()
	err = a.Wait()
	return cmp.Or(context.Cause(ctx), err)
}
