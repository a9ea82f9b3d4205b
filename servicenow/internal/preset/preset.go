// Package preset takes the name of a preset, and gives its feeds. Each preset is
// a YAML file in the config's own keys. It also tells which rows the built-in rules need.
package preset

import (
	"embed"

	"github.com/uspadapters/usp-adapters/internal/config"
)

// The presets.
const (
	Security     = "security"
	SecurityFull = "security_full"
)

// OwnAccount stands, in a preset's query, for the adapter's username.
const OwnAccount = "$username"

//go:embed security*.yaml
var files embed.FS

// Feeds decodes a preset's feeds into the caller's type for them. A key that the type lacks is an error.
func Feeds[Feed any](name string) ([]Feed, error) {
	text, err := files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	documents, err := config.Parse(text)
	if err != nil {
		return nil, err
	}
	var preset struct {
		Feeds []Feed `json:"feeds"`
	}
	warnings, problems := config.Decode(documents[0], &preset)
	return preset.Feeds, append(warnings, problems...).Err()
}
