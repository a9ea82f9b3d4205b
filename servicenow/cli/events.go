package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
)

// eventFlags are those by which hunt and timeline read and judge events.
type eventFlags struct {
	exceptionsFlag
	rulesPaths             []string
	table, zone, dateOrder string
}

func (f *eventFlags) declare(command *cobra.Command) {
	f.exceptionsFlag.declare(command)
	flags := command.Flags()
	flags.StringArrayVar(&f.rulesPaths, "rules", nil,
		"run the rules in the file or folder `PATH`, not the built-in ones; may be repeated")
	flags.StringVar(&f.table, "table", "", "the `TABLE` of the rows in files that do not say")
	flags.StringVar(&f.zone, "zone", "", "the `ZONE` of the user who exported the lists, such as Europe/Paris or -08:00")
	flags.StringVar(&f.dateOrder, "date-order", "", "the `ORDER` in a date such as 02/03/2026: dmy, mdy or ymd")
}

func (f *eventFlags) batchOptions(command *cobra.Command) (options imported.Options, err error) {
	options.Table = f.table
	if command.Flags().Changed("zone") {
		if options.Zone, err = imported.ParseZone(f.zone); err != nil {
			return options, host.Usagef("--zone: %v", err)
		}
	}
	if command.Flags().Changed("date-order") {
		if options.DateOrder, err = imported.ParseDateOrder(f.dateOrder); err != nil {
			return options, host.Usagef("--date-order: %v", err)
		}
	}
	return options, nil
}

// judging runs rules over the events of some files, in order of time, and over each instance's apart.
type judging struct {
	inputs
	rules          []*detect.Rule
	falsePositives []*detect.FalsePositive
	hasOwnRules    bool

	evaluators map[string]*detect.Evaluator // by instance
	judged     int
	byType     map[string]int
	unmet      map[string][]string // by event type, the columns that rules test and that no event has had
}

// newJudging returns one that must be closed.
func (c *commands) newJudging(command *cobra.Command, flags eventFlags, files []string) (*judging, error) {
	if len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, host.Usagef("%s needs events: name a file or a folder, or pipe them in", command.Name())
	}
	if slices.Contains(flags.rulesPaths, "") {
		return nil, host.Usagef("--rules is empty: give a file or folder, or leave it out for the built-in rules")
	}
	options, err := flags.batchOptions(command)
	if err != nil {
		return nil, err
	}
	rules, err := loadRules(flags.rulesPaths...)
	if err != nil {
		return nil, err
	}
	falsePositives, err := flags.falsePositives(command, rules)
	if err != nil {
		return nil, err
	}
	batch, err := imported.NewBatch(options)
	if err != nil {
		return nil, err
	}
	return &judging{
		inputs:         inputs{batch: batch, say: sayTo(c.Stderr)},
		rules:          rules,
		falsePositives: falsePositives,
		hasOwnRules:    len(flags.rulesPaths) > 0,
		evaluators:     map[string]*detect.Evaluator{},
		byType:         map[string]int{},
		unmet:          map[string][]string{},
	}, nil
}

func sayTo(stderr io.Writer) func(string, ...any) {
	return func(format string, args ...any) {
		fmt.Fprintln(stderr, "lc_adapter:", printable.Line(fmt.Sprintf(format, args...)))
	}
}

func (j *judging) close() { _ = j.batch.Close() } // Its file is only read from by now.

// outcome is the command's error once it has given its answer.
func (j *judging) outcome() error {
	if j.isIncomplete {
		return host.ErrReported
	}
	return nil
}

// run reads the files, and gives visit each event with its findings. Ctrl-C ends the stage that is running,
// so what was read is still judged, and what was judged is still shown.
func (j *judging) run(ctx context.Context, files []string, visit func(detect.Event, []detect.Finding) error) error {
	if err := j.readAll(ctx, files); err != nil {
		return err
	}
	if ctx.Err() != nil {
		ctx = context.WithoutCancel(ctx)
	}

	judge := func(e imported.Event) error {
		if ctx.Err() != nil {
			return errInterrupted
		}
		event, findings, err := j.judge(e)
		if err != nil {
			return err
		}
		return visit(event, findings)
	}
	warnings := 0
	warn := func(cause error) {
		warnings++
		if warnings <= mostSkipsNamed {
			j.fail(cause)
		}
	}
	err := j.batch.Each(judge, warn)
	if errors.Is(err, errInterrupted) {
		j.fail(fmt.Errorf("interrupted: only the earliest %d of %d events were judged", j.judged, j.events))
		return nil
	}
	return err
}

