package enrich

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// An event whose verdict needs an answer that an outage keeps back ships at once, in a form that raises no
// false alarm. A copy of it waits here, and in the state file, to be judged again.

// Once so much is waiting, further events are judged at once by what is known.
const (
	mostWaiting      = 5000
	mostWaitingBytes = 8 << 20
)

// waitingRow is an event as it has shipped, so it holds no secret. It is stored as JSON.
type waitingRow struct {
	Feed     string        `json:"feed"`
	ID       string        `json:"id"`
	Time     time.Time     `json:"time"`
	Record   []byte        `json:"record"`
	Question *cause.Change `json:"question,omitzero"`
	Since    time.Time     `json:"since"` // on the host's clock
	// IsGathered means that it has been counted in a release or a batch.
	IsGathered bool `json:"gathered,omitzero"`
	// IsOverdue means that it has been judged without its answers. They can now only add alerts.
	IsOverdue bool `json:"overdue,omitzero"`

	isSent         bool // its verdicts await their acks
	isOfEarlierRun bool
}

type waitingRoom struct {
	rows    []*waitingRow
	arrived chan struct{} // signalled when rows are added
	opened  time.Time     // by this run; no row was tried while the adapter was stopped
}

func (e *Enricher) hasRoomToWait() bool {
	if e.source.IsOffline() {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	size := 0
	for _, w := range e.waiting.rows {
		size += len(w.Record)
	}
	return len(e.waiting.rows) < mostWaiting && size < mostWaitingBytes
}

// errNoRoom is why an event is never judged again.
var errNoRoom = errors.New("a lookup has failed, and too many events are waiting for theirs already")

// leftUnanswered returns the rows to which an answer is owed that they have no room to wait for.
func leftUnanswered(rows []*row) (failures []transform.Failure) {
	for i, r := range rows {
		if r.isOwed && !r.mayWait {
			failures = append(failures, transform.Failure{Event: i, Err: errNoRoom})
		}
	}
	return failures
}

// letWait takes rows that are about to ship, and keeps those to which an answer is owed.
func (e *Enricher) letWait(rows []*row) {
	e.mu.Lock()
	defer e.mu.Unlock()
	hasDropped := e.dropRepeated(rows)
	hasAdded := false
	for _, r := range rows {
		if r.isOwed && r.mayWait {
			hasAdded = true
			e.waiting.rows = append(e.waiting.rows, &waitingRow{
				Feed:       r.Type,
				ID:         r.text(catalog.ID),
				Time:       r.Time,
				Record:     bytes.Clone(r.Payload),
				Question:   r.question,
				Since:      time.Now(),
				IsGathered: r.isGathered,
			})
		}
	}
	if hasAdded || hasDropped {
		e.saveWaiting()
	}
	if hasAdded {
		select {
		case e.waiting.arrived <- struct{}{}:
		default:
		}
	}
}

// dropRepeated forgets the rows that ship again, as they do after a kill. It needs the lock.
func (e *Enricher) dropRepeated(rows []*row) (hasDropped bool) {
	isOfFeed := func(w *waitingRow) bool { return w.Feed == rows[0].Type }
	if len(rows) == 0 || !slices.ContainsFunc(e.waiting.rows, isOfFeed) {
		return false
	}
	type key struct {
		id     string
		millis int64
	}
	shipping := map[key]bool{}
	for _, r := range rows {
		shipping[key{r.text(catalog.ID), r.Time.UnixMilli()}] = true
	}
	before := len(e.waiting.rows)
	e.waiting.rows = slices.DeleteFunc(e.waiting.rows, func(w *waitingRow) bool {
		isRepeated := w.isOfEarlierRun && shipping[key{w.ID, w.Time.UnixMilli()}]
		return isOfFeed(w) && isRepeated
	})
	return len(e.waiting.rows) < before
}

// unsent returns the waiting rows that have no verdicts under way.
func (e *Enricher) unsent() []*waitingRow {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(e.waiting.rows), func(w *waitingRow) bool { return w.isSent })
}

// markSent keeps some rows from being judged while their verdicts are under way.
func (e *Enricher) markSent(outcomes map[*waitingRow]*waitingRow) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for w := range outcomes {
		w.isSent = true
	}
}

// replace puts in each row's place what is still to wait of it, which may be nil.
func (e *Enricher) replace(outcomes map[*waitingRow]*waitingRow) {
	e.mu.Lock()
	defer e.mu.Unlock()
	var rows []*waitingRow
	for _, w := range e.waiting.rows {
		if outcome, isReplaced := outcomes[w]; isReplaced {
			w = outcome
		}
		if w != nil {
			rows = append(rows, w)
		}
	}
	e.waiting.rows = rows
	e.saveWaiting()
}
