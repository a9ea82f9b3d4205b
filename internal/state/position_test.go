package state

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/when"
)

func gap(from, to int64, reason string) Gap { return Gap{when.Range{From: from, To: to}, reason} }

func TestStartingAtNotesExactlyWhatIsPassedOver(t *testing.T) {
	at := func(start, floor, checkpoint, head int64, gaps ...Gap) Position {
		return Position{Table: "t", Start: start, Floor: floor, Checkpoint: checkpoint, Head: head, Gaps: gaps}
	}
	reset := at(40, 40, 40, 40)
	reset.Reset, reset.HostClock = true, true
	for name, c := range map[string]struct {
		from Position
		to   int64
		want Position
	}{
		"in place":         {at(10, 20, 30, 40), 40, at(10, 20, 30, 40)},
		"forward":          {at(10, 20, 30, 40), 50, at(50, 50, 50, 50, gap(40, 50, "why"))},
		"back a little":    {at(10, 20, 30, 40), 25, at(10, 20, 25, 25)},
		"before the start": {at(10, 20, 30, 40), 5, at(5, 5, 5, 5)},
		"forward again":    {at(50, 50, 50, 50, gap(40, 50, "old")), 60, at(60, 60, 60, 60, gap(40, 50, "old"), gap(50, 60, "why"))},
		"back into a gap":  {at(50, 50, 50, 50, gap(40, 50, "old")), 45, at(45, 45, 45, 45, gap(40, 45, "old"))},
		"back over a gap":  {at(50, 50, 50, 50, gap(40, 50, "old")), 40, at(40, 40, 40, 40)},
		"after a reset":    {reset, 30, at(30, 30, 30, 30)},
	} {
		got := c.from.StartingAt(c.to, "why")
		equal(t, name+": is read again up to its head", got.Reread.To == c.from.Head, c.to < c.from.Head)
		got.Reread = when.Range{}
		equal(t, name, got, c.want)
		if len(c.from.Gaps) > 0 {
			equal(t, name+": the receiver's gaps", c.from.Gaps, []Gap{gap(40, 50, "old")})
		}
	}
}
