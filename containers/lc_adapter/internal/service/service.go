// Package service takes a command line, and has the system run it at each boot.
// It gives each service a folder and a log. Only Windows has a Manager: elsewhere
// a service is the operator's to set up.
package service

import (
	"context"
	"os"
	"regexp"
)

// Manager is the system's keeper of services.
type Manager interface {
	// Folder returns where a service keeps its state and log, and creates it if need be.
	Folder(name string) (string, error)
	// Install registers this binary to be run with args at each boot.
	Install(name string, args []string) error
	// Start starts a service. It may fail because the service has ended at once.
	Start(name string) error
	// Status says how a service is doing.
	Status(name string) (Status, error)
	// Remove stops a service and unregisters it.
	Remove(name string) error
	// Run does the work as the service.
	Run(name string, work Work) error
	// ReportEvent puts a message into the system's event log, for a service that cannot write to its log.
	ReportEvent(name, message string)
}

// Work is what a service does. Its context ends when the service is told to stop, and it calls
// started once it is at work. It returns an exit code, of which only 1 leads to a restart.
type Work func(ctx context.Context, started func()) int

// Status is how a service is doing.
type Status struct {
	Phase    Phase
	ExitCode int // if it has stopped
}

// Phase is a part of a service's life.
type Phase int

// The phases, in order.
const (
	Starting Phase = iota
	Running
	Stopped
)

const (
	// LogName is the name of the log in a service's folder.
	LogName = "lc_adapter.log"

	maxLogBytes = 10 << 20
)

var validName = regexp.MustCompile(`^[\pL\pN_]([\pL\pN_. -]{0,78}[\pL\pN_-])?$`)

// ValidName reports whether a service, and so a folder, may have the name.
func ValidName(name string) bool { return validName.MatchString(name) }

// OpenLog appends to a log, or sets it aside if it has grown large.
func OpenLog(path string) (*os.File, error) {
	info, err := os.Stat(path)
	if err == nil && info.Size() > maxLogBytes {
		_ = os.Rename(path, path+".1") // If a viewer holds it open, it grows until the next start.
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
