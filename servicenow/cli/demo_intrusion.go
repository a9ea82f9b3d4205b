package cli

import (
	"bytes"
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

	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/analyst"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// alertDetails matches the ends of the alerts that would wrap a line.
var alertDetails = regexp.MustCompile(`, (dated|whose) .*`)

// intrudersPause passes on the instance's clock before each of the intruder's steps.
const intrudersPause = 4 * time.Minute

// intrusionDemo plays the story, with rules behind the simulated cloud.
type intrusionDemo struct {
	*demo
	company *story.Company
	analyst *analyst.Analyst
}

type intrusionFlags struct {
	saveAs string
	files  reportFiles
}

func (c *commands) demoIntrusionCommand() *cobra.Command {
	var flags intrusionFlags
	command := &cobra.Command{
		Use:   "intrusion",
		Short: "Play a working day and an intrusion, and show its case",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.files.check(command); err != nil {
				return err
			}
			return c.demoIntrusion(command.Context(), story.Intrusion, flags)
		},
	}
	command.Flags().StringVar(&flags.saveAs, "save", "", "also write the events to `FILE`, for hunt and timeline")
	command.Flags().StringVar(&flags.files.html, "html", "", "also write the case's page to `FILE`")
	return command
}

// lines returns what the cloud holds, as output=stdout would have written it.
func (i intrusionDemo) lines() ([]byte, error) {
	var lines []byte
	for _, event := range i.cloud.Events() {
		saved := stored.Line[map[string]any]{Type: event.Type, Time: event.Time.UTC(), Adapter: i.config.Name, Record: event.Record}
		text, err := json.Marshal(saved, json.Deterministic(true))
		if err != nil {
			return nil, err
		}
		lines = append(lines, text...)
		lines = append(lines, '\n')
	}
	return lines, nil
}

// writeIntrusion makes the files that the flags ask for. The id is empty if the demo has failed.
func (c *commands) writeIntrusion(ctx context.Context, i intrusionDemo, caseID string, flags intrusionFlags) error {
	if flags == (intrusionFlags{}) {
		return nil
	}
	lines, err := i.lines()
	if err == nil && flags.saveAs != "" {
		err = os.WriteFile(flags.saveAs, lines, 0o600)
	}
	if err != nil || caseID == "" {
		return err
	}
	if flags.saveAs != "" {
		i.say("\nNow try: lc_adapter timeline %s --case %s", printable.Line(flags.saveAs), caseID)
	}
	if flags.files.html == "" {
		return nil
	}

	options := &hunt.Options{Rules: rules.BuiltIn(), Stdin: bytes.NewReader(lines), Case: caseID, Say: c.say}
	search, err := c.newSearch(ctx, eventFlags{}, nil, options, timeline.Needs)
	if err != nil {
		return err
	}
	defer search.close()
	response, err := c.respond(ctx, search, timeline.Selection{}, timelineFlags{caseID: caseID})
	if err != nil {
		return err
	}
	i.say("\nThe case's page is in %s.", printable.Line(flags.files.html))
	return flags.files.write(response.Page, response.Lines)
}

func (c *commands) demoIntrusion(ctx context.Context, steps []story.Step, flags intrusionFlags) error {
	ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Minute, errors.New("the demo ran out of time"))
	defer cancel()
	return c.betweenSimulators(func(d *demo) error {
		d.config.Preset = "security_full"
		d.config.Once = true // A single run ends with the comparisons and rechecks that otherwise come hours apart.
		d.config.Backfill = story.DayLength + time.Hour
		d.config.Logger = slog.New(slog.DiscardHandler)
		d.instance.Configure(func(o *instance.Options) { o.Skew = -time.Duration(len(steps)) * intrudersPause })
		i := intrusionDemo{demo: d, company: story.New(d.instance), analyst: analyst.New(d.cloud, rules.OfCases())}
		d.say("The real adapter and rules, on a simulated ServiceNow and LimaCharlie.")
		if err := i.playDay(ctx); err != nil {
			return err
		}
		caseID, err := i.playIntrusion(ctx, steps)
		return errors.Join(err, c.writeIntrusion(ctx, i, caseID, flags))
	})
}

// playDay plays honest work, and fails if that opens a case.
func (i intrusionDemo) playDay(ctx context.Context) error {
	i.company.WorkUntilNow()
	ofLogs, errLogs := i.casesOf(ctx) // The watches learn their tables.
	for _, chore := range story.Chores {
		chore.Play(i.company)
	}
	ofChores, errChores := i.casesOf(ctx)
	if err := cmp.Or(errLogs, errChores); err != nil {
		return err
	}
	opened := slices.Concat(ofLogs, ofChores)
	i.say("\nA working day of logins, tickets, grants and two releases: %d events, %d cases.", i.cloud.Count(), len(opened))
	if len(opened) > 0 {
		return fmt.Errorf("honest work opened a case: %s", printable.Line(opened[0].Title))
	}
	return nil
}

// playIntrusion plays the steps, and prints their case. It fails unless one case holds a signal of each.
func (i intrusionDemo) playIntrusion(ctx context.Context, steps []story.Step) (caseID string, _ error) {
	for _, step := range steps {
		i.instance.Configure(func(o *instance.Options) { o.Skew += intrudersPause })
		step.Play(i.company)
	}
	opened, err := i.casesOf(ctx)
	if err != nil {
		return "", err
	}
	if len(opened) != 1 {
		return "", fmt.Errorf("the intrusion opened %d cases", len(opened))
	}
	one := opened[0]

	const line = "%-32s %8v  %s"
	i.say("\n"+line, "Then an intruder", "Priority", "Signal")
	for _, step := range steps {
		isExpected := func(s cases.ShownSignal) bool { return strings.HasPrefix(s.Title, step.Alerts[0]) }
		found := slices.IndexFunc(one.Signals, isExpected)
		if found < 0 {
			return "", fmt.Errorf("the case lacks the signal %q", step.Alerts[0])
		}
		headline := alertDetails.ReplaceAllString(one.Signals[found].Title, "")
		i.say(line, "  "+step.What, one.Signals[found].Priority, printable.Line(headline))
	}
	i.say("\nLimaCharlie gets 1 case, of priority %d, with %d signals.", one.Priority, one.SignalCount)
	i.say("  Accounts:  %s", printable.Line(strings.Join(one.Accounts, ", ")))
	i.say("  Addresses: %s", printable.Line(strings.Join(one.Addresses, ", ")))
	return one.Case, nil
}

// casesOf collects, and returns the last event of each case that the rules have reported since it was last called.
// It leaves out the case with which every first start says that it has no saved state.
func (i intrusionDemo) casesOf(ctx context.Context) (opened []cases.Event, err error) {
	if err := i.collectOnce(ctx); err != nil {
		return nil, err
	}
	detections, err := i.analyst.Findings()
	for _, detection := range detections {
		var event cases.Event
		if err := json.Unmarshal(detection.Record, &event); err != nil {
			return nil, err
		}
		isReplaced := func(e cases.Event) bool { return e.Case == event.Case || slices.Contains(event.Merged, e.Case) }
		if event.Signals[0].Rule != "servicenow-new-baseline" {
			opened = append(slices.DeleteFunc(opened, isReplaced), event)
		}
	}
	return opened, err
}
