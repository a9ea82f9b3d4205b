package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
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
	pl, err := p.readAndFetch(ctx, words)
	if err != nil && !asJSON {
		return err
	} else if err != nil {
		pl = &plan{}
		pl.problems.Merge("", err)
	}
	var findings []adapter.Finding
	for _, warning := range pl.warnings {
		findings = append(findings, adapter.Finding{Status: adapter.Warn, Check: "config", Detail: warning.String()})
	}
	for _, one := range pl.problems {
		findings = append(findings, adapter.Finding{Status: adapter.Fail, Check: "config", Detail: one.String()})
	}
	for _, j := range pl.jobs {
		if checker, ok := j.Config.(adapter.Checker); ok && len(pl.problems) == 0 {
			findings = append(findings, checker.Check(ctx)...)
		} else {
			findings = append(findings, adapter.Finding{Status: adapter.Unknown, Check: "services", Detail: "no service was tried"})
		}
	}

	passed := !slices.ContainsFunc(findings, func(f adapter.Finding) bool { return f.Status == adapter.Fail })
	if asJSON {
		err = p.printJSON(struct {
			OK       bool              `json:"ok"`
			Findings []adapter.Finding `json:"findings"`
		}{passed, findings})
	} else {
		p.printFindings(findings, len(pl.jobs) > 1)
	}
	switch {
	case len(pl.problems) > 0:
		return errors.Join(errReported, adapter.ErrConfig)
	case !passed:
		return errReported
	}
	return err
}

// readAndFetch reads a plan, and replaces a managed one by what LimaCharlie holds now.
func (p *program) readAndFetch(ctx context.Context, words []string) (*plan, error) {
	pl, err := p.read(words)
	if err == nil && pl.managed != nil && len(pl.problems) == 0 {
		pl, _, err = p.fetch(ctx, pl.managed)
	}
	return pl, err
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

// oneLine keeps text from elsewhere from breaking a line or driving the terminal.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func (p *program) printJSON(value any) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	if err == nil {
		_, err = fmt.Fprintf(p.stdout, "%s\n", text)
	}
	return err
}
