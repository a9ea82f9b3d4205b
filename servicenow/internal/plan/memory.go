package plan

import (
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// Memory says in what form a watch remembers its rows.
type Memory struct {
	// Form is a digest of the columns and their masking. When it changes, the watch stores its rows anew.
	Form string
	// State of format 2 had one digest for the selection and the form, and values as this redactor left them.
	FormerIdentity string
	FormerRedactor *transform.Redactor
}

// formEdition goes up when the adapter itself masks or remembers more, so that stored rows are stored anew.
const formEdition = 2

func memoryOf(f *Feed, p *Plan) Memory {
	s := f.Settings
	former := formerRedactions(f)
	formerForm := "\x00" + s.DisplayValue
	for _, r := range former {
		formerForm += fmt.Sprintf("\x00%q %t %q %q", []string{r.Field, r.Pattern, r.IfField, r.IfPattern, r.UnlessPattern}, r.URL, r.KeepParameters, r.QueryParameters)
	}
	redactor, _ := redactorOf(former) // The user's own have been compiled with the feed's.
	return Memory{
		Form:           digestOf(fmt.Sprintf("%d %q %q %t %#v", formEdition, f.Fields, s.DisplayValue, *p.RedactSecrets, s.Redact)),
		FormerIdentity: digestOf(selectionText(f, f.Filter) + formerForm), FormerRedactor: redactor,
	}
}

// formerRedactions returns a feed's redact list as it was in format 2, when the presets had patterns for code.
func formerRedactions(f *Feed) (former []settings.Redaction) {
	if f.base == nil || !slices.ContainsFunc(f.base.Redact, func(r settings.Redaction) bool { return r.Script }) {
		return f.Settings.Redact
	}
	for _, r := range f.base.Redact {
		for _, pattern := range catalog.Format2ScriptPatterns {
			former = append(former, settings.Redaction{Field: r.Field, Pattern: pattern})
		}
	}
	return append(former, f.Settings.Redact[len(f.base.Redact):]...)
}
