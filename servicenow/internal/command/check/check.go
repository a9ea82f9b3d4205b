// Package check takes a plan, and gives what is wrong with it, its saved state, or
// its access to the two services. It ships nothing and changes no state.
package check

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/coverage"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/reads"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

// depth is how far a preflight goes. Each takes in those before it.
type depth int

const (
	forStart depth = iota // the config and the saved state; no request
	forSwap               // also that both services accept the adapter, and its new feeds' tables and columns
	forCheck              // also all that the command check tries
)

// BeforeStart judges a plan against its open state, or nil. It makes no request.
func BeforeStart(p *plan.Plan, store *state.Store) (warnings []adapter.Finding, err error) {
	checked := &preflight{Session: &plan.Session{Plan: p}, depth: forStart}
	checked.checkAdvice()
	checked.checkState(store)
	return checked.findings, errors.Join(checked.refusals...)
}

// RunningFeed is how the running adapter's feed of the same name stands.
type RunningFeed struct{ IsUnchanged, IsFailing bool }

// BeforeSwap returns why an adapter must not replace a running one, if it must not.
// The error wraps ErrConfig or ErrCredentials where a restart would not cure it.
func BeforeSwap(ctx context.Context, s *plan.Session, store *state.Store, running map[*plan.Feed]RunningFeed) error {
	p := &preflight{Session: s, depth: forSwap, running: running, refusedTables: map[string]error{}}
	p.checkAdvice()
	p.checkState(store)
	if p.checkCloud(ctx) {
		p.checkFeeds(ctx)
	}
	return errors.Join(p.refusals...)
}

// All makes every check, and reads the state from a copy of its file.
func All(ctx context.Context, s *plan.Session) []adapter.Finding {
	p := &preflight{Session: s, depth: forCheck, provenRanges: map[string]bool{}, refusedTables: map[string]error{}}
	p.note(adapter.Pass, "config", "", "valid")
	if references := len(s.References()); references > 0 {
		p.note(adapter.Pass, "secrets", "", "every reference was resolved (%d)", references)
	}
	p.checkAdvice()
	p.checkExceptions()
	p.checkState(nil)
	p.checkCloud(ctx)
	if p.checkFeeds(ctx) {
		p.checkClock()
		collected := reads.Of(p.Plan)
		p.checkLookups(ctx, collected)
		p.checkAssessment(ctx, collected)
		p.checkBlindSpots(ctx)
		p.noteCoverage()
	}
	return p.findings
}

// Unusable returns the findings of a config for which no session could be made.
func Unusable(name string, err error) (findings []adapter.Finding) {
	for line := range strings.Lines(err.Error()) {
		findings = append(findings, adapter.Finding{
			Status:  adapter.Fail,
			Adapter: name,
			Check:   "config",
			Detail:  strings.TrimSpace(line),
		})
	}
	return append(findings, adapter.Finding{
		Status:  adapter.Unknown,
		Adapter: name,
		Check:   "services",
		Detail:  "neither service was tried",
		Fix:     "mend the above and check again",
	})
}

// preflight is one run of the checks.
type preflight struct {
	*plan.Session
	depth    depth
	running  map[*plan.Feed]RunningFeed
	findings []adapter.Finding
	refusals []error // why the adapter must not go ahead

	feed         *plan.Feed      // the one being checked, or nil
	isBlank      bool            // its table has shown no row
	isBlind      bool            // it would deliver nothing
	isSignedIn   bool            // the instance has let the account in
	readable     int             // feeds
	unreadable   error           // the last read error
	provenRanges map[string]bool // the tables and columns whose ranges have been seen to work

	refusedTables map[string]error
	coverage      coverage.Coverage
}

// checkAdvice reports the plan's own doubts. A doubtful config may start, but may not replace one that works.
func (p *preflight) checkAdvice() {
	for _, advice := range p.Advice {
		advice.Adapter = p.Name
		p.findings = append(p.findings, advice)
		if advice.Status == adapter.Fail && p.depth == forSwap && !p.isUnchanged(advice.Feed) {
			p.refuse(configError(advice))
		}
	}
}

// isUnchanged reports whether the running adapter has the same feed.
func (p *preflight) isUnchanged(feedName string) bool {
	return slices.ContainsFunc(p.Feeds, func(f *plan.Feed) bool {
		return f.Name == feedName && p.running[f].IsUnchanged
	})
}

// stopsSwap reports whether a fault of the feed that is being checked is a reason to keep the running adapter.
// It is none if that has the same feed, and so the same fault.
func (p *preflight) stopsSwap() bool { return p.depth == forSwap && !p.running[p.feed].IsUnchanged }

// checkCloud tries the handshake with LimaCharlie, and reports whether it is worth going on.
func (p *preflight) checkCloud(ctx context.Context) bool {
	if !p.UsesCloud() {
		return true
	}
	err := delivery.CloudError(usp.Verify(ctx, p.ClientOptions))
	switch {
	case err == nil:
		p.note(adapter.Pass, "limacharlie", "", "the handshake was accepted")
		return true
	case errors.Is(err, adapter.ErrCredentials), errors.Is(err, adapter.ErrConfig):
		p.note(adapter.Fail, "limacharlie", "correct client_options", "%v", err)
	default:
		p.note(adapter.Fail, "limacharlie",
			"allow outbound port 443 to *.limacharlie.io, or set client_options.proxy.url", "%v", err)
	}
	p.refuse(err)
	return false
}
