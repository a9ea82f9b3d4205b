package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// These bound the memory of a report. The lines of --json have no limit.
const (
	mostStepsShown = 20_000
	mostBytesShown = 16 << 20
)

type timelineFlags struct {
	events                    eventFlags
	files                     reportFiles
	users, addresses, records []string
	from, to                  string
	asJSON                    bool
}

func (c *commands) timelineCommand() *cobra.Command {
	var flags timelineFlags
	command := &cobra.Command{
		Use:   "timeline [FILE ...]",
		Short: "Show what one account or address did, or what befell a record",
		Long: `Read what hunt reads, and give one actor's steps in order of time, with the alerts in their places.
What was done under an impersonation is credited to the impersonator. Runs of like steps fold into one.
The exit code is 1 if a file cannot be read, or if no step matches.`,
		Example: "  lc_adapter timeline week.jsonl --user dana --html dana.html",
		RunE:    func(command *cobra.Command, files []string) error { return c.timeline(command, files, flags) },
	}
	flags.events.declare(command)
	flags.files.declare(command)
	command.Flags().StringArrayVar(&flags.users, "user", nil, "the steps of the account `NAME`; may be repeated")
	command.Flags().StringArrayVar(&flags.addresses, "address", nil,
		"the logins and requests from an `ADDRESS` or network; may be repeated")
	command.Flags().StringArrayVar(&flags.records, "record", nil,
		"the steps on the record that has a sys_id or `NAME`; may be repeated")
	command.Flags().StringVar(&flags.from, "from", "", "leave out what came before `TIME`")
	command.Flags().StringVar(&flags.to, "to", "", "leave out what came at or after `TIME`")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print each step as a line of JSON")
	return command
}

// trimmed leaves out the spaces around values, and the values that are empty.
func trimmed(values []string) (kept []string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); value != "" {
			kept = append(kept, value)
		}
	}
	return kept
}

// subject names all that was asked for.
func (f timelineFlags) subject() string {
	return strings.Join(trimmed(slices.Concat(f.users, f.addresses, f.records)), ", ")
}

func (f timelineFlags) selection() (sel timeline.Selection, err error) {
	sel.Users, sel.Records = trimmed(f.users), trimmed(f.records)
	for _, text := range trimmed(f.addresses) {
		network, err := exception.ParseAddress(text)
		if err != nil {
			return sel, host.Usagef("--address: %v", err)
		}
		sel.Addresses = append(sel.Addresses, network)
	}
	for _, bound := range []struct {
		flag, text string
		at         *time.Time
	}{{"from", f.from, &sel.From}, {"to", f.to, &sel.To}} {
		if bound.text == "" {
			continue
		}
		moment, err := when.ParseMoment(bound.text)
		if err != nil {
			return sel, host.Usagef("--%s: %v", bound.flag, err)
		}
		*bound.at = moment.At(time.Now())
	}
	switch {
	case f.subject() == "":
		return sel, host.Usagef("say whose steps to show, with --user, --address or --record")
	case !sel.To.IsZero() && !sel.From.Before(sel.To):
		return sel, host.Usagef("--from must lie before --to")
	}
	return sel, nil
}

func (c *commands) timeline(command *cobra.Command, files []string, flags timelineFlags) error {
	sel, err := flags.selection()
	if err := cmp.Or(err, flags.files.check(command)); err != nil {
		return err
	}
	j, err := c.newJudging(command, flags.events, files)
	if err != nil {
		return err
	}
	defer j.close()
	var all timeline.Steps
	defer all.Close()
	if err := j.run(command.Context(), files, all.Add); err != nil {
		return err
	}
	j.sayRepeats()
	if j.hasRead(flags.files.csv) || j.hasRead(flags.files.html) {
		return host.Usagef("--csv or --html names one of the inputs, and would overwrite it")
	}

	var shown []timeline.Step
	runs, bytes := 0, 0
	out := bufio.NewWriter(c.Stdout)
	summary, err := all.Select(sel, func(step timeline.Step) error {
		runs++
		bytes += step.Size()
		if runs <= mostStepsShown && bytes <= mostBytesShown {
			shown = append(shown, step)
		}
		if !flags.asJSON {
			return nil
		}
		return errors.Join(json.MarshalWrite(out, step, jsontext.AllowInvalidUTF8(true)), out.WriteByte('\n'))
	})
	if err := errors.Join(err, out.Flush()); err != nil {
		return err
	}
	subject := flags.subject()
	if j.judged == 0 { // The cause has been told.
		return host.ErrReported
	} else if runs == 0 {
		j.say("no step of %s is among the %d events that were read", subject, j.judged)
		return host.ErrReported
	}

	title := "Timeline of " + subject
	if runs > len(shown) {
		title += fmt.Sprintf(": the first %s of %s lines; narrow it with --from and --to, or use --json",
			report.Number(int64(len(shown))), report.Number(int64(runs)))
		if flags.files.csv != "" {
			j.say("%s", title)
		}
	}
	if !flags.asJSON {
		err = c.Print(report.WriteText, timeline.Text(title, summary, shown))
	}
	return cmp.Or(err, flags.files.write(
		func() report.Document { return timeline.Page(title, summary, shown) },
		func() report.Table { return timeline.Lines(shown) }), j.outcome())
}
