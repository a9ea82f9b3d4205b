package detect

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestFindingsComeByPriorityAndTimeHoweverMany(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	const size = 10_000
	for _, count := range []int{0, 100, 3 * runSize / size} {
		random := rand.New(rand.NewPCG(3, 4))
		var ranking Ranking
		var want []string
		for i := range count {
			priority, second := random.IntN(MaxPriority+1), random.IntN(50)
			// These lines sort as the findings should, with ties in the order of arrival.
			line := fmt.Sprintf("%02d %02d %*d\n", MaxPriority-priority, second, size, i)
			want = append(want, line)
			if err := ranking.Add(Finding{Priority: priority, Time: noon.Add(time.Duration(second) * time.Second)}, []byte(line)); err != nil {
				t.Fatal(err)
			}
			if ranking.heldSize >= runSize {
				t.Fatalf("it holds %d bytes", ranking.heldSize)
			}
		}
		var got strings.Builder
		if err := ranking.Print(&got); err != nil {
			t.Fatal(err)
		}
		if slices.Sort(want); got.String() != strings.Join(want, "") {
			t.Errorf("%d findings are lost or out of order", count)
		}
		if err := ranking.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}
