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

	configfile "github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/terminal"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
)

// assessFlags are those of assess and of demo assess.
type assessFlags struct {
	reportFiles
	exceptionsFlag
	asJSON, isVerbose bool
	since, failOn     string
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
		Use:   "assess TYPE [FILE] [key=value ...]",
		Short: "Find who can become admin, what is exposed, and signs of intrusion",
		Long: `Read the instance, and report the signs of an earlier intrusion, each path to admin, what a guest can reach,
weak settings, and what the logs miss. It ships nothing, and needs no LimaCharlie keys or state.
The exit code is 0 whatever it finds, unless --fail-on says otherwise.`,
		Example:           "  lc_adapter assess servicenow config.yaml --html assessment.html",
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return c.assess(command, flags, func(ctx context.Context) (assess.Assessment, error) { return c.assessAll(ctx, words) })
		},
	}
	flags.declare(command)
	return command
}

// assess refuses bad flags before it runs.
func (c *commands) assess(command *cobra.Command, flags assessFlags, run func(context.Context) (assess.Assessment, error)) error {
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
	for _, e := range assess.Accept(&found, exceptions) {
		fmt.Fprintf(c.Stderr, "lc_adapter: no finding of %s has the subject %q, which an exception names\n", e.Rule, e.Subject)
	}
	var a assess.Assessment
	a.Add(found)
	if flags.since != "" {
		if !slices.ContainsFunc(a.Instances, func(name string) bool { return slices.Contains(earlier.Instances, name) }) {
			return host.Usagef("--since: %q is of another instance, %q", flags.since, earlier.Instances)
		}
		a.Since(earlier)
	}

	if flags.asJSON {
		err = c.PrintJSON(a)
	} else {
		err = c.Print(report.WriteText, assess.Text(a, flags.isVerbose))
	}
	err = errors.Join(err, flags.write(
		func() report.Document { return assess.Page(a, c.Version) },
		func() report.Table { return assess.Lines(a) }))
	if err != nil || failOn == "" {
		return err
	}
	return c.gate(a, failOn)
}

// gate gives the outcome of --fail-on. It names the checks that could not be made, as the short report does not.
func (c *commands) gate(a assess.Assessment, least assess.Severity) error {
	unchecked := a.Unchecked(least)
	var reasons []string
	checksByReason := map[string][]string{}
	for _, f := range unchecked {
		reason := f.Evidence
		if f.ID != "" {
			reason = f.Subject + ": " + reason
		}
		if checksByReason[reason] == nil {
			reasons = append(reasons, reason)
		}
		if !slices.Contains(checksByReason[reason], f.Check) {
			checksByReason[reason] = append(checksByReason[reason], f.Check)
		}
	}
	for _, reason := range reasons {
		checks := strings.Join(checksByReason[reason], ", ")
		fmt.Fprintf(c.Stderr, "lc_adapter: --fail-on %s: could not check %s. %s\n", least, checks, printable.Line(reason))
	}
	if len(unchecked) > 0 || a.HasFailure(least) {
		return host.ErrReported
	}
	return nil
}

func (c *commands) assessAll(ctx context.Context, words []string) (all assess.Assessment, err error) {
	loader := c.Loader()
	loader.SkipValidation = true
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return all, err
	}
	for _, job := range plan.Jobs {
		assessor, ok := job.Config.(*config)
		if !ok {
			return all, host.Usagef("an adapter of type %s cannot assess its source", job.Type)
		}
		setProgress, removeBar := terminal.NewBar(c.Stderr, "assessing "+printable.Line(job.Name()))
		one, err := assessor.Assess(ctx, setProgress)
		if removeBar(); err != nil {
			return all, err
		}
		if !slices.Contains(all.Instances, one.Instances[0]) { // Two adapters may share an instance.
			all.Add(one)
		}
	}
	return all, nil
}

func readAssessment(command *cobra.Command, name string) (a assess.Assessment, err error) {
	if !command.Flags().Changed("since") {
		return a, nil
	}
	file, err := os.Open(name)
	if err != nil {
		return a, host.Usagef("--since: %v", err)
	}
	defer file.Close()
	if json.UnmarshalRead(configfile.TextReader(file), &a) != nil || len(a.Findings) == 0 {
		return a, host.Usagef("--since: %q is not what assess --json prints; do not redirect the new one into it", name)
	}
	return a, nil
}
