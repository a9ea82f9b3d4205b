package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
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
	pl, err := p.readAndFetch(ctx, words)
	if err != nil {
		return err
	}
	if err := p.report(pl); err != nil {
		return err
	}
	if pl.healthcheck != "" {
		fmt.Fprintf(p.stdout, "healthcheck: %q\n", pl.healthcheck)
	}
	return printConfig(p.stdout, pl)
}

func printConfig(w io.Writer, pl *plan) error {
	for i, j := range pl.jobs {
		settings := j.Settings()
		if expander, ok := j.Config.(adapter.Expander); ok {
			settings = expander.Expanded()
		}
		text, err := config.Encode(j.typeName, settings)
		if err != nil {
			return err
		}
		if i > 0 {
			fmt.Fprintln(w, "---")
		}
		fmt.Fprintf(w, "%s", text)
	}
	return nil
}
