package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/volume"
)

func (c *commands) volumeCommand() *cobra.Command {
	var asJSON, isVerbose bool
	command := &cobra.Command{
		Use:   "volume [TYPE] [FILE] [key=value ...]",
		Short: "Estimate each feed's rows and GB a month, and ship nothing",
		Long: `Estimate each feed's rows and GB a month from counts and samples of the last week,
and list the largest sources, each with the extra_query that would drop it.
It makes at most 32 requests a feed, ships nothing, and needs no LimaCharlie keys.
The exit code is 1 if a feed could not be read.`,
		Example:           "  lc_adapter volume config.yaml",
		ValidArgsFunction: c.CompleteConfig,
		RunE: func(command *cobra.Command, words []string) error {
			return c.volume(command.Context(), words, asJSON, isVerbose)
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the estimates as JSON, with the sources of every feed")
	command.Flags().BoolVar(&isVerbose, "verbose", false, "print every feed and source, and the method")
	return command
}

// volumeReport is what volume --json prints.
type volumeReport struct {
	Version  string          `json:"version"`
	OK       bool            `json:"ok"`
	Adapters []volume.Volume `json:"adapters"`
	Error    string          `json:"error,omitempty"`
}

func (c *commands) volume(ctx context.Context, words []string, asJSON, isVerbose bool) error {
	volumes, errEstimate := c.estimate(ctx, words)
	hasFailure := slices.ContainsFunc(volumes, hasFailedFeed)

	var errPrint error
	if asJSON {
		all := volumeReport{Version: version.String(), OK: errEstimate == nil && !hasFailure, Adapters: volumes}
		if errEstimate != nil {
			all.Error = errEstimate.Error()
		}
		errPrint = c.PrintJSON(all)
	} else {
		var pages []report.Document
		for _, v := range volumes {
			pages = append(pages, volume.Text(v, isVerbose))
		}
		errPrint = c.Print(report.WriteText, pages...)
	}

	if err := cmp.Or(errEstimate, errPrint); err != nil {
		return err
	}
	if hasFailure {
		return host.ErrReported
	}
	return nil
}

func hasFailedFeed(v volume.Volume) bool {
	return slices.ContainsFunc(v.Feeds, func(f volume.FeedVolume) bool { return f.Basis == volume.Failed })
}

// estimate returns the volumes of the adapters up to the first that fails as a whole.
func (c *commands) estimate(ctx context.Context, words []string) (volumes []volume.Volume, err error) {
	loader := c.Loader()
	loader.SkipValidation = true
	plan, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return nil, err
	}
	for _, job := range plan.Jobs {
		ours, err := configOf(job, "volume")
		if err != nil {
			return volumes, err
		}
		estimate, err := ours.Volume(ctx)
		if err != nil && job.Origin != "" {
			err = fmt.Errorf("%s: %w", job.Origin, err)
		}
		if err != nil {
			return volumes, err
		}
		host.LogAdvice(job)
		volumes = append(volumes, estimate)
	}
	return volumes, nil
}
