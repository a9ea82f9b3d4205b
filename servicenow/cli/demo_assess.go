package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func (c *commands) demoAssessCommand() *cobra.Command {
	var flags assessFlags
	command := &cobra.Command{
		Use:   "assess",
		Short: "Assess a simulated company that had an intruder last year",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return c.assess(command, flags, c.assessSimulated)
		},
	}
	flags.declare(command)
	return command
}

func (c *commands) assessSimulated(ctx context.Context) (a assess.Assessment, err error) {
	company := story.New(instance.New())
	company.AddHistory()
	address, stop, err := serveOnLoopback(company.Instance)
	if err != nil {
		return a, err
	}
	defer stop()

	quiet := &commands{Host: &host.Host{Types: c.Types, Stdout: io.Discard, Stderr: io.Discard}}
	a, err = quiet.assessAll(ctx, []string{
		"servicenow",
		"base_url=http://" + address,
		"username=" + instance.Username,
		"password=" + instance.Password,
		"log_level=error",
	})
	if err != nil {
		return a, fmt.Errorf("the demo failed: %w", err)
	}
	// The port differs each time, and --since goes by the instance.
	return a.Moved("http://"+address, "https://demo.example"), nil
}
