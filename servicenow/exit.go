package servicenow

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/delivery"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// exitError says what, if anything, a stopped collector has left undone.
func (c *collector) exitError(feedErrors []error) error {
	cause := context.Cause(c.reading)
	if errors.Is(cause, delivery.ErrReaderGone) {
		return nil
	}
	var errs []error
	if !errors.Is(cause, errStopped) {
		errs = append(errs, cause)
	}
	if err := c.noticeErr.Load(); err != nil && !errors.Is(cause, delivery.ErrSink) {
		errs = append(errs, *err)
	}
	if notices := c.notices.CountUnacked(); notices > 0 {
		errs = append(errs, fmt.Errorf("%d gap or status events were not acknowledged, and will not be sent again",
			notices))
	}
	if c.HasEnd() {
		errs = append(errs, c.whyIncomplete(feedErrors, cause)...)
	} else {
		errs = append(errs, c.unackedError())
	}
	return errors.Join(errs...)
}

// whyIncomplete is for a run that has an end.
func (c *collector) whyIncomplete(feedErrors []error, cause error) (errs []error) {
	hasLostRecords := c.lostEvents.Load()
	for i, f := range c.feeds {
		hasLostRecords = hasLostRecords || f.outlet.Dropped() > 0
		unacked := f.outlet.Ledger.CountUnacked()
		var why string
		switch err := feedErrors[i]; {
		case err == nil && unacked == 0:
			continue
		case err == nil:
			why = fmt.Sprintf("%d events were not acknowledged", unacked)
		case errors.Is(err, cause):
			why = "it was interrupted"
		default:
			why = err.Error()
		}
		errs = append(errs, fmt.Errorf("feed %q is incomplete (%s): %s", f.Name, why, f.kind.HowToResume()))
	}
	if hasLostRecords {
		errs = append(errs,
			errors.New("the run is incomplete: records were too large or were rejected, as the gaps in the log say"))
	}
	if c.monitor.AllAbsent() {
		errs = append(errs, errors.New(plan.NoTables))
	}
	return errs
}

// unackedError is for a run that was stopped.
func (c *collector) unackedError() error {
	unacked, oldest := 0, int64(math.MaxInt64)
	for _, f := range c.feeds {
		unacked += f.outlet.Ledger.CountUnacked()
		if f.status.HasPosition() { // One that is failing may be the furthest behind.
			oldest = min(oldest, f.outlet.Ledger.Position().Checkpoint)
		}
	}
	if unacked == 0 {
		return nil
	}
	then := "the next run sends them again"
	if c.StateFile == "" && oldest != math.MaxInt64 {
		then = "resume with earliest=" + when.Format(oldest)
	}
	return fmt.Errorf("%d events were not acknowledged: %s", unacked, then)
}
