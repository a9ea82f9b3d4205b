package servicenow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/usp"
)

// checker tries a config against both services. It ships nothing and touches no state.
type checker struct {
	config   Config
	client   *client
	feed     string // the one being checked
	findings []adapter.Finding
	readable int             // tables
	proven   map[string]bool // the tables and columns whose ranges have been seen to work
	answered bool            // the instance has given a page
}

func (k *checker) note(status adapter.Status, check, fix, format string, args ...any) {
	k.findings = append(k.findings, adapter.Finding{
		Status: status, Adapter: k.config.Name, Feed: k.feed, Check: check, Detail: fmt.Sprintf(format, args...), Fix: fix,
	})
}

func check(ctx context.Context, written Config) []adapter.Finding {
	k := &checker{config: written.expanded(), proven: map[string]bool{}}
	if !k.checkConfig(ctx, written) {
		k.note(adapter.Unknown, "services", "mend the above and check again", "neither service was tried")
		return k.findings
	}
	defer k.client.transport.CloseIdleConnections()
	k.checkCloud(ctx)

	for _, f := range k.config.Feeds {
		if !f.enabled() {
			continue
		}
		k.feed = f.Name
		err := k.checkFeed(ctx, newReader(k.client, f))
		if k.feed = ""; err != nil {
			k.note(adapter.Fail, "sign-in", "mend this and check again", "%v", err)
			k.note(adapter.Unknown, "feeds", "", "the feeds, the clock and the audit settings were not checked")
			return k.findings
		}
	}
	if k.readable == 0 && k.config.Preset != "" {
		k.note(adapter.Fail, "table", "grant the account read access to them", noTables)
	}
	k.checkClock()
	k.checkBlindSpots(ctx)
	return k.findings
}

func (k *checker) checkConfig(ctx context.Context, written Config) bool {
	resolved, err := written.resolved(ctx)
	if err == nil {
		k.config = resolved.expanded()
		quick := k.config
		quick.MaxRetryAttempts, quick.RetryHonorRetryAfter = 1, new(false) // Someone is waiting, so report a fault rather than sit it out.
		k.client, err = newClient(written, quick, slog.New(slog.DiscardHandler))
	}
	if err != nil {
		for line := range strings.Lines(err.Error()) {
			k.note(adapter.Fail, "config", "", "%s", strings.TrimSpace(line))
		}
		return false
	}
	// The service may be running on the same account, and failed logins add up.
	k.client.login.allowed = 1

	references := 0
	config.MapText(written, func(_, text string) string {
		if config.IsReference(text) {
			references++
		}
		return text
	})
	if k.note(adapter.Pass, "config", "", "valid"); references > 0 {
		k.note(adapter.Pass, "secrets", "", "every reference was resolved (%d)", references)
	}
	for _, p := range resolved.advice() {
		status := adapter.Warn
		if strings.Contains(p.Text, losesRows) || strings.Contains(p.Text, dropsTerm) {
			status = adapter.Fail
		}
		detail, fix, _ := strings.Cut(p.String(), "; ")
		k.note(status, "config", fix, "%s", detail)
	}
	if info, err := os.Stat(k.config.StateDir); err == nil && !info.IsDir() {
		k.note(adapter.Fail, "state", "name a folder", "state_dir is a file")
	}
	if k.config.StateDir == "" && !k.config.bounded() {
		k.note(adapter.Warn, "state", "set state_dir", "positions are kept in memory, so a restart repeats records, and an outage longer than backfill loses some")
	}
	return true
}

func (k *checker) checkCloud(ctx context.Context) {
	if !k.config.usesCloud() {
		return
	}
	switch err := usp.Verify(ctx, k.config.ClientOptions); {
	case err == nil:
		k.note(adapter.Pass, "limacharlie", "", "the handshake was accepted")
	case errors.Is(err, usp.ErrIdentity), errors.Is(err, usp.ErrOptions):
		k.note(adapter.Fail, "limacharlie", "correct client_options", "%v", err)
	default:
		k.note(adapter.Fail, "limacharlie", "allow outbound port 443 to *.limacharlie.io, or set client_options.proxy.url", "%v", err)
	}
}

func (k *checker) checkClock() {
	switch skew := k.client.clock.skew(); {
	case !k.client.clock.known():
		k.note(adapter.Unknown, "clock", "", "no page came with the instance's time")
	case skew.Abs() > time.Minute:
		way := "ahead of"
		if skew < 0 {
			way = "behind"
		}
		k.note(adapter.Warn, "clock", "set this host's clock by NTP; collection goes by the instance's",
			"clock skew: the instance is %s %s this host", when.Short(skew.Abs()), way)
	default:
		k.note(adapter.Pass, "clock", "", "the skew between the instance and this host is %s", when.Short(skew.Abs()))
	}
}
