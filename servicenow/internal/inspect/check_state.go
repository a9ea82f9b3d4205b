package inspect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// checkState finds what would stop the adapter from going on from its saved positions.
func (p *preflight) checkState(store *state.Store) {
	if p.StateDir == "" && !p.HasEnd && p.depth == ForCheck {
		p.note(adapter.Warn, "state", "set state_dir", "positions are kept in memory, so a restart repeats records, and an outage longer than backfill loses some")
	}
	if store == nil && p.StateDir != "" {
		store = p.openCopy()
		if store != nil {
			defer store.Close()
		}
	}
	for i := 0; store != nil && i < len(p.Feeds); i++ {
		p.feed = &p.Feeds[i]
		p.checkPosition(store)
	}
	p.feed = nil
}

// openCopy returns nil if there is no usable file.
func (p *preflight) openCopy() *state.Store {
	if err := canHoldFiles(p.StateDir); err != nil {
		p.failConfig(true, "state", "name a folder in which this user may write", "state_dir cannot be used: %v", err)
		return nil
	}
	store, err := state.OpenCopy(state.File(p.StateDir, p.IsPreview))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		p.note(adapter.Pass, "state", "", "state_dir can be written, and holds no state yet")
	case err != nil:
		p.failConfig(true, "state", "", "%v", err)
	default:
		p.note(adapter.Pass, "state", "", "the state file is sound")
	}
	return store
}

// canHoldFiles makes and removes a file in a folder or, if that is yet to be made, in its nearest parent.
func canHoldFiles(dir string) error {
	for {
		trial, err := os.CreateTemp(dir, ".check-*")
		if err == nil {
			return errors.Join(trial.Close(), os.Remove(trial.Name()))
		}
		_, errStat := os.Lstat(dir)
		if !errors.Is(errStat, fs.ErrNotExist) || filepath.Dir(dir) == dir {
			return fmt.Errorf("%s: %w", dir, errors.Unwrap(err))
		}
		dir = filepath.Dir(dir)
	}
}

// checkPosition refuses a position that was kept for some other table or column.
func (p *preflight) checkPosition(store *state.Store) {
	f := p.feed
	if f.Kind != Tail {
		return
	}
	saved, err := store.Load(f.Key, func(state.Version) {})
	if err != nil {
		p.failConfig(true, "state", "", "%v", err)
	}
	if saved == nil || saved.Reset || saved.Table == f.Table && saved.TimeField == f.TimeField {
		return
	}
	fix := "give the feed a new name"
	if p.StateDir != "" {
		which := ""
		if p.IsPreview {
			which = " output=stdout"
		}
		fix = fmt.Sprintf("stop the adapter and run: lc_adapter state reset %q %q%s; or %s", p.StateDir, f.Feed, which, fix)
	}
	p.failConfig(true, "state", "to start afresh, "+fix, "it has a position in %s by %s, but now reads %s by %s", saved.Table, saved.TimeField, f.Table, f.TimeField)
}
