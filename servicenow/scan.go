package servicenow

import (
	"context"
	"math"
	"slices"
	"sync"
)

// pace decides how many seconds to cut from a range so that they hold about a
// page. Real tables come in bursts and long silences, so it learns from the
// count of each slice.
type pace struct {
	width   int64
	steady  bool // the last slice was well filled, so several like it may be read at once
	running int
	left    int // the rows thought to be in what is still uncut
}

// aim leaves room in a page, because a slice that overflows costs another request.
func aim(limit int) int { return max(1, limit-limit/10) }

func (p *pace) cut(from, to int64, limit int, reach int64) int64 {
	width := p.width
	if p.left <= limit {
		width = to - from
	}
	p.left -= aim(limit)
	p.running++
	return min(to, from+min(width, reach))
}

func (p *pace) learn(seconds int64, rows, limit int) {
	const growth = 8
	p.running--
	p.left += aim(limit) - rows
	p.steady = rows*growth >= aim(limit)
	p.width = growth * seconds
	if p.steady {
		// Narrow slices round up, if that still fits, rather than go half empty.
		p.width = max(1, seconds*int64(aim(limit))/int64(rows))
		if (p.width+1)*int64(rows) <= seconds*int64(limit) {
			p.width++
		}
	}
}

// task is a slice that is waiting, being read, or read and waiting for its turn.
type task struct {
	slice
	pace    *pace // nil if it is to be read as it is
	top     bool  // a part of what the scan was given, not of what a page left over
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

// span is a number of rows in a half-open range of seconds.
type span struct {
	from, to int64
	rows     int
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
	s.insert(0, todo, &pace{width: day, left: math.MaxInt / 2}, true)

	for len(s.queue) > 0 {
		if s.maxPages > 0 && s.pages >= s.maxPages {
			return false, nil
		}
		for t := s.next(); t != nil; t = s.next() {
			workers.Go(func() {
				t.piece, t.err = s.reader.read(ctx, t.slice, s.sel)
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
		if t.done && t.err != nil || s.maxPages > 0 && s.pages+i >= s.maxPages {
			return nil // Nothing from here on would be used.
		}
		if t.started || t.pace != nil && t.pace.running > 0 && !t.pace.steady {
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
			if cut := t.pace.cut(t.from, t.to, limit, reach); cut < t.to {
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
	p := t.piece
	if t.pace != nil {
		t.pace.learn(t.to-t.from, max(p.total, p.received), p.limit)
	}
	if len(p.rows) == 0 {
		s.unhold(t)
	}
	if len(p.rest) == 0 {
		return
	}
	// The page's own density is the best guess for the rows that follow it.
	after := &pace{width: day, left: max(0, p.total-t.offset-len(p.rows))}
	if n := len(p.rows); n > 0 && after.left > 0 {
		after.steady = true
		after.width = max(1, (p.rows[n-1].At-p.rows[0].At+1)*int64(aim(p.limit))/int64(n+p.hidden))
	}
	s.insert(slices.Index(s.queue, t)+1, p.rest, after, false)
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
