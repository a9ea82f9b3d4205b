package access

import (
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// AddToCatalog makes the package work as if tables.yaml had further entries, until the test ends.
func AddToCatalog(t *testing.T, entries ...*catalog.Table) {
	edges, holdings := edgeTables, holdingTables
	t.Cleanup(func() { edgeTables, holdingTables = edges, holdings })
	tables := slices.Concat(catalog.Tables(), entries)
	edgeTables, holdingTables = edgeTablesAmong(tables), holdingTablesAmong(tables)
}
