package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

func (c *commands) rulesCommand() *cobra.Command {
	var flag exceptionsFlag
	command := &cobra.Command{
		Use:   "rules",
		Short: "Print the built-in detection rules, or test your own",
		Long: `Print the built-in detection rules, as one file for "limacharlie sync push".
With --exceptions it also holds those as false-positive records: push it with --hive-fp too.`,
		Example: `  lc_adapter rules > servicenow-rules.yaml
  limacharlie sync push --config-file servicenow-rules.yaml --hive-dr-general`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			builtIn := rules.BuiltIn()
			falsePositives, err := flag.falsePositives(command, builtIn)
			if err != nil {
				return err
			}
			return detect.WriteSyncFile(c.Stdout, builtIn, falsePositives...)
		},
	}
	flag.declare(command)
	command.AddCommand(c.rulesTestCommand())
	return command
}

// loadRules reads the rules in some files or folders or, without any, the built-in rules.
func loadRules(paths ...string) ([]*detect.Rule, error) {
	if len(paths) == 0 {
		return rules.BuiltIn(), nil
	}
	loaded, err := detect.LoadAll(paths)
	if err != nil {
		onOneLine := strings.Join(strings.Fields(err.Error()), " ")
		return nil, host.Usagef("%s", printable.Line(onOneLine))
	}
	return loaded, nil
}
