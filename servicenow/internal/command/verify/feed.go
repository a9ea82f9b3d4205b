package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/limit"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// mostHeld is the bytes that comparing one part may keep, so that memory is flat in the length of the range.
	mostHeld = 16 << 20
	// mostNamed is the ids that a day names for each kind of difference.
	mostNamed = 1000
	// littleHeld is few enough bytes that the next part may be wider.
	littleHeld = mostHeld / 16
	// heavyRest is the pause after a request that was too heavy for the instance.
	heavyRest = 5 * time.Second

	keylessNote = "field ACLs hide the id or time of some rows"
)

var errTooMuch = errors.New("the part is too large to hold")

// partWidths are the sizes of part to try, in seconds. Each divides the one before.
var partWidths = []int64{day, 6 * hour, hour, 15 * minute, 5 * minute, minute, 10, 1}

// comparison is what was found in one part of a day.
type comparison struct {
	Day
	nowHidden   int          // rows that were delivered, and can no longer be read
	toResend    []reader.Key // the missing rows that can be told, in order of time
	held        int          // bytes
	asOf        int64        // 0 unless rows have expired
	needsRepair bool         // the receipts lack some rows
}

func (c *comparison) note(text string) { addOnce(&c.Notes, text) }

func addOnce(list *[]string, text string) {
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

// unknown marks some time as not compared, for a reason. It returns c.
func (c *comparison) unknown(times when.Range, why string) *comparison {
	if !times.IsEmpty() {
		c.Unknown += times.Width()
		c.note(why)
	}
	return c
}

// addMissing takes rows that are on the instance, and were not delivered.
func (c *comparison) addMissing(keys ...reader.Key) {
	const keySize = 100
	for _, key := range keys {
		c.Missing++
		c.IDs.Missing = withNames(c.IDs.Missing, key.ID)
		c.toResend = append(c.toResend, key)
		c.held += keySize
	}
}

// withNames appends ids, up to mostNamed in all.
func withNames(ids []string, more ...string) []string {
	room := mostNamed - len(ids)
	return append(ids, more[:min(len(more), room)]...)
}

// add takes in another part of the same day.
func (c *comparison) add(part *comparison) {
	c.Rows += part.Rows
	c.Missing += part.Missing
	c.Appeared += part.Appeared
	c.Expired += part.Expired
	c.provenAsOf(part.asOf)
	c.Vanished += part.Vanished
	c.Altered += part.Altered
	c.Hidden += part.Hidden
	c.Unknown += part.Unknown
	c.nowHidden += part.nowHidden
	c.IDs.Missing = withNames(c.IDs.Missing, part.IDs.Missing...)
	c.IDs.Vanished = withNames(c.IDs.Vanished, part.IDs.Vanished...)
	c.IDs.Altered = withNames(c.IDs.Altered, part.IDs.Altered...)
	c.IDs.Hidden = withNames(c.IDs.Hidden, part.IDs.Hidden...)
	for _, text := range part.Notes {
		c.note(text)
	}
	for _, text := range part.Queries {
		addOnce(&c.Queries, text)
	}
}

// provenAsOf takes a time at which the instance last agreed with receipts that it has since emptied, or 0.
// The earliest such time counts.
func (c *comparison) provenAsOf(agreed int64) {
	if agreed != 0 {
		c.asOf = min(agreed, cmp.Or(c.asOf, agreed))
	}
}

// verdict closes a day of so many seconds. Rows that ACLs have always hidden do not fail it: they were never promised.
func (c *comparison) verdict(seconds int64) Day {
	if c.nowHidden > 0 {
		c.note(fmt.Sprintf("%d of the hidden rows were delivered, and can no longer be read", c.nowHidden))
	}
	c.Unknown = min(c.Unknown, seconds) // One second can be unknown for two reasons.
	if c.asOf != 0 {
		c.AsOf = when.Format(c.asOf)
	}
	c.Proven = !c.differs() && c.nowHidden == 0 && c.Unknown == 0
	return c.Day
}

// feedRun compares one feed's range, a part at a time.
type feedRun struct {
	*verifier
	feed     verifiedFeed
	progress func(share float64)
	// The most seconds in a part: for memory's sake, and for the instance's.
	holdable, bearable *limit.Limit
}

// partWidth returns the widest that is within both limits.
func (r *feedRun) partWidth() int64 {
	most := min(r.holdable.Size(), r.bearable.Size())
	return partWidths[slices.IndexFunc(partWidths, func(width int64) bool { return width <= most })]
}

// verifyFeed compares a feed's range, day by day. It tells progress what share of the range it has done.
func (v *verifier) verifyFeed(ctx context.Context, f verifiedFeed, progress func(share float64)) ([]Day, error) {
	run := &feedRun{
		verifier: v,
		feed:     f,
		progress: progress,
		holdable: limit.New(limit.Policy{Least: 1, Most: day, GrowthPercent: 300, Streak: 1}),
		bearable: limit.New(limit.Policy{Least: hour, Most: day}), // An old receipt cannot be cut.
	}
	var days []Day
	for rest := v.times; !rest.IsEmpty(); {
		times := firstPart(rest, day)
		d, err := run.compareDay(ctx, times)
		if err != nil {
			return nil, err
		}
		days = append(days, d)
		rest.From = times.To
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
	for rest := times; !rest.IsEmpty(); {
		found, part, err := r.compareNext(ctx, rest)
		if err != nil {
			return Day{}, err
		}
		whole.add(found)
		rest.From = part.To
		r.progress(float64(part.To-r.times.From) / float64(r.times.Width()))
	}
	return whole.verdict(times.Width()), nil
}

// failHiddenDays takes the days of a feed that can read no row, and fails those that have hidden ones.
// That all of nothing was delivered proves nothing.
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

// compareNext compares the first part of what is left of a day, and resends what that lacks. It tries a narrower part
// if one is too large. Once the feed has failed, all that is left is unknown. It returns the time that it has dealt with.
func (r *feedRun) compareNext(ctx context.Context, rest when.Range) (*comparison, when.Range, error) {
	for tries := 0; r.feed.err == nil; {
		width := r.partWidth()
		part := firstPart(rest, width)
		found, err := r.compare(ctx, part)
		switch {
		case err == nil:
			if found.held < littleHeld {
				r.holdable.Succeed(width)
			}
			return found, part, r.resend(ctx, part, found)
		case errors.Is(err, errTooMuch):
			r.holdable.Fail(width)
		case tableapi.TooHeavy(err) && tries < limit.MostHalvings: // The reader now asks for less.
			tries++
			r.bearable.Fail(width)
			_ = when.Sleep(ctx, heavyRest)
		default:
			r.feed.err = err
		}
	}
	if stopsVerify(ctx, r.feed.err) {
		return nil, rest, cmp.Or(context.Cause(ctx), r.feed.err)
	}
	why := r.feed.err
	if !errors.Is(why, errCloud) {
		why = r.feed.Explain(why)
	}
	return new(comparison).unknown(rest, why.Error()), rest, nil
}

func (r *feedRun) resend(ctx context.Context, part when.Range, found *comparison) error {
	if r.resender == nil {
		return nil
	}
	return r.resender.resend(ctx, r.feed.Feed, part, found)
}

// compare compares one part with the evidence. It leaves no trace if it fails, so that it can be tried again.
func (r *feedRun) compare(ctx context.Context, part when.Range) (*comparison, error) {
	r.hasUnprovenEnd = false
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
		found.unknown(past, "nothing proves where a run of hidden rows ends: "+
			"let the gateway pass the headers Link and X-Total-Count, or the account use the Aggregate API")
	}
	future := when.Range{From: past.To, To: part.To}
	return found.unknown(future, "the range reaches into the future: set an earlier latest"), nil
}
