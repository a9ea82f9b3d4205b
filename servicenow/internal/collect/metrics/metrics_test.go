package metrics

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestEachReasonHasAZeroBeforeItsFirstEvent(t *testing.T) {
	a := New()
	a.Feed("audit", []string{"table_rotated", "no_state"}, nil).Gaps.WithLabelValues("no_state").Inc()
	families, err := a.registry.Gather()
	expect.NoError(t, err)
	gaps := map[string]float64{}
	for _, family := range families {
		for _, metric := range family.GetMetric() {
			if family.GetName() == "lc_adapter_gaps_total" {
				gaps[metric.GetLabel()[1].GetValue()] = metric.GetCounter().GetValue()
			}
		}
	}
	expect.Equal(t, "gaps", gaps, map[string]float64{"table_rotated": 0, "no_state": 1})
}
