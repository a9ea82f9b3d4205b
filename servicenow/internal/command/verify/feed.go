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
	day = 24 * 60 * 60

	// mostHeld is the bytes that comparing one part may keep, so that memory is flat in the length of the range.
	mostHeld = 16 << 20
	// mostNamed is the ids that a day names for each kind of difference.
	mostNamed = 1000
	heavyRest = 5 * time.Second
)

var errTooMuch = errors.New("the part is too large to hold")

// partWidths are the sizes of part to try, in seconds. Each divides the one before.
var partWidths = []int64{day, 6 * 3600, 3600, 900, 300, 60, 10, 1}

// comparison is what was found in one part of a day.
type comparison struct {
	Day
	nowHidden    int          // rows that were delivered, and can no longer be read
	toResend     []reader.Key // the missing rows that can be told, in order of time
	held         int          // bytes
	asOf         int64        // 0 unless rows have expired
	needsMending bool         // the receipts lack some rows
}

func (c *comparison) note(text string) { addOnce(&c.Notes, text) }

func addOnce(list *[]string, text string) {
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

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

func withNames(ids []string, more ...string) []string {
	return append(ids, more[:min(len(more), mostNamed-len(ids))]...)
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

// provenAsOf takes the last time at which the instance agreed with receipts that it has since emptied.
func (c *comparison) provenAsOf(agreed int64) {
	if agreed != 0 {
		c.asOf = min(agreed, cmp.Or(c.asOf, agreed))
	}
}

// verdict closes a day. Rows that ACLs have always hidden are shown, and were never promised.
func (c *comparison) verdict(seconds int64) Day {
	if c.nowHidden > 0 {
		c.note(fmt.Sprintf("%d of the hidden rows were delivered, and can no longer be read", c.nowHidden))
	}
	c.Unknown = min(c.Unknown, seconds) // One second can be unknown for two reasons.
	if c.asOf != 0 {
		c.AsOf = when.Format(c.asOf)
	}
	c.Proven = c.Missing+c.Appeared+c.Vanished+c.Altered+c.nowHidden == 0 && c.Unknown == 0
	return c.Day
}

// feedRun compares one feed's range, a part at a time.
type feedRun struct {
	*verifier
	feed verifiedFeed
	// The most seconds in a part: for memory's sake, and for the instance's.
	holdable, bearable *limit.Limit
}

// partWidth returns the widest that is within both limits.
func (r *feedRun) partWidth() int64 {
	most := min(r.holdable.Size(), r.bearable.Size())
	return partWidths[slices.IndexFunc(partWidths, func(width int64) bool { return width <= most })]
}

func (v *verifier) verifyFeed(ctx context.Context, f verifiedFeed, progress func(share float64)) (days []Day, err error) {
	run := &feedRun{
		verifier: v, feed: f,
		holdable: limit.New(limit.Policy{Least: 1, Most: day, GrowthPercent: 300, Streak: 1}),
		bearable: limit.New(limit.Policy{Least: 3600, Most: day}), // An old receipt cannot be cut.
	}
	for from := v.times.From; from < v.times.To; {
		rest := when.Range{From: from, To: min(v.times.To, nextMultiple(from, day))}
		whole := &comparison{Day: Day{Adapter: v.Name, Feed: f.Name, Day: time.Unix(from, 0).UTC().Format(time.DateOnly)}}
		for !rest.IsEmpty() {
			found, part, err := run.compareNext(ctx, rest)
			if err != nil {
				return nil, err
			}
			whole.add(found)
			rest.From = part.To
			progress(float64(part.To-v.times.From) / float64(v.times.Width()))
		}
		days = append(days, whole.verdict(rest.To-from))
		from = rest.To
	}
	if !slices.ContainsFunc(days, func(d Day) bool { return d.Rows > 0 }) {
		failHiddenDays(days)
	}
	return days, nil
}

// failHiddenDays is for a feed that can read nothing. That all of nothing was delivered proves nothing.
func failHiddenDays(days []Day) {
	for i := range days {
		if d := &days[i]; d.Hidden > 0 && d.Proven {
			d.Proven, d.Notes = false, append(d.Notes, "ACLs hide every row of the range: grant the account read access")
		}
	}
}

func nextMultiple(after, of int64) int64 { return after - after%of + of }

// compareNext compares the first part of what is left of a day, and resends what that lacks.
func (r *feedRun) compareNext(ctx context.Context, rest when.Range) (*comparison, when.Range, error) {
	for tries := 0; r.feed.err == nil; {
		width := r.partWidth()
		part := when.Range{From: rest.From, To: min(rest.To, nextMultiple(rest.From, width))}
		found, err := r.compare(ctx, part)
		switch {
		case err == nil:
			if found.held < mostHeld/16 {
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

// compare leaves no trace if it fails, so that it can be tried again.
func (r *feedRun) compare(ctx context.Context, part when.Range) (*comparison, error) {
	r.takeUnprovenEnds()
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
	if r.takeUnprovenEnds() {
		found.unknown(past, "nothing proves where a run of hidden rows ends: let the gateway pass the headers Link and X-Total-Count, or the account use the Aggregate API")
	}
	return found.unknown(when.Range{From: past.To, To: part.To}, "the range reaches into the future: set an earlier latest"), nil
}
