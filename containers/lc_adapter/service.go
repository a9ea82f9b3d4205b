package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
)

// asksForService reports whether args start with -install:NAME, -remove:NAME or
// -run:NAME. These wrap a whole command line, so cobra never sees them.
func asksForService(args []string) bool {
	if len(args) == 0 || slices.ContainsFunc(args, cmdline.AsksForHelp) {
		return false
	}
	verb, _, _ := strings.Cut(args[0], ":")
	return verb == "-install" || verb == "-remove" || verb == "-run"
}

// manageService installs, runs or removes a Windows service.
func (p *program) manageService(ctx context.Context, args []string) error {
	verb, name, _ := strings.Cut(args[0], ":")
	words := args[1:]
	switch {
	case p.services == nil:
		return host.Usagef("%s:NAME is for Windows services; "+
			"on Linux use the systemd service, as docs/install.md shows", verb)
	case !service.ValidName(name):
		return host.Usagef("write %s:NAME, "+
			"with a name of up to 80 letters, digits, spaces, dots, dashes and underscores", verb)
	case verb == "-install":
		return p.installService(ctx, name, words)
	case verb == "-run":
		return p.services.Run(name, func(ctx context.Context, started func()) int {
			return p.runService(ctx, name, words, started)
		})
	}
	if err := p.services.Remove(name); err != nil {
		return err
	}
	fmt.Fprintf(p.Stdout, "Removed the service %s. Its state and log are kept.\n", name)
	return nil
}

// runService runs the words with the service's own folder and log. It supplies that folder at each start,
// and not once at installation, so that a state_dir that is later written into the config file wins.
func (p *program) runService(ctx context.Context, name string, words []string, started func()) int {
	log, err := p.openServiceLog(name)
	if err != nil {
		p.services.ReportEvent(name, err.Error())
		return exitFailure
	}
	defer log.Close()
	// Adapters make their loggers write to standard error, and the runtime writes a crash there.
	stderr := os.Stderr
	os.Stderr = log
	_ = debug.SetCrashOutput(log, debug.CrashOptions{})
	defer func() {
		os.Stderr = stderr
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
	}()

	asService := &program{
		Host: &host.Host{
			Types:    p.Types,
			Environ:  p.Environ,
			StateDir: filepath.Dir(log.Name()),
			Stdout:   log,
			Stderr:   log,
		},
		onStarted: started,
	}
	return asService.main(ctx, words)
}

// openServiceLog opens the log in a service's folder.
func (p *program) openServiceLog(name string) (*os.File, error) {
	dir, err := p.services.Folder(name)
	if err != nil {
		return nil, err
	}
	return service.OpenLog(filepath.Join(dir, service.LogName))
}
