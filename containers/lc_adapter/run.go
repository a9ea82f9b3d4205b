package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// runCommand runs the adapters of one type.
func (p *program) runCommand(typeName string) *cobra.Command {
	return &cobra.Command{
		Use:         typeName + " [FILE] [key=value ...]",
		Short:       "Collect; its --help lists the keys",
		Long:        fmt.Sprintf(runHelp, typeName),
		GroupID:     collectGroup,
		Annotations: map[string]string{keysAnnotation: describeKeys(p.types[typeName]().Settings())},
		ValidArgsFunction: func(command *cobra.Command, words []string, partial string) ([]string, cobra.ShellCompDirective) {
			return p.completeConfig(command, append([]string{typeName}, words...), partial)
		},
		RunE: func(command *cobra.Command, words []string) error {
			return p.collect(command.Context(), append([]string{typeName}, words...))
		},
	}
}

const runHelp = `Run the adapters in a YAML or JSON file, whose keys go beneath %s:, or one
adapter from key=value words. The words override the file. Without a file, they
override environment variables of the same names.

Durations are text (90s, 15m, 7d) or whole nanoseconds.
Any text may be a reference: hive://secret/NAME, env://NAME or file://PATH.
The variable LC_DEFAULT_STATE_DIR supplies state_dir to a config that has none.`

// collect runs what TYPE [FILE] [key=value ...] describes.
func (p *program) collect(ctx context.Context, words []string) error {
	plan, err := p.read(words)
	if err != nil {
		return err
	}
	if err := p.report(plan); err != nil {
		return err
	}
	if plan.managed != nil {
		return p.runManaged(ctx, plan)
	}
	return p.run(ctx, plan)
}

// run runs the plan's adapters until each has stopped, or ctx ends. All are
// opened first, so that a fault in any config shows before anything is read.
func (p *program) run(ctx context.Context, pl *plan) error {
	var instances []adapter.Instance
	abandon := func(err error) error {
		for _, in := range instances {
			err = errors.Join(err, in.Shutdown(ctx))
		}
		return err
	}
	for _, j := range pl.jobs {
		in, err := j.Open(ctx, nil)
		if err != nil {
			return abandon(err)
		}
		instances = append(instances, in)
	}
	m, err := listen(ctx, pl.healthcheck, p.logger(pl))
	if err != nil {
		return abandon(err)
	}
	defer m.close()

	for _, in := range instances {
		in.Start()
	}
	m.watch(instances...)
	defer p.showProgress(instances)()

	errs := make([]error, len(instances))
	var running sync.WaitGroup
	for i, in := range instances {
		running.Go(func() { errs[i] = supervise(ctx, in, pl.jobs[i].Logger()) })
	}
	running.Wait()
	return errors.Join(errs...)
}

// supervise waits for an instance, shuts it down if ctx ends first, and reports the outcome.
func supervise(ctx context.Context, in adapter.Instance, log *slog.Logger) error {
	if m, ok := in.(adapter.Monitored); ok {
		log = log.With("adapter", m.Health().Name)
	}
	defer context.AfterFunc(ctx, func() {
		log.Info("stopping, once what was sent has been acknowledged")
		draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), adapter.DrainLimit)
		defer cancel()
		_ = in.Shutdown(draining) // Wait returns the same.
	})()
	if err := in.Wait(); err != nil {
		log.Error("adapter stopped", "error", err)
		return adapter.Mark(errReported, err)
	}
	log.Info("adapter stopped")
	return nil
}
