// Package secret resolves the settings that refer to a value kept elsewhere:
// hive://secret/NAME, env://NAME and file://PATH.
package secret

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/hive"
)

const maxFile = 1 << 20

// IsLocal reports whether text refers to the host's environment or files.
func IsLocal(text string) bool {
	return strings.HasPrefix(text, "env://") || strings.HasPrefix(text, "file://")
}

// IsReference reports whether text refers to a value rather than being one.
func IsReference(text string) bool { return IsLocal(text) || strings.HasPrefix(text, "hive://") }

// Resolve returns a copy of settings in which each reference, at any depth, is
// replaced by its value. Hive secrets come from the organization oid, which may
// itself be a reference, or else from the one in LC_OID.
func Resolve[T any](ctx context.Context, settings T, oid string) (T, error) {
	secrets := &hive.Secrets{OID: os.Getenv("LC_OID")}
	if oid, err := resolve(ctx, secrets, oid); err == nil && oid != "" && oid != secrets.OID {
		secrets = &hive.Secrets{OID: oid}
	}
	var failures []error
	resolved := config.MapText(settings, func(key, text string) string {
		value, err := resolve(ctx, secrets, text)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: cannot resolve %q: %w", key, text, err))
		}
		return value
	})
	return resolved, errors.Join(failures...)
}

func resolve(ctx context.Context, secrets *hive.Secrets, text string) (value string, err error) {
	if !IsReference(text) {
		return text, nil
	}
	switch scheme, name, _ := strings.Cut(text, "://"); scheme {
	case "env":
		if value = os.Getenv(name); value == "" {
			err = errors.New("the variable is empty or not set")
		}
	case "file":
		value, err = readFile(name)
	default:
		name, ok := strings.CutPrefix(name, "secret/")
		if !ok || name == "" {
			err = errors.New("write it as hive://secret/NAME")
		} else if value, err = secrets.Get(ctx, name); err != nil {
			return "", err
		}
	}
	switch {
	case err != nil:
	case value == "":
		err = errors.New("the value is empty")
	case IsReference(value):
		err = errors.New("the value is another reference, and those are not followed")
	default:
		return value, nil
	}
	return "", adapter.Mark(adapter.ErrConfig, err)
}

// readFile returns a file's text, less one final newline.
func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(config.TextReader(file), maxFile+1))
	if len(data) > maxFile {
		return "", errors.New("the file is over the limit of 1 MiB")
	}
	text, ended := strings.CutSuffix(string(data), "\n")
	if ended {
		text = strings.TrimSuffix(text, "\r")
	}
	return text, err
}
