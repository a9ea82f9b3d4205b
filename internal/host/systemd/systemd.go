// Package systemd knows where the unit in containers/systemd keeps its files, so that a command
// can work on the service's own config, variables and state.
package systemd

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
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

// Runs reports whether a file is the service's config, or an exact copy of it.
func (s Service) Runs(file string) bool {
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

// HasState reports whether the service has a state folder that this user can reach.
func (s Service) HasState() bool {
	_, err := os.Stat(s.StateDir)
	return err == nil
}

// HidesState reports whether the service has a state folder that is closed to this user.
func (s Service) HidesState() bool {
	_, err := os.Stat(s.StateDir)
	return errors.Is(err, fs.ErrPermission)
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
