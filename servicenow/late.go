package servicenow

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// reconcile ships whatever makes the instance's count of a range differ from
// the feed's own.
func (f *feed) reconcile(ctx context.Context, from, to int64, c census, b bounds) error {
	if err := f.bisect(ctx, span{from, to, c.total}, b); err != nil {
		return err
	}
	if r := c.newest; r != nil && r.At >= f.at.Floor && !f.seen.has(r.Version) {
		return f.list(ctx, r.At, r.At+1, b)
	}
	return nil
}

// bisect narrows a difference down by counts, until listing is the cheaper way.
func (f *feed) bisect(ctx context.Context, counted span, b bounds) error {
	limit, _ := f.reader.sizer.limits(false)
	difference := func(s span) int { d := s.rows - f.seen.expect(s.from, s.to); return max(d, -d) }
	switch {
	case counted.rows == unknown:
		return f.list(ctx, counted.from, counted.to, b)
	case difference(counted) == 0:
		return nil
	case counted.rows == 0:
		f.seen.untally(counted.from, counted.to)
		f.seen.rehide(counted.from, counted.to, nil)
		return nil
	}
	middle, ok := f.seen.middle(counted.from, counted.to)
	if !ok || counted.rows <= max(limit/4, min(limit, 100)) {
		return f.list(ctx, counted.from, counted.to, b)
	}
	c, err := f.reader.count(ctx, counted.from, middle)
	if err != nil {
		return err
	}
	older, newer := span{counted.from, middle, c.total}, span{middle, counted.to, counted.rows - c.total}
	inEveryPage := func(s span) bool { return difference(s) > 0 && difference(s)*limit >= s.rows }
	if c.total == unknown || newer.rows < 0 || inEveryPage(older) && inEveryPage(newer) {
		return f.list(ctx, counted.from, counted.to, b)
	}
	if err := f.bisect(ctx, older, b); err != nil {
		return err
	}
	return f.bisect(ctx, newer, b)
}

// list reads the versions in a range, and ships those that are missing.
func (f *feed) list(ctx context.Context, from, to int64, b bounds) error {
	if from >= to {
		return nil
	}
	f.seen.untally(from, to)
	s := f.newScan(selection{view: f.reader.keys}, 0)
	_, err := s.run(ctx, []slice{{from: from, to: to}}, func(p piece) error {
		defer p.release()
		var missing []sighting
		for _, r := range p.rows {
			if f.seen.tally(r.At); r.hasTime && r.hasID() && !f.seen.has(r.Version) {
				missing = append(missing, sighting{r.Version, string(p.id(r))})
			}
		}
		return f.fetchLate(ctx, missing, b)
	})
	f.seen.rehide(from, to, s.hidden)
	return err
}

// sighting is a row of which only the version and id have been read.
type sighting struct {
	state.Version
	id string
}

func (f *feed) fetchLate(ctx context.Context, missing []sighting, b bounds) error {
	if len(missing) == 0 {
		return nil
	}
	checkpoint := f.at.Checkpoint
	before := f.seen.shipped(missing[0].At, checkpoint)
	err := f.fetch(ctx, missing, func(s sighting) bool { return f.seen.has(s.Version) })

	if late := f.seen.shipped(missing[0].At, checkpoint) - before; late > 0 {
		f.at.late += late
		f.meters.late.Add(float64(late))
		for _, s := range missing {
			if s.At < checkpoint && f.seen.has(s.Version) {
				f.meters.lateness.Observe(float64(b.now - s.At))
			}
		}
		f.log.Warn("late rows appeared after checkpoint_lag had passed, and were shipped; a longer lag would find such rows sooner",
			"rows", late, "late_by_up_to", when.Short(time.Duration(b.now-missing[0].At)*time.Second), "checkpoint_lag", when.Short(f.config.CheckpointLag))
	}
	return err
}

// fetch reads and ships the given rows, which are in order: by id where the ids
// can go in a query, and then, for those still not shipped, by their seconds.
func (f *feed) fetch(ctx context.Context, missing []sighting, shipped func(sighting) bool) error {
	read := func(from, to int64, condition string) error {
		_, err := f.newScan(selection{f.reader.records, condition}, 0).run(ctx, []slice{{from: from, to: to}}, func(p piece) error {
			return f.ship(ctx, p, false)
		})
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(missing), func(s sighting) bool { return !safeID.MatchString(s.id) })
	for len(rest) > 0 {
		ids := f.reader.idsThatFit(rest)
		if len(ids) == 0 {
			break
		}
		if err := read(rest[0].At, rest[len(ids)-1].At+1, f.IDField+"IN"+strings.Join(ids, ",")); err != nil {
			return err
		}
		rest = rest[len(ids):]
	}
	reread := map[int64]bool{}
	for _, s := range missing {
		if !shipped(s) && !reread[s.At] {
			reread[s.At] = true
			if err := read(s.At, s.At+1, ""); err != nil {
				return err
			}
		}
	}
	return nil
}

// idsThatFit returns the ids of the first of the rows, as many as a URL has room for.
func (r *reader) idsThatFit(rows []sighting) (ids []string) {
	room := r.filter.room(r.feed) - len(url.QueryEscape("^"+r.feed.IDField+"IN"))
	for _, s := range rows[:min(len(rows), 100)] {
		if room -= len(url.QueryEscape(s.id + ",")); room < 0 {
			break
		}
		ids = append(ids, s.id)
	}
	return ids
}
