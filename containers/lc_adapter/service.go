package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/host/load"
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
			"on Linux use containers/systemd/lc_adapter.service, as docs/install.md shows", verb)
	case !service.ValidName(name):
		return host.Usagef("write %s:NAME, "+
			"with a name of up to 80 letters, digits, spaces, dots, dashes and underscores", verb)
	case verb == "-install":
		return p.installService(ctx, name, words)
	case verb == "-run":
		return p.services.Run(name, func(ctx context.Context) int { return p.runService(ctx, name, words) })
	}
	if err := p.services.Remove(name); err != nil {
		return err
	}
	fmt.Fprintf(p.Stdout, "Removed the service %s. Its state and log are kept.\n", name)
	return nil
}

// installService checks the config that the words give, and has the system run them at each boot.
func (p *program) installService(ctx context.Context, name string, words []string) error {
	words, err := absolutePaths(words, p.Loader().FileIndex(words))
	if err != nil {
		return err
	}
	dir, err := p.services.Folder(name)
	if err != nil {
		return err
	}
	// A fault is better shown now than in the log. The service will not have this shell's variables.
	loader := load.Loader{Types: p.Types, StateDir: dir, Stderr: p.Stderr}
	plan, err := loader.Read(words)
	if err != nil {
		return err
	}
	if err := plan.Report(); err != nil {
		return err
	}
	if err := settleDoubts(ctx, plan.Managed); err != nil {
		return err
	}
	if err := p.services.Install(name, append([]string{"-run:" + name}, words...)); err != nil {
		return err
	}
	logFile := filepath.Join(dir, service.LogName)
	fmt.Fprintf(p.Stdout, "Installed and started the service %s. Its log is %s.\n", name, logFile)
	return nil
}

// settleDoubts refuses host settings that are invalid on their own, unless the managed record makes them valid.
func settleDoubts(ctx context.Context, managed *load.Managed) error {
	if managed == nil || len(managed.Doubts) == 0 {
		return nil
	}
	fetched, _, err := managed.Fetch(ctx, "")
	if err != nil {
		return adapter.Mark(adapter.ErrConfig, fmt.Errorf("%w\n%w", managed.Doubts, err))
	}
	return fetched.Report()
}

// runService runs the words with the service's own folder and log. It supplies that folder at each start,
// and not once at installation, so that a state_dir that is later written into the config file wins.
func (p *program) runService(ctx context.Context, name string, words []string) int {
	dir, err := p.services.Folder(name)
	if err != nil {
		return p.exitCode(err)
	}
	log, err := service.OpenLog(filepath.Join(dir, service.LogName))
	if err != nil {
		return p.exitCode(err)
	}
	defer log.Close()
	// Adapters make their loggers write to standard error.
	stderr := os.Stderr
	os.Stderr = log
	defer func() { os.Stderr = stderr }()

	asService := &program{Host: &host.Host{
		Types:    p.Types,
		Environ:  p.Environ,
		StateDir: dir,
		Stdout:   log,
		Stderr:   log,
	}}
	return asService.main(ctx, words)
}

// absolutePaths returns the words with full paths for state_dir and for the config file, which is at fileIndex.
// A service does not start in the folder in which it was installed.
func absolutePaths(words []string, fileIndex int) ([]string, error) {
	words = slices.Clone(words)
	for i, word := range words {
		setting, _ := cmdline.ParseSetting(word)
		isStateDir := setting.Key == "state_dir" && setting.Value != "" && !config.IsReference(setting.Value)
		var prefix, path string
		switch {
		case i == fileIndex:
			path = word
		case isStateDir:
			prefix, path = "state_dir=", setting.Value
		default:
			continue
		}
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		words[i] = prefix + absolute
	}
	return words, nil
}
