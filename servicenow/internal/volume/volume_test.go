package volume

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/expect"
	sim "github.com/uspadapters/usp-adapters/internal/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plantest"
)

func TestMain(m *testing.M) { plantest.Main(m) }

func TestASteadyWeekIsScaledToAMonthWithOrWithoutCounts(t *testing.T) {
	for hasCounts, basis := range map[bool]adapter.Basis{true: adapter.Counted, false: adapter.Extrapolated} {
		plantest.Run(t, func(b *plantest.Bench) {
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
