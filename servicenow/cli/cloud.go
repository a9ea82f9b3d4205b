package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/terminal"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/check"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/stored"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const (
	// defaultCloudRange is how far back --cloud reads without --from.
	defaultCloudRange = 7 * when.Day
	// clocksDiffer is how far past now it reads without --to, as events have the instance's time.
	clocksDiffer = time.Hour
)

// cloudFlags are those by which hunt and timeline read from LimaCharlie.
type cloudFlags struct {
	config, saveAs string
	// margin is how much is read beyond --from and --to.
	margin time.Duration
}

func (f *cloudFlags) declare(command *cobra.Command) {
	command.Flags().StringVar(&f.config, "cloud", "",
		"read what LimaCharlie stores of the adapter that has the file `CONFIG`; needs LC_API_KEY")
	command.Flags().StringVar(&f.saveAs, "save", "", "with --cloud, keep the events in `FILE`, for the next question")
}

// check refuses, before any work is done, what could not be carried out. The words are those after the flags.
func (f *cloudFlags) check(command *cobra.Command, words []string) error {
	isSaving := command.Flags().Changed("save")
	isFile := func(word string) bool { return !strings.Contains(word, "=") }
	switch {
	case command.Flags().Changed("cloud") && f.config == "":
		return host.Usagef("--cloud is empty: give the adapter's config file")
	case f.config != "" && slices.ContainsFunc(words, isFile):
		return host.Usagef("--cloud reads no file of events: give either those, or --cloud with at most some key=value")
	case !isSaving:
		return nil
	case f.config == "":
		return host.Usagef("--save keeps the events that --cloud reads: give both, or neither")
	case f.saveAs == "" || f.saveAs == "-":
		return host.Usagef("--save needs the name of a file: write --save events.jsonl")
	case holdsOtherThanEvents(f.saveAs):
		return host.Usagef("--save: %q holds no events, so it will not be overwritten: give another name", f.saveAs)
	}
	return checkFolderOf("save", f.saveAs)
}

// download reads the events into a file, and makes that the hunt's input. The caller must close it.
// needs tells the types that the command needs besides those of the hunt.
func (c *commands) download(
	ctx context.Context, flags eventFlags, words []string, options *hunt.Options, needs func(string) bool,
) (_ io.Closer, err error) {
	if flags.cloud.saveAs != "" { // The next question may be either command's.
		needs = timeline.Needs
	}
	sources, err := c.openSources(ctx, append([]string{flags.cloud.config}, words...), options)
	if err != nil {
		return nil, err
	}
	request := stored.Request{Needs: func(eventType string) bool { return options.Needs(eventType) || needs(eventType) }}
	if request.Span, err = c.cloudSpan(ctx, flags, sources, options.Case); err != nil {
		return nil, err
	}

	file, err := newEventFile(flags.cloud.saveAs)
	if err != nil {
		return nil, err
	}
	if err := c.copyEvents(ctx, sources, request, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	options.Stdin, options.StdinName = file.File, cmp.Or(flags.cloud.saveAs, "what LimaCharlie gave")
	return file, nil
}

// cloudPlans compiles each adapter of a config, for a command that asks only LimaCharlie.
func (c *commands) cloudPlans(ctx context.Context, words []string, command string) (plans []*plan.Plan, _ error) {
	loader := c.Loader()
	loader.SkipValidation = true // The instance's credentials are not needed.
	all, err := host.CurrentPlan(ctx, loader, words)
	if err != nil {
		return nil, err
	}
	for _, job := range all.Jobs {
		ours, err := configOf(job, command)
		if err != nil {
			return nil, err
		}
		p, err := plan.ResolveCloud(ctx, ours.written)
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}

// openSources finds the sensors of each adapter in a config, and has the hunt judge as those adapters do.
func (c *commands) openSources(ctx context.Context, words []string, options *hunt.Options) (sources []*stored.Source, _ error) {
	plans, err := c.cloudPlans(ctx, words, "--cloud")
	if err != nil {
		return nil, err
	}
	for _, p := range plans {
		exceptions, err := check.Exceptions(p)
		if err != nil {
			return nil, fmt.Errorf("%w; to do without them, add exceptions= to the command", err)
		}
		if !options.HasCustomRules {
			options.Exceptions = append(options.Exceptions, exceptions...)
		}
		options.Import.SensitiveTables = append(options.Import.SensitiveTables, p.SensitiveTables...)

		source, err := stored.Open(ctx, p)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// cloudSpan fills in the ends that the flags leave open.
func (c *commands) cloudSpan(ctx context.Context, flags eventFlags, sources []*stored.Source, caseID string) (when.Span, error) {
	given, now := flags.span, time.Now()
	usual := when.Span{From: cmp.Or(given.To, now).Add(-defaultCloudRange), To: now.Add(clocksDiffer)}
	if caseID != "" {
		for _, source := range sources {
			ofCase, err := source.SpanOfCase(ctx, caseID, usual.To)
			if err != nil {
				return usual, err
			}
			if !ofCase.From.IsZero() { // The flags only select steps then, as a part of a case may be no case.
				return ofCase, nil
			}
		}
	}
	span := when.Span{From: cmp.Or(given.From, usual.From), To: cmp.Or(given.To, usual.To)}
	if !span.From.Before(span.To) {
		return span, host.Usagef("--from lies in the future")
	}
	if !given.From.IsZero() {
		span.From = span.From.Add(-flags.cloud.margin)
	}
	if !given.To.IsZero() {
		span.To = span.To.Add(flags.cloud.margin)
	}
	return span, nil
}

func (c *commands) copyEvents(ctx context.Context, sources []*stored.Source, request stored.Request, file *eventFile) error {
	setProgress, removeBar := terminal.NewBar(c.Stderr, "reading from LimaCharlie")
	defer removeBar()
	var all stored.Copied
	for i, source := range sources {
		request.Progress = func(share float64) { setProgress((float64(i) + share) / float64(len(sources))) }
		copied, err := source.Copy(ctx, file.lines, request)
		if err != nil {
			return err
		}
		all.Events += copied.Events
		all.Gaps = append(all.Gaps, copied.Gaps...)
	}
	removeBar()

	for _, gap := range all.Gaps {
		c.say(gap)
	}
	span := "from " + when.Format(request.From.Unix()) + " to " + when.Format(min(request.To.Unix(), time.Now().Unix()))
	switch {
	case ctx.Err() != nil:
		return errors.New("interrupted: nothing was saved")
	case all.Events == 0 && len(all.Gaps) > 0:
		return host.ErrReported
	case all.Events == 0:
		return errors.New("LimaCharlie stores no event of this adapter " + span + ": give another range with --from and --to")
	case len(all.Gaps) > 0:
		if err := stored.MarkIncomplete(file.lines, all.Gaps); err != nil {
			return err
		}
	}
	c.say("read " + report.Count(all.Events, "event") + " from LimaCharlie, " + span)
	return file.finish()
}
