// Package host is what the binary lends to a command, its own or one that a type of adapter brings:
// the configs that the words name, the two streams, and the errors that set the exit code.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host/load"
	"github.com/uspadapters/usp-adapters/internal/host/systemd"
)

// Host is the process that a command runs in.
type Host struct {
	// Types gives an empty config for each type of adapter.
	Types   map[string]func() adapter.Config
	Environ []string
	// StateDir is for a config that names none.
	StateDir string
	// StateHome is where an adapter without either picks its own folder.
	StateHome string
	// Service is where the system's service keeps its files.
	Service systemd.Service
	Stdout  io.Writer
	Stderr  io.Writer
}

// ErrReported marks an error that the user has been told of already.
var ErrReported = errors.New("reported")

// Loader reads the operands [TYPE] [FILE] [key=value ...].
func (h *Host) Loader() load.Loader {
	return load.Loader{
		Types:     h.Types,
		Environ:   h.Environ,
		StateDir:  h.StateDir,
		StateHome: h.StateHome,
		Service:   h.Service,
		Stderr:    h.Stderr,
	}
}

// CurrentPlan returns the plan for a command that does not collect. It fetches a
// managed config from LimaCharlie. It logs the config's warnings and fails on its problems.
func CurrentPlan(ctx context.Context, loader load.Loader, words []string) (*load.Plan, error) {
	plan, err := loader.Read(words)
	if err != nil {
		return nil, err
	}
	plan, err = plan.Current(ctx)
	if err != nil {
		return nil, err
	}
	return plan, plan.Report()
}

// Usagef returns the error for a command line that cannot be used.
func Usagef(format string, args ...any) error {
	return adapter.Mark(adapter.ErrConfig, fmt.Errorf(format, args...))
}

// LogAdvice warns of what is allowed in a job's config, but probably not meant.
func LogAdvice(job load.Job) {
	if adviser, ok := job.Config.(adapter.Adviser); ok {
		for _, finding := range adviser.Advice() {
			job.Logger().Warn(finding.Sentence())
		}
	}
}
