package snapshot

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func TestASuccessorFinishesASnapshotAndRepeatsNothing(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.MaxConcurrentRequests, b.Config.Feeds = 1, []settings.Feed{{Table: "cmdb_ci", Snapshot: true, PollInterval: time.Hour, PageSize: 10}}
		for range 35 {
			b.Instance.Insert("cmdb_ci", time.Now(), nil)
		}
		b.Instance.Configure(func(o *sim.Options) {
			o.Fault = func(r sim.Request) sim.Fault { return map[int]sim.Fault{3: sim.Status(503)}[r.N] }
		})
		first, _ := New(b.Parts(nil))
		result, err := first.Poll(b.Context(), true)
		expect.Equal(b, "has failed with progress", err != nil && result.MadeProgress, true)
		before := len(b.TakeEvents())

		second, _ := New(b.Parts(nil))
		expect.Equal(b, "keeps the schedule", second.TakeOver(first), true)
		_, err = second.Poll(b.Context(), true)
		expect.NoError(b, err)
		expect.Equal(b, "rows", []int{before, len(b.TakeEvents())}, []int{20, 15})
	})
}
