package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
)

// The exit codes. The last two are those of sysexits.h, and tell a service
// manager that a restart will not help.
const (
	exitFailure     = 1
	exitCredentials = 77
	exitConfig      = 78
)

// errReported marks an error that the user has been told of already.
var errReported = errors.New("reported")

// program is the command line, apart from the process that it runs in.
type program struct {
	types          map[string]func() adapter.Config
	environ        []string
	stdout, stderr io.Writer
}

// main runs a command until it ends or ctx does, and returns the exit code.
func (p *program) main(ctx context.Context, args []string) int {
	err := p.execute(ctx, args)
	if err != nil && !errors.Is(err, errReported) {
		text := err.Error()
		if strings.Contains(text, "\n") {
			text = "cannot start:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		fmt.Fprintln(p.stderr, "lc_adapter:", text)
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, adapter.ErrCredentials):
		return exitCredentials
	case errors.Is(err, adapter.ErrConfig):
		return exitConfig
	}
	return exitFailure
}

func (p *program) typeNames() []string { return slices.Sorted(maps.Keys(p.types)) }

func (p *program) unknownCommand(word string) error {
	word, _, _ = strings.Cut(word, "=") // What follows may be a secret.
	nearest := config.Nearest(word, append(p.typeNames(), "cloud"))
	return usagef("%q is not a type of adapter; the nearest is %s", word, nearest)
}

func usagef(format string, args ...any) error {
	return adapter.Mark(adapter.ErrConfig, fmt.Errorf(format, args...))
}

// takeFlag removes a flag from words, and reports whether it was there.
func takeFlag(words []string, flag string) ([]string, bool) {
	rest := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == flag })
	return rest, len(rest) < len(words)
}
