package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/view"
)

func (p *program) volumeCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "volume TYPE [FILE] [key=value ...]",
		Short: "Estimate each feed's rows and GB a month, and ship nothing",
		Long: `Estimate each feed's rows and GB a month from counts and samples of the last week,
and list the largest sources, each with the extra_query that would drop it.
It makes at most 32 requests a feed, ships nothing, and needs no LimaCharlie keys.
The exit code is 1 if a feed could not be read.`,
		Example:           "  lc_adapter volume servicenow config.yaml",
		ValidArgsFunction: p.completeConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return p.volume(command.Context(), words, asJSON)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the estimates as JSON, with the sources of every feed")
	return command
}

// volumeReport is what volume --json prints.
type volumeReport struct {
	OK       bool             `json:"ok"`
	Adapters []adapter.Volume `json:"adapters"`
	Error    string           `json:"error,omitempty"`
}

func (p *program) volume(ctx context.Context, words []string, asJSON bool) error {
	volumes, err := p.estimate(ctx, words)
	hasFailure := slices.ContainsFunc(volumes, func(v adapter.Volume) bool {
		return slices.ContainsFunc(v.Feeds, func(f adapter.FeedVolume) bool { return f.Basis == adapter.Failed })
	})
	if asJSON {
		all := volumeReport{OK: err == nil && !hasFailure, Adapters: volumes}
		if err != nil {
			all.Error = err.Error()
		}
		err = cmp.Or(err, p.printJSON(all))
	} else {
		var pages []report.Document
		for _, v := range volumes {
			pages = append(pages, view.Volume(v))
		}
		err = cmp.Or(err, p.print(report.WriteText, pages...))
	}
	if err == nil && hasFailure {
		return errReported
	}
	return err
}

// estimate returns the volumes of the adapters up to the first that fails as a whole.
func (p *program) estimate(ctx context.Context, words []string) (volumes []adapter.Volume, err error) {
	loader := p.loader()
	loader.SkipValidation = true
	plan, err := currentPlan(ctx, loader, words)
	if err != nil {
		return nil, err
	}
	for _, job := range plan.Jobs {
		estimator, ok := job.Config.(adapter.Estimator)
		if !ok {
			return volumes, usagef("an adapter of type %s cannot estimate its volume", job.Type)
		}
		volume, err := estimator.Volume(ctx)
		if err != nil && job.Origin != "" {
			err = fmt.Errorf("%s: %w", job.Origin, err)
		}
		if err != nil {
			return volumes, err
		}
		logAdvice(job)
		volumes = append(volumes, volume)
	}
	return volumes, nil
}
