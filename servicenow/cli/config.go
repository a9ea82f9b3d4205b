package cli

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/load"
	"github.com/uspadapters/usp-adapters/servicenow"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

// NewConfig returns an empty config in the form that the binary runs.
func NewConfig() adapter.Config { return &adapterConfig{} }

// adapterConfig is one adapter's config, with all that the binary and the commands ask of it.
type adapterConfig struct {
	written   settings.Config
	stateHome string
}

// configOf returns a job's config for a command of this package. It refuses a job of another type of adapter.
func configOf(job load.Job, command string) (*adapterConfig, error) {
	config, isOurs := job.Config.(*adapterConfig)
	if !isOurs {
		return nil, host.Usagef("an adapter of type %s has no command %s", job.Type, command)
	}
	return config, nil
}

// Settings returns the struct that the binary decodes the keys into.
func (c *adapterConfig) Settings() any { return &c.written }

// UseStateHome names the folder beneath which the adapter may pick its own.
func (c *adapterConfig) UseStateHome(dir string) { c.stateHome = dir }

// Logger writes in the format that the config asks for.
func (c *adapterConfig) Logger() *slog.Logger { return plan.Logger(c.written) }

// Validate lists the problems that show without a request.
func (c *adapterConfig) Validate() error {
	_, err := c.compile(plan.ToCollect)
	return err
}

// Expanded returns the config with its defaults and its preset's feeds filled in.
func (c *adapterConfig) Expanded() any {
	return settings.Convert[servicenow.Config](c.uncheckedPlan().Config)
}

// Advice lists what is allowed, but probably not meant.
func (c *adapterConfig) Advice() []adapter.Finding { return c.uncheckedPlan().Advice }

// Destinations names the instance as the one place for ServiceNow's credentials.
func (c *adapterConfig) Destinations() []adapter.Destination {
	instance := adapter.Destination{
		Name: "servicenow",
		CredentialKeys: []string{
			"password", "client_secret", "jwt_key", "api_key", "oauth_params", "oauth_headers", "headers",
			"tls.cert_file", "tls.key_file",
		},
		AddressKeys: []string{"instance", "base_url"},
		// A gateway may route by a header, and a provider may make a token out to whomever a parameter names.
		DetourKeys: []string{
			"oauth_token_url", "proxy", "tls.insecure_skip_verify", "headers", "oauth_headers", "oauth_params",
			"jwt_audience",
		},
		OtherOwners: map[string]string{"oauth_token_url": "client_secret"},
	}
	if root := c.uncheckedPlan().Root; root != nil {
		instance.Address = root.String()
	}
	return []adapter.Destination{instance}
}

// Claims names the saved positions that the adapter would hold.
func (c *adapterConfig) Claims(ctx context.Context) (claims []string) {
	p, err := c.resolve(ctx, plan.ToCollect)
	if err != nil || p.StateFile == "" { // Open reports the error.
		return nil
	}
	file, _ := filepath.Abs(p.StateFile)
	for _, f := range p.Feeds {
		if f.Kind.KeepsState() {
			claim := fmt.Sprintf("the feed %q of %s (oid %q, sensor_seed_key %q) in %s",
				f.Name, f.Key.Host, f.Key.OID, f.Key.Sensor, file)
			claims = append(claims, claim)
		}
	}
	return claims
}

// Open prepares the adapter, which is to replace previous unless that is nil.
func (c *adapterConfig) Open(ctx context.Context, previous adapter.Instance) (adapter.Instance, error) {
	options := servicenow.OpenOptions{StateHome: c.stateHome}
	if predecessor, isOurs := previous.(openedAdapter); isOurs {
		options.Previous = predecessor.Adapter
	}
	opened, err := servicenow.Open(ctx, settings.Convert[servicenow.Config](c.written), options)
	if err != nil {
		return nil, err
	}
	return openedAdapter{Adapter: opened}, nil
}

// openedAdapter is an adapter in the form that the binary runs.
type openedAdapter struct{ *servicenow.Adapter }

// Health returns the adapter's health, as the type that the binary serves.
func (a openedAdapter) Health() adapter.Health { return adapter.Health(a.Adapter.Health()) }

// compile works out what the config means. It resolves no reference.
func (c *adapterConfig) compile(purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Compile(c.written, plan.Options{Purpose: purpose, StateHome: c.stateHome})
}

// resolve is compile with the references resolved.
func (c *adapterConfig) resolve(ctx context.Context, purpose plan.Purpose) (*plan.Plan, error) {
	return plan.Resolve(ctx, c.written, plan.Options{Purpose: purpose, StateHome: c.stateHome})
}

// uncheckedPlan returns what the config means, whether or not it has problems.
func (c *adapterConfig) uncheckedPlan() *plan.Plan {
	p, _ := c.compile(plan.ToCollect) // Validate reports the problems.
	return p
}
