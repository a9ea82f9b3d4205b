package verify

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
)

// maxIDsListed is how many ids a day lists for each kind of difference.
const maxIDsListed = 1000

// comparison is what was found in one part of a day.
type comparison struct {
	Day
	nowHidden   int          // rows that were delivered, and can no longer be read
	toResend    []reader.Key // the missing rows whose keys are known, in order of time
	held        int          // bytes
	asOf        int64        // when rows that have since expired last matched their receipts, or 0
	needsRepair bool         // the receipts lack some rows
}

func (c *comparison) note(text string) { distinct.Add(&c.Notes, text) }

// markUnknown marks some time as not compared, for a reason. It returns c.
func (c *comparison) markUnknown(times when.Range, why string) *comparison {
	if !times.IsEmpty() {
		c.UnknownSeconds += times.Width()
		c.note(why)
	}
	return c
}

// addMissing takes rows that are on the instance, and were not delivered.
func (c *comparison) addMissing(keys ...reader.Key) {
	const keySize = 100
	for _, key := range keys {
		c.Missing++
		c.IDs.Missing = appendCapped(c.IDs.Missing, key.ID)
		c.toResend = append(c.toResend, key)
		c.held += keySize
	}
}

// appendCapped appends ids, up to maxIDsListed in all.
func appendCapped(ids []string, more ...string) []string {
	room := maxIDsListed - len(ids)
	return append(ids, more[:min(len(more), room)]...)
}

// add takes in another part of the same day.
func (c *comparison) add(other *comparison) {
	c.Rows += other.Rows
	c.Missing += other.Missing
	c.Appeared += other.Appeared
	c.Expired += other.Expired
	c.noteLastMatch(other.asOf)
	c.Vanished += other.Vanished
	c.Altered += other.Altered
	c.Hidden += other.Hidden
	c.UnknownSeconds += other.UnknownSeconds
	c.nowHidden += other.nowHidden
	c.IDs.Missing = appendCapped(c.IDs.Missing, other.IDs.Missing...)
	c.IDs.Vanished = appendCapped(c.IDs.Vanished, other.IDs.Vanished...)
	c.IDs.Altered = appendCapped(c.IDs.Altered, other.IDs.Altered...)
	c.IDs.Hidden = appendCapped(c.IDs.Hidden, other.IDs.Hidden...)
	for _, text := range other.Notes {
		c.note(text)
	}
	for _, text := range other.Queries {
		distinct.Add(&c.Queries, text)
	}
}

// noteLastMatch takes the time at which some expired rows last matched their receipts, or 0 if they never did.
// The earliest such time is kept.
func (c *comparison) noteLastMatch(matched int64) {
	if matched == 0 {
		return
	}
	if c.asOf == 0 || matched < c.asOf {
		c.asOf = matched
	}
}

// verdict returns the finished result of a day, which is so many seconds long.
// Rows that the account could never read do not fail it.
func (c *comparison) verdict(seconds int64) Day {
	if c.nowHidden > 0 {
		c.note(fmt.Sprintf("%d of the hidden rows were delivered, and can no longer be read", c.nowHidden))
	}
	c.UnknownSeconds = min(c.UnknownSeconds, seconds) // One second can be unknown for two reasons.
	if c.asOf != 0 {
		c.AsOf = when.Format(c.asOf)
	}
	c.Proven = !c.differs() && c.nowHidden == 0 && c.UnknownSeconds == 0
	return c.Day
}
