package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// maxPartBytes is the bytes that comparing one part may keep, so that memory is flat in the length of the range.
	maxPartBytes = 16 << 20
	// A part that keeps less than smallPartBytes lets the next one be wider.
	smallPartBytes = maxPartBytes / 16
	// overloadPause is the pause after a request that was too heavy for the instance.
	overloadPause = 5 * time.Second

	keylessNote = "field ACLs hide the id or time of some rows"
)

var errTooMuch = errors.New("the part is too large to hold")

// partWidths are the sizes of part to try, in seconds. Each divides the one before.
var partWidths = []int64{day, 6 * hour, hour, 15 * minute, 5 * minute, minute, 10, 1}

// feedRun compares one feed's range, a part at a time.
type feedRun struct {
	*verifier
	feed     verifiedFeed
	progress func(share float64)
	// memoryLimit is the most seconds in a part that fit in memory.
	memoryLimit *limit.Limit
	// loadLimit is the most seconds in a part that the instance can serve.
	loadLimit *limit.Limit
}

// partWidth returns the widest that is within both limits.
func (r *feedRun) partWidth() int64 {
	maxWidth := min(r.memoryLimit.Size(), r.loadLimit.Size())
	return partWidths[slices.IndexFunc(partWidths, func(width int64) bool { return width <= maxWidth })]
}

// verifyFeed compares a feed's range, day by day. It tells progress what share of the range it has done.
func (v *verifier) verifyFeed(ctx context.Context, f verifiedFeed, progress func(share float64)) ([]Day, error) {
	run := &feedRun{
		verifier:    v,
		feed:        f,
		progress:    progress,
		memoryLimit: limit.New(limit.Policy{Min: 1, Max: day, GrowthPercent: 300, Streak: 1}),
		// An old receipt covers a whole hour, so a narrower part would be no lighter.
		loadLimit: limit.New(limit.Policy{Min: hour, Max: day}),
	}
	var days []Day
	for remaining := v.times; !remaining.IsEmpty(); {
		times := firstPart(remaining, day)
		d, err := run.compareDay(ctx, times)
		if err != nil {
			return nil, err
		}
		days = append(days, d)
		remaining.From = times.To
	}
	if hasRows := slices.ContainsFunc(days, func(d Day) bool { return d.Rows > 0 }); !hasRows {
		failHiddenDays(days)
	}
	return days, nil
}

// compareDay compares the part of the range that lies in one day.
func (r *feedRun) compareDay(ctx context.Context, times when.Range) (Day, error) {
	date := time.Unix(times.From, 0).UTC().Format(time.DateOnly)
	whole := &comparison{Day: Day{Adapter: r.Name, Feed: r.feed.Name, Day: date}}
	for remaining := times; !remaining.IsEmpty(); {
		found, part, err := r.compareNext(ctx, remaining)
		if err != nil {
			return Day{}, err
		}
		whole.add(found)
		remaining.From = part.To
		r.progress(float64(part.To-r.times.From) / float64(r.times.Width()))
	}
	return whole.verdict(times.Width()), nil
}

// failHiddenDays takes the days of a feed that can read no row, and fails those that have hidden ones.
// With no row to compare, it proves nothing that none is missing.
func failHiddenDays(days []Day) {
	for i := range days {
		if d := &days[i]; d.Hidden > 0 && d.Proven {
			d.Proven = false
			d.Notes = append(d.Notes, "ACLs hide every row of the range: grant the account read access")
		}
	}
}

// startOf returns the start of the minute, hour or day in which a second lies.
func startOf(second, width int64) int64 { return second - second%width }

// nextMultiple returns the start of the next one.
func nextMultiple(second, width int64) int64 { return startOf(second, width) + width }

// firstPart returns as much of a range as lies in its first minute, hour or day.
func firstPart(times when.Range, width int64) when.Range {
	return when.Range{From: times.From, To: min(times.To, nextMultiple(times.From, width))}
}

// compareNext compares the first part of what remains of a day, and resends the rows that are missing from it.
// Once the feed has failed, all that remains is unknown. It returns the time that it has dealt with.
func (r *feedRun) compareNext(ctx context.Context, remaining when.Range) (*comparison, when.Range, error) {
	if r.feed.err == nil {
		found, part, err := r.compareWithRetry(ctx, remaining)
		if err == nil {
			return found, part, r.resend(ctx, part, found)
		}
		r.feed.err = err
	}

	if stopsVerify(ctx, r.feed.err) {
		return nil, remaining, cmp.Or(context.Cause(ctx), r.feed.err)
	}
	why := r.feed.err
	if !errors.Is(why, errCloud) {
		why = r.feed.Explain(why)
	}
	return new(comparison).markUnknown(remaining, why.Error()), remaining, nil
}

// compareWithRetry compares the first part of a range. It narrows the part while that is too large for memory,
// or too heavy for the instance. It returns the part that it compared.
func (r *feedRun) compareWithRetry(ctx context.Context, remaining when.Range) (*comparison, when.Range, error) {
	overloads := 0
	for {
		width := r.partWidth()
		part := firstPart(remaining, width)
		found, err := r.compare(ctx, part)
		switch {
		case err == nil:
			if found.held < smallPartBytes {
				r.memoryLimit.Succeed(width)
			}
			return found, part, nil
		case errors.Is(err, errTooMuch): // This comes to an end, as a part that cannot be cut is never too much.
			r.memoryLimit.Fail(width)
		case tableapi.TooHeavy(err) && overloads < limit.MaxHalvings:
			overloads++
			r.loadLimit.Fail(width) // The reader has halved its page too.
			_ = when.Sleep(ctx, overloadPause)
		default:
			return nil, part, err
		}
	}
}

func (r *feedRun) resend(ctx context.Context, part when.Range, found *comparison) error {
	if r.resender == nil {
		return nil
	}
	return r.resender.resend(ctx, r.feed.Feed, part, found)
}

// compare compares one part with the evidence. If it fails, it can be tried again.
func (r *feedRun) compare(ctx context.Context, part when.Range) (*comparison, error) {
	r.hasUnprovenEnd = false // Source.OnUnprovenEnd sets it while the rows are listed.
	if err := r.feed.reader.ConfirmZone(ctx, part); err != nil {
		return nil, err
	}
	now := r.Source.Clock().Now().Unix()
	past := when.Range{From: part.From, To: max(part.From, min(part.To, now))}
	found, err := r.evidence.compare(ctx, r.feed.Feed, r.feed.reader, past)
	if err != nil {
		return nil, err
	}
	if found.Missing > 0 && !catalog.IsLog(r.feed.Table) {
		found.note("the missing rows may have come with old dates, as from an update set or an import: " +
			"--resend ships them, and a watch finds such rows as they come")
	}
	if r.hasUnprovenEnd {
		found.markUnknown(past, "nothing proves where a run of hidden rows ends: "+
			"let the gateway pass the headers Link and X-Total-Count, or the account use the Aggregate API")
	}
	future := when.Range{From: past.To, To: part.To}
	return found.markUnknown(future, "the range reaches into the future: set an earlier latest"), nil
}
