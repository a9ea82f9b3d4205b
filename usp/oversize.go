package usp

import (
	"errors"
	"log/slog"
	"regexp"

	"github.com/coder/websocket"
)

// LimaCharlie documents no limit on a message's size, and a refusal does not
// name its message. So after one, the larger events travel alone, which shows
// whose the next refusal is. Only the cloud's own word counts as a refusal: a
// connection that merely breaks, however often, blames no event.
const (
	refusalsToReplace = 3

	// A cloud that calls a smaller payload too large is out of order.
	minOversize = 1 << 10
)

var (
	errTooLarge  = errors.New("LimaCharlie refused a message for its size")
	saysTooLarge = regexp.MustCompile(`(?i)(message|event|frame|payload|record)\b.{0,20}\btoo (large|big)|read limit`)
)

// closedForSize reports whether err is a close frame that blames a message's size.
func closedForSize(err error) bool {
	frame, ok := errors.AsType[websocket.CloseError](err)
	return ok && (frame.Code == websocket.StatusMessageTooBig || saysTooLarge.MatchString(frame.Reason))
}

// oversize is what a queue has learnt from refusals. Sizes are of payloads, and
// zero until there is one to record.
type oversize struct {
	suspectSize  int    // events of this size or more travel alone,
	suspectUntil uint64 // up to this sequence number

	blamed   uint64 // the latest event that was refused while it travelled alone
	refusals int    // of that event

	replaced     uint64 // the latest event that was replaced
	replacedSize int    // the least size of any that was
}

func (o *oversize) travelsAlone(seq uint64, size int) bool {
	return seq <= o.suspectUntil && size >= o.suspectSize || o.isKnownTooLarge(size)
}

func (o *oversize) isKnownTooLarge(size int) bool {
	return o.replacedSize > 0 && size >= o.replacedSize
}

// blame notes that the connection just ended was refused for a message's size.
// It returns the oldest event once that is proven to be the cause.
func (q *queue) blame() (culprit Event, proven bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	o := &q.oversize
	largest := 0
	for seq, event := range q.eventsFrom(q.first) {
		if seq >= q.next {
			break
		}
		largest = max(largest, len(event.Payload))
	}
	if largest < minOversize {
		return Event{}, false
	}
	// Under compression the largest payload need not be the largest message.
	// Halving reaches the true one in a few refusals.
	o.suspectSize = largest / 2
	o.suspectUntil = q.highest

	wasAlone := q.next == q.first+1
	if !wasAlone || o.replaced == q.first {
		return Event{}, false
	}
	if o.blamed != q.first {
		o.blamed, o.refusals = q.first, 0
	}
	o.refusals++
	return q.batches[0].events[0], o.refusals >= refusalsToReplace || o.isKnownTooLarge(largest)
}

// replaceOldest puts an event in the place of the oldest. Call it only between
// connections. The slice that was shipped belongs to its owner, so the
// replacement gets a batch of its own.
func (q *queue) replaceOldest(replacement Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	oldest := q.batches[0]
	size := len(oldest.events[0].Payload)
	q.bytes += len(replacement.Payload) - size
	q.oversize.replaced = q.first
	if !q.oversize.isKnownTooLarge(size) {
		q.oversize.replacedSize = size
	}

	batches := []batch{{[]Event{replacement}, oldest.acked}}
	if len(oldest.events) > 1 {
		batches = append(batches, batch{oldest.events[1:], oldest.acked})
	}
	q.batches = append(batches, q.batches[1:]...)
}

// handleOversize acts on a refusal for size, and reports whether an event was replaced.
func (c *Client) handleOversize() bool {
	culprit, proven := c.queue.blame()
	if !proven {
		return false
	}
	description := culprit.describe()
	replacement, offered := c.owner.replace(culprit)
	if !offered {
		if c.oversizeLog.allow() {
			c.owner.log(slog.LevelError, "LimaCharlie keeps refusing an event for its size; later events wait, and nothing is dropped", "event", description)
		}
		return false
	}
	c.queue.replaceOldest(replacement)
	c.owner.log(slog.LevelError, "LimaCharlie keeps refusing an event for its size; another is sent in its place", "event", description)
	return true
}
