package plan

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/secret"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/usp"
)

// Resolve compiles a config with its references replaced by their values.
func Resolve(ctx context.Context, written settings.Config, o Options) (*Plan, error) {
	p, err := Compile(written, o)
	if err != nil || len(p.References()) == 0 {
		return p, adapter.Mark(adapter.ErrConfig, err)
	}
	c := written
	if !p.UsesCloud() { // So a preview needs no access to an installation key that it will not use.
		c.ClientOptions = usp.Options{
			Identity:      usp.Identity{OID: c.ClientOptions.Identity.OID},
			SensorSeedKey: c.ClientOptions.SensorSeedKey,
		}
	}
	c, err = secret.Resolve(ctx, c, organizationOf(written))
	if err != nil {
		return p, err
	}
	p, err = Compile(c, o)
	p.original = written
	return p, adapter.Mark(adapter.ErrConfig, err)
}

// organizationOf says where a config's hive secrets are kept.
func organizationOf(c settings.Config) secret.Organization {
	o := c.ClientOptions
	return secret.Organization{
		OID:           o.Identity.OID,
		ProxyURL:      o.Proxy.URL,
		ProxyUsername: o.Proxy.Username,
		ProxyPassword: string(o.Proxy.Password),
	}
}

// Session is a plan with a client of the instance.
type Session struct {
	*Plan
	Client *tableapi.Client
	Source *reader.Source
}

// Use says how a session's client is used.
type Use struct {
	// IsService is false for a command that may run beside the service. The failed logins of the two add up
	// towards a lockout, so such a command tries only one.
	IsService bool
	// FailsFast reports a fault at once, without retries. It is for a command that someone is waiting for.
	FailsFast bool
	Budget    *tableapi.Budget  // nil for one of its own
	Observer  tableapi.Observer // nil for none
}

// Connect returns a session, which the caller closes. It makes no request.
func (p *Plan) Connect(use Use) (*Session, error) {
	transport, err := tableapi.NewTransport(tableapi.TLS(p.TLS), p.proxy, p.MaxConcurrentRequests)
	if err != nil {
		return nil, adapter.Mark(adapter.ErrConfig, err)
	}
	options := tableapi.Options{
		Root:           p.Root.String(),
		Transport:      transport,
		Slots:          p.MaxConcurrentRequests,
		Timeout:        *p.RequestTimeout,
		MaxRecordBytes: p.MaxRecordBytes,
		Retry:          p.RetryPolicy(),
		Budget:         use.Budget,
		Observer:       use.Observer,
		Log:            p.Log(),
		Login: tableapi.LoginOptions{
			Method:      p.Auth,
			Credentials: credentialsOf(p.Config),
			TokenURL:    p.OAuthTokenURL,
			Reread:      p.rereadCredentials,
			OneTry:      !use.IsService,
			StateDir:    p.StateDir,
			RetryLogin:  p.RetryLogin,
		},
	}
	if use.FailsFast {
		options.Retry.Attempts = 1
		options.Retry.HonorRetryAfter = false
		options.Log = nil
	} else if use.Budget == nil {
		options.Budget = tableapi.NewBudget()
		options.Budget.SetLimits(p.Limits(), options.Log)
	}
	client := tableapi.New(options)
	return &Session{Plan: p, Client: client, Source: reader.NewSource(client, p.MaxConcurrentRequests)}, nil
}

// Close closes the connections that are idle.
func (s *Session) Close() { s.Client.Close() }

// RetryPolicy returns the retry_* settings, in the form that the client takes.
func (p *Plan) RetryPolicy() tableapi.RetryPolicy {
	return tableapi.RetryPolicy{
		Attempts:        p.MaxRetryAttempts,
		Base:            p.RetryBaseDelay,
		Longest:         p.MaxRetryDelay,
		Multiplier:      p.RetryMultiplier,
		Statuses:        p.RetryStatusCodes,
		HonorRetryAfter: *p.RetryHonorRetryAfter,
	}
}

// Limits returns the caps on requests and load that the budget enforces.
func (p *Plan) Limits() tableapi.Limits {
	return tableapi.Limits{RequestsPerHour: p.MaxRequestsPerHour, LoadPercent: p.MaxLoadPercent}
}

func credentialsOf(c settings.Config) tableapi.Credentials {
	return tableapi.Credentials{
		Username:     c.Username,
		Password:     string(c.Password),
		APIKey:       string(c.APIKey),
		ClientID:     c.ClientID,
		ClientSecret: string(c.ClientSecret),
		JWTKey:       string(c.JWTKey),
		JWTKeyID:     c.JWTKeyID,
		JWTAudience:  c.JWTAudience,
		OAuthParams:  unmasked(c.OAuthParams),
		OAuthHeaders: unmasked(c.OAuthHeaders),
		Headers:      unmasked(c.Headers),
	}
}

// rereadCredentials resolves the references among the credentials, and no others.
func (p *Plan) rereadCredentials(ctx context.Context) (tableapi.Credentials, error) {
	c := p.original
	signIn := settings.Config{
		Username:     c.Username,
		Password:     c.Password,
		APIKey:       c.APIKey,
		ClientID:     c.ClientID,
		ClientSecret: c.ClientSecret,
		JWTKey:       c.JWTKey,
		JWTKeyID:     c.JWTKeyID,
		JWTAudience:  c.JWTAudience,
		OAuthParams:  c.OAuthParams,
		OAuthHeaders: c.OAuthHeaders,
		Headers:      c.Headers,
	}
	signIn, err := secret.Resolve(ctx, signIn, organizationOf(c))
	return credentialsOf(signIn), err
}

func unmasked(secrets map[string]usp.Secret) map[string]string {
	texts := map[string]string{}
	for name, value := range secrets {
		texts[name] = string(value)
	}
	return texts
}

// ResolveCloud compiles a config for a command that reads only LimaCharlie. It resolves no credential of the instance's,
// as whoever investigates may well lack those.
func ResolveCloud(ctx context.Context, written settings.Config) (*Plan, error) {
	needed := settings.Config{
		Name:          written.Name,
		Instance:      written.Instance,
		BaseURL:       written.BaseURL,
		Preset:        written.Preset,
		Tier:          written.Tier,
		Exceptions:    written.Exceptions,
		Heartbeat:     written.Heartbeat,
		ClientOptions: written.ClientOptions,
	}
	needed, err := secret.Resolve(ctx, needed, organizationOf(written))
	if err != nil {
		return nil, err
	}
	needed.Username = written.Username // A feed's query may name it.
	needed.Feeds, needed.SensitiveTables = written.Feeds, written.SensitiveTables
	p, err := Compile(needed, Options{Purpose: ToDescribe})
	return p, adapter.Mark(adapter.ErrConfig, err)
}
