package feedtest

import (
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/kind"
)

// OpenStore opens a state file in a new folder, which becomes the config's state_dir.
func (b *Bench) OpenStore() *state.Store {
	b.Helper()
	b.Config.StateDir = b.TempDir()
	store, err := state.Open(state.File(b.Config.StateDir, b.Config.Output == "stdout"))
	expect.NoError(b, err)
	b.Cleanup(func() { expect.NoError(b, store.Close()) })
	return store
}

// Remember saves what a tail would, once it had delivered the rows that the instance shows in some time:
// receipts up to floor, and single versions from there on.
func (b *Bench) Remember(p kind.Parts, times when.Range, floor int64) {
	b.Helper()
	f := p.Feed
	delivered, err := p.Session.Source.Reader(f.Spec).Versions(b.Context(), times)
	expect.NoError(b, err)
	at := state.Position{
		Table:        f.Table,
		TimeField:    f.TimeField,
		Filter:       f.Identity,
		Selection:    f.Stored(),
		Start:        times.From,
		Floor:        times.From,
		Checkpoint:   times.From,
		Head:         times.From,
		ReceiptsFrom: times.From,
		Polled:       b.Instance.Now().Unix(),
		TableRead:    true,
	}
	expect.NoError(b, p.Store.Save(state.Update{Key: f.Key, Position: at}))
	at.Floor, at.Checkpoint, at.Head = floor, times.To, times.To
	expect.NoError(b, p.Store.Save(state.Update{Key: f.Key, Position: at, Seen: delivered.All}))
}
