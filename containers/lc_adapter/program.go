package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/load"
	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// The exit codes. The last two are those of sysexits.h, and tell a service
// manager that a restart will not help.
const (
	exitFailure     = 1
	exitCredentials = 77
	exitConfig      = 78
)

// errReported marks an error that the user has been told of already.
var errReported = errors.New("reported")

// program is the command line, apart from the process that it runs in.
type program struct {
	types          map[string]func() adapter.Config
	environ        []string
	stateDir       string // for a config that names none
	stateHome      string // in which an adapter without either picks its own folder
	stdout, stderr io.Writer
	services       service.Manager        // nil but on Windows
	notifyReloads  func(chan<- os.Signal) // nil where nothing asks for a reload
}

// main runs a command until it ends or ctx does, and returns the exit code.
func (p *program) main(ctx context.Context, args []string) int {
	if asksForService(args) {
		return p.exitCode(p.manageService(ctx, args))
	}
	return p.exitCode(p.execute(ctx, args))
}

// exitCode tells the user of an error, if nothing else has, and returns its code.
func (p *program) exitCode(err error) int {
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		text := err.Error()
		if strings.Contains(text, "\n") {
			text = "cannot start:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		fmt.Fprintln(p.stderr, "lc_adapter:", text)
	}
	switch {
	case errors.Is(err, adapter.ErrCredentials):
		return exitCredentials
	case errors.Is(err, adapter.ErrConfig):
		return exitConfig
	}
	return exitFailure
}

// loader reads the operands TYPE [FILE] [key=value ...].
func (p *program) loader() load.Loader {
	return load.Loader{Types: p.types, Environ: p.environ, StateDir: p.stateDir, StateHome: p.stateHome, Stderr: p.stderr}
}

// currentPlan gives a command that does not collect its adapters, from
// LimaCharlie if need be. It logs the config's warnings and fails on its problems.
func currentPlan(ctx context.Context, loader load.Loader, words []string) (*load.Plan, error) {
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

func usagef(format string, args ...any) error {
	return adapter.Mark(adapter.ErrConfig, fmt.Errorf(format, args...))
}
