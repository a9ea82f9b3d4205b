package servicenow

import (
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/settings"
)

// Config is the settings of one adapter, under the keys that docs/configuration.md
// explains. A zero value means the default; a field is a pointer where zero has
// a meaning of its own. Any text may be a reference: hive://secret/NAME,
// env://NAME or file://PATH.
type Config settings.Config

type (
	// Feed is one table, or the part of one that a query selects.
	Feed = settings.Feed
	// Redaction replaces a column's value, or parts of it, with [redacted].
	Redaction = settings.Redaction
	// TLS applies to the connections to ServiceNow only.
	TLS = settings.TLS
	// Sink is where an adapter's events go. A *usp.Client is one.
	Sink = settings.Sink
)

// Validate lists every problem that shows without a request, one a line, each
// with its key. It changes nothing, and leaves references for Start to judge.
func (c Config) Validate() error {
	_, err := plan.Compile(settings.Config(c), plan.Options{})
	return err
}
