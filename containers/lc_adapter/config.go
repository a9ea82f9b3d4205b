package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
)

func (p *program) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "config [TYPE] [FILE] [key=value ...]",
		Short: "Print the config in effect, with secrets masked",
		Long: `Print the config in effect, with its defaults filled in and its secrets masked.
References are printed as they are written.`,
		Example:           "  lc_adapter config config.yaml preset=security",
		ValidArgsFunction: p.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return p.showConfig(command.Context(), words)
		},
	}
}

// showConfig prints the config in effect. It resolves no reference.
func (p *program) showConfig(ctx context.Context, words []string) error {
	loader := p.Loader()
	loader.SendsNothing = true
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return err
	}
	for _, job := range plan.Jobs {
		host.LogAdvice(job)
	}
	if plan.Healthcheck != "" {
		fmt.Fprintf(p.Stdout, "healthcheck: %q\n", plan.Healthcheck)
	}
	return plan.Print(p.Stdout)
}
