package servicenow

import (
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/feedtest"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

func TestARunThatHasAnEndGivesAHeavyRequestMoreTriesThanARefusedOne(t *testing.T) {
	feedtest.Run(t, func(b *feedtest.Bench) {
		b.Config.Once, b.Config.Earliest = true, "-1h"
		p := b.Connect(plan.ToCollect).Plan
		for kind, want := range map[tableapi.Kind]int{tableapi.Forbidden: 1, tableapi.Transient: 3, tableapi.Cancelled: 17} {
			var tries backoff
			for givesUp := false; !givesUp; {
				_, givesUp = tries.fail(p, &tableapi.Failure{Kind: kind}, false, time.Minute)
			}
			expect.Equal(b, "tries", tries.failures, want)
		}
	})
}

func TestTheWindowKnowsAVersionUntilTheFloorPassesIt(t *testing.T) {
	var w window
	for digest := range uint64(2 * maxSorted) {
		w.add(state.Version{At: 10, Digest: digest})
	}
	first, last := state.Version{At: 10}, state.Version{At: 10, Digest: 2*maxSorted - 1}
	expect.Equal(t, "are new", []bool{w.add(first), w.add(last), w.add(state.Version{At: 11})}, []bool{false, false, true})
	w.forget(11)
	expect.Equal(t, "are known", []bool{w.has(first), w.has(last)}, []bool{false, false})
	expect.Equal(t, "left", w.shipped(when.Range{To: 100}), 1)
}
