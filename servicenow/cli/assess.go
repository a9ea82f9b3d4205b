package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/load"
	"github.com/uspadapters/usp-adapters/internal/host/terminal"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
)

// assessFlags are those of assess and of demo assess.
type assessFlags struct {
	reportFiles
	exceptionsFlag
	asJSON    bool
	isVerbose bool
	since     string
	failOn    string
}

func (f *assessFlags) declare(command *cobra.Command) {
	f.reportFiles.declare(command)
	f.exceptionsFlag.declare(command)
	command.Flags().BoolVar(&f.asJSON, "json", false, "print the result as one JSON object")
	command.Flags().BoolVar(&f.isVerbose, "verbose", false, "print every finding and every path to admin")
	command.Flags().StringVar(&f.since, "since", "", "say what is new and what was fixed since the JSON in `FILE`")
	command.Flags().StringVar(&f.failOn, "fail-on", "",
		"exit 1 if a check of at least `SEVERITY` fails or cannot be made: low, medium, high or critical")
}

func (c *commands) assessCommand() *cobra.Command {
	var flags assessFlags
	command := &cobra.Command{
		Use:   "assess [TYPE] [FILE] [key=value ...]",
		Short: "Find who can become admin, what is exposed, and signs of intrusion",
		Long: `Read the instance, and report the signs of an earlier intrusion, each path to admin, what a guest can reach,
weak settings, and what the logs miss. It ships nothing, and needs no LimaCharlie keys or state.
The exit code is 0 whatever it finds, unless --fail-on says otherwise.`,
		Example:           "  lc_adapter assess config.yaml --html assessment.html",
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			run := func(ctx context.Context) (assess.Assessment, error) { return c.assessAll(ctx, words) }
			return c.assess(command, flags, run)
		},
	}
	flags.declare(command)
	return command
}

// assessFunc makes an assessment, of real instances or of a simulated one.
type assessFunc func(context.Context) (assess.Assessment, error)

// assess checks the flags, calls run, and prints what that found.
func (c *commands) assess(command *cobra.Command, flags assessFlags, run assessFunc) error {
	exceptions, errExceptions := flags.load(command, nil)
	earlier, errEarlier := readAssessment(command, flags.since)
	if err := errors.Join(flags.check(command), errExceptions, errEarlier); err != nil {
		return err
	}
	failOn := assess.Severity(flags.failOn)
	if command.Flags().Changed("fail-on") && !slices.Contains(assess.Severities, failOn) {
		return host.Usagef("--fail-on is %q, and must be low, medium, high or critical", flags.failOn)
	}

	found, err := run(command.Context())
	if err != nil {
		return err
	}
	for _, unused := range assess.Accept(&found, exceptions) {
		fmt.Fprintf(c.Stderr, "lc_adapter: no finding of %s has the subject %q, which an exception names\n",
			unused.Rule, unused.Subject)
	}
	var result assess.Assessment
	result.Add(found)
	if flags.since != "" {
		wasAssessed := func(instance string) bool { return slices.Contains(earlier.Instances, instance) }
		if !slices.ContainsFunc(result.Instances, wasAssessed) {
			return host.Usagef("--since: %q is of another instance, %q", flags.since, earlier.Instances)
		}
		result.Since(earlier)
	}

	if err := c.printAssessment(result, flags); err != nil {
		return err
	}
	if failOn == "" {
		return nil
	}
	return c.failOn(result, failOn)
}

// assessReport is what assess --json prints.
type assessReport struct {
	Version string `json:"version"`
	assess.Assessment
}

// printAssessment writes the assessment in each form that the flags ask for.
func (c *commands) printAssessment(a assess.Assessment, flags assessFlags) error {
	var errPrint error
	if flags.asJSON {
		errPrint = c.PrintJSON(assessReport{Version: version.String(), Assessment: a})
	} else {
		errPrint = c.Print(report.WriteText, assess.Text(a, flags.isVerbose))
	}
	page := func() report.Document { return assess.Page(a) }
	lines := func() report.Table { return assess.Lines(a) }
	return errors.Join(errPrint, flags.write(page, lines))
}

// failOn returns an error if a check of at least the given severity has failed or could not be made.
// It names those that could not be made, as the short report does not.
func (c *commands) failOn(a assess.Assessment, least assess.Severity) error {
	unchecked := a.Unchecked(least)
	var checksByReason report.Grouping
	for _, f := range unchecked {
		reason := f.Evidence
		if f.ID != "" {
			reason = f.Subject + ": " + reason
		}
		checksByReason.Add(reason, f.Check)
	}
	for _, reason := range checksByReason.Keys {
		checks := strings.Join(checksByReason.Members[reason], ", ")
		fmt.Fprintf(c.Stderr, "lc_adapter: --fail-on %s: could not check %s. %s\n",
			least, checks, printable.Line(reason))
	}
	if len(unchecked) > 0 || a.HasFailure(least) {
		return host.ErrReported
	}
	return nil
}

// assessAll assesses each instance in the config that the words give.
func (c *commands) assessAll(ctx context.Context, words []string) (all assess.Assessment, err error) {
	loader := c.Loader()
	loader.SkipValidation = true
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return all, err
	}
	for _, job := range plan.Jobs {
		one, err := c.assessJob(ctx, job)
		if err != nil {
			return all, err
		}
		if !slices.Contains(all.Instances, one.Instances[0]) { // Two adapters may share an instance.
			all.Add(one)
		}
	}
	return all, nil
}

func (c *commands) assessJob(ctx context.Context, job load.Job) (assess.Assessment, error) {
	ours, err := configOf(job, "assess")
	if err != nil {
		return assess.Assessment{}, err
	}
	setProgress, removeBar := terminal.NewBar(c.Stderr, "assessing "+printable.Line(job.Name()))
	defer removeBar()
	return ours.Assess(ctx, setProgress)
}

// readAssessment reads the earlier assessment that --since names, if that flag is given.
func readAssessment(command *cobra.Command, name string) (a assess.Assessment, err error) {
	if !command.Flags().Changed("since") {
		return a, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return a, host.Usagef("--since: %v", err)
	}
	defer file.Close()
	err = json.UnmarshalRead(config.TextReader(file), &a)
	if err != nil || len(a.Findings) == 0 {
		return a, host.Usagef("--since: %q is not what assess --json prints; do not redirect the new one into it", name)
	}
	return a, nil
}
