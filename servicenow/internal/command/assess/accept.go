package assess

import (
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// Accept marks the failures, and the checks that could not be made, that an exception covers at the time of
// an assessment. It returns the exceptions whose subject fits no finding of their check.
func Accept(a *Assessment, exceptions []exception.Exception) (strays []exception.Exception) {
	for _, e := range exceptions {
		isOfCheck, hasMatched := false, false
		for i := range a.Findings {
			f := &a.Findings[i]
			if e.Rule != f.Check {
				continue
			}
			isOfCheck = true
			if isNamedBy(e, *f) {
				hasMatched = true
				accept(e, f, a.Time)
			}
		}
		if isOfCheck && !hasMatched {
			strays = append(strays, e)
		}
	}
	return strays
}

// isNamedBy reports whether an exception's subject fits a finding. It may be the finding's own subject,
// the id of its row, which no namesake has, or the table that kept its check from being made.
func isNamedBy(e exception.Exception, f Weakness) bool {
	isUnreadTable := f.Cause != "" && f.ID == "" && e.Subject == f.Table
	return e.Subject == "" || e.Subject == f.Subject || e.Subject == f.ID || isUnreadTable
}

func accept(e exception.Exception, f *Weakness, now time.Time) {
	isOpen := f.Status == Fails || f.Status == IsUnknown
	switch {
	case !isOpen || now.Before(e.From):
	case e.Until.IsZero() || now.Before(e.Until):
		f.Status, f.Reason = IsAccepted, e.Reason
	default:
		f.Evidence += " Its exception has ended."
	}
}
