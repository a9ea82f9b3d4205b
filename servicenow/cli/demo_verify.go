package cli

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func (c *commands) demoVerifyCommand() *cobra.Command {
	var flags verifyFlags
	command := &cobra.Command{
		Use:   "verify",
		Short: "Collect a simulated month, delete two of its rows, and find that out",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.files.check(command); err != nil {
				return err
			}
			return c.betweenSimulators(func(d *demo) error { return d.playDeletion(command.Context(), flags) })
		},
	}
	flags.files.declare(command)
	return command
}

// playDeletion fails unless verify notices the rows that were deleted.
func (d *demo) playDeletion(ctx context.Context, flags verifyFlags) error {
	const (
		days     = 30
		rowsADay = 500
	)
	end := d.instance.Now().Truncate(when.Day).Add(-when.Day)
	start := end.Add(-days * when.Day)
	var ids []string
	for i := range days * rowsADay {
		at := start.Add(time.Duration(i) * (when.Day / rowsADay))
		ids = append(ids, d.instance.Insert("sys_audit", at, instance.Audit(i))["sys_id"])
	}

	d.config.Logger = slog.New(slog.DiscardHandler)
	d.config.Earliest = when.Format(start.Unix())
	d.config.Once = true
	if err := d.collectOnce(ctx); err != nil {
		return err
	}
	d.say("The adapter has delivered %d rows of %d days. Then someone deletes two of them.\n", d.cloud.Count(), days)
	d.instance.Delete("sys_audit", ids[len(ids)/2:][:2]...)

	d.config.Once = false
	d.config.Latest = when.Format(end.Unix())
	config := &adapterConfig{written: settings.Convert[settings.Config](d.config)}
	err := d.verifyAll(ctx, []*adapterConfig{config}, flags)
	switch {
	case errors.Is(err, host.ErrReported):
		return nil
	case err == nil:
		return errors.New("verify has proven a month from which rows were deleted")
	}
	return err
}
