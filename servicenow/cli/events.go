package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt"
	"github.com/uspadapters/usp-adapters/servicenow/internal/command/hunt/imported"
)

// eventFlags are those by which hunt and timeline read and judge events.
type eventFlags struct {
	exceptionsFlag
	rulesPaths      []string
	table           string
	zone            string
	dateOrder       string
	sensitiveTables []string
	cloud           cloudFlags
	from, to        string
	// span is what those two say, once check has read them.
	span when.Span
}

func (f *eventFlags) declare(command *cobra.Command) {
	f.exceptionsFlag.declare(command)
	f.cloud.declare(command)
	flags := command.Flags()
	flags.StringVar(&f.from, "from", "", "leave out what came before `TIME`; with --cloud the default is -7d")
	flags.StringVar(&f.to, "to", "", "leave out what came at or after `TIME`")
	flags.StringArrayVar(&f.rulesPaths, "rules", nil,
		"run the rules in the file or folder `PATH`, not the built-in ones; may be repeated")
	flags.StringVar(&f.table, "table", "", "the `TABLE` of the rows in files that do not say")
	flags.StringVar(&f.zone, "zone", "",
		"the `ZONE` of the user who exported the lists, such as Europe/Paris or -08:00")
	flags.StringVar(&f.dateOrder, "date-order", "", "the `ORDER` in a date such as 02/03/2026: dmy, mdy or ymd")
	flags.StringSliceVar(&f.sensitiveTables, "sensitive-tables", nil,
		"for exports, the `TABLES` that the adapter's key sensitive_tables would name")
}

// importOptions returns what the flags say of the files.
func (f *eventFlags) importOptions(command *cobra.Command) (options imported.Options, err error) {
	options.Table = f.table
	options.SensitiveTables = f.sensitiveTables
	if command.Flags().Changed("zone") {
		options.Zone, err = imported.ParseZone(f.zone)
		if err != nil {
			return options, host.Usagef("--zone: %v", err)
		}
	}
	if command.Flags().Changed("date-order") {
		options.DateOrder, err = imported.ParseDateOrder(f.dateOrder)
		if err != nil {
			return options, host.Usagef("--date-order: %v", err)
		}
	}
	return options, nil
}

// check refuses, before any work is done, what could not be carried out. The words are those after the flags.
func (f *eventFlags) check(command *cobra.Command, words []string) (err error) {
	if f.span.From, err = parseTimeFlag("from", f.from); err != nil {
		return err
	}
	if f.span.To, err = parseTimeFlag("to", f.to); err != nil {
		return err
	}
	if !f.span.To.IsZero() && !f.span.From.Before(f.span.To) {
		return host.Usagef("--from must lie before --to")
	}
	if len(words) == 0 && !command.Flags().Changed("cloud") && term.IsTerminal(int(os.Stdin.Fd())) {
		return host.Usagef("%s needs events: name a file or a folder, pipe them in, or give --cloud", command.Name())
	}
	return f.cloud.check(command, words)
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

// huntOptions returns what the flags say of the hunt.
func (c *commands) huntOptions(command *cobra.Command, flags eventFlags) (*hunt.Options, error) {
	if slices.Contains(flags.rulesPaths, "") {
		return nil, host.Usagef("--rules is empty: give a file or folder, or leave it out for the built-in rules")
	}
	importOptions, err := flags.importOptions(command)
	if err != nil {
		return nil, err
	}
	tuneCollector() // Compiling the rules is much of a small hunt.
	rules, err := loadRules(flags.rulesPaths...)
	if err != nil {
		return nil, err
	}
	var own []*detect.Rule
	if len(flags.rulesPaths) > 0 {
		own = rules
	}
	exceptions, err := flags.load(command, own)
	if err != nil {
		return nil, err
	}
	return &hunt.Options{
		Rules:          rules,
		HasCustomRules: own != nil,
		Exceptions:     exceptions,
		Import:         importOptions,
		Stdin:          os.Stdin,
		Say:            c.say,
	}, nil
}

// search is a hunt, with its input.
type search struct {
	*hunt.Hunt
	files []string
	// download is nil without --cloud.
	download io.Closer
}

// newSearch returns one that must be closed. needs tells the types of event that the command needs besides the hunt's.
func (c *commands) newSearch(
	ctx context.Context, flags eventFlags, words []string, options *hunt.Options, needs func(string) bool,
) (s search, err error) {
	if flags.cloud.config == "" {
		s.files = words
	} else if s.download, err = c.download(ctx, flags, words, options, needs); err != nil {
		return s, err
	}
	if s.Hunt, err = hunt.New(*options); err != nil {
		s.close()
	}
	return s, err
}

func (s search) close() {
	if s.Hunt != nil {
		s.Close()
	}
	if s.download != nil {
		_ = s.download.Close() // It has only been read.
	}
}

// tuneCollector trades memory for time, unless the user has tuned the garbage collector. A hunt makes much garbage,
// and keeps little.
func tuneCollector() {
	const percent, softLimit = 400, 200 << 20
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(softLimit)
	}
}

// say tells the user something, on one line of standard error.
func (c *commands) say(text string) {
	fmt.Fprintln(c.Stderr, "lc_adapter:", printable.Line(text))
}

// sayVersion is for a command whose standard output holds nothing but findings or steps.
func (c *commands) sayVersion() { c.say("version " + version.String()) }

// outcome returns the error that a command ends with. It marks as reported what the hunt has told the user.
func (s search) outcome(err error) error {
	switch {
	case errors.Is(err, hunt.ErrUnclearTimes):
		return host.ErrReported
	case err == nil && !s.IsComplete():
		return host.ErrReported
	}
	return err
}
