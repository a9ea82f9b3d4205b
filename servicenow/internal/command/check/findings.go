package check

import (
	"errors"
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// This file records findings. Each check calls note, and may then add to the finding that it has just made.

// note adds a finding, about the feed that is being checked if there is one.
func (p *preflight) note(status adapter.Status, check, fix, format string, args ...any) {
	f := adapter.Finding{
		Status:  status,
		Adapter: p.Name,
		Check:   check,
		Detail:  fmt.Sprintf(format, args...),
		Fix:     fix,
	}
	if p.feed != nil {
		f.Feed = p.feed.Name
	}
	p.findings = append(p.findings, f)
}

func (p *preflight) lastFinding() *adapter.Finding { return &p.findings[len(p.findings)-1] }

// share words the last finding for all the feeds that have the same cause.
// subject is what remains to be said of this one.
func (p *preflight) share(subject, fix, format string, args ...any) {
	p.lastFinding().Brief = adapter.Brief{
		Cause:   fmt.Sprintf(format, args...),
		Fix:     fix,
		Subject: subject,
	}
}

// shareNoRows shares the last finding among the feeds whose tables show no row.
func (p *preflight) shareNoRows() {
	p.share("", "check again once they have a row that the account may read", "their tables show no row to try")
}

// shareFailure shares the last finding, on a request that failed, among the feeds that fail in the same way.
func (p *preflight) shareFailure(what string, err error) {
	fix := "--verbose gives the fix for each"
	if tableapi.Is(err, tableapi.Forbidden) {
		fix = grantByScript + ", and give the account its role; if that was done, " + tableapi.AccessRules +
			"; or an OAuth scope or a machine identity access control may leave the tables out"
	}
	p.share(p.feed.Table, fix, "%s: %v", what, err)
}

// headline gives the last finding a line of its own in the short form, though it needs no action.
func (p *preflight) headline() { p.lastFinding().Brief.IsHeadline = true }

// refuse makes the last finding stop the adapter, for the given reason.
func (p *preflight) refuse(err error) { p.refusals = append(p.refusals, err) }

// failConfig notes a fault of the config, which stops the adapter if stops is true.
func (p *preflight) failConfig(stops bool, check, fix, format string, args ...any) {
	p.note(adapter.Fail, check, fix, format, args...)
	if stops {
		p.refuse(configError(*p.lastFinding()))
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
