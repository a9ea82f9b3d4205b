package check

import (
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/assess"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// Exceptions reads the file that a plan names, if it names one. Its error wraps ErrConfig.
func Exceptions(p *plan.Plan) ([]exception.Exception, error) {
	if p.Exceptions == "" {
		return nil, nil
	}
	ids := rules.ExceptionIDs(nil)
	ids.Checks = assess.CheckIDs()
	exceptions, err := exception.Load(p.Exceptions, ids)
	if err != nil {
		return nil, adapter.Mark(adapter.ErrConfig, fmt.Errorf("exceptions: %w", err))
	}
	return exceptions, nil
}

func (p *preflight) checkExceptions() {
	exceptions, err := Exceptions(p.Plan)
	switch {
	case err != nil:
		p.note(adapter.Fail, "exceptions", "correct the file", "%v", err)
	case p.Exceptions != "":
		p.note(adapter.Pass, "exceptions", "", "%s has %d", p.Exceptions, len(exceptions))
	}
	for _, e := range exceptions {
		switch {
		case !e.HoldsOn(p.Name):
			p.note(adapter.Warn, "exceptions", "correct its instance, unless another adapter has that name",
				"the one for %s holds on %q, and this adapter is %q", e.Rule, e.Instance, p.Name)
		case !e.Until.IsZero() && e.Until.Before(time.Now()):
			p.note(adapter.Warn, "exceptions", "remove it, or move its until", "the one for %s has ended", e.Rule)
		}
	}
}

// checkHistory says so while novelty proves nothing. The store is nil if there is no state yet.
func (p *preflight) checkHistory(store *state.Store) {
	if p.Preset == "" || p.depth != forCheck {
		return
	}
	enricher, err := enrich.New(p.Plan, nil, store)
	if err != nil {
		p.note(adapter.Fail, "history", "", "%v", err)
		return
	}
	if days := enricher.DaysToLearn(); days > 0 {
		p.coverage.DaysToLearn = days
		p.note(adapter.Unknown, "history", "let the adapter run, with a state_dir",
			"with so little history, novelty proves nothing: for %s, a new network, client or table counts only "+
				"for an account that has been seen on three days", report.Count(days, "more day"))
	}
}
