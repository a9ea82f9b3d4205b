package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/respond"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

type timelineFlags struct {
	events    eventFlags
	files     reportFiles
	caseID    string
	users     []string
	addresses []string
	records   []string
	asJSON    bool
}

func (c *commands) timelineCommand() *cobra.Command {
	var flags timelineFlags
	flags.events.cloud.margin = timeline.LongestImpersonation // Or the steps under one would be its victim's.
	command := &cobra.Command{
		Use:   "timeline [FILE ...]",
		Short: "Show a case, what one account or address did, or what befell a record",
		Long: `Read what hunt reads, and give the steps in order of time, with the alerts in their places.
With --case it begins with the story, and with what to contain, undo and rotate.
What was done under an impersonation is credited to the impersonator. Runs of like steps fold into one.
The exit code is 1 if some events cannot be read, or if no step matches.`,
		Example: `  LC_API_KEY=... lc_adapter timeline --cloud config.yaml --case 17b6dd10b191bae9 --html case.html
  lc_adapter timeline week.jsonl --user dana`,
		RunE: func(command *cobra.Command, words []string) error {
			return c.timeline(command, words, flags)
		},
	}
	flags.events.declare(command)
	flags.files.declare(command)
	command.Flags().StringVar(&flags.caseID, "case", "", "the steps of the case that has the `ID`, from a detection or from hunt")
	command.Flags().StringArrayVar(&flags.users, "user", nil, "the steps of the account `NAME`; may be repeated")
	command.Flags().StringArrayVar(&flags.addresses, "address", nil,
		"the steps from an `ADDRESS` or network; may be repeated")
	command.Flags().StringArrayVar(&flags.records, "record", nil,
		"the steps on the record that has a sys_id or `NAME`; may be repeated")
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

// subject names all that was asked for, other than a case.
func (f timelineFlags) subject() string {
	return strings.Join(trimmed(slices.Concat(f.users, f.addresses, f.records)), ", ")
}

// selection returns which steps the flags ask for. That of a case is complete only once the case has been found.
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

	switch {
	case f.subject() == "" && f.caseID == "":
		return selection, host.Usagef("say whose steps to show, with --case, --user, --address or --record")
	case f.subject() != "" && f.caseID != "":
		return selection, host.Usagef("--case shows the whole case, so that its lists lack nothing: " +
			"leave out --user, --address and --record")
	}
	return selection, nil
}

func (c *commands) timeline(command *cobra.Command, words []string, flags timelineFlags) error {
	flags.caseID = strings.ToLower(strings.TrimSpace(flags.caseID))
	selection, err := flags.selection()
	if err = cmp.Or(err, flags.events.check(command, words), flags.files.check(command)); err != nil {
		return err
	}
	selection.Span = flags.events.span

	options, err := c.huntOptions(command, flags.events)
	if err != nil {
		return err
	}
	options.Case = flags.caseID
	if !slices.ContainsFunc(selection.Users, sysid.HasShape) {
		options.Import.Accounts = selection.Users
	}
	search, err := c.newSearch(command.Context(), flags.events, words, options, timeline.Needs)
	if err != nil {
		return err
	}
	defer search.close()

	response, err := c.respond(command.Context(), search, selection, flags)
	if err != nil {
		return search.outcome(err)
	}
	return search.outcome(c.printTimeline(response, flags))
}

// respond reads the events, and adds up the steps that were asked for. With --json it prints each one as it comes.
func (c *commands) respond(
	ctx context.Context, from search, selection timeline.Selection, flags timelineFlags,
) (*respond.Response, error) {
	var steps timeline.Steps
	defer steps.Close()
	if flags.caseID != "" {
		steps.Census = &cases.Census{}
	}
	if err := from.Run(ctx, from.files, steps.Add); err != nil {
		return nil, err
	}
	from.SayRepeats()
	switch {
	case from.HasRead(flags.files.csv) || from.HasRead(flags.files.html):
		return nil, host.Usagef("--csv or --html names one of the inputs, and would overwrite it")
	case from.Evaluated() == 0: // The hunt has said why.
		return nil, host.ErrReported
	}

	subject := respond.Subject{Name: flags.subject(), IsPartial: !from.IsComplete()}
	if flags.caseID != "" {
		var err error
		if subject.Case, subject.Instance, err = from.WantedCase(); err != nil {
			return nil, err
		}
		subject.Trail = cases.TrailOf(subject.Case, steps.Census)
		selection.Trail, selection.Instance = subject.Trail, subject.Instance
		subject.IsPartial = subject.IsPartial || from.LacksSignals() || selection.Span != when.Span{}
	}

	response := respond.New(subject, &steps.Known)
	out := jsonLines{Writer: bufio.NewWriter(c.Stdout), isOn: flags.asJSON}
	err := steps.Select(selection, response.Listener(func(run timeline.Step) error { return out.print(run) }))
	switch {
	case err == nil && response.IsEmpty():
		err = fmt.Errorf("no step of %s is among the %d events that were read", cmp.Or(subject.Name, "the case"), from.Evaluated())
	case err == nil && subject.Case != nil && flags.asJSON:
		err = out.print(response.Outcome())
	}
	return response, cmp.Or(err, out.Flush())
}

// jsonLines prints nothing unless it is on.
type jsonLines struct {
	*bufio.Writer
	isOn bool
}

func (out jsonLines) print(value any) error {
	if !out.isOn {
		return nil
	}
	if err := json.MarshalWrite(out, value, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	return out.WriteByte('\n')
}

// printTimeline writes the report in each form that the flags ask for.
func (c *commands) printTimeline(response *respond.Response, flags timelineFlags) error {
	if response.IsCutShort() && flags.files.csv != "" { // A spreadsheet has no title to say so.
		c.say(response.Title())
	}
	var errPrint error
	if flags.asJSON {
		c.sayVersion()
	} else {
		errPrint = c.Print(report.WriteText, response.Text())
	}
	return cmp.Or(errPrint, flags.files.write(response.Page, response.Lines))
}
