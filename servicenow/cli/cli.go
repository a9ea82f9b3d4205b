// Package cli is the ServiceNow adapter as the lc_adapter binary mounts it: its type of config, and its commands.
// Each command's file reads flags and prints. The work is done in the package of the same name.
//
// It serves that binary alone. Other programs use package servicenow.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
)

// commands are this adapter's, in one process.
type commands struct{ *host.Host }

// Commands is the list that a new command adds a line to.
func Commands(h *host.Host) []*cobra.Command {
	c := &commands{h}
	return []*cobra.Command{
		c.assessCommand(),
		c.demoCommand(),
		c.huntCommand(),
		c.rulesCommand(),
		c.setupCommand(),
		c.timelineCommand(),
		c.verifyCommand(),
		c.volumeCommand(),
	}
}
