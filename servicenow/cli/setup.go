package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/setup"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

type setupFlags struct{ isVerbose, isScript, isUndo, servesAssessment bool }

func (c *commands) setupCommand() *cobra.Command {
	var flags setupFlags
	command := &cobra.Command{
		Use:   "setup [TYPE] [FILE] [key=value ...]",
		Short: "Print the page and the script for the source's administrator",
		Long: `Print the page to hand to the source's administrator: what the account can read and why,
what leaves the instance, the load, and the steps. --script prints the background script that grants that access.
It makes no request, prints no secret, and needs no password or LimaCharlie keys.`,
		Example: `  lc_adapter setup config.yaml --assess > for-the-administrator.md
  lc_adapter setup config.yaml --script --assess > grant.js
  lc_adapter setup --script --undo > undo.js`,
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			if err := flags.check(); err != nil {
				return err
			}
			return c.setup(command.Context(), words, flags)
		},
	}
	set := command.Flags()
	set.BoolVar(&flags.isVerbose, "verbose", false, "add each column, and how to grant access by hand")
	set.BoolVar(&flags.isScript, "script", false, "print the script that creates the role and its read access")
	set.BoolVar(&flags.servesAssessment, "assess", false, "also ask for what lc_adapter assess reads")
	set.BoolVar(&flags.isUndo, "undo", false, "with --script, print the script that removes all of that again")
	return command
}

func (f setupFlags) check() error {
	switch {
	case f.isUndo && !f.isScript:
		return host.Usagef("--undo prints the script's twin: add --script")
	case f.isScript && f.isVerbose:
		return host.Usagef("--verbose lengthens the page, and --script prints no page: give one of them")
	}
	return nil
}

func (c *commands) setup(ctx context.Context, words []string, flags setupFlags) error {
	if flags.isUndo { // It finds what to remove on the instance, so it is the same for every config.
		_, err := io.WriteString(c.Stdout, setup.UndoScript())
		return err
	}
	plans, err := c.describeAll(ctx, words)
	if err != nil {
		return err
	}
	if flags.isScript {
		if len(plans) > 1 {
			c.say("the script grants what the config's " + report.Count(len(plans), "adapter") + " need together")
		}
		_, err := io.WriteString(c.Stdout, setup.Script(plans, flags.servesAssessment))
		return err
	}
	var pages []report.Document
	for _, p := range plans {
		pages = append(pages, setup.Page(p, setup.Options{IsVerbose: flags.isVerbose, ServesAssessment: flags.servesAssessment}))
	}
	return c.Print(report.WriteMarkdown, pages...)
}

// describeAll compiles each adapter of a config, and resolves no reference.
func (c *commands) describeAll(ctx context.Context, words []string) (plans []*plan.Plan, _ error) {
	loader := c.Loader()
	loader.SkipValidation = true
	loader.SendsNothing = true
	all, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return nil, err
	}
	var problems problem.List
	for _, job := range all.Jobs {
		ours, err := configOf(job, "setup")
		if err != nil {
			return nil, err
		}
		p, err := ours.describe()
		problems.Merge(job.Origin, err)
		plans = append(plans, p)
	}
	if len(problems) > 0 {
		return nil, adapter.Mark(adapter.ErrConfig, problems)
	}
	for _, job := range all.Jobs {
		host.LogAdvice(job)
	}
	return plans, nil
}
