package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
)

// The exit codes. The last two are those of sysexits.h, and tell a service
// manager that a restart will not help.
const (
	exitFailure     = 1
	exitCredentials = 77
	exitConfig      = 78
)

// errorsByExitCode are the causes that have a code of their own.
var errorsByExitCode = map[int]error{
	exitCredentials: adapter.ErrCredentials,
	exitConfig:      adapter.ErrConfig,
}

// program is the command line, apart from the process that it runs in.
type program struct {
	*host.Host
	// mounts give the commands that the types of adapter bring.
	mounts        []func(*host.Host) []*cobra.Command
	services      service.Manager        // nil but on Windows
	notifyReloads func(chan<- os.Signal) // nil where nothing asks for a reload
	// onStarted, unless it is nil, tells a service manager that the config has been accepted and the state opened.
	onStarted func()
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
	if !errors.Is(err, host.ErrReported) {
		text := err.Error()
		if strings.Contains(text, "\n") {
			text = "cannot start:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		fmt.Fprintln(p.Stderr, "lc_adapter:", text)
	}
	switch {
	case errors.Is(err, adapter.ErrCredentials):
		return exitCredentials
	case errors.Is(err, adapter.ErrConfig):
		return exitConfig
	}
	return exitFailure
}
