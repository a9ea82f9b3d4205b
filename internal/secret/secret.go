// Package secret resolves the settings that refer to a value kept elsewhere:
// hive://secret/NAME, env://NAME and file://PATH.
package secret

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/hive"
	"github.com/uspadapters/usp-adapters/usp"
)

const maxFile = 1 << 20

// Resolve returns a copy of settings in which each reference, at any depth, is
// replaced by its value. Hive secrets come from the organization in the client's
// options, or else the one in LC_OID, and through the proxy in those options.
func Resolve[T any](ctx context.Context, settings T, client usp.Options) (T, error) {
	secrets := &hive.Secrets{OID: os.Getenv("LC_OID")}
	// These can be references too. One that fails is reported with the settings.
	value := func(text string) string { value, _ := resolve(ctx, secrets, text); return value }
	if proxy, err := url.Parse(value(client.Proxy.URL)); err == nil && proxy.Host != "" {
		if client.Proxy.Username != "" {
			proxy.User = url.UserPassword(value(client.Proxy.Username), value(string(client.Proxy.Password)))
		}
		secrets.Proxy = proxy
	}
	if oid := value(client.Identity.OID); oid != "" && oid != secrets.OID {
		secrets = &hive.Secrets{OID: oid, Proxy: secrets.Proxy}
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
	if !config.IsReference(text) {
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
	case config.IsReference(value):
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
