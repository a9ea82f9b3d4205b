package catalog

import _ "embed"

// The presets.
const (
	Security     = "security"
	SecurityFull = "security_full"
)

// OwnAccount stands, in a preset's query, for the adapter's username.
const OwnAccount = "$username"

// Presets is the one list of the presets' feeds, as YAML. Package plan gives it its meaning.
//
//go:embed presets.yaml
var Presets []byte
