package servicenow

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/uspadapters/usp-adapters/internal/when"
)

// outcome says what, if anything, was left undone.
func (co *collector) outcome(outcomes []error) error {
	var errs []error
	cause := context.Cause(co.reading)
	if isClosedPipe(cause) {
		return nil
	} else if !errors.Is(cause, errStopped) {
		errs = append(errs, cause)
	}
	if notices, _ := co.notices.unacked(); notices > 0 {
		errs = append(errs, fmt.Errorf("%d gap or status events were not acknowledged, and will not be sent again", notices))
	}
	total, oldest := 0, int64(math.MaxInt64)
	for i, f := range co.feeds {
		unacked, _ := f.ledger.unacked()
		if !f.Snapshot && !f.vitals.read().absent { // One that is failing may be the furthest behind.
			oldest = min(oldest, f.ledger.position().Checkpoint)
		}
		if total += unacked; !co.config.bounded() || outcomes[i] == nil && unacked == 0 {
			continue
		}
		why := "it was interrupted"
		if outcomes[i] == nil {
			why = fmt.Sprintf("%d events were not acknowledged", unacked)
		}
		if outcomes[i] != nil && !errors.Is(outcomes[i], cause) {
			why = outcomes[i].Error()
		}
		errs = append(errs, fmt.Errorf("feed %q is incomplete (%s): %s", f.Name, why, co.howToResume(f)))
	}
	if co.config.bounded() {
		if !co.rejections.reported.IsZero() || slices.ContainsFunc(co.feeds, func(f *feed) bool { return f.dropped > 0 }) {
			errs = append(errs, errors.New("the run is incomplete: records were too large or were rejected, as the gaps in the log say"))
		}
		if co.allAbsent() {
			errs = append(errs, errors.New(noTables))
		}
	} else if total > 0 {
		then := "the next run sends them again"
		if co.saver == nil && oldest != math.MaxInt64 {
			then = "resume with earliest=" + when.Format(oldest)
		}
		errs = append(errs, fmt.Errorf("%d events were not acknowledged: %s", total, then))
	}
	return errors.Join(errs...)
}

func (co *collector) howToResume(f *feed) string {
	head := when.Format(f.ledger.position().Head)
	switch {
	case f.Snapshot:
		return "run the snapshot again"
	case co.saver != nil:
		return "the next run will resume from " + head
	case co.config.Latest != "" && f.until != 0:
		return "resume with earliest=" + head + " latest=" + when.Format(f.until)
	}
	return "resume with earliest=" + head
}

// isClosedPipe reports whether the reader of standard output has gone, as head does.
func isClosedPipe(err error) bool {
	const noData, brokenPipe = syscall.Errno(232), syscall.Errno(109)
	path, ok := errors.AsType[*os.PathError](err)
	return ok && (errors.Is(path, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(path, noData) || errors.Is(path, brokenPipe)))
}
