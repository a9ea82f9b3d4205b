package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/spill"
)

func (c *commands) huntCommand() *cobra.Command {
	var flags eventFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "hunt [FILE ...]",
		Short: "Run detection rules over saved events, without the cloud",
		Long: `Run detection rules over the lines that output=stdout writes, or over an export: JSON, a Table API
response, LimaCharlie's, Splunk's, an XML unload, or a list as CSV or Excel. Each may be gzipped, or in a
folder, and rows and files may come in any order. With no FILE, or with -, it reads standard input. When
the input ends, it prints the findings by priority and then by time.

The exit code is 0 whether or not anything is found, 1 if a file or a row cannot be read, or no event is,
and 78 if the rules or exceptions cannot be used.`,
		Example: `  lc_adapter hunt events.jsonl
  lc_adapter servicenow config.yaml output=stdout earliest=-7d latest=-5m | lc_adapter hunt`,
		RunE: func(command *cobra.Command, files []string) error { return c.hunt(command, files, flags, asJSON) },
	}
	flags.declare(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print each finding as a line of JSON, with its record")
	return command
}

// hunt prints what was found even if it is interrupted, or some files cannot be read.
func (c *commands) hunt(command *cobra.Command, files []string, flags eventFlags, asJSON bool) error {
	j, err := c.newJudging(command, flags, files)
	if err != nil {
		return err
	}
	defer j.close()
	for _, rule := range j.rules {
		if !rule.Enabled || len(rule.Reports) == 0 {
			j.say("rule %q is disabled or has no report action, so it finds nothing", rule.Name)
		}
	}
	var ranking spill.Sorter
	defer ranking.Close()
	found := 0
	err = j.run(command.Context(), files, func(_ detect.Event, findings []detect.Finding) error {
		for _, finding := range findings {
			found++
			text, err := findingAsLine(finding, asJSON)
			if err != nil {
				return err
			}
			if err := ranking.Add(spill.Key{-int64(finding.Priority), finding.Time.UnixMilli()}, text); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}

	out := bufio.NewWriter(c.Stdout)
	err = ranking.Each(func(text []byte) error {
		_, err := out.Write(text)
		return err
	})
	if err := cmp.Or(err, out.Flush()); err != nil {
		return err
	}
	j.sayWhatWasMissed()
	isAnyRead := slices.ContainsFunc(slices.Collect(maps.Keys(j.byType)), j.hasRuleFor)
	if j.byType[flags.table] > 0 && !isAnyRead {
		j.fail(fmt.Errorf("no rule has looked at any row: see whether --table %s is spelt right", flags.table))
	}
	fmt.Fprintf(c.Stderr, "events: %d, findings: %d, lines skipped: %d\n", j.judged, found, j.skipped)
	return j.outcome()
}

func findingAsLine(f detect.Finding, asJSON bool) ([]byte, error) {
	if asJSON {
		text, err := json.Marshal(f,
			jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
		return append(text, '\n'), err
	}
	if !strings.Contains(f.Name, f.Adapter) {
		f.Name += " (on " + f.Adapter + ")"
	}
	return fmt.Appendf(nil, "%2d  %s  %s  [%s]\n",
		f.Priority, f.Time.UTC().Format(time.RFC3339), printable.Line(f.Name), printable.Line(f.Rule)), nil
}
