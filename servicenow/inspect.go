package servicenow

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/inspect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/tableapi"
)

// describe returns an expanded config in the terms of package inspect, without a client.
func (c Config) describe(advice []adapter.Finding) inspect.Adapter {
	root, _ := c.root() // Validate has parsed all that is parsed here.
	a := inspect.Adapter{
		Name: c.Name, Instance: root.String(), Auth: c.Auth, Username: c.Username, Preset: c.presetName(),
		HasEnd: c.bounded(), Limits: c.limits(), IsPreview: c.Output == outputStdout, Advice: advice,
		HasProvider: c.OAuthTokenURL != "", IsDefaultStateDir: c.stateHome != "", AllDomains: c.QueryNoDomain,
	}
	a.Earliest, _ = c.earliest()
	if c.keepsStateFile() {
		a.StateDir = c.StateDir
	}
	if c.usesCloud() {
		a.Cloud = &c.ClientOptions
	}
	for _, f := range c.activeFeeds() {
		base, isPreset := c.presetFeed(f)
		described := inspect.Feed{
			Spec: f.spec(), Key: c.stateKey(f.Name), Identity: f.identity(), HasContext: *f.Context,
			IsPreset: isPreset, HasPresetFields: isPreset && base.Fields == f.Fields,
			RecheckWindow: f.recheckWindow(), RecheckInterval: f.RecheckInterval, CompareInterval: f.CompareInterval,
		}
		described.Transforms, _ = f.transforms()
		described.Schedule, _ = when.ParseSchedule(f.Schedule, max(f.PollInterval, f.IdleInterval))
		described.BusySchedule, _ = when.ParseSchedule(f.Schedule, f.PollInterval)
		described.Extra, _ = query.Parse(f.ExtraQuery)
		if f.Snapshot {
			described.Kind = inspect.Snapshot
		} else if f.Watch {
			described.Kind = inspect.Watch
		}
		a.Feeds = append(a.Feeds, described)
	}
	return a
}

func (c *collector) describe() inspect.Adapter { return c.config.describe(c.advice) }

// connect resolves a config and describes it with a client of its own, which the
// caller closes. A service may be running on the same account, and failed logins
// add up, so the client tries only one. adjust may change its other options.
func (c Config) connect(ctx context.Context, adjust func(*tableapi.Options)) (inspect.Adapter, error) {
	resolved, err := c.resolved(ctx)
	if err != nil {
		return inspect.Adapter{}, err
	}
	config := resolved.expanded()
	options, err := config.clientOptions(c)
	if err != nil {
		return inspect.Adapter{}, err
	}
	options.Login.OneTry = true
	adjust(&options)
	a := config.describe(resolved.advice())
	a.Client = tableapi.New(options)
	a.Source = reader.NewSource(a.Client, config.MaxConcurrentRequests)
	return a, nil
}

// failFast is for a command at which someone is waiting: it reports a fault rather than sit it out.
func failFast(o *tableapi.Options) { o.Retry.Attempts, o.Retry.HonorRetryAfter = 1, false }

func (r *registered) Check(ctx context.Context) (findings []adapter.Finding) {
	name := r.expanded().Name
	note := func(status adapter.Status, check, detail, fix string) {
		findings = append(findings, adapter.Finding{Status: status, Adapter: name, Check: check, Detail: detail, Fix: fix})
	}
	a, err := r.connect(ctx, failFast)
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			note(adapter.Fail, "config", strings.TrimSpace(line), "")
		}
		note(adapter.Unknown, "services", "neither service was tried", "mend the above and check again")
		return findings
	}
	defer a.Client.Close()

	name = a.Name
	note(adapter.Pass, "config", "valid", "")
	if references := r.countReferences(); references > 0 {
		note(adapter.Pass, "secrets", fmt.Sprintf("every reference was resolved (%d)", references), "")
	}
	for _, f := range inspect.Preflight(ctx, a, nil, inspect.ForCheck) {
		findings = append(findings, f.Finding)
	}
	return findings
}

// forReading returns the config for a command that ships nothing and keeps no
// state, and so needs neither LimaCharlie's keys nor a state_dir.
func (c Config) forReading() Config {
	c.Output, c.StateDir = outputStdout, "never opened"
	return c
}

func (r *registered) Volume(ctx context.Context) (adapter.Volume, error) {
	a, err := r.forReading().connect(ctx, failFast)
	if err != nil {
		return adapter.Volume{}, err
	}
	defer a.Client.Close()
	return inspect.Volume(ctx, a)
}

// shapesSetup matches the keys whose text decides what the administrator's page says.
var shapesSetup = regexp.MustCompile(`^(auth|preset|schedule|feeds\[\d+]\.(name|table|query|extra_query|fields|timestamp_field|id_field|sort_by|schedule|display_value))$`)

func (r *registered) Setup() (string, error) {
	c := r.forReading()
	var problems problem.List
	config.MapText(c, func(key, text string) string {
		if config.IsReference(text) && shapesSetup.MatchString(key) {
			problems.Addf(key, "is a reference, and setup resolves none: give its value after the file, as %s=VALUE", key)
		}
		return text
	})

	// The page comes before the account does, so what names or opens that may be missing.
	address := cmp.Or(c.BaseURL, c.Instance)
	isUnnamed := address == "" || config.IsReference(address)
	if isUnnamed {
		c.BaseURL = "https://unnamed.invalid"
	}
	c.Auth = c.authMethod()
	if config.IsReference(c.Username) {
		c.Username = ""
	}
	signedIn := c
	signedIn.Username, signedIn.ClientID = cmp.Or(c.Username, "any"), cmp.Or(c.ClientID, "any")
	signedIn.Password, signedIn.ClientSecret, signedIn.APIKey = "any", "any", "any"
	problems.Merge("", signedIn.Validate())
	if len(problems) > 0 {
		return "", problems
	}

	a := c.expanded().describe(nil)
	if isUnnamed {
		a.Instance = ""
	}
	return inspect.Setup(a), nil
}

func (c Config) countReferences() (n int) {
	config.MapText(c, func(_, text string) string {
		if config.IsReference(text) {
			n++
		}
		return text
	})
	return n
}

func (r *registered) Advice() []adapter.Finding { return r.advice() }

func (r *registered) Claims(ctx context.Context) (claims []string) {
	resolved, err := r.resolved(ctx)
	c := resolved.expanded()
	if err != nil || !c.keepsStateFile() { // Open reports the error.
		return nil
	}
	file, _ := filepath.Abs(state.File(c.StateDir, c.Output == outputStdout))
	for _, f := range c.activeFeeds() {
		key := c.stateKey(f.Name)
		if !f.Snapshot {
			claims = append(claims, fmt.Sprintf("the feed %q of %s (oid %q, sensor_seed_key %q) in %s", key.Feed, key.Host, key.OID, key.Sensor, file))
		}
	}
	return claims
}
