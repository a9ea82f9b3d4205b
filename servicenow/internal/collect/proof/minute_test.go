package proof

import (
	"fmt"
	"math"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

func identity(digest uint64) uint64 { return digest }

func TestExplainGivesTheLeastChangeAndTheCulpritsThatItCanTell(t *testing.T) {
	keysOf := func(digests ...uint64) (keys []reader.Key, tally state.Tally) {
		for _, digest := range digests {
			keys = append(keys, reader.Key{Version: state.Version{Digest: digest}})
			tally.Rows++
			tally.Sum += digest
		}
		return keys, tally
	}
	for name, tt := range map[string]struct {
		delivered, listed []uint64
		appeared, missing int
		culprits          []uint64
	}{
		"unchanged":                          {[]uint64{1, 2}, []uint64{2, 1}, 0, 0, nil},
		"a delete":                           {[]uint64{1, 2}, []uint64{1}, 0, 1, nil},
		"a swap":                             {[]uint64{1, 2}, []uint64{1, 4}, 1, 1, nil},
		"an insert":                          {[]uint64{1, 2}, []uint64{1, 4, 2}, 1, 0, []uint64{4}},
		"two inserts":                        {[]uint64{1, 2}, []uint64{8, 1, 4, 2}, 2, 0, []uint64{8, 4}},
		"a gain that two old rows add up to": {[]uint64{1, 2}, []uint64{1, 2, 3}, 1, 0, []uint64{3}},
		"a gain of two that one old row has": {[]uint64{4}, []uint64{4, 1, 3}, 2, 0, []uint64{1, 3}},
		"three inserts":                      {[]uint64{1}, []uint64{1, 2, 4, 8}, 3, 0, nil},
		"inserts in an empty minute":         {nil, []uint64{1, 2, 4}, 3, 0, []uint64{1, 2, 4}},
		"a delete under two inserts":         {[]uint64{1, 2}, []uint64{1, 4, 8}, 2, 1, nil},
	} {
		var m Minute
		_, m.Delivered = keysOf(tt.delivered...)
		m.Keys, m.Listed = keysOf(tt.listed...)
		culprits, _ := keysOf(tt.culprits...)
		expect.Equal(t, name, Compare(m, identity),
			Difference{Appeared: tt.appeared, Missing: tt.missing, Culprits: culprits})
		m.HasKeyless = true
		expect.Equal(t, name+", with a row that has no id", Compare(m, identity), Difference{})
	}
}

func TestMinutesCoverTheirReceiptExactly(t *testing.T) {
	r := state.Receipt{Range: when.Range{From: 3630, To: 3750}, Tallies: []state.Tally{{At: 3660, Rows: 2, Sum: 7}}}
	describe := func() (minutes []string) {
		for _, m := range MinutesOf(r) {
			minutes = append(minutes, fmt.Sprint(m.From, "-", m.To, ":", m.Delivered.Rows))
		}
		return minutes
	}
	expect.Equal(t, "minutes", describe(), []string{"3630-3660:0", "3660-3720:2", "3720-3750:0"})
	r.Merged, r.Tallies[0].At = true, 3600
	expect.Equal(t, "once it is old", describe(), []string{"3630-3750:2"})
}

func TestStretchesBreakWhereReceiptsDoAndKeepHiddenRowsWhole(t *testing.T) {
	runs := stretchesOf([]state.Receipt{
		{Range: when.Range{From: 0, To: 180}},
		{Range: when.Range{From: 180, To: 600}, Hidden: 3},
		{Range: when.Range{From: 900, To: 1020}},
	}, when.Range{From: 60, To: math.MaxInt64})
	var got []string
	for _, run := range runs {
		got = append(got, fmt.Sprint(run.times(), " in ", len(run), " expects ", run.expected()))
	}
	expect.Equal(t, "runs", got, []string{"{60 600} in 3 expects 3", "{900 1020} in 2 expects 0"})
}

func TestNearLossesOfOneDayAreJoined(t *testing.T) {
	var losses []state.Loss
	for _, at := range []int64{10, 500, day - 5, day + 5} {
		losses = AddLoss(losses, state.Loss{Range: when.Second(at), Vanished: 1})
		losses = AddLoss(losses, state.Loss{Range: when.Second(at + 1)})
	}
	expect.Equal(t, "losses", losses,
		[]state.Loss{{Range: when.Range{From: 10, To: 501}, Vanished: 2}, {Range: when.Second(day - 5), Vanished: 1}, {Range: when.Second(day + 5), Vanished: 1}})
}

func TestStretchesAreCutAtASecondInsideThemAndElseInTheMiddle(t *testing.T) {
	run := stretchesOf([]state.Receipt{
		{Range: when.Range{From: 0, To: 60}}, // It is out of the range.
		{Range: when.Range{From: 60, To: 120}},
		{Range: when.Range{From: 120, To: 420}},
	}, when.Range{From: 60, To: 420})[0]
	for at, want := range map[int64]int64{0: 240, 120: 120, 420: 240} {
		_, newer := run.split(at)
		expect.Equal(t, fmt.Sprint("the cut at ", at), newer.times().From, want)
	}
	expect.Equal(t, "the cut between receipts", run.middleReceipt(), 1)
}

func TestMinuteShipsWholeUnlessItsNewRowsAreNamedAndNotAllOfMany(t *testing.T) {
	for name, tt := range map[string]struct {
		listed, culprits int
		want             bool
	}{
		"two of many":  {listed: 9, culprits: 2},
		"all of two":   {listed: 2, culprits: 2},
		"all of three": {listed: 3, culprits: 3, want: true},
	} {
		m := Minute{Listed: state.Tally{Rows: tt.listed}}
		d := Difference{Appeared: tt.culprits, Culprits: make([]reader.Key, tt.culprits)}
		expect.Equal(t, name, shipsWhole(m, d), tt.want)
	}
}

func TestLossesAreJoinedOnlyUpToAnHourApart(t *testing.T) {
	for apart, want := range map[int64]int{3600: 1, 3601: 2} {
		first := []state.Loss{{Range: when.Second(0), Vanished: 1}}
		losses := AddLoss(first, state.Loss{Range: when.Second(1 + apart), Vanished: 1})
		expect.Equal(t, fmt.Sprint("losses at ", apart), len(losses), want)
	}
}
