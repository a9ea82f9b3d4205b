package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/load"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

func (p *program) checkCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check TYPE [FILE] [key=value ...]",
		Short: "Try a config against both services, and ship nothing",
		Long: `Try a config against both services. Nothing is shipped and no position moves.
The exit code is 1 if collection would be wrong, and 78 if the config cannot be used.`,
		Example:           "  lc_adapter check servicenow config.yaml",
		ValidArgsFunction: p.completeConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return p.check(command.Context(), words, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return command
}

// check tries a config, and fails if collection would be wrong.
func (p *program) check(ctx context.Context, words []string, asJSON bool) error {
	plan, err := p.loader().Read(words)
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
	var printErr error
	if asJSON {
		printErr = p.printJSON(checkReport{OK: passed, Findings: findings})
	} else {
		p.printFindings(findings, len(plan.Jobs) > 1)
	}
	switch {
	case len(plan.Problems) > 0:
		return errors.Join(errReported, adapter.ErrConfig)
	case !passed:
		return errReported
	}
	return printErr
}

// checkReport is what check --json prints.
type checkReport struct {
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

	valid := len(plan.Problems) == 0
	if valid {
		var claims [][]string
		for _, job := range plan.Jobs {
			claims = append(claims, job.Claims(ctx))
		}
		add(adapter.Fail, "state", load.SharedPositions(plan.Jobs, claims))
	}
	for _, job := range plan.Jobs {
		checker, canCheck := job.Config.(adapter.Checker)
		if valid && canCheck {
			findings = append(findings, checker.Check(ctx)...)
		} else {
			findings = append(findings, adapter.Finding{Status: adapter.Unknown, Check: "services", Detail: "no service was tried"})
		}
	}
	return findings
}

func (p *program) printFindings(findings []adapter.Finding, several bool) {
	counts := map[adapter.Status]int{}
	for _, f := range findings {
		counts[f.Status]++
		line := f.Check + ": " + f.Detail
		if f.Feed != "" {
			line = "feed " + f.Feed + ": " + line
		}
		if several && f.Adapter != "" {
			line = f.Adapter + ": " + line
		}
		if f.Fix != "" {
			line += ". Fix: " + f.Fix
		}
		fmt.Fprintf(p.stdout, "%-8s %s\n", f.Status, oneLine(line))
	}
	fmt.Fprintf(p.stdout, "\n%d ok, %d warnings, %d unknown, %d failed\n", counts[adapter.Pass], counts[adapter.Warn], counts[adapter.Unknown], counts[adapter.Fail])
}
