package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
)

func (p *program) configCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "config TYPE [FILE] [key=value ...]",
		Short:             "Print the config in effect, with secrets masked",
		Long:              "Print the config in effect, with its defaults filled in and its secrets masked.\nReferences are printed as they are written.",
		Example:           "  lc_adapter config servicenow config.yaml preset=security",
		ValidArgsFunction: p.completeConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return p.showConfig(command.Context(), words)
		},
	}
}

// showConfig prints the config in effect. It resolves no reference.
func (p *program) showConfig(ctx context.Context, words []string) error {
	plan, err := currentPlan(ctx, p.loader(), words)
	if err != nil {
		return err
	}
	if plan.Healthcheck != "" {
		fmt.Fprintf(p.stdout, "healthcheck: %q\n", plan.Healthcheck)
	}
	return plan.Print(p.stdout)
}
