package proof

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// HiddenAmong returns how many of some lacking rows are hidden rather than gone. That is at most as many as
// the hidden rows have risen by, and as are hidden near them. Rows that were always hidden may lie elsewhere.
func HiddenAmong(lacking, moreHidden, hiddenNearby int) int {
	return max(0, min(lacking, moreHidden, hiddenNearby))
}

// Shortfall is neighbouring minutes that lack some of their delivered rows.
type Shortfall struct {
	when.Range
	Lacking, Listed int
	Hidden          int // of the lacking rows, those that the instance still counts, or may
}

// Shortfalls gathers them from the minutes of one listing, in order.
type Shortfalls struct {
	All    []Shortfall
	isOpen bool // the last minute that had any row was short
}

// Add takes the next minute, and how many delivered rows it lacks.
// A whole minute that has rows ends a shortfall. An empty one does not.
func (s *Shortfalls) Add(m Minute, lacking int) {
	if lacking == 0 {
		if m.Listed.Rows > 0 {
			s.isOpen = false
		}
		return
	}
	if !s.isOpen {
		s.All = append(s.All, Shortfall{})
		s.isOpen = true
	}
	last := &s.All[len(s.All)-1]
	last.Range = last.Union(m.Range)
	last.Lacking += lacking
	last.Listed += m.Listed.Rows
}

// FindHidden sets Hidden in each shortfall, given by how many the listing's hidden rows have risen.
func (s *Shortfalls) FindHidden(ctx context.Context, r *reader.Reader, moreHidden int) error {
	if len(s.All) == 0 {
		return nil
	}
	hasCounts, err := r.HasCounts(ctx, s.All[0].Range)
	if err != nil || !hasCounts { // Without counts, nothing shows that a row is gone.
		for i := range s.All {
			s.All[i].Hidden = s.All[i].Lacking
		}
		return err
	}
	for i := 0; i < len(s.All) && moreHidden > 0; i++ {
		short := &s.All[i]
		counted, err := r.Count(ctx, short.Range)
		if err != nil {
			return err
		}
		short.Hidden = HiddenAmong(short.Lacking, moreHidden, counted.Total-short.Listed)
		moreHidden -= short.Hidden
	}
	return nil
}
