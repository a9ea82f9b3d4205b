package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// installService checks the config that the words give, and has the system run them at each boot.
func (p *program) installService(ctx context.Context, name string, words []string) error {
	words, err := absolutePaths(words, p.Loader().FileIndex(words))
	if err != nil {
		return err
	}
	log, err := p.openServiceLog(name)
	if err != nil {
		return err
	}
	earlierBytes, err := log.Seek(0, io.SeekEnd)
	if err := errors.Join(err, log.Close()); err != nil {
		return err
	}
	// A fault is better shown now than in the log. The service will not have this shell's variables.
	loader := load.Loader{Types: p.Types, StateDir: filepath.Dir(log.Name()), Stderr: p.Stderr}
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
	return newService{program: p, name: name, logFile: log.Name(), earlierBytes: earlierBytes}.start(ctx)
}

// newService is one that has just been installed.
type newService struct {
	*program
	name         string
	logFile      string
	earlierBytes int64 // of the log, which other runs have written
}

// start starts the service, and says what has become of it.
func (s newService) start(ctx context.Context) error {
	fmt.Fprintf(s.Stdout, "Starting the service %s, and watching it for %s.\n", s.name, service.TrialTime)
	if err := s.services.Start(s.name); err != nil {
		return s.removeAfter(err.Error())
	}
	status, err := service.AwaitStart(ctx, s.services, s.name)
	switch {
	case err != nil:
		return fmt.Errorf("the service %s is installed, but is not known to work (%w): see %s", s.name, err, s.logFile)
	case status.Phase == service.Running:
		fmt.Fprintf(s.Stdout, "Installed and started the service %s. Its log is %s.\n", s.name, s.logFile)
		return nil
	case status.ExitCode == 0:
		fmt.Fprintf(s.Stdout, "Installed the service %s, which has finished its run. Its log is %s.\n", s.name, s.logFile)
		return nil
	}

	err = s.removeAfter(fmt.Sprintf("the service %s has stopped, with the exit code %d", s.name, status.ExitCode))
	return errors.Join(err, errorsByExitCode[status.ExitCode]) // The command exits as the service did.
}

// removeAfter tells of a failure and its cause, and removes the service so that the same command can be given again.
func (s newService) removeAfter(failure string) error {
	fmt.Fprintln(s.Stderr, "lc_adapter:", failure)
	fmt.Fprintln(s.Stderr, s.causeOfStop())
	if err := s.services.Remove(s.name); err != nil {
		return err
	}
	fmt.Fprintln(s.Stderr, "lc_adapter: the service was removed. Mend the cause, and give the same command again.")
	return host.ErrReported
}

// causeOfStop returns the service's last words, or else why it may have had none.
func (s newService) causeOfStop() string {
	const maxLines = 10
	text, _ := os.ReadFile(s.logFile) // A log that cannot be read says nothing.
	if written := text[min(s.earlierBytes, int64(len(text))):]; len(written) > 0 {
		lines := strings.Split(strings.TrimSpace(string(written)), "\n")
		last := lines[max(len(lines)-maxLines, 0):]
		return "Its log, " + s.logFile + ", ends with:\n  " + strings.Join(last, "\n  ")
	}
	log, err := s.openServiceLog(s.name)
	if err != nil {
		return "It could not open its log: " + err.Error()
	}
	_ = log.Close()
	return "It wrote nothing to " + s.logFile + ". Look for the source lc_adapter in Windows' Application event log."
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
