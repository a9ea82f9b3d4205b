package servicenow

import (
	"context"
	"slices"
	"sync"
)

// task is a slice that is waiting, being read, or read and waiting for its turn.
type task struct {
	slice
	pace    *pace // nil if it is to be read as it is
	top     bool  // a part of what the scan was given, not of what a page left over
	scout   bool  // only find its first row
	started bool
	ahead   bool // it holds one of the adapter's read-ahead tokens
	done    bool
	piece   piece
	err     error
}

// scan reads slices a few pages ahead, and hands the pages over in order.
type scan struct {
	reader   *reader
	sel      selection
	maxPages int           // 0 or less for no cap
	width    int           // requests at a time
	ahead    chan struct{} // bounds the pages that all feeds together have read ahead

	queue   []*task
	results chan *task
	running int
	pages   int

	hidden   []span
	shortage int // the rows that the instance counted, less those that came
}

// run calls each, which must release the page, for every piece of the slices.
// It reports whether it got to their end, rather than to maxPages.
func (s *scan) run(ctx context.Context, todo []slice, each func(piece) error) (complete bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer func() {
		cancel()
		workers.Wait()
		for _, t := range s.queue {
			s.unhold(t)
		}
	}()
	s.results = make(chan *task, s.width)
	s.insert(0, todo, firstPace(), true)

	for len(s.queue) > 0 {
		if s.maxPages > 0 && s.pages >= s.maxPages {
			return false, nil
		}
		for t := s.next(); t != nil; t = s.next() {
			workers.Go(func() {
				if t.scout {
					t.piece, t.err = s.reader.scout(ctx, t.slice, s.sel)
				} else {
					t.piece, t.err = s.reader.read(ctx, t.slice, s.sel)
				}
				s.results <- t
			})
		}
		front := s.queue[0]
		if !front.done || len(s.results) > 0 {
			s.finish(<-s.results)
			continue
		}
		s.queue[0], s.queue, s.pages = nil, s.queue[1:], s.pages+1
		s.unhold(front)
		if front.err != nil {
			return false, front.err
		}
		s.account(front)
		if err := each(front.piece); err != nil {
			return false, err
		}
	}
	s.correctHidden()
	return true, nil
}

func (s *scan) insert(at int, todo []slice, p *pace, top bool) {
	for i, part := range todo {
		t := &task{slice: part, top: top}
		if !part.partial() {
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
	for i, t := range s.queue {
		// What lies far ahead waits long for its turn. It must leave tokens for the
		// pages that are wanted first, or a burst at the front is read singly.
		if i >= s.width && len(s.ahead) >= cap(s.ahead)-s.width {
			return nil
		}
		if t.done && t.err != nil || s.maxPages > 0 && s.pages+i >= s.maxPages {
			return nil // Nothing from here on would be used.
		}
		if t.started || t.pace != nil && t.pace.exploring {
			continue
		}
		if i > 0 {
			select {
			case s.ahead <- struct{}{}:
				t.ahead = true
			default:
				return nil
			}
		}
		if t.pace != nil {
			limit, reach := s.reader.sizer.limits(s.sel.view == s.reader.records)
			var cut int64
			if cut, t.scout = t.pace.cut(t.from, t.to, limit, reach); cut < t.to {
				s.insert(i+1, []slice{{from: cut, to: t.to}}, t.pace, t.top)
				t.to = cut
			}
		}
		t.started = true
		s.running++
		return t
	}
	return nil
}

func (s *scan) finish(t *task) {
	t.done = true
	s.running--
	if t.err != nil {
		return
	}
	p, next := t.piece, slices.Index(s.queue, t)+1
	if len(p.rows) == 0 {
		s.unhold(t)
	}
	if t.scout {
		s.insert(next, p.rest, t.pace.scouted(t.slice), t.top)
		return
	}
	if t.pace != nil {
		t.pace.learn(t.slice, max(p.total, p.received), p.limit)
	}
	s.insert(next, p.rest, paceAfter(p, t.offset), false)
}

func (s *scan) unhold(t *task) {
	if t.ahead {
		t.ahead = false
		<-s.ahead
	}
}

func (s *scan) account(t *task) {
	p := t.piece
	if s.shortage -= len(p.rows); t.top {
		s.shortage += p.total - t.offset
	}
	if p.hidden > 0 {
		s.hidden = append(s.hidden, span{p.from, max(p.to, p.from+1), p.hidden})
	}
}

// correctHidden makes the estimates add up to what the instance counted. They
// run high, because the hidden rows at the end of a page also start the next.
func (s *scan) correctHidden() {
	excess := -s.shortage
	for _, h := range s.hidden {
		excess += h.rows
	}
	for i := range s.hidden {
		taken := min(excess, s.hidden[i].rows)
		s.hidden[i].rows, excess = s.hidden[i].rows-taken, excess-taken
	}
}
