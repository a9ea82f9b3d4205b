package main

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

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
