package main

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/cmdline"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// choice picks among the feeds in a state file.
type choice struct {
	files    []string
	instance string
	oid      string
	sensor   string
	output   string
}

func (c choice) matches(key state.Key) bool {
	host := strings.ToLower(c.instance)
	if u, err := url.Parse(host); err == nil && u.Host != "" {
		host = u.Host
	}
	sameHost := host == "" || host == key.Host || strings.HasPrefix(key.Host, host+".")
	sameOID := c.oid == "" || strings.EqualFold(c.oid, key.OID)
	sameSensor := c.sensor == "" || c.sensor == key.Sensor
	return sameHost && sameOID && sameSensor
}

const choosingAFeed = `
Without DIR it takes the first of LC_DEFAULT_STATE_DIR, the systemd service's folder, and the user's state folder.
Where several feeds have one name, pick one with instance=, oid= or sensor_seed_key=.
Add output=stdout for the positions of a preview.`

func (p *program) stateCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "state",
		Short: "Show, move or forget the feeds' saved positions",
		Long:  "Show, move or forget the positions that adapters have saved.\n" + choosingAFeed,
	}
	command.PersistentFlags().BoolVar(&asJSON, "json", false, "make show print JSON")
	show := func(c choice, _ []string) error { return p.showState(c, asJSON) }
	set := func(c choice, operands []string) error { return p.setState(c, operands[0], operands[1]) }
	reset := func(c choice, operands []string) error { return p.resetState(c, operands[0]) }
	command.AddCommand(
		p.stateSubcommand("show [DIR]", "Print each feed's saved position", show),
		p.stateSubcommand("set [DIR] FEED TIME", "Move a feed to a time, such as 2026-06-11T09:00:00Z or -2h", set),
		p.stateSubcommand("reset [DIR] FEED", "Forget a feed's position, or what a watch remembers", reset),
	)
	return command
}

// stateSubcommand returns a command that takes the operands that use names. It passes run those after DIR.
func (p *program) stateSubcommand(use, short string, run func(c choice, operands []string) error) *cobra.Command {
	_, afterDir, _ := strings.Cut(use, "[DIR]")
	required := len(strings.Fields(afterDir))
	return &cobra.Command{
		Use:   use,
		Short: short,
		Long:  short + ".\n" + choosingAFeed,
		RunE: func(_ *cobra.Command, words []string) (err error) {
			c, operands := readChoice(words)
			dir := p.StateDir
			if len(operands) == required+1 {
				dir, operands = operands[0], operands[1:]
			}
			if len(operands) != required {
				return host.Usagef("use one of: state show [DIR] [--json]; state set [DIR] FEED TIME; " +
					"state reset [DIR] FEED")
			}
			if dir == "" {
				dir = p.Service.OfferState(p.Stderr)
			}
			c.files, err = p.stateFiles(dir, c.output == "stdout")
			if err != nil {
				return err
			}
			err = run(c, operands)
			if errors.Is(err, state.ErrUnusable) {
				return adapter.Mark(adapter.ErrConfig, err)
			}
			return err
		},
	}
}

// stateFiles returns the file in dir, or without one those in the user's state folder.
func (p *program) stateFiles(dir string, isPreview bool) (files []string, err error) {
	dirs := []string{dir}
	if dir == "" {
		dirs = nil
		folders, _ := os.ReadDir(p.StateHome) // One that is not there has no state.
		for _, folder := range folders {
			dirs = append(dirs, filepath.Join(p.StateHome, folder.Name()))
		}
	}
	for _, dir := range dirs {
		file := state.File(dir, isPreview)
		_, err := os.Stat(file)
		isAbsent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		if !isAbsent {
			files = append(files, file)
		}
	}
	if len(files) == 0 && dir == "" && p.Service.HidesState() {
		return nil, host.Usagef("use sudo to read the service's state, in %s", p.Service.StateDir)
	}
	if len(files) == 0 {
		return nil, host.Usagef("there is no state at %s: give the state_dir of an adapter that has run, "+
			"and add output=stdout for a preview's", cmp.Or(dir, p.StateHome))
	}
	return files, nil
}

// readChoice takes the settings that pick a feed out of words. Any other word
// is an operand, because a folder or a feed may have = in its name.
func readChoice(words []string) (c choice, operands []string) {
	targets := map[string]*string{
		"instance":        &c.instance,
		"oid":             &c.oid,
		"sensor_seed_key": &c.sensor,
		"output":          &c.output,
	}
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
