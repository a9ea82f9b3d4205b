package e2e

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/cli"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/verify"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/volume"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

type (
	Config    = servicenow.Config
	Feed      = servicenow.Feed
	Redaction = servicenow.Redaction
	TLS       = servicenow.TLS
)

const (
	gapEvent      = "servicenow_adapter_gap"
	mismatchEvent = "servicenow_adapter_mismatch"
	statusEvent   = "servicenow_adapter_status"
)

// commands are all that the binary can ask of a config.
type commands interface {
	adapter.Config
	adapter.Adviser
	adapter.Checker
	adapter.Expander
	adapter.AssumptionChecker
	Prove(context.Context, verify.Options) (verify.Proof, error)
	Volume(context.Context) (volume.Volume, error)
}

// must converts a value to an interface that it is known to have.
func must[T any](value any) T {
	converted, ok := value.(T)
	if !ok {
		panic(fmt.Sprintf("%T is no %s", value, reflect.TypeFor[T]()))
	}
	return converted
}

func commandsOf(c Config) commands {
	registered := cli.NewConfig()
	*must[*settings.Config](registered.Settings()) = settings.Convert[settings.Config](c)
	return must[commands](registered)
}

// Adapter is one as the binary runs it.
type Adapter struct {
	adapter.Instance
	adapter.Monitored
}

// open prepares an adapter, which is to replace previous unless that is nil.
func open(ctx context.Context, c Config, previous adapter.Instance) (*Adapter, error) {
	instance, err := commandsOf(c).Open(ctx, previous)
	if err != nil {
		return nil, err
	}
	return &Adapter{instance, must[adapter.Monitored](instance)}, nil
}

// Start is servicenow.Start for an adapter that can also be asked how it is doing.
func Start(ctx context.Context, c Config) (*Adapter, error) {
	a, err := open(ctx, c, nil)
	if err == nil {
		a.Start()
	}
	return a, err
}

func (a *Adapter) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), adapter.DrainLimit)
	defer cancel()
	return a.Shutdown(ctx)
}

// expanded is w.config as lc_adapter config prints it.
func (w *world) expanded() Config { return must[Config](commandsOf(w.config).Expanded()) }

// feeds returns those that w.config runs.
func (w *world) feeds() []Feed {
	return slices.DeleteFunc(w.expanded().Feeds, func(f Feed) bool { return f.Enabled != nil && !*f.Enabled })
}

func (w *world) stateKey(feed string) state.Key {
	o := w.config.ClientOptions
	return state.Key{OID: o.Identity.OID, Sensor: o.SensorSeedKey, Host: strings.TrimPrefix(w.config.BaseURL, "http://"), Feed: feed}
}

func expectFailure(tb testing.TB, err error, pattern string) {
	tb.Helper()
	if err == nil {
		tb.Fatalf("got no error, want one that matches %q", pattern)
	}
	expect.Text(tb, "the error", err.Error(), pattern)
}
