package check

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// checkState finds what would stop the adapter from going on from its saved positions.
func (p *preflight) checkState(store *state.Store) {
	if p.KeepsState() && p.StateFile == "" && !p.HasEnd() && p.depth == forCheck {
		p.note(adapter.Warn, "state", "set state_dir",
			"positions are kept in memory, so a restart repeats records, and an outage longer than backfill loses some")
	}
	if store == nil && p.StateFile != "" {
		store = p.openCopy()
		if store != nil {
			defer store.Close()
		}
	}
	p.checkHistory(store)
	if store == nil {
		return
	}
	for _, f := range p.Feeds {
		p.feed = f
		p.checkPosition(store)
	}
	p.feed = nil
}

// openCopy opens a copy of the state file. It returns nil if there is no usable file.
func (p *preflight) openCopy() *state.Store {
	err := state.CanHoldFiles(p.StateDir)
	if err != nil && p.HasDefaultStateDir() {
		p.note(adapter.Warn, "state", "set state_dir",
			"the default state folder cannot be written, "+
				"so the adapter would run from memory and send a gap event at each start: %v", err)
		return nil
	}
	if err != nil {
		p.failConfig(true, "state", "name a folder in which this user may write", "state_dir cannot be used: %v", err)
		return nil
	}
	store, err := state.OpenCopy(p.StateFile)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.note(adapter.Pass, "state", "", "%s can be written, and holds no state yet", p.StateDir)
	case err != nil:
		p.failConfig(true, "state", "", "%v", err)
	default:
		p.note(adapter.Pass, "state", "", "the state file in %s is sound", p.StateDir)
	}
	return store
}

// checkPosition refuses a position that was kept for some other table or column.
func (p *preflight) checkPosition(store *state.Store) {
	f := p.feed
	if !f.FollowsTime() {
		return
	}
	saved, err := store.Load(f.Key, func(state.Version) {})
	if err != nil {
		p.failConfig(true, "state", "", "%v", err)
	}
	if saved == nil || saved.Reset {
		return
	}
	if saved.Table != f.Table || saved.TimeField != f.TimeField {
		p.failConfig(true, "state", "to start afresh, "+p.howToStartAfresh(),
			"it has a position in %s by %s, but now reads %s by %s", saved.Table, saved.TimeField, f.Table, f.TimeField)
	}
}

func (p *preflight) howToStartAfresh() string {
	const rename = "give the feed a new name"
	if p.StateFile == "" {
		return rename
	}
	command := fmt.Sprintf("lc_adapter state reset %q %q", p.StateDir, p.feed.Name)
	if p.IsPreview() {
		command += " output=stdout"
	}
	return "stop the adapter and run: " + command + "; or " + rename
}
