package limit

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestFailuresOfOneSizeHalveOnceAndSuccessesGrowItBack(t *testing.T) {
	l := New(Policy{Min: 1, Max: 1000, GrowthPercent: 25, Streak: 2})
	l.Fail(1000)
	l.Fail(1000)
	var sizes []int64
	for range 9 {
		sizes = append(sizes, l.Size())
		l.Succeed(l.Size())
	}
	expect.Equal(t, "sizes", sizes, []int64{500, 500, 625, 625, 781, 781, 976, 976, 1000})
}

func TestTheRestDoublesWhenTheLargerSizeFailsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(Policy{Min: 60, Max: 400, GrowthPercent: 100, Rest: time.Hour})
		var sizes []int64
		for range 2 {
			l.Fail(400)
			time.Sleep(time.Hour)
			sizes = append(sizes, l.Size())
		}
		time.Sleep(time.Hour)
		expect.Equal(t, "sizes", append(sizes, l.Size()), []int64{400, 200, 400})
	})
}

func TestALimitIsSpentUntilItHasRested(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := New(Policy{Min: 60, Max: 400, GrowthPercent: 100, Rest: time.Hour, Forgives: true})
		l.Succeed(60)
		l.Fail(60)
		expect.Equal(t, "after one failure of a size that had worked", l.IsSpent(), false)
		l.Fail(60)
		expect.Equal(t, "after two", l.IsSpent(), true)
		time.Sleep(time.Hour)
		expect.Equal(t, "after the rest", l.IsSpent(), false)
		expect.Equal(t, "its size then", l.Size(), 60)
	})
}
