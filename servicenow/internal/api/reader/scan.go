package reader

import (
	"context"
	"slices"
	"sync"

	"github.com/uspadapters/usp-adapters/internal/state"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
)

// Selection is what to read from slices.
type Selection struct {
	Keys      bool   // only what tells the rows' versions, in place of whole records
	Wide      bool   // pages of keys ten times the usual size, for a pass that should cost few requests
	Sorted    bool   // in the Spec's own order, in which a row can be missed or repeated
	Condition string // besides the Spec's filter
	MaxPages  int    // 0 or less for no cap
}

// Result is what a Read has found out besides its rows. It holds even after an error.
type Result struct {
	Complete bool // it got to the end, rather than to MaxPages
	// Hidden are the rows that were counted and not shown.
	// Their places are estimates, and their sum is exact if Complete.
	Hidden []Span
}

// Read reads slices a few pages ahead, and calls each for every piece of them, in
// order. each must release the piece's page.
func (r *Reader) Read(ctx context.Context, sel Selection, todo []Slice, each func(Piece) error) (Result, error) {
	s := &scan{reader: r, sel: sel, width: r.width}
	if r.sizer.isStrained() {
		s.width = 1
	}
	_, reach := r.limits(sel)
	todo = slices.Clone(todo)
	for i, part := range todo {
		if part.Width() > reach { // One that starts part-way cannot be cut, so it starts again.
			todo[i] = Slice{Range: part.Range}
		}
	}
	complete, err := s.run(ctx, todo, each)
	return Result{Complete: complete, Hidden: s.hidden}, err
}

// List is Read for the keys in one range. It releases the pages itself.
func (r *Reader) List(ctx context.Context, times when.Range, each func(Piece) error) (Result, error) {
	return r.Read(ctx, Selection{Keys: true}, Whole(times), func(p Piece) error {
		defer p.Release()
		return each(p)
	})
}

// Listing is the versions of a range, in order of time, and how many more rows it hides.
type Listing struct {
	All    []state.Version
	Hidden int
}

// Versions is List for a range that is small enough to hold.
func (r *Reader) Versions(ctx context.Context, times when.Range) (l Listing, err error) {
	read, err := r.List(ctx, times, func(p Piece) error {
		for _, row := range p.Rows {
			l.All = append(l.All, row.Version)
		}
		return nil
	})
	l.Hidden = RowsIn(read.Hidden)
	return l, err
}

// task is a slice that is waiting, being read, or read and waiting for its turn.
type task struct {
	Slice
	pace         *pace // nil if it is to be read as it is
	top          bool  // a part of what the scan was given, not of what a page left over
	firstRowOnly bool
	started      bool
	ahead        bool // it holds one of the source's read-ahead tokens
	done         bool
	piece        Piece
	err          error
}

// livePages is how many pages a Read may take before it counts as a backlog.
const livePages = 2

// scan is one Read.
type scan struct {
	reader *Reader
	sel    Selection
	width  int // requests at a time

	queue    []*task
	results  chan *task
	running  int
	pages    int
	lastFrom int64 // of the last task that was taken

	hidden   []Span
	shortage int // the rows that the instance counted, less those that came
}

func (s *scan) run(ctx context.Context, todo []Slice, each func(Piece) error) (complete bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer func() {
		cancel()
		workers.Wait()
		for _, t := range s.queue {
			s.returnToken(t)
		}
		s.keepPace()
	}()
	s.results = make(chan *task, s.width)
	s.insert(0, todo, s.reader.paceFor(todo), true)

	for len(s.queue) > 0 {
		if s.isCapped(0) {
			return false, nil
		}
		for t := s.next(); t != nil; t = s.next() {
			urgency := ctx
			if s.pages >= livePages {
				urgency = tableapi.WithPriority(ctx, tableapi.Backlog)
			}
			workers.Go(func() { s.perform(urgency, t) })
		}
		front := s.queue[0]
		if !front.done || len(s.results) > 0 {
			s.finish(<-s.results)
			continue
		}
		s.queue[0] = nil
		s.queue = s.queue[1:]
		s.pages++
		s.lastFrom = front.From
		s.returnToken(front)
		if front.err != nil {
			return false, front.err
		}
		s.account(front)
		if report := s.reader.OnUnprovenEnd; front.piece.unproven && report != nil {
			report(ctx, s.reader.spec, front.Range)
		}
		if err := each(front.piece); err != nil {
			return false, err
		}
	}
	s.correctHidden()
	return true, nil
}

