package servicenow

import "github.com/uspadapters/usp-adapters/servicenow/internal/imported"

// Importer gives the rows of any export the form in which preset=security_full ships them.
// It serves the commands hunt and timeline, and takes types that only this module can name.
type Importer = imported.Importer

// ErrNoTable is an Importer's error for an object of which nothing tells the table.
var ErrNoTable = imported.ErrNoTable

// NewImporter takes the name of the adapter whose rows they are, or "".
func NewImporter(name string) (*Importer, error) { return imported.New(name) }
