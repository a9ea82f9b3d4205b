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
	maxStepsShown = 20_000
	maxBytesShown = 16 << 20
)

type timelineFlags struct {
	events    eventFlags
	files     reportFiles
	users     []string
	addresses []string
	records   []string
	from      string
	to        string
	asJSON    bool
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
		RunE: func(command *cobra.Command, files []string) error {
			return c.timeline(command, files, flags)
		},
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

// selection returns which steps the flags ask for.
func (f timelineFlags) selection() (selection timeline.Selection, err error) {
	selection.Users = trimmed(f.users)
	selection.Records = trimmed(f.records)
	for _, text := range trimmed(f.addresses) {
		network, err := exception.ParseAddress(text)
		if err != nil {
			return selection, host.Usagef("--address: %v", err)
		}
		selection.Addresses = append(selection.Addresses, network)
	}
	if selection.From, err = parseTimeFlag("from", f.from); err != nil {
		return selection, err
	}
	if selection.To, err = parseTimeFlag("to", f.to); err != nil {
		return selection, err
	}

	switch {
	case f.subject() == "":
		return selection, host.Usagef("say whose steps to show, with --user, --address or --record")
	case !selection.To.IsZero() && !selection.From.Before(selection.To):
		return selection, host.Usagef("--from must lie before --to")
	}
	return selection, nil
}

// parseTimeFlag returns the time that a flag gives, or the zero time if the flag is empty.
func parseTimeFlag(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	moment, err := when.ParseMoment(text)
	if err != nil {
		return time.Time{}, host.Usagef("--%s: %v", flag, err)
	}
	return moment.At(time.Now()), nil
}

func (c *commands) timeline(command *cobra.Command, files []string, flags timelineFlags) error {
	selection, err := flags.selection()
	if err != nil {
		return err
	}
	if err := flags.files.check(command); err != nil {
		return err
	}
	search, err := c.newHunt(command, flags.events, files)
	if err != nil {
		return err
	}
	defer search.Close()

	var steps timeline.Steps
	defer steps.Close()
	if err := search.Run(command.Context(), files, steps.Add); err != nil {
		return outcomeOf(search, err)
	}
	search.SayRepeats()
	if search.HasRead(flags.files.csv) || search.HasRead(flags.files.html) {
		return host.Usagef("--csv or --html names one of the inputs, and would overwrite it")
	}

	selected, err := c.selectSteps(&steps, selection, flags.asJSON)
	switch {
	case err != nil:
		return err
	case search.Evaluated() == 0: // The hunt has said why.
		return host.ErrReported
	case selected.count == 0:
		c.say(fmt.Sprintf("no step of %s is among the %d events that were read", flags.subject(), search.Evaluated()))
		return host.ErrReported
	}
	return outcomeOf(search, c.printTimeline(selected, flags))
}

// selectedSteps are the steps that were asked for.
type selectedSteps struct {
	summary *timeline.Summary
	count   int
	shown   []timeline.Step // the first of them, as many as a report holds
}

// selectSteps keeps the steps for a report. With asJSON it also prints each one as it comes.
func (c *commands) selectSteps(all *timeline.Steps, selection timeline.Selection, asJSON bool) (selectedSteps, error) {
	var selected selectedSteps
	bytes := 0
	out := bufio.NewWriter(c.Stdout)
	summary, err := all.Select(selection, func(step timeline.Step) error {
		selected.count++
		bytes += step.Size()
		if selected.count <= maxStepsShown && bytes <= maxBytesShown {
			selected.shown = append(selected.shown, step)
		}
		if !asJSON {
			return nil
		}
		if err := json.MarshalWrite(out, step, jsontext.AllowInvalidUTF8(true)); err != nil {
			return err
		}
		return out.WriteByte('\n')
	})
	selected.summary = summary
	return selected, errors.Join(err, out.Flush())
}

// printTimeline writes the report in each form that the flags ask for.
func (c *commands) printTimeline(selected selectedSteps, flags timelineFlags) error {
	title := "Timeline of " + flags.subject()
	if selected.count > len(selected.shown) {
		title += fmt.Sprintf(": the first %s of %s lines; narrow it with --from and --to, or use --json",
			report.Number(int64(len(selected.shown))), report.Number(int64(selected.count)))
		if flags.files.csv != "" { // A spreadsheet has no title to say so.
			c.say(title)
		}
	}

	var errPrint error
	if !flags.asJSON {
		errPrint = c.Print(report.WriteText, timeline.Text(title, selected.summary, selected.shown))
	}
	page := func() report.Document { return timeline.Page(title, selected.summary, selected.shown) }
	lines := func() report.Table { return timeline.Lines(selected.shown) }
	return cmp.Or(errPrint, flags.files.write(page, lines))
}
