package spill

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestItemsComeInOrderHoweverMany(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	const size = 10_000
	for _, count := range []int{0, 100, 3 * runSize / size} {
		random := rand.New(rand.NewPCG(3, 4))
		var sorter Sorter
		var want, got []string
		for i := range count {
			first, last := random.Int64N(10), random.Int64N(50)
			// These lines sort as the items should, with ties in the order of arrival.
			line := fmt.Sprintf("%02d %02d %*d", first, last, size, i)
			want = append(want, line)
			expect.NoError(t, sorter.Add(Key{0: first - 5, 5: last}, []byte(line[:3]), []byte(line[3:])))
			if len(sorter.held.data) >= runSize {
				t.Fatalf("it holds %d bytes", len(sorter.held.data))
			}
		}
		expect.NoError(t, sorter.Each(func(data []byte) error {
			got = append(got, string(data))
			return nil
		}))
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Errorf("of %d items, some are lost or out of order", count)
		}
		expect.NoError(t, sorter.Close())
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestOnlyMuchNeedsATemporaryFolder(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	t.Setenv("TMP", missing)
	var sorter Sorter
	expect.NoError(t, sorter.Add(Key{}, make([]byte, runSize/2)))
	expect.Text(t, "the error", fmt.Sprint(sorter.Add(Key{}, make([]byte, runSize/2))), "set TMPDIR")
}

func TestASorterTakesAllItemsOfOthers(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	const size, few, many = 100_000, 3, 2 * runSize / 100_000
	for _, counts := range [][]int{{few, few}, {0, many}, {many, few, many}} {
		var all Sorter
		var want, got []int
		for which, count := range counts {
			var other Sorter
			for i := range count {
				number := i*len(counts) + which
				want = append(want, number)
				expect.NoError(t, other.Add(Key{int64(number)}, fmt.Appendf(nil, "%-*d", size, number)))
			}
			expect.NoError(t, all.Take(&other))
			expect.NoError(t, other.Close())
		}
		expect.NoError(t, all.Each(func(data []byte) error {
			number, err := strconv.Atoi(strings.TrimSpace(string(data)))
			got = append(got, number)
			return err
		}))
		slices.Sort(want)
		expect.Equal(t, fmt.Sprint(counts), got, want)
		expect.NoError(t, all.Close())
	}
}
