package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
)

func (c *commands) setupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup [TYPE] [FILE] [key=value ...]",
		Short: "Print what the source's administrator has to grant, and the load",
		Long: `Print the page to hand to the source's administrator: the account, the tables and
columns, the settings, the indexes and the expected requests an hour.
It makes no request, prints no secret, and needs no password or LimaCharlie keys.`,
		Example: `  lc_adapter setup config.yaml > for-the-administrator.md
  lc_adapter setup servicenow preset=security_full`,
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return c.setup(command.Context(), words)
		},
	}
}

func (c *commands) setup(ctx context.Context, words []string) error {
	loader := c.Loader()
	loader.SkipValidation = true
	loader.SendsNothing = true
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return err
	}
	var pages []report.Document
	var problems problem.List
	for _, job := range plan.Jobs {
		ours, err := configOf(job, "setup")
		if err != nil {
			return err
		}
		page, err := ours.Setup()
		problems.Merge(job.Origin, err)
		pages = append(pages, page)
	}
	if len(problems) > 0 {
		return adapter.Mark(adapter.ErrConfig, problems)
	}
	for _, job := range plan.Jobs {
		host.LogAdvice(job)
	}
	return c.Print(report.WriteMarkdown, pages...)
}
