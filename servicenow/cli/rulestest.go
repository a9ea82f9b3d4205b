package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
)

func (c *commands) rulesTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test PATH ...",
		Short: "Run the tests of the rules in files or folders",
		Long: `Run the match and non_match tests of the rules in files or folders, as LimaCharlie
does when a rule is saved. They cover matching, not thresholds. The exit code is 1
if a test fails or there is none, and 78 if the rules cannot be used.`,
		Example: "  lc_adapter rules test my-rules.yaml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			var all []*detect.Rule
			for _, path := range paths {
				if path == "" {
					return host.Usagef("a path is empty: give a file or folder of rules")
				}
				loaded, err := loadRules(path)
				if err != nil {
					return err
				}
				all = append(all, loaded...)
			}
			return c.testRules(all)
		},
	}
}

// testRules runs the rules' tests, and prints the failures and a count.
func (c *commands) testRules(all []*detect.Rule) error {
	tests, failed := 0, 0
	for _, rule := range all {
		count, failures := rule.Test()
		tests += count
		failed += len(failures)
		place := printable.Line(rule.File + ": " + rule.Name)
		for _, failure := range failures {
			fmt.Fprintf(c.Stdout, "FAIL      %s: %s\n", place, printable.Line(failure.Error()))
		}
		if count == 0 && len(failures) == 0 {
			fmt.Fprintf(c.Stdout, "no tests  %s\n", place)
		}
	}
	fmt.Fprintf(c.Stdout, "rules: %d, tests: %d, failed: %d\n", len(all), tests, failed)
	switch {
	case failed > 0:
		return host.ErrReported
	case tests == 0:
		return errors.New("no rule has tests: put lists of events under tests.match and tests.non_match, " +
			"beside detect")
	}
	return nil
}
