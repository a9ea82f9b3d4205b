// Package secret resolves the settings that refer to a value kept elsewhere:
// hive://secret/NAME, env://NAME and file://PATH. It takes settings of any
// shape, and gives a copy that holds the values.
package secret

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/network"
)

const maxFile = 1 << 20

// Organization says where hive secrets are kept, and how to reach them. Each
// value is as the config gives it, so it may be a reference itself.
type Organization struct {
	OID string // empty for the one in LC_OID

	ProxyURL      string // empty for what the proxy variables say
	ProxyUsername string
	ProxyPassword string
}

// secrets returns the reader of the organization's secrets. A reference that
// fails here counts as empty, and is reported with the settings that hold it.
func (o Organization) secrets(ctx context.Context) *hive.Secrets {
	secrets := &hive.Secrets{OID: os.Getenv("LC_OID")}
	valueOf := func(text string) string {
		value, _ := resolve(ctx, secrets, text)
		return value
	}
	proxy, _ := network.ParseProxyLogin(valueOf(o.ProxyURL), valueOf(o.ProxyUsername), valueOf(o.ProxyPassword)) // Validation reports a bad one.
	secrets.Proxy = proxy
	oid := cmp.Or(valueOf(o.OID), secrets.OID)
	if oid == secrets.OID {
		return secrets
	}
	return &hive.Secrets{OID: oid, Proxy: proxy}
}

// Resolve returns a copy of settings in which each reference, at any depth, is
// replaced by its value.
func Resolve[T any](ctx context.Context, settings T, organization Organization) (T, error) {
	secrets := organization.secrets(ctx)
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

// resolve returns the value of a reference, and any other text as it is.
func resolve(ctx context.Context, secrets *hive.Secrets, text string) (string, error) {
	if !config.IsReference(text) {
		return text, nil
	}
	value, err := lookUp(ctx, secrets, text)
	switch {
	case err != nil:
		return "", err
	case value == "":
		return "", configError("the value is empty")
	case config.IsReference(value):
		return "", configError("the value is another reference, and those are not followed")
	}
	return value, nil
}

func lookUp(ctx context.Context, secrets *hive.Secrets, reference string) (string, error) {
	scheme, name, _ := strings.Cut(reference, "://")
	switch scheme {
	case "env":
		value := os.Getenv(name)
		if value == "" {
			return "", configError("the variable is empty or not set")
		}
		return value, nil
	case "file":
		value, err := readFile(name)
		return value, adapter.Mark(adapter.ErrConfig, err)
	}
	name, isSecret := strings.CutPrefix(name, "secret/")
	if !isSecret || name == "" {
		return "", configError("write it as hive://secret/NAME")
	}
	return secrets.Get(ctx, name)
}

func configError(text string) error { return adapter.Mark(adapter.ErrConfig, errors.New(text)) }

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
