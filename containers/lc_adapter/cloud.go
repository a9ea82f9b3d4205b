package main

import (
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host/load"
)

func (p *program) cloudCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "cloud [FILE] conf_guid=GUID oid=OID [show_config=true] [key=value ...]",
		Short:   "Collect with a config that LimaCharlie manages",
		GroupID: collectGroup,
		Long: `Run the config in an external_adapter record, and follow its changes.

  conf_guid     the record's sys_mtd.guid
  oid           the organization's id
  show_config   print each config that is fetched, with secrets masked

Any other key, in a word or in the file, is laid over the record. Keys that the
record cannot hold, such as preset and state_dir, go there.
A file that has conf_guid and oid beneath cloud: also runs as lc_adapter FILE.`,
		Example: "  lc_adapter cloud conf_guid=GUID oid=OID preset=security state_dir=/var/lib/lc_adapter",
		RunE: func(command *cobra.Command, words []string) error {
			return p.collect(command.Context(), append([]string{load.Cloud}, words...))
		},
	}
}
