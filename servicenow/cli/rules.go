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
	var enablesSignals bool
	command := &cobra.Command{
		Use:   "rules",
		Short: "Push or print the rules that report cases in LimaCharlie, or test your own",
		Long: `Print the rules that report the adapter's cases, as one file for "limacharlie sync push".
"rules push" sets them without that tool.
It also has the single rules, which the adapter runs itself. They are disabled, unless --signals is given.

--exceptions writes those into the conditions of the single rules. To keep an act from opening a case,
give the same file to the adapter, as its key exceptions.`,
		Example: `  lc_adapter rules push config.yaml --test
  lc_adapter rules > servicenow-rules.yaml
  limacharlie sync push --config-file servicenow-rules.yaml --hive-dr-general`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			exceptions, err := flag.load(command, nil)
			if err != nil {
				return err
			}
			printed, err := rules.Printed(enablesSignals, exceptions)
			if err != nil {
				return err
			}
			if len(exceptions) > 0 && !enablesSignals {
				c.say("the single rules are disabled, so the exceptions hold only if the adapter has them too: " +
					"set its key exceptions")
			}
			return detect.WriteSyncFile(c.Stdout, printed)
		},
	}
	flag.declare(command)
	command.Flags().BoolVar(&enablesSignals, "signals", false, "enable the single rules, so that each finding is a detection")
	command.AddCommand(c.rulesPushCommand(), c.rulesTestCommand())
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
