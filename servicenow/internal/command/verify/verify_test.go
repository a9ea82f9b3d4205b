package verify

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func TestTimeWithoutReceiptsIsUnknownHoweverManyRowsItHas(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.StateDir, b.Config.Earliest, b.Config.Latest = b.TempDir(), "-2h", "-1h"
		b.Instance.Insert("sys_audit", time.Now().Add(-90*time.Minute), sim.Audit(0))
		proof, err := Range(b.Context(), b.Connect(plan.ToVerify), Options{Progress: func(float64) {}})
		expect.NoError(b, err)
		expect.Equal(b, "is proven", proof.IsProven(), false)
		expect.Equal(b, "rows and unknown seconds", []int64{int64(proof.Days[0].Rows), proof.Days[0].UnknownSeconds},
			[]int64{1, 3600})
	})
}

func TestRangeIsTimedByTheInstanceThoughItCancelsTheFirstRequests(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.StateDir, b.Config.Earliest, b.Config.Latest = b.TempDir(), "-2h", "-1h"
		b.Instance.Insert("sys_audit", time.Now().Add(-20*time.Hour), sim.Audit(0))
		b.Instance.Configure(func(o *sim.Options) {
			o.Skew, o.Quota = -7*time.Minute, sim.Quota{Width: 20 * time.Second, AtOnce: true}
		})
		proof, err := Range(b.Context(), b.Connect(plan.ToVerify), Options{Progress: func(float64) {}})
		expect.NoError(b, err)
		expect.Equal(b, "the end", proof.To, "1999-12-31T22:53:00Z")
	})
}

func TestARedactedValueIsNoAlteration(t *testing.T) {
	for was, want := range map[string]bool{"a=[redacted]&b=2": true, "[redacted]": true, "a=[redacted]&b=3": false, "a=2&b=2": false} {
		expect.Equal(t, was, isRedactionOf(was, "a=1&b=2"), want)
	}
}
