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

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/service"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow"
)

// adapterTypes is the table that a new type of adapter adds a row to.
var adapterTypes = map[string]func() adapter.Config{
	"servicenow": servicenow.Register,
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
	p := &program{
		types:         adapterTypes,
		environ:       os.Environ(),
		stateDir:      os.Getenv("LC_DEFAULT_STATE_DIR"),
		stateHome:     filepath.Join(xdg.StateHome, "lc_adapter"),
		stdout:        printable.NewWriter(os.Stdout),
		stderr:        printable.NewWriter(os.Stderr),
		services:      service.System(),
		notifyReloads: func(reloads chan<- os.Signal) { signal.Notify(reloads, syscall.SIGHUP) },
	}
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
