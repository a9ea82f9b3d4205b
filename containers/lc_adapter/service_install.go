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
	loader := load.Loader{Types: p.Types, StateDir: filepath.Dir(log.Name()), Collects: true, Stderr: p.Stderr}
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
	return p.startNewService(ctx, name, log.Name(), earlierBytes)
}

// startNewService starts a service that was just installed, and says what has become of it.
// The first earlierBytes of its log are of other runs.
func (p *program) startNewService(ctx context.Context, name, logFile string, earlierBytes int64) error {
	fmt.Fprintf(p.Stdout, "Starting the service %s, and watching it for %s.\n", name, service.TrialTime)
	if err := p.services.Start(name); err != nil {
		return p.removeFailedService(name, err.Error(), p.causeOfStop(name, logFile, earlierBytes))
	}
	status, err := service.AwaitStart(ctx, p.services, name)
	switch {
	case err != nil:
		return fmt.Errorf("the service %s is installed, but is not known to work (%w): see %s", name, err, logFile)
	case status.Phase == service.Running:
		fmt.Fprintf(p.Stdout, "Installed and started the service %s. Its log is %s.\n", name, logFile)
		return nil
	case status.ExitCode == 0:
		fmt.Fprintf(p.Stdout, "Installed the service %s, which has finished its run. Its log is %s.\n", name, logFile)
		return nil
	}

	failure := fmt.Sprintf("the service %s has stopped, with the exit code %d", name, status.ExitCode)
	err = p.removeFailedService(name, failure, p.causeOfStop(name, logFile, earlierBytes))
	return errors.Join(err, errorsByExitCode[status.ExitCode]) // The command exits as the service did.
}

// removeFailedService tells of a failure, and removes the service so that the same command can be given again.
func (p *program) removeFailedService(name, failure, cause string) error {
	fmt.Fprintln(p.Stderr, "lc_adapter:", failure)
	fmt.Fprintln(p.Stderr, cause)
	if err := p.services.Remove(name); err != nil {
		return err
	}
	fmt.Fprintln(p.Stderr, "lc_adapter: the service was removed. Mend the cause, and give the same command again.")
	return host.ErrReported
}

// causeOfStop returns the last words of a service, or else why it may have had none.
func (p *program) causeOfStop(name, logFile string, earlierBytes int64) string {
	const maxLines = 10
	text, _ := os.ReadFile(logFile) // A log that cannot be read says nothing.
	if written := text[min(earlierBytes, int64(len(text))):]; len(written) > 0 {
		lines := strings.Split(strings.TrimSpace(string(written)), "\n")
		last := lines[max(len(lines)-maxLines, 0):]
		return "Its log, " + logFile + ", ends with:\n  " + strings.Join(last, "\n  ")
	}
	log, err := p.openServiceLog(name)
	if err != nil {
		return "It could not open its log: " + err.Error()
	}
	_ = log.Close()
	return "It wrote nothing to " + logFile + ". Look for the source lc_adapter in Windows' Application event log."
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
