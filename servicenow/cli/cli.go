// Package cli is the ServiceNow adapter as the lc_adapter binary mounts it: its type of config, and its commands.
// Each command's file reads flags and prints. The work is done in the packages of internal/command.
//
// It serves that binary alone. Other programs use package servicenow.
package cli

import (
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
)

// commands makes and runs this adapter's commands in a host.
type commands struct{ *host.Host }

// Commands returns this adapter's commands. A new command adds a line here.
func Commands(h *host.Host) []*cobra.Command {
	c := &commands{Host: h}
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
