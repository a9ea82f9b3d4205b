package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/printable"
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
}

func (f *eventFlags) declare(command *cobra.Command) {
	f.exceptionsFlag.declare(command)
	flags := command.Flags()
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

// newHunt returns the hunt that the flags describe, which must be closed.
func (c *commands) newHunt(command *cobra.Command, flags eventFlags, files []string) (*hunt.Hunt, error) {
	if len(files) == 0 && term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, host.Usagef("%s needs events: name a file or a folder, or pipe them in", command.Name())
	}
	if slices.Contains(flags.rulesPaths, "") {
		return nil, host.Usagef("--rules is empty: give a file or folder, or leave it out for the built-in rules")
	}
	importOptions, err := flags.importOptions(command)
	if err != nil {
		return nil, err
	}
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
	tuneCollector()
	return hunt.New(hunt.Options{
		Rules:          rules,
		HasCustomRules: own != nil,
		Exceptions:     exceptions,
		Import:         importOptions,
		Stdin:          os.Stdin,
		Say:            c.say,
	})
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

// outcomeOf returns the error that a command ends with. It marks as reported what the hunt has told the user.
func outcomeOf(search *hunt.Hunt, err error) error {
	switch {
	case errors.Is(err, hunt.ErrUnclearTimes):
		return host.ErrReported
	case err == nil && !search.IsComplete():
		return host.ErrReported
	}
	return err
}
