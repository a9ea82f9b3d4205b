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
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/cli"
)

// adapterTypes is the table that a new type of adapter adds a row to.
var adapterTypes = []struct {
	name      string
	newConfig func() adapter.Config
	commands  func(*host.Host) []*cobra.Command
}{
	{name: "servicenow", newConfig: cli.NewConfig, commands: cli.Commands},
}

// newProgram returns one that has every type of adapter, and their commands.
func newProgram(h host.Host) *program {
	p := &program{Host: &h}
	p.Version = versionString()
	p.Types = map[string]func() adapter.Config{}
	for _, t := range adapterTypes {
		p.Types[t.name] = t.newConfig
		if t.commands != nil {
			p.mounts = append(p.mounts, t.commands)
		}
	}
	return p
}

const softMemoryLimit = 384 << 20

func main() {
	if os.Getenv("GOMEMLIMIT") == "" { // Or the copies of a few very large records would pile up before they are collected.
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
		Stdout:    printable.NewWriter(os.Stdout),
		Stderr:    printable.NewWriter(os.Stderr),
	})
	p.services = service.System()
	p.notifyReloads = func(reloads chan<- os.Signal) { signal.Notify(reloads, syscall.SIGHUP) }
	os.Exit(p.main(ctx, os.Args[1:]))
}

// awaitSecondSignal calls stop at the first signal, and returns at the second. An
// instant repeat is no second: GNU timeout signals a process and then its group.
func awaitSecondSignal(signals <-chan os.Signal, stop func()) {
	first := <-signals
	at := time.Now()
	stop()
	for next := range signals {
		if next != first || time.Since(at) > 50*time.Millisecond {
			return
		}
	}
}
