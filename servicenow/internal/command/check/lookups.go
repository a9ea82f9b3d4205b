package check

import (
	"context"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// checkLookups tries the tables from which _context takes names and addresses.
func (p *preflight) checkLookups(ctx context.Context) {
	if !p.AddsContext() {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(transform.LookupColumns)) {
		spec := reader.Spec{Table: name, IDField: catalog.ID, AllDomains: p.LooksUpAllDomains()}
		_, err := p.Source.Reader(spec).Peek(ctx, transform.LookupColumns[name]...)
		isOfNewerRelease := name == transform.IdentityTable && tableapi.Is(err, tableapi.NoTable)
		if err != nil && !isOfNewerRelease {
			p.note(adapter.Warn, "context", spec.Remedy(err),
				"%s cannot be read, so _context lacks what is looked up there: %v", name, err)
		}
	}
}
