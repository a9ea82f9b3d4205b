package tableapi

import (
	"context"
	"slices"
	"sync"
)

// Priority decides which of the waiting requests goes first.
type Priority int

// The priorities, most urgent first.
const (
	Live    Priority = iota // a feed that is keeping up; the default
	Backlog                 // a feed that is catching up, or a snapshot
	Recheck                 // a look at the past
)

// patience is how often a waiting priority is passed over before it gets a
// turn, so that none starves.
var patience = [...]int{Live: 0, Backlog: 3, Recheck: 8}

type priorityKey struct{}

// WithPriority returns a context whose requests are at most as urgent as p.
func WithPriority(ctx context.Context, p Priority) context.Context {
	return context.WithValue(ctx, priorityKey{}, max(p, priorityOf(ctx)))
}

func priorityOf(ctx context.Context) Priority {
	p, _ := ctx.Value(priorityKey{}).(Priority)
	return p
}

// slotQueue hands out slots by priority, and within one in order of arrival.
type slotQueue struct {
	mu         sync.Mutex
	free       []*slot
	waiting    [len(patience)][]chan *slot
	passedOver [len(patience)]int
}

func (q *slotQueue) acquire(ctx context.Context) (*slot, error) {
	priority := priorityOf(ctx)
	granted := make(chan *slot, 1)
	q.mu.Lock()
	q.waiting[priority] = append(q.waiting[priority], granted)
	q.handOut()
	q.mu.Unlock()
	select {
	case s := <-granted:
		return s, nil
	case <-ctx.Done():
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting[priority] = slices.DeleteFunc(q.waiting[priority], func(other chan *slot) bool { return other == granted })
	if len(granted) > 0 {
		q.free = append(q.free, <-granted)
		q.handOut()
	}
	return nil, context.Cause(ctx)
}

func (q *slotQueue) release(s *slot) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free = append(q.free, s)
	q.handOut()
}

// handOut gives a free slot to the request whose turn it is, if there are both.
func (q *slotQueue) handOut() {
	next := -1
	for priority, waiters := range q.waiting {
		if len(waiters) > 0 && (next < 0 || q.passedOver[priority] >= patience[priority]) {
			next = priority
		}
	}
	if next < 0 || len(q.free) == 0 {
		return
	}
	for priority := next + 1; priority < len(q.waiting); priority++ {
		if len(q.waiting[priority]) > 0 {
			q.passedOver[priority]++
		}
	}
	q.passedOver[next] = 0
	q.waiting[next][0] <- q.free[0]
	q.waiting[next] = slices.Delete(q.waiting[next], 0, 1)
	q.free = slices.Delete(q.free, 0, 1)
}
