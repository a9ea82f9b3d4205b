// Package upgrade takes what an earlier release has stored of a feed, and gives it as this release would have
// stored it. It is the only place that knows what state of format 2 means.
//
// It converts state as that is read, and writes nothing. A file cannot be converted once and for all: the old digests
// can be explained only by the config of the day, a masked value only by the row itself, and commands may not write.
// So a file of format 3 can still hold parts of format 2.
package upgrade

import (
	"crypto/sha256"
	"fmt"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

// digestOf returns the digest by which format 2 named a feed's selection. A watch added its form to the text.
func digestOf(f *plan.Feed, filter query.Filter, form string) string {
	text := fmt.Sprintf("%s\x00%s\x00%t%s", filter, f.IDField, f.AllDomains, form)
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}
