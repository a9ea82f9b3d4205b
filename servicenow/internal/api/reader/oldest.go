package reader

import (
	"context"
	"fmt"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// OldestRow is how far back a log reaches.
type OldestRow struct {
	// Time is that of a row from the oldest day that has a readable one. It is zero if there is none.
	Time time.Time
	// HidesOlder means that the instance has earlier rows, and hides them or their times.
	HidesOlder bool
}

const (
	// earliestRow is the start of the year 2000, before any instance wrote a row.
	earliestRow = 946_684_800
	// probeRows is the most rows that one step of the search asks for.
	probeRows = 100
)

// Oldest finds the day of a log's oldest row, whatever the filter. It neither sorts nor counts, because
// either would read the whole log. It asks for a few rows of one range of time after another.
// After an error, the result is the oldest row that it has seen so far.
func (r *Reader) Oldest(ctx context.Context) (OldestRow, error) {
	s := &oldestSearch{reader: r, seen: r.now() + day}
	var err error
	if catalog.MayRotate(r.spec.Table) {
		err = s.searchByDays(ctx)
	}
	if err == nil {
		err = s.searchEarlier(ctx)
	}
	oldest := OldestRow{HidesOlder: s.hiddenBefore != 0 && s.hiddenBefore <= s.seen}
	if s.hasSeen {
		oldest.Time = time.Unix(s.seen, 0).UTC()
	}
	return oldest, err
}

type oldestSearch struct {
	reader       *Reader
	seen         int64 // the time of the oldest row so far, or tomorrow
	hasSeen      bool
	largestPage  int   // so far; the instance may have a lower limit than ours
	wasPageFull  bool  // the last one that had rows, so that its range may have older ones
	hiddenBefore int64 // the end of the earliest range that had only hidden rows, or 0
}

// searchByDays looks for the start of a rotated log by asking about single days, since a wider range
// with rows in it reads a union of shards. It doubles the age until a day is empty, and then halves the gap.
func (s *oldestSearch) searchByDays(ctx context.Context) error {
	now := s.reader.now()
	fullAge, emptyAge := int64(0), int64(0) // in days; no empty day is known at first
	for emptyAge == 0 || emptyAge-fullAge > 1 {
		age := max(1, 2*fullAge)
		if emptyAge != 0 {
			age = (fullAge + emptyAge) / 2
		}
		from := now - age*day
		if from < earliestRow {
			return nil
		}
		hasRows, err := s.probe(ctx, when.Range{From: from, To: from + day})
		if err != nil {
			return err
		}
		if hasRows {
			fullAge = age
		} else {
			emptyAge = age
		}
	}
	return nil
}

// searchEarlier asks for anything before the oldest row so far, until there is nothing. An index gives the
// oldest rows first, so two requests are usual. If the pages stay full after those, it halves the range.
func (s *oldestSearch) searchEarlier(ctx context.Context) error {
	from := int64(earliestRow) // Nothing readable lies before it.
	for step := 0; from/day < s.seen/day; step++ {
		times := when.Range{From: from, To: s.seen}
		if s.hasSeen {
			times.To -= s.seen % day
		}
		if step >= 2 && s.wasPageFull {
			times.To = from + max(1, times.Width()/2)
		}
		hasRows, err := s.probe(ctx, times)
		if err != nil {
			return err
		}
		if !hasRows {
			from = times.To
		}
	}
	return nil
}

// probe reports whether a range has a readable row, and remembers the oldest that it sees.
func (s *oldestSearch) probe(ctx context.Context, times when.Range) (hasRows bool, err error) {
	page, err := s.reader.Sample(ctx, Question{
		Query:   query.Between(catalog.CreatedOn, times),
		Columns: []string{catalog.CreatedOn},
		Limit:   probeRows,
		NoCount: true,
	})
	if err != nil {
		return false, err
	}
	s.largestPage = max(s.largestPage, page.Scanned)
	// An instance that reads the range in the account's zone gives rows from just beside it.
	nearby := when.Range{From: times.From - furthestZone, To: times.To + furthestZone}
	readable := 0
	for _, row := range page.Rows {
		created := record.Time(row[catalog.CreatedOn])
		if created.IsZero() {
			continue
		}
		at := created.Unix()
		if !nearby.Contains(at) {
			return false, errIgnoresRanges(s.reader.spec.Table)
		}
		readable++
		hasRows = hasRows || at < times.To
		if at < s.seen {
			s.seen, s.hasSeen = at, true
		}
	}
	if hasRows {
		s.wasPageFull = page.Scanned >= s.largestPage
	}
	if page.Scanned > 0 && readable == 0 && (s.hiddenBefore == 0 || times.To < s.hiddenBefore) {
		s.hiddenBefore = times.To
	}
	return hasRows, nil
}

func errIgnoresRanges(table string) error {
	return fmt.Errorf("the instance ignores ranges on %s: %s", catalog.CreatedOn, GrantRanges(table, catalog.CreatedOn))
}
