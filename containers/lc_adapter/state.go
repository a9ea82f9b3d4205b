package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/cmdline"
	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// choice picks among the feeds in a state file.
type choice struct {
	file                  string
	instance, oid, sensor string
	output                string
}

func (c choice) matches(e state.Entry) bool {
	host := strings.ToLower(c.instance)
	if u, err := url.Parse(host); err == nil && u.Host != "" {
		host = u.Host
	}
	sameHost := host == "" || host == e.Key.Host || strings.HasPrefix(e.Key.Host, host+".")
	sameOID := c.oid == "" || strings.EqualFold(c.oid, e.Key.OID)
	sameSensor := c.sensor == "" || c.sensor == e.Key.Sensor
	return sameHost && sameOID && sameSensor && !e.Position.Reset
}

const choosingAFeed = `
Where several feeds have one name, pick one with instance=, oid= or sensor_seed_key=.
Add output=stdout for the positions of a preview.`

func (p *program) stateCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "state",
		Short: "Show, move or forget the feeds' saved positions",
		Long:  "Show, move or forget the positions that are saved in a state_dir.\n" + choosingAFeed,
	}
	command.PersistentFlags().BoolVar(&asJSON, "json", false, "make show print JSON")
	command.AddCommand(
		stateSubcommand("show DIR", "Print each feed's saved position", func(c choice, _ []string) error {
			return p.showState(c, asJSON)
		}),
		stateSubcommand("set DIR FEED TIME", "Move a feed to a time, such as 2026-06-11T09:00:00Z or -2h", func(c choice, operands []string) error {
			return p.setState(c, operands[0], operands[1])
		}),
		stateSubcommand("reset DIR FEED", "Forget a feed's position", func(c choice, operands []string) error {
			return p.changeState(c, operands[0], resetPosition)
		}),
	)
	return command
}

// stateSubcommand takes the operands that use names, and passes run those after DIR.
func stateSubcommand(use, short string, run func(c choice, operands []string) error) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Long:  short + ".\n" + choosingAFeed,
		RunE: func(_ *cobra.Command, words []string) error {
			c, operands := readChoice(words)
			if len(operands) != len(strings.Fields(use))-1 {
				return usagef("use one of: state show DIR [--json]; state set DIR FEED TIME; state reset DIR FEED")
			}
			c.file = state.File(operands[0], c.output == "stdout")
			if _, err := os.Stat(c.file); errors.Is(err, fs.ErrNotExist) {
				return usagef("there is no state at %s: give the state_dir of an adapter that has run, and add output=stdout for a preview's", c.file)
			}
			err := run(c, operands[1:])
			if errors.Is(err, state.ErrUnusable) {
				return adapter.Mark(adapter.ErrConfig, err)
			}
			return err
		},
	}
}

// readChoice takes the settings that pick a feed out of words. Any other word
// is an operand, because a folder or a feed may have = in its name.
func readChoice(words []string) (c choice, operands []string) {
	targets := map[string]*string{"instance": &c.instance, "oid": &c.oid, "sensor_seed_key": &c.sensor, "output": &c.output}
	for _, word := range words {
		setting, isSetting := cmdline.ParseSetting(word)
		switch {
		case isSetting && targets[setting.Key] != nil:
			*targets[setting.Key] = setting.Value
		case isSetting && setting.Key == "state_dir":
			operands = append(operands, setting.Value)
		default:
			operands = append(operands, word)
		}
	}
	return c, operands
}

// savedFeed is one row of state show.
type savedFeed struct {
	state.Key
	Table         string `json:"table"`
	TimeField     string `json:"timestamp_field"`
	Position      string `json:"position"`
	Checkpoint    string `json:"checkpoint"`
	BehindSeconds int64  `json:"behind_seconds"`
	Saved         string `json:"saved"`
}

func (p *program) showState(c choice, asJSON bool) error {
	entries, err := state.Peek(c.file)
	if err != nil {
		return err
	}
	var feeds []savedFeed
	for _, e := range entries {
		if !c.matches(e) {
			continue
		}
		feeds = append(feeds, savedFeed{
			Key:           e.Key,
			Table:         e.Position.Table,
			TimeField:     e.Position.TimeField,
			Position:      when.Format(e.Position.Head),
			Checkpoint:    when.Format(e.Position.Checkpoint),
			BehindSeconds: max(0, time.Now().Unix()-e.Position.Head),
			Saved:         when.Format(e.Saved.Unix()),
		})
	}
	if asJSON {
		return p.printJSON(feeds)
	}
	table := tabwriter.NewWriter(p.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FEED\tTABLE\tPOSITION\tBEHIND\tINSTANCE\tSENSOR_SEED_KEY\tOID")
	for _, f := range feeds {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\n", f.Feed, f.Table, f.Position, when.Short(time.Duration(f.BehindSeconds)*time.Second), f.Host, oneLine(f.Sensor), f.OID)
	}
	return table.Flush()
}

func (p *program) setState(c choice, feed, text string) error {
	moment, err := when.ParseMoment(text)
	if err != nil {
		return adapter.Mark(adapter.ErrConfig, err)
	}
	to := moment.At(time.Now()).Unix()
	if to > time.Now().Unix() {
		return usagef("%s is in the future, so the feed would pass over records that do not exist yet; a time without a zone is UTC", when.Format(to))
	}
	return p.changeState(c, feed, func(old state.Position) (state.Position, string) {
		effect := "nothing will be skipped or sent again"
		if to > old.Head {
			effect = fmt.Sprintf("records from %s up to %s will be skipped, as will late rows before them, and the next run reports a gap", when.Format(old.Head), when.Format(to))
		} else if to < old.Head {
			effect = fmt.Sprintf("records from %s up to %s will be sent again", when.Format(to), when.Format(old.Head))
		}
		return old.StartingAt(to, state.ReasonSet), "is now at " + when.Format(to) + ": " + effect
	})
}

func resetPosition(old state.Position) (state.Position, string) {
	at := old
	at.Start, at.Floor, at.Checkpoint, at.Reset = old.Head, old.Head, old.Head, true
	return at, fmt.Sprintf("is reset, and will start from backfill or earliest: if that is before %s, the records between will be sent again; "+
		"if it is after, they will be skipped, and the next run reports a gap", when.Format(old.Head))
}

// changeState applies a change, which also says what it does, to the one feed that is meant.
func (p *program) changeState(c choice, feed string, change func(state.Position) (state.Position, string)) (err error) {
	store, err := state.Open(c.file)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	entries, err := store.Entries()
	if err != nil {
		return err
	}
	var names []string
	entries = slices.DeleteFunc(entries, func(e state.Entry) bool {
		if c.matches(e) {
			names = append(names, e.Key.Feed)
		}
		return !c.matches(e) || e.Key.Feed != feed
	})
	switch {
	case len(entries) == 0:
		return usagef("no feed named %q has a saved position (those that have: %q); a new feed starts from earliest", feed, names)
	case len(entries) > 1:
		return usagef("%d feeds are named %q: pick one with instance=, oid= or sensor_seed_key=, as state show lists them", len(entries), feed)
	}
	position, effect := change(entries[0].Position)
	rewind := position.Reset || position.Head != entries[0].Position.Head
	if err := store.Save(state.Update{Key: entries[0].Key, Position: position, Rewind: rewind}); err != nil {
		return err
	}
	fmt.Fprintf(p.stdout, "feed %q %s\n", feed, effect)
	return nil
}
