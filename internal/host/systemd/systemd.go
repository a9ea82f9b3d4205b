// Package systemd knows where the unit in containers/systemd keeps its files, so that a command
// can work on the service's own config, variables and state.
package systemd

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"

	"github.com/uspadapters/usp-adapters/internal/state"
)

// Service is the paths that the unit uses. The zero value is for a system that has no such service.
type Service struct {
	Config      string
	Environment string
	StateDir    string
}

// System returns the service of this system, whether or not it is installed.
func System() Service {
	if runtime.GOOS != "linux" {
		return Service{}
	}
	return Service{
		Config:      "/etc/lc_adapter/config.yaml",
		Environment: "/etc/lc_adapter/environment",
		StateDir:    "/var/lib/lc_adapter",
	}
}

// IsItsConfig reports whether a file is the service's config, or an exact copy of it.
func (s Service) IsItsConfig(file string) bool {
	ours, errOurs := os.Stat(s.Config)
	given, errGiven := os.Stat(file)
	if errOurs != nil || errGiven != nil {
		return false
	}
	mayBeCopy := given.Mode().IsRegular() && given.Size() == ours.Size() // A pipe could be read only once.
	if !mayBeCopy {
		return false
	}
	ourText, errOurs := os.ReadFile(s.Config)
	givenText, errGiven := os.ReadFile(file)
	return errOurs == nil && errGiven == nil && bytes.Equal(ourText, givenText)
}

// OfferState returns the service's state folder, and tells the user that it is being used.
// It returns nothing unless that folder has a state file that this user can read.
func (s Service) OfferState(stderr io.Writer) string {
	if s.StateDir == "" || s.tryState() != nil {
		return ""
	}
	fmt.Fprintf(stderr, "lc_adapter: using the service's state, in %s; to use another, add state_dir=FOLDER\n", s.StateDir)
	return s.StateDir
}

// HidesState reports whether the service's state is closed to this user.
func (s Service) HidesState() bool {
	return s.StateDir != "" && errors.Is(s.tryState(), fs.ErrPermission)
}

func (s Service) tryState() error {
	file, err := os.Open(state.File(s.StateDir, false))
	if err != nil {
		return err
	}
	return file.Close()
}

// LendVariables gives this process each of the service's variables that it lacks.
// A user who may not read them gets none, and hears of it if the config needs one.
func (s Service) LendVariables() error {
	text, err := os.ReadFile(s.Environment)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil
	}
	if err != nil {
		return err
	}
	for name, value := range parseEnvironment(string(text)) {
		if os.Getenv(name) != "" {
			continue
		}
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("%s: %s: %w", s.Environment, name, err)
		}
	}
	return nil
}
