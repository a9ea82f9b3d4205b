package servicenow

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/network"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
	"github.com/uspadapters/usp-adapters/usp"
)

// resolved returns a valid config with its references replaced by their values.
func (c Config) resolved(ctx context.Context) (Config, error) {
	if err := c.Validate(); err != nil {
		return c, adapter.Mark(ErrConfig, err)
	}
	hive := c.organization()
	if !c.usesCloud() { // So a preview needs no access to an installation key that it will not use.
		c.ClientOptions = usp.Options{Identity: usp.Identity{OID: c.ClientOptions.Identity.OID}, SensorSeedKey: c.ClientOptions.SensorSeedKey}
	}
	c, err := secret.Resolve(ctx, c, hive)
	if err != nil {
		return c, err
	}
	return c, adapter.Mark(ErrConfig, c.Validate())
}

// organization says where the config's hive secrets are kept.
func (c Config) organization() secret.Organization {
	o := c.ClientOptions
	return secret.Organization{OID: o.Identity.OID, ProxyURL: o.Proxy.URL, ProxyUsername: o.Proxy.Username, ProxyPassword: string(o.Proxy.Password)}
}

// clientOptions returns the options of the API client for a resolved and expanded
// config. written is the same config with its references still in it.
func (c Config) clientOptions(written Config) (tableapi.Options, error) {
	root, _ := c.root() // Validate has parsed both.
	proxy, _ := network.ParseProxy(string(c.Proxy))
	transport, err := tableapi.NewTransport(tableapi.TLS(c.TLS), proxy, c.MaxConcurrentRequests)
	return tableapi.Options{
		Root: root.String(), Transport: transport, Slots: c.MaxConcurrentRequests,
		Timeout: *c.RequestTimeout, MaxRecordBytes: c.MaxRecordBytes, Retry: c.retryPolicy(),
		Login: tableapi.LoginOptions{Method: c.Auth, Credentials: c.credentials(), TokenURL: c.OAuthTokenURL, Reread: written.rereadCredentials},
	}, adapter.Mark(ErrConfig, err)
}

func (c Config) retryPolicy() tableapi.RetryPolicy {
	return tableapi.RetryPolicy{
		Attempts: c.MaxRetryAttempts, Base: c.RetryBaseDelay, Longest: c.MaxRetryDelay, Multiplier: c.RetryMultiplier,
		Statuses: c.RetryStatusCodes, HonorRetryAfter: *c.RetryHonorRetryAfter,
	}
}

func (c Config) limits() tableapi.Limits {
	return tableapi.Limits{RequestsPerHour: c.MaxRequestsPerHour, LoadPercent: c.MaxLoadPercent}
}

func (c Config) credentials() tableapi.Credentials {
	return tableapi.Credentials{
		Username: c.Username, Password: string(c.Password), APIKey: string(c.APIKey),
		ClientID: c.ClientID, ClientSecret: string(c.ClientSecret),
		OAuthParams: unmasked(c.OAuthParams), OAuthHeaders: unmasked(c.OAuthHeaders), Headers: unmasked(c.Headers),
	}
}

// rereadCredentials resolves the references among the credentials, and no others.
func (c Config) rereadCredentials(ctx context.Context) (tableapi.Credentials, error) {
	signIn := Config{
		Username: c.Username, Password: c.Password, APIKey: c.APIKey, ClientID: c.ClientID, ClientSecret: c.ClientSecret,
		OAuthParams: c.OAuthParams, OAuthHeaders: c.OAuthHeaders, Headers: c.Headers,
	}
	signIn, err := secret.Resolve(ctx, signIn, c.organization())
	return signIn.credentials(), err
}

func unmasked(secrets map[string]usp.Secret) map[string]string {
	texts := map[string]string{}
	for name, value := range secrets {
		texts[name] = string(value)
	}
	return texts
}
