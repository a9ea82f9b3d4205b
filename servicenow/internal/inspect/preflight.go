package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/usp"
)

// Depth is how far a preflight goes. Each takes in those before it.
type Depth int

// The depths.
const (
	ForStart Depth = iota + 1 // the config and the saved state; no request
	ForSwap                   // also that both services accept the adapter, and its new feeds' tables and columns
	ForCheck                  // also all that the command check tries
)

// Finding is one result of a preflight.
type Finding struct {
	adapter.Finding
	// Err, if set, is why the adapter must not go ahead at the preflight's depth.
	// It wraps ErrConfig or ErrCredentials where a restart would not cure it.
	Err error
}

// NoTables is the trouble of an adapter whose feeds are all absent.
const NoTables = "the instance lets this account see none of the preset's tables, so nothing is collected"

// Preflight tries an adapter. store is its open state, or nil if that is to be
// read from a copy of the file. It ships nothing and changes no state.
func Preflight(ctx context.Context, a Adapter, store *state.Store, depth Depth) []Finding {
	p := &preflight{Adapter: a, depth: depth, provenRanges: map[string]bool{}}
	p.checkAdvice()
	p.checkState(store)
	if depth >= ForSwap && p.checkCloud(ctx) && p.checkFeeds(ctx) && depth == ForCheck {
		p.checkClock()
		p.checkLookups(ctx)
		p.checkBlindSpots(ctx)
	}
	return p.findings
}

// Refusal joins the reasons for which an adapter must not go ahead.
func Refusal(findings []Finding) error {
	var reasons []error
	for _, f := range findings {
		reasons = append(reasons, f.Err)
	}
	return errors.Join(reasons...)
}

type preflight struct {
	Adapter
	depth    Depth
	findings []Finding

	feed         *Feed           // the one being checked, or nil
	isBlank      bool            // its table has shown no row
	isSignedIn   bool            // the instance has let the account in
	readable     int             // feeds
	unreadable   error           // why the last feed that cannot be read for now cannot
	provenRanges map[string]bool // the tables and columns whose ranges have been seen to work
}

func (p *preflight) note(status adapter.Status, check, fix, format string, args ...any) {
	f := adapter.Finding{Status: status, Adapter: p.Name, Check: check, Detail: fmt.Sprintf(format, args...), Fix: fix}
	if p.feed != nil {
		f.Feed = p.feed.Feed
	}
	p.findings = append(p.findings, Finding{Finding: f})
}

// share words the last finding for all the feeds that have the same cause.
// subject is what remains to be said of this one.
func (p *preflight) share(subject, fix, format string, args ...any) {
	p.findings[len(p.findings)-1].Brief = adapter.Brief{Cause: fmt.Sprintf(format, args...), Fix: fix, Subject: subject}
}

// shareNoRows follows a finding that is unknown because the table shows no row.
func (p *preflight) shareNoRows() {
	p.share("", "check again once they have a row that the account may read", "their tables show no row to try")
}

// headline makes the last finding the one that a healthy feed's line quotes.
func (p *preflight) headline() { p.findings[len(p.findings)-1].Brief.IsHeadline = true }

// refuse makes the last finding stop the adapter, for the given reason.
func (p *preflight) refuse(err error) { p.findings[len(p.findings)-1].Err = err }

// failConfig notes a fault of the config, which stops the adapter if stops is true.
func (p *preflight) failConfig(stops bool, check, fix, format string, args ...any) {
	p.note(adapter.Fail, check, fix, format, args...)
	if stops {
		p.refuse(configError(p.findings[len(p.findings)-1].Finding))
	}
}

func configError(f adapter.Finding) error {
	text := f.Detail
	if f.Feed != "" {
		text = fmt.Sprintf("feed %q: %s", f.Feed, text)
	}
	if f.Fix != "" {
		text += ": " + f.Fix
	}
	return adapter.Mark(adapter.ErrConfig, errors.New(text))
}

// checkAdvice lets a doubtful config start, as it always has, but not replace one that works.
func (p *preflight) checkAdvice() {
	for _, advice := range p.Advice {
		advice.Adapter = p.Name
		p.findings = append(p.findings, Finding{Finding: advice})
		isUnchanged := slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.Feed == advice.Feed && f.IsUnchanged })
		if advice.Status == adapter.Fail && p.depth == ForSwap && !isUnchanged {
			p.refuse(configError(advice))
		}
	}
}

// checkCloud reports whether it is worth going on.
func (p *preflight) checkCloud(ctx context.Context) bool {
	if p.Cloud == nil {
		return true
	}
	err := CloudError(usp.Verify(ctx, *p.Cloud))
	switch {
	case err == nil:
		p.note(adapter.Pass, "limacharlie", "", "the handshake was accepted")
		return true
	case errors.Is(err, adapter.ErrCredentials), errors.Is(err, adapter.ErrConfig):
		p.note(adapter.Fail, "limacharlie", "correct client_options", "%v", err)
	default:
		p.note(adapter.Fail, "limacharlie", "allow outbound port 443 to *.limacharlie.io, or set client_options.proxy.url", "%v", err)
	}
	p.refuse(err)
	return p.depth == ForCheck
}

// CloudError marks those of package usp's errors that a restart cannot cure.
func CloudError(err error) error {
	switch {
	case errors.Is(err, usp.ErrIdentity), errors.Is(err, usp.ErrProxyLogin):
		return adapter.Mark(adapter.ErrCredentials, err)
	case errors.Is(err, usp.ErrOptions):
		return adapter.Mark(adapter.ErrConfig, err)
	}
	return err
}