// keepPace leaves the pace of a scan that has stopped early for the one that goes on from there.
func (s *scan) keepPace() {
	i := slices.IndexFunc(s.queue, func(t *task) bool { return t.pace != nil })
	if i >= 0 && s.queue[i].pace.steady {
		rest := when.Range{From: s.lastFrom, To: s.queue[i].From + 1}
		s.reader.stopped.Store(&stoppedPace{rest, s.queue[i].pace.width})
	}
}

// isCapped reports whether the task at a place in the queue lies beyond MaxPages.
func (s *scan) isCapped(place int) bool { return s.sel.MaxPages > 0 && s.pages+place >= s.sel.MaxPages }

func (s *scan) perform(ctx context.Context, t *task) {
	switch {
	case t.likelyEmpty:
		t.piece, t.err = s.reader.findEnd(ctx, t.Slice, s.sel)
	case t.firstRowOnly:
		t.piece, t.err = s.reader.findFirstRow(ctx, t.Slice, s.sel)
	default:
		t.piece, t.err = s.reader.readPiece(ctx, t.Slice, s.sel)
	}
	if t.err == nil && t.offset > 0 && s.reader.believedTotal(t.piece.Page) == Unknown {
		t.piece.Doubtful = when.Range{From: t.From, To: min(t.piece.To+1, t.To)}
	}
	s.results <- t
}

func (s *scan) insert(at int, todo []Slice, p *pace, top bool) {
	for i, part := range todo {
		t := &task{Slice: part, top: top}
		if part.canBeCut() {
			t.pace = p
		}
		s.queue = slices.Insert(s.queue, at+i, t)
	}
}

// next returns the earliest task that may start now, or nil.
func (s *scan) next() *task {
	if s.running == s.width {
		return nil
	}
	tokens := s.reader.ahead
	for i, t := range s.queue {
		// What lies far ahead waits long for its turn. It must leave tokens for the
		// pages that are wanted first, or a burst at the front is read singly.
		if i >= s.width && len(tokens) >= cap(tokens)-s.width {
			return nil
		}
		if (t.done && t.err != nil) || s.isCapped(i) {
			return nil // Nothing from here on would be used.
		}
		if t.started || (t.pace != nil && t.pace.exploring) {
			continue
		}
		if i > 0 && s.reader.sizer.isWide() {
			return nil
		}
		if i > 0 {
			select {
			case tokens <- struct{}{}:
				t.ahead = true
			default:
				return nil
			}
		}
		if t.pace != nil {
			s.cut(i, t)
		}
		t.started = true
		s.running++
		return t
	}
	return nil
}

// cut shortens the task at a place in the queue to about a page, and queues the rest behind it.
func (s *scan) cut(place int, t *task) {
	limit, reach := s.reader.limits(s.sel)
	end, firstRowOnly := t.pace.cut(t.Range, limit, reach)
	t.firstRowOnly = firstRowOnly
	if end < t.To {
		s.insert(place+1, Whole(when.Range{From: end, To: t.To}), t.pace, t.top)
		t.To = end
	}
}

// finish queues what a task has left of its slice.
func (s *scan) finish(t *task) {
	t.done = true
	s.running--
	if t.err != nil {
		return
	}
	p, behind := t.piece, slices.Index(s.queue, t)+1
	if len(p.Rows) == 0 {
		s.returnToken(t)
	}
	if t.firstRowOnly {
		s.insert(behind, p.Rest, t.pace.foundFirstRow(t.Range), t.top)
		return
	}
	if t.pace != nil {
		t.pace.learn(t.Range, max(p.Total, p.Received), p.limit)
	}
	s.insert(behind, p.Rest, paceAfter(p, t.offset), false)
}

func (s *scan) returnToken(t *task) {
	if t.ahead {
		t.ahead = false
		<-s.reader.ahead
	}
}

func (s *scan) account(t *task) {
	p := t.piece
	s.shortage -= len(p.Rows) + len(p.Moved)
	if t.top {
		s.shortage += p.Total - t.offset
	}
	if p.hidden > 0 {
		s.hidden = append(s.hidden, Span{when.Range{From: p.From, To: max(p.To, p.From+1)}, p.hidden})
	}
}

// correctHidden makes the estimates add up to what the instance counted. They
// run high, because the hidden rows at the end of a page also start the next.
func (s *scan) correctHidden() {
	excess := RowsIn(s.hidden) - s.shortage
	for i := range s.hidden {
		taken := min(excess, s.hidden[i].Rows)
		s.hidden[i].Rows -= taken
		excess -= taken
	}
}
