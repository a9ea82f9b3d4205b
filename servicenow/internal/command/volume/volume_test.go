package volume

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	sim "github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestMain(m *testing.M) { feedtest.Main(m) }

func TestASteadyWeekIsScaledToAMonthWithOrWithoutCounts(t *testing.T) {
	for hasCounts, basis := range map[bool]Basis{true: Counted, false: Extrapolated} {
		feedtest.Run(t, func(b *feedtest.Bench) {
			b.Instance.Configure(func(o *sim.Options) { o.CountCoversPage = !hasCounts })
			for hour := range 9 * 24 {
				b.Instance.Insert("sys_audit", time.Now().Add(-time.Duration(hour)*time.Hour-time.Minute), sim.Audit(hour))
			}
			estimate, err := Estimate(b.Context(), b.Connect(plan.ToRead))
			expect.NoError(b, err)
			expect.Equal(b, "basis", estimate.Feeds[0].Basis, basis)
			expect.Equal(b, "rows", *estimate.Feeds[0].RowsPerMonth, 30*24)
		})
	}
}
