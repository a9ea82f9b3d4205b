// Command lc_adapter runs adapters that ship a service's logs to LimaCharlie.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"
	_ "time/tzdata" // For CRON_TZ, on hosts and in images that have no zone files.

	"github.com/adrg/xdg"
	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/systemd"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/cli"
)

// adapterTypes are the types of adapter that the binary has. A new type adds a row here.
var adapterTypes = []struct {
	name      string
	newConfig func() adapter.Config
	commands  func(*host.Host) []*cobra.Command
}{
	{name: "servicenow", newConfig: cli.NewConfig, commands: cli.Commands},
}

// newProgram returns a program that has every type of adapter, and their commands.
func newProgram(h host.Host) *program {
	p := &program{Host: &h}
	p.Types = map[string]func() adapter.Config{}
	for _, t := range adapterTypes {
		p.Types[t.name] = t.newConfig
		if t.commands != nil {
			p.mounts = append(p.mounts, t.commands)
		}
	}
	return p
}

// softMemoryLimit keeps the copies of a few very large records from piling up before they are collected.
const softMemoryLimit = 384 << 20

// echoTime is how soon the same signal counts as an echo of the first, and not as a second one.
// GNU timeout signals a process and then its group.
const echoTime = 50 * time.Millisecond

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	signal.Ignore(syscall.SIGPIPE) // So that a closed pipe is an error, and progress is still saved.
	go func() {
		awaitSecondSignal(signals, stop)
		fmt.Fprintln(os.Stderr, "lc_adapter: quitting without waiting for acks")
		os.Exit(exitFailure)
	}()
	p := newProgram(host.Host{
		Environ:   os.Environ(),
		StateDir:  os.Getenv("LC_DEFAULT_STATE_DIR"),
		StateHome: filepath.Join(xdg.StateHome, "lc_adapter"),
		Service:   systemd.System(),
		Stdout:    printable.NewWriter(os.Stdout),
		Stderr:    printable.NewWriter(os.Stderr),
	})
	p.services = service.System()
	p.onStarted = func() { _, _ = daemon.SdNotify(false, daemon.SdNotifyReady) } // Only systemd listens.
	p.notifyReloads = func(reloads chan<- os.Signal) { signal.Notify(reloads, syscall.SIGHUP) }
	os.Exit(p.main(ctx, os.Args[1:]))
}

// awaitSecondSignal calls stop at the first signal, and returns at the second.
func awaitSecondSignal(signals <-chan os.Signal, stop func()) {
	first := <-signals
	at := time.Now()
	stop()
	for next := range signals {
		if next != first || time.Since(at) > echoTime {
			return
		}
	}
}
