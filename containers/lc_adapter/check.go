package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/load"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/version"
)

type checkFlags struct {
	asJSON, isVerbose, triesAssumptions bool
	reportFile                          string
}

func (p *program) checkCommand() *cobra.Command {
	var flags checkFlags
	command := &cobra.Command{
		Use:   "check [TYPE] [FILE] [key=value ...]",
		Short: "Try a config against both services, and ship nothing",
		Long: `Try a config against both services. Nothing is shipped and no position moves.
What needs action comes first, with the rules that it leaves without input.
The exit code is 1 if collection or its verdicts would be wrong, and 78 if the config cannot be used.

--assumptions tries instead what the adapter takes for granted about the source, by reading alone.
Each assumption is confirmed, refuted or unknown. That needs no LimaCharlie keys, and a refutation does not fail it.`,
		Example: `  lc_adapter check config.yaml
  lc_adapter check config.yaml --assumptions --report assumptions.md`,
		ValidArgsFunction: p.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			if command.Flags().Changed("report") {
				if !flags.triesAssumptions {
					return host.Usagef("--report writes the result of --assumptions: give both")
				}
				if err := checkReportFile(flags.reportFile); err != nil {
					return err
				}
			}
			if flags.triesAssumptions {
				return p.checkAssumptions(command.Context(), words, flags)
			}
			return p.check(command.Context(), words, flags.asJSON, flags.isVerbose)
		},
	}
	set := command.Flags()
	set.BoolVar(&flags.asJSON, "json", false, "print the findings as JSON")
	set.BoolVar(&flags.isVerbose, "verbose", false, "print every finding, in full")
	set.BoolVar(&flags.triesAssumptions, "assumptions", false, "try on the source what the adapter takes for granted")
	set.StringVar(&flags.reportFile, "report", "", "with --assumptions, also write `FILE`, which is safe to attach to a bug report")
	return command
}

// check tries a config, and fails if collection would be wrong.
func (p *program) check(ctx context.Context, words []string, asJSON, verbose bool) error {
	plan, err := p.Loader().Read(words)
	if err == nil {
		plan, err = plan.Current(ctx)
	}
	if err != nil && !asJSON {
		return err
	}
	if err != nil { // Whoever asks for JSON gets it, whatever went wrong.
		plan = &load.Plan{}
		plan.Problems.Merge("", err)
	}

	findings := checkPlan(ctx, plan)
	passed := !slices.ContainsFunc(findings, func(f adapter.Finding) bool { return f.Status == adapter.Fail })
	namesAdapters := len(plan.Jobs) > 1
	var errPrint error
	switch {
	case asJSON:
		errPrint = p.PrintJSON(checkReport{Version: version.String(), OK: passed, Findings: findings})
	case verbose:
		errPrint = p.Print(report.WriteText, everyFinding(findings, namesAdapters))
	default:
		errPrint = p.Print(report.WriteText, briefFindings(findings, namesAdapters))
	}
	switch {
	case len(plan.Problems) > 0:
		return errors.Join(host.ErrReported, adapter.ErrConfig)
	case !passed:
		return host.ErrReported
	}
	return errPrint
}

// checkReport is what check --json prints.
type checkReport struct {
	Version  string            `json:"version"`
	OK       bool              `json:"ok"`
	Findings []adapter.Finding `json:"findings"`
}

// checkPlan judges the config itself, and if that is valid has each adapter try its services.
func checkPlan(ctx context.Context, plan *load.Plan) (findings []adapter.Finding) {
	add := func(status adapter.Status, check string, problems problem.List) {
		for _, one := range problems {
			findings = append(findings, adapter.Finding{Status: status, Check: check, Detail: one.String()})
		}
	}
	add(adapter.Warn, "config", plan.Warnings)
	add(adapter.Fail, "config", plan.Problems)

	isValid := len(plan.Problems) == 0
	if isValid {
		var claims [][]string
		for _, job := range plan.Jobs {
			claims = append(claims, job.Claims(ctx))
		}
		add(adapter.Fail, "state", load.SharedPositions(plan.Jobs, claims))
	}
	for _, job := range plan.Jobs {
		checker, canCheck := job.Config.(adapter.Checker)
		if isValid && canCheck {
			findings = append(findings, checker.Check(ctx)...)
		} else {
			findings = append(findings, adapter.Finding{
				Status: adapter.Unknown,
				Check:  "services",
				Detail: "no service was tried",
			})
		}
	}
	return findings
}
