package proof

import (
	"context"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// HiddenAmong returns how many of some lacking rows are hidden rather than gone. They are so only
// as far as hidden rows have become more, and lie near them: rows that were always hidden may lie elsewhere.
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
func (s *Shortfalls) Add(m Minute, lacking int) {
	if lacking > 0 && !s.isOpen {
		s.All = append(s.All, Shortfall{})
	}
	if lacking > 0 {
		last := &s.All[len(s.All)-1]
		*last = Shortfall{Range: last.Union(m.Range), Lacking: last.Lacking + lacking, Listed: last.Listed + m.Listed.Rows}
	}
	s.isOpen = lacking > 0 || s.isOpen && m.Listed.Rows == 0
}

// FindHidden sets Hidden in each shortfall, given by how many the listing's hidden rows have risen.
func (s *Shortfalls) FindHidden(ctx context.Context, r *reader.Reader, moreHidden int) error {
	if len(s.All) == 0 {
		return nil
	}
	if hasCounts, err := r.HasCounts(ctx, s.All[0].Range); !hasCounts || err != nil {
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
