package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/printable"
)

// maxBadLinesNamed is how many skipped lines are reported one by one. All are counted.
const maxBadLinesNamed = 100

func (p *program) huntCommand() *cobra.Command {
	var rulesPath string
	var asJSON bool
	var flag exceptionsFlag
	command := &cobra.Command{
		Use:   "hunt [FILE ...]",
		Short: "Run detection rules over saved events, without the cloud",
		Long: fmt.Sprintf(`Run detection rules over the lines that output=stdout writes. With no FILE, or
with -, it reads standard input. Thresholds go by each event's own time. When the
input ends, it prints the findings by priority and then by time.

A line that is no event, or is over %d MiB, is reported and skipped. The exit code
is 0 whether or not anything is found, 1 if a file cannot be read, and 78 if the
rules cannot be used.`, detect.MaxLine>>20),
		Example: `  lc_adapter hunt events.jsonl
  lc_adapter servicenow config.yaml output=stdout earliest=-7d latest=-5m | lc_adapter hunt`,
		RunE: func(command *cobra.Command, files []string) error {
			if len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
				return usagef("hunt needs events: name a file of the lines that output=stdout writes, or pipe them in")
			}
			if command.Flags().Changed("rules") && rulesPath == "" {
				return usagef("--rules is empty: give a file or folder, or leave it out for the built-in rules")
			}
			return p.hunt(command, files, rulesPath, flag, asJSON)
		},
	}
	command.Flags().StringVar(&rulesPath, "rules", "", "run the rules in the file or folder `PATH`, not the built-in ones")
	flag.declare(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print each finding as a line of JSON, with its record")
	return command
}

// hunter is one run of the hunt command.
type hunter struct {
	evaluator *detect.Evaluator
	format    func(detect.Finding) ([]byte, error)
	ranking   detect.Ranking
	stderr    io.Writer

	events, findings, badLines int
}

// hunt prints what was found even if it is interrupted, or some files cannot be read.
func (p *program) hunt(command *cobra.Command, files []string, rulesPath string, flag exceptionsFlag, asJSON bool) error {
	ctx := command.Context()
	loaded, err := loadRules(rulesPath)
	if err != nil {
		return err
	}
	for _, rule := range loaded {
		if !rule.Enabled || len(rule.Reports) == 0 {
			fmt.Fprintf(p.stderr, "lc_adapter: rule %q is disabled or has no report action, so it finds nothing\n", rule.Name)
		}
	}
	h := &hunter{evaluator: detect.NewEvaluator(loaded), format: findingAsText, stderr: p.stderr}
	defer h.ranking.Close()
	if h.evaluator.FalsePositives, err = flag.falsePositives(command, loaded); err != nil {
		return err
	}
	if asJSON {
		h.format = findingAsJSON
	}
	if len(files) == 0 {
		files = []string{"-"}
	}

	var incomplete error
	for _, file := range files {
		if err := h.searchFile(ctx, file); err != nil {
			fmt.Fprintln(p.stderr, "lc_adapter:", printable.Line(err.Error()))
			incomplete = errReported
		}
		if ctx.Err() != nil {
			break
		}
	}
	if err := h.ranking.Print(p.stdout); err != nil {
		return err
	}
	if forgotten := h.evaluator.Forgotten(); forgotten > 0 {
		fmt.Fprintf(p.stderr, "lc_adapter: %d counts toward thresholds were dropped to bound memory, so findings may be missed: hunt less at a time\n", forgotten)
	}
	fmt.Fprintf(p.stderr, "events: %d, findings: %d, lines skipped: %d\n", h.events, h.findings, h.badLines)
	return incomplete
}

func (h *hunter) searchFile(ctx context.Context, name string) error {
	file := os.Stdin
	if name == "-" {
		name = "standard input"
	} else {
		var err error
		file, err = os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
	}
	input := interruptible(ctx, file)
	defer input.Close()
	if err := h.search(name, detect.NewReader(input)); err != nil {
		return fmt.Errorf("%s was not hunted to its end: %w", name, err)
	}
	return nil
}

// interruptible returns a reader that fails when ctx ends, even while a pipe has nothing to give.
func interruptible(ctx context.Context, source io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(errors.New("interrupted")) })
	go func() {
		defer stop()
		_, err := io.Copy(writer, source)
		writer.CloseWithError(err)
	}()
	return reader
}

func (h *hunter) search(name string, reader *detect.Reader) error {
	for {
		event, err := reader.Next()
		if bad, isBadLine := errors.AsType[*detect.LineError](err); isBadLine {
			h.skip(name, bad)
			continue
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := h.judge(event); err != nil {
			return err
		}
	}
}

func (h *hunter) skip(name string, bad *detect.LineError) {
	h.badLines++
	if h.badLines <= maxBadLinesNamed {
		fmt.Fprintf(h.stderr, "lc_adapter: %s:%d: skipped, because %v\n", printable.Line(name), bad.Line, bad.Cause)
	}
	if h.badLines == maxBadLinesNamed {
		fmt.Fprintln(h.stderr, "lc_adapter: further skipped lines are only counted")
	}
}

func (h *hunter) judge(event detect.Event) error {
	h.events++
	findings, err := h.evaluator.Evaluate(event)
	if err != nil {
		return err
	}
	for _, finding := range findings {
		h.findings++
		text, err := h.format(finding)
		if err != nil {
			return err
		}
		if err := h.ranking.Add(finding, text); err != nil {
			return err
		}
	}
	return nil
}

func findingAsText(f detect.Finding) ([]byte, error) {
	return fmt.Appendf(nil, "%2d  %s  %s  [%s]\n", f.Priority, f.Time.UTC().Format(time.RFC3339), printable.Line(f.Name), printable.Line(f.Rule)), nil
}

func findingAsJSON(f detect.Finding) ([]byte, error) {
	text, err := json.Marshal(f, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return append(text, '\n'), err
}
