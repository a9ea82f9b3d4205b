package check

import (
	"errors"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan/settings"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func statusesOf(findings []adapter.Finding, check string) (statuses []adapter.Status) {
	for _, f := range findings {
		if f.Check == check {
			statuses = append(statuses, f.Status)
		}
	}
	return statuses
}

func TestAZoneThatIsNotUTCFails(t *testing.T) {
	for zone, want := range map[*time.Location]adapter.Status{time.UTC: adapter.Pass, time.FixedZone("", 7200): adapter.Fail} {
		feedtest.Run(t, func(b *feedtest.Bench) {
			b.Instance.Configure(func(o *sim.Options) { o.Zone = zone })
			b.Instance.Insert("sys_audit", time.Now().Add(-time.Minute), sim.Audit(0))
			expect.Equal(b, "the zone", statusesOf(All(b.Context(), b.Connect(plan.ToCollect)), "time zone"), []adapter.Status{want})
		})
	}
}

func TestASwapIsRefusedForAMissingTableOnlyIfThatFeedIsNew(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Instance.CreateTable("sys_audit")
		b.Config.Feeds = []settings.Feed{{Table: "u_absent"}, {Table: "sys_audit"}}
		s := b.Connect(plan.ToCollect)
		expect.Equal(b, "as a new feed", errors.Is(BeforeSwap(b.Context(), s, nil, nil), adapter.ErrConfig), true)
		expect.NoError(b, BeforeSwap(b.Context(), s, nil, map[*plan.Feed]RunningFeed{s.Feeds[0]: {IsUnchanged: true}}))
	})
}
