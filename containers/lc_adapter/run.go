package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/monitor"
	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/supervisor"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/load"
	"github.com/uspadapters/usp-adapters/internal/host/terminal"
	"github.com/uspadapters/usp-adapters/internal/version"
)

// runCommand returns the command that collects with the adapters of one type.
func (p *program) runCommand(typeName string) *cobra.Command {
	withType := func(words []string) []string { return append([]string{typeName}, words...) }
	complete := func(command *cobra.Command, words []string, partial string) ([]string, cobra.ShellCompDirective) {
		return p.CompleteConfig(command, withType(words), partial)
	}
	return &cobra.Command{
		Use:               typeName + " [FILE] [key=value ...]",
		Short:             "Collect; its --help lists the keys",
		Long:              fmt.Sprintf(runHelp, typeName),
		GroupID:           collectGroup,
		Annotations:       map[string]string{keysAnnotation: describeKeys(p.Types[typeName]().Settings())},
		ValidArgsFunction: complete,
		RunE: func(command *cobra.Command, words []string) error {
			return p.collect(command.Context(), withType(words))
		},
	}
}

const runHelp = `Run the adapters in a YAML or JSON file, whose keys go beneath %s:, or one
adapter from key=value words. The words override the file. Without a file, they
override environment variables of the same names.
A file names its own type, so lc_adapter FILE [key=value ...] runs it too.

Durations are text (90s, 15m, 7d) or whole nanoseconds.
Any text may be a reference: hive://secret/NAME, env://NAME or file://PATH.
Without state_dir, state is kept in LC_DEFAULT_STATE_DIR or else in the user's state folder.
SIGHUP reloads the file and its references.`

// collect runs what [TYPE] [FILE] [key=value ...] describes, until it has stopped or ctx ends.
func (p *program) collect(ctx context.Context, words []string) error {
	reloads := make(chan os.Signal, 1)
	if p.notifyReloads != nil {
		p.notifyReloads(reloads)
	}
	loader := p.Loader()
	loader.Collects = true
	plan, err := loader.Read(words)
	if err != nil {
		return err
	}
	plan.Logger().Info("lc_adapter is starting", "version", version.String())
	adapters, err := supervisor.Open(ctx, plan, p.Stderr)
	if err != nil {
		return err
	}
	health, err := listen(ctx, plan, adapters.Logger())
	if err != nil {
		return errors.Join(err, adapters.Close(ctx))
	}
	defer health.Close()
	if p.onStarted != nil {
		p.onStarted()
	}
	removeBar := terminal.ShowProgress(p.Stderr, "collecting", health.Progress)
	defer removeBar()

	err = adapters.Run(ctx, reloads, health.Watch)
	return adapter.Mark(host.ErrReported, err) // The supervisor has logged it.
}

// listen serves health and metrics, if the plan has an address for them.
func listen(ctx context.Context, plan *load.Plan, log *slog.Logger) (*monitor.Monitor, error) {
	address, err := plan.ListenAddress(ctx)
	if err != nil {
		return nil, err
	}
	return monitor.Listen(address, log)
}
