package plan

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/state"
)

// compileState picks the state file, and refuses a run that would lose rows for want of one.
func (p *Plan) compileState(problems *problem.List) {
	if p.options.Purpose >= ToRead {
		return
	}
	hasFolder := p.StateDir != "" || p.HasDefaultStateDir()
	if p.HasDefaultStateDir() && p.Root != nil {
		names := []string{p.Instance, p.BaseURL, p.ClientOptions.Identity.OID, p.ClientOptions.SensorSeedKey}
		if !slices.ContainsFunc(names, config.IsReference) {
			p.StateDir = state.FolderIn(p.options.StateHome, p.stateKey(""))
		}
	}
	if p.StateDir != "" && p.KeepsState() && !p.IsPastRange() {
		p.StateFile = state.File(p.StateDir, p.IsPreview())
	}
	if hasFolder || p.options.Purpose == ToVerify {
		return
	}
	for _, f := range p.Feeds {
		if key, why := f.Kind.needsStateDir(p); why != "" {
			problems.Addf(key, "%s", why)
			break
		}
	}
}

// KeepsState reports whether some feed has anything to save.
func (p *Plan) KeepsState() bool {
	return slices.ContainsFunc(p.Feeds, func(f *Feed) bool { return f.Kind.KeepsState() })
}

// HasDefaultStateDir reports whether the config names no state_dir, and gets the user's state folder.
func (p *Plan) HasDefaultStateDir() bool {
	return p.written.StateDir == "" && p.options.StateHome != "" && p.UsesCloud()
}

// stateKey returns the key of a feed's saved state. A preview needs no oid or sensor, so its key has neither.
func (p *Plan) stateKey(feed string) state.Key {
	key := state.Key{Feed: feed}
	if p.Root != nil {
		key.Host = p.Root.Host + p.Root.Path
	}
	if !p.IsPreview() {
		key.OID = strings.ToLower(p.ClientOptions.Identity.OID)
		key.Sensor = p.ClientOptions.SensorSeedKey
	}
	return key
}

// KeyOf returns the key under which a preset keeps something beside its feeds.
// Without a preset there is none: what is stored is then of another adapter that has the same sensor.
func (p *Plan) KeyOf(name string) (key state.Key, hasKey bool) {
	if p.Preset == "" {
		return key, false
	}
	key = p.Feeds[0].Key
	key.Feed = name
	return key, true
}

// MapIn returns one of a preset's maps, or nil if there is no store or no preset.
func (p *Plan) MapIn(store *state.Store, name string) *state.Map {
	key, hasKey := p.KeyOf(name)
	if store == nil || !hasKey {
		return nil
	}
	return store.Map(key)
}
