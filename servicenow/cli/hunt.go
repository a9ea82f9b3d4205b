package cli

import (
	"fmt"

	"github.com/spf13/cobra"
)

func (c *commands) huntCommand() *cobra.Command {
	var flags eventFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "hunt [FILE ...]",
		Short: "Find the cases in saved events, or in those that LimaCharlie stores",
		Long: `Run detection rules over the lines that output=stdout writes, or over an export: JSON, a Table API
response, LimaCharlie's, Splunk's, an XML unload, or a list as CSV or Excel. Each may be gzipped, or in a
folder, and rows and files may come in any order. With no FILE, or with -, it reads standard input. When
the input ends, it prints the cases, the worst first, each with its findings beneath, and then the rest.
With --cloud it reads the events that LimaCharlie stores, and never asks the instance.

The exit code is 0 whether or not anything is found, 1 if a file or a row cannot be read, or no event is,
and 78 if the rules or exceptions cannot be used.`,
		Example: `  lc_adapter hunt events.jsonl
  LC_API_KEY=... lc_adapter hunt --cloud config.yaml --from -2d --save events.jsonl`,
		RunE: func(command *cobra.Command, files []string) error {
			return c.hunt(command, files, flags, asJSON)
		},
	}
	flags.declare(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print each finding as a line of JSON, with its record and its case")
	return command
}

func (c *commands) hunt(command *cobra.Command, words []string, flags eventFlags, asJSON bool) error {
	if err := flags.check(command, words); err != nil {
		return err
	}
	options, err := c.huntOptions(command, flags)
	if err != nil {
		return err
	}
	needsNoMore := func(string) bool { return false }
	c.sayVersion()
	search, err := c.newSearch(command.Context(), flags, words, options, needsNoMore)
	if err != nil {
		return err
	}
	defer search.close()

	counts, err := search.Rank(command.Context(), search.files, flags.span, c.Stdout, asJSON)
	if err == nil {
		fmt.Fprintf(c.Stderr, "events: %d, findings: %d, cases: %d, lines skipped: %d\n",
			search.Evaluated(), counts.Findings, counts.Cases, search.Skipped())
	}
	return search.outcome(err)
}
