package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/terminal"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
)

type verifyFlags struct {
	options verify.Options
	files   reportFiles
	asJSON  bool
}

func (c *commands) verifyCommand() *cobra.Command {
	var flags verifyFlags
	command := &cobra.Command{
		Use:   "verify [TYPE] [FILE] earliest=TIME [latest=TIME] [key=value ...]",
		Short: "Prove that a past range is complete and unchanged",
		Long: `List the instance's ids in a past range, and hold them against the receipts in state_dir.
It can run beside the service, and moves no position. The range excludes latest, which defaults to 20 minutes ago.
The exit code is 0 only if the whole range is proven. Time that no receipt covers is unknown.`,
		Example: `  lc_adapter verify config.yaml earliest=2026-03-01 latest=2026-04-01 --html march.html
  LC_API_KEY=... lc_adapter verify config.yaml earliest=-2d --cloud --resend`,
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			if err := flags.files.check(command); err != nil {
				return err
			}
			return c.verify(command.Context(), words, flags)
		},
	}
	command.Flags().BoolVar(&flags.options.Cloud, "cloud", false,
		"compare whole records with what LimaCharlie stores; needs LC_API_KEY, and no receipts")
	command.Flags().BoolVar(&flags.options.Resend, "resend", false,
		"ship the rows that are missing, and amend the receipts")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print the result as one JSON object")
	flags.files.declare(command)
	return command
}

// verifyReport is what verify --json prints.
type verifyReport struct {
	Version  string         `json:"version"`
	Proven   bool           `json:"proven"`
	Adapters []verify.Proof `json:"adapters"`
	Days     []verify.Day   `json:"days"`
}

func (c *commands) verify(ctx context.Context, words []string, flags verifyFlags) error {
	loader := c.Loader()
	loader.SkipValidation = true // An adapter judges its config as one for a past range.
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return err
	}
	var configs []*adapterConfig
	for _, job := range plan.Jobs {
		config, err := configOf(job, "verify")
		if err != nil {
			return err
		}
		configs = append(configs, config)
	}
	return c.verifyAll(ctx, configs, flags)
}

// verifyAll writes one report on all of the adapters. It fails with host.ErrReported unless all is proven.
func (c *commands) verifyAll(ctx context.Context, configs []*adapterConfig, flags verifyFlags) error {
	options := flags.options
	if !flags.asJSON {
		options.Stdout = c.Stdout
	}
	all := verifyReport{Version: version.String(), Proven: true}
	var pages []report.Document
	for _, config := range configs {
		proof, err := c.prove(ctx, config, options)
		if err != nil {
			return err
		}
		all.Proven = all.Proven && proof.IsProven()
		pages = append(pages, verify.Text(proof))
		all.Adapters = append(all.Adapters, proof)
		all.Days = append(all.Days, proof.Days...)
	}

	var errPrint error
	if flags.asJSON {
		errPrint = c.PrintJSON(all)
	} else {
		errPrint = c.Print(report.WriteText, pages...)
	}
	page := func() report.Document { return verify.Page(all.Adapters) }
	lines := func() report.Table { return verify.Lines(all.Adapters) }
	if err := errors.Join(errPrint, flags.files.write(page, lines)); err != nil {
		return err
	}
	if !all.Proven {
		return host.ErrReported
	}
	return nil
}

// prove verifies one adapter's range, with a progress bar.
func (c *commands) prove(ctx context.Context, config *adapterConfig, options verify.Options) (verify.Proof, error) {
	setProgress, removeBar := terminal.NewBar(c.Stderr, "verifying "+printable.Line(config.uncheckedPlan().Name))
	defer removeBar()
	options.Progress = setProgress
	return config.Prove(ctx, options)
}
