package detect

import (
	"errors"
	"slices"
	"time"
)

// sequence is a rule's "with events": what must follow an event that matches.
// The opening event counts too, if it is such an event.
type sequence struct {
	matches      matcher
	count        int
	within       time.Duration // 0 for no limit
	reportLatest bool
}

func compileSequence(inner condition, reportLatest bool) (*sequence, error) {
	if inner.Op == "and" && !inner.IsStateless {
		return nil, errors.New(`an "and" under "with events" can span events, which only LimaCharlie can run: ` +
			`add "is stateless: true" if it is about one event`)
	}
	s := &sequence{
		count:        max(1, inner.Count),
		within:       time.Duration(inner.Within) * time.Second,
		reportLatest: reportLatest || inner.ReportLatest,
	}
	inner.Count = 0 // It counts events here, even beside "contains".
	var err error
	s.matches, err = inner.compile()
	return s, err
}

// These bound the events that one rule holds while it waits for more.
const (
	maxOpenings  = 1000
	openingBytes = 16 << 20
)

// progress is how far one rule's sequence has come.
type progress struct {
	openings  []opening // oldest first
	followers int       // how many events have matched "with events"
	forgotten int       // how many openings were dropped for want of room

	bytes    int // that the openings take
	maxBytes int
}

// opening is an event that has matched the rule, and waits for its followers.
type opening struct {
	occurrence
	followersBefore int
	bytes           int
}

// open keeps a copy of an event, and drops the oldest ones if there is no room for it.
func (p *progress) open(next occurrence) {
	bytes := 2*len(next.event.Record) + next.root.size()
	for p.isTooFullFor(bytes) {
		p.dropOldest()
		p.forgotten++
	}
	kept := next
	kept.root = next.root.clone()
	kept.event.Record = slices.Clone(next.event.Record)
	kept.event.parsed = nil
	p.openings = append(p.openings, opening{occurrence: kept, followersBefore: p.followers, bytes: bytes})
	p.bytes += bytes
}

// isTooFullFor reports whether an opening must go before one of the given size is added.
func (p *progress) isTooFullFor(bytes int) bool {
	if len(p.openings) == 0 {
		return false
	}
	return len(p.openings) == maxOpenings || p.bytes+bytes > p.maxBytes
}

// dropExpired drops the oldest openings, as long as they are further than within from now.
func (p *progress) dropExpired(now time.Time, within time.Duration) {
	for len(p.openings) > 0 && now.Sub(p.openings[0].event.Time).Abs() > within {
		p.dropOldest()
	}
}

func (p *progress) dropOldest() {
	p.bytes -= p.openings[0].bytes
	p.openings[0] = opening{}
	p.openings = p.openings[1:]
}

// advance takes the rule's next event. If that completes the sequence, it returns the event to report.
func (p *progress) advance(rule *Rule, next occurrence) (reported occurrence, complete bool) {
	s := rule.sequence
	opens := rule.matches(next.subject)
	follows := s.matches(next.subject)
	if !opens && !follows {
		return occurrence{}, false
	}
	if s.within > 0 {
		p.dropExpired(next.event.Time, s.within)
	}
	if opens {
		p.open(next)
	}
	if !follows {
		return occurrence{}, false
	}
	p.followers++
	if len(p.openings) == 0 || p.followers-p.openings[0].followersBefore < s.count {
		return occurrence{}, false
	}
	reported = p.openings[0].occurrence
	if s.reportLatest {
		reported = next
	}
	p.openings = nil
	p.bytes = 0
	return reported, true
}
