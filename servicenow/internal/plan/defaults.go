package plan

import (
	"cmp"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
)

const defaultPollInterval = time.Minute

const (
	defaultBackfill = 15 * time.Minute
	// defaultVerifyEnd leaves the slowest preset feed the time to poll, and LimaCharlie the time to store.
	defaultVerifyEnd = "-20m"
)

func (p *Plan) fillDefaults() {
	if p.Root != nil {
		p.Name = cmp.Or(p.Name, strings.TrimSuffix(p.Root.Host, hostedDomain))
	}
	p.Auth = p.authMethod()
	p.Preset = strings.ToLower(p.Preset)
	p.RedactSecrets = cmp.Or(p.RedactSecrets, new(true))
	p.PageSize = cmp.Or(p.PageSize, 1000)
	p.PollInterval = cmp.Or(p.PollInterval, defaultPollInterval)
	p.Backfill = cmp.Or(p.Backfill, defaultBackfill)
	p.CheckpointLag = cmp.Or(p.CheckpointLag, 5*time.Minute)
	p.DedupeTTL = cmp.Or(p.DedupeTTL, 7*when.Day)
	wantedLateWindow := *cmp.Or(p.LateWindow, new(time.Hour))
	longestLateWindow := max(0, p.DedupeTTL-p.CheckpointLag)
	p.LateWindow = new(min(wantedLateWindow, longestLateWindow))
	p.MaxConcurrentRequests = cmp.Or(p.MaxConcurrentRequests, 2)
	p.RequestTimeout = cmp.Or(p.RequestTimeout, new(2*time.Minute))
	p.RetryBaseDelay = cmp.Or(p.RetryBaseDelay, 5*time.Second)
	p.MaxRetryDelay = cmp.Or(p.MaxRetryDelay, max(30*time.Second, p.RetryBaseDelay))
	p.MaxRetryAttempts = cmp.Or(p.MaxRetryAttempts, 3)
	p.RetryMultiplier = cmp.Or(p.RetryMultiplier, 2)
	p.RetryHonorRetryAfter = cmp.Or(p.RetryHonorRetryAfter, new(true))
	p.Output = cmp.Or(strings.ToLower(p.Output), outputCloud)
	p.LogLevel = cmp.Or(p.LogLevel, "info")
	p.LogFormat = cmp.Or(p.LogFormat, "text")
	p.RecheckInterval = cmp.Or(p.RecheckInterval, time.Hour)
	p.RecheckWindow = cmp.Or(p.RecheckWindow, new(7*when.Day))
	p.CompareInterval = cmp.Or(p.CompareInterval, 6*time.Hour)
	p.MaxRecordBytes = cmp.Or(p.MaxRecordBytes, tableapi.DefaultMaxRecordBytes)
	p.Context = cmp.Or(p.Context, new(p.Preset == catalog.SecurityFull))
	if p.Preset != "" {
		p.Heartbeat = cmp.Or(p.Heartbeat, new(5*time.Minute))
	}
	p.Heartbeat = cmp.Or(p.Heartbeat, new(time.Duration(0)))
}

// authMethod returns the key auth or, if that is not set, the method that the given credentials imply.
func (p *Plan) authMethod() string {
	oauth := p.ClientID != "" || p.ClientSecret != ""
	switch {
	case p.Auth != "":
		return strings.ToLower(p.Auth)
	case p.APIKey != "":
		return tableapi.AuthAPIKey
	case p.JWTKey != "" || p.JWTKeyID != "":
		return tableapi.AuthJWT
	case oauth && (p.Username != "" || p.Password != ""):
		return tableapi.AuthPassword
	case oauth:
		return tableapi.AuthClientCredentials
	}
	return tableapi.AuthBasic
}

// fillFeedDefaults fills in what a feed leaves out. The plan's own defaults must be filled in first.
func (p *Plan) fillFeedDefaults(f *settings.Feed) {
	f.Name = nameOf(*f)
	f.Query = strings.TrimSpace(f.Query)
	f.ExtraQuery = strings.TrimSpace(f.ExtraQuery)
	f.Fields = strings.Join(columnsOf(*f), ",")
	f.TimestampField = cmp.Or(f.TimestampField, catalog.CreatedOn)
	f.IDField = cmp.Or(f.IDField, catalog.ID)
	if f.MaxPages == nil || *f.MaxPages == 0 {
		f.MaxPages = new(100)
	}
	f.PageSize = cmp.Or(f.PageSize, p.PageSize)
	if f.PollInterval == 0 {
		f.PollInterval = p.PollInterval
		f.Schedule = cmp.Or(f.Schedule, p.Schedule)
	}
	f.DisplayValue = cmp.Or(strings.ToLower(f.DisplayValue), "false")
	f.Context = cmp.Or(f.Context, p.Context)
	f.QueryNoDomain = f.QueryNoDomain || p.QueryNoDomain
}