func (j *judging) judge(e imported.Event) (detect.Event, []detect.Finding, error) {
	event := e.Shipped
	evaluator := j.evaluatorOf(event.Adapter)
	table := e.Original.Type
	if j.hasOwnRules && table != event.Type && evaluator.Names(table) { // The user's own rules read that table as it is.
		event = e.Original
	}
	j.count(event)
	findings, err := evaluator.Evaluate(event)
	return event, findings, err
}

func (j *judging) evaluatorOf(instance string) *detect.Evaluator {
	evaluator := j.evaluators[instance]
	if evaluator == nil {
		evaluator = detect.NewEvaluator(j.rules)
		evaluator.FalsePositives = j.falsePositives
		evaluator.ShareMemory(j.batch.Instances())
		j.evaluators[instance] = evaluator
	}
	return evaluator
}

func (j *judging) count(e detect.Event) {
	const mostTypes = 1000
	j.judged++
	if j.byType[e.Type] == 0 {
		if len(j.byType) == mostTypes {
			return
		}
		j.unmet[e.Type] = j.testedColumns(e.Type)
	}
	j.byType[e.Type]++
	if unmet := j.unmet[e.Type]; len(unmet) > 0 {
		j.unmet[e.Type] = slices.DeleteFunc(unmet, func(column string) bool { return e.Object().Has(column) })
	}
}

// testedColumns returns those of a feed that some rule tests.
func (j *judging) testedColumns(feed string) (tested []string) {
	for _, column := range j.batch.Columns(feed) {
		tests := func(r *detect.Rule) bool { return r.Reads(feed) && slices.Contains(r.Columns, column) }
		if slices.ContainsFunc(j.rules, tests) {
			tested = append(tested, column)
		}
	}
	return tested
}

func (j *judging) hasRuleFor(eventType string) bool {
	return slices.ContainsFunc(j.rules, func(r *detect.Rule) bool { return r.Reads(eventType) })
}

func (j *judging) sayRepeats() {
	if repeats := j.batch.Repeats(); repeats > 0 {
		j.say("%d events came more than once, and count once", repeats)
	}
}

// sayWhatWasMissed tells of the events that no rule reads, the rules that had none to read, and what was silenced.
func (j *judging) sayWhatWasMissed() {
	var unread, idle []string
	eventTypes := slices.Sorted(maps.Keys(j.byType))
	for _, eventType := range eventTypes {
		if unmet := j.unmet[eventType]; len(unmet) > 0 {
			j.say("no event of %s has these columns, which rules test, so export them too: %s",
				eventType, strings.Join(unmet, ", "))
		}
		if !j.hasRuleFor(eventType) {
			unread = append(unread, fmt.Sprintf("%s (%d)", eventType, j.byType[eventType]))
		}
	}
	for _, rule := range j.rules {
		if !rule.IsOnDetections() && !slices.ContainsFunc(eventTypes, rule.Reads) {
			idle = append(idle, strings.TrimPrefix(rule.Name, "servicenow-"))
		}
	}

	if j.evaluators[""] != nil && len(j.evaluators) > 1 {
		j.say("some events name no instance, and count toward thresholds apart from the others")
	}
	j.sayRepeats()
	if len(unread) > 0 {
		j.say("no rule reads these event types: %s", strings.Join(unread, ", "))
	}
	if len(idle) > 0 && j.judged > 0 {
		j.say("%d of %d rules had no input: %s", len(idle), len(j.rules), strings.Join(idle, ", "))
	}
	for _, fp := range j.falsePositives {
		j.say("silenced %d by %s: %s", fp.Silenced, fp.Name, fp.Reason)
	}
	forgotten := 0
	for _, evaluator := range j.evaluators {
		forgotten += evaluator.Forgotten()
	}
	if forgotten > 0 {
		j.say("%d counts toward thresholds were dropped to bound memory, so findings may be missed: hunt less at a time",
			forgotten)
	}
}
