package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/sim/instance"
	"github.com/uspadapters/usp-adapters/internal/sim/story"
)

func (p *program) demoAssessCommand() *cobra.Command {
	var flags assessFlags
	command := &cobra.Command{
		Use:   "assess",
		Short: "Assess a simulated company that had an intruder last year",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return p.assess(command, flags, p.assessSimulated) },
	}
	flags.declare(command)
	return command
}

func (p *program) assessSimulated(ctx context.Context) (a adapter.Assessment, err error) {
	company := story.New(instance.New())
	company.AddHistory()
	address, stop, err := serveOnLoopback(company.Instance)
	if err != nil {
		return a, err
	}
	defer stop()
	quiet := &program{types: p.types, stdout: io.Discard, stderr: io.Discard}
	a, err = quiet.assessAll(ctx, []string{"servicenow", "base_url=http://" + address, "username=" + instance.Username, "password=" + instance.Password, "log_level=error"})
	if err != nil {
		return a, fmt.Errorf("the demo failed: %w", err)
	}
	// The port differs each time, and --since goes by the instance.
	return a.Moved("http://"+address, "https://demo.example"), nil
}
