package timeline

import (
	"cmp"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	nearby = cases.NearbyWithin * time.Second
	// answerTakes is the longest that a request is taken to last.
	answerTakes = 10 * time.Second
	// clocksDiffer is the seconds by which two requests may differ, and still fit a step alike.
	clocksDiffer = 2
	// maxNeighbours is how many requests before a step are considered, and how many after.
	maxNeighbours = 16
	// maxRequestsKept cuts their time short in a burst.
	maxRequestsKept = 25_000
)

// placing is the stage that gives a step the place of the request that made it, just as a case's signals get theirs.
// That request is then no step of its own.
type placing struct {
	delay
	// requests are in order of time. Each is listed under its table, and under none.
	requests map[requestsOf][]*request
	all      []*request
}

type requestsOf struct {
	account
	table string
}

type request struct {
	*Step
	// by is the name under which it was logged. A later stage may credit the step to another.
	by account
}

func (r *request) keys() []requestsOf {
	keys := []requestsOf{{account: r.by}, {account: r.by, table: r.touched}}
	if r.touched == "" {
		return keys[:1]
	}
	return keys
}

func newPlacing(next stage) *placing {
	p := &placing{requests: map[requestsOf][]*request{}}
	p.delay = delay{length: nearby, leave: p.place, next: &delay{length: answerTakes, next: next}}
	return p
}

func (p *placing) add(s *Step) error {
	if s.isRequest && s.Address != "" && !s.isRepeat {
		r := &request{Step: s, by: accountOf(s.Instance, s.Actor)}
		p.all = append(p.all, r)
		for _, key := range r.keys() {
			p.requests[key] = append(p.requests[key], r)
		}
	}
	err := p.delay.add(s)
	for len(p.all) > maxRequestsKept || (len(p.all) > 0 && s.Time.Sub(p.all[0].Time) > 2*nearby) {
		p.forgetOldest()
	}
	return err
}

func (p *placing) forgetOldest() {
	for _, key := range p.all[0].keys() {
		list := p.requests[key]
		list[0] = nil
		if len(list) == 1 {
			delete(p.requests, key)
		} else {
			p.requests[key] = list[1:]
		}
	}
	p.all[0] = nil
	p.all = p.all[1:]
}

// offer is a request that may have made a step.
type offer struct {
	*request
	fit cases.Fit
	// strangeness is 0 if it is for the step's very record, and 1 otherwise.
	strangeness int
}

func betterFirst(a, b offer) int {
	return cmp.Or(cmp.Compare(a.strangeness, b.strangeness), cases.CompareFits(a.fit, a.place(), b.fit, b.place()))
}

func (p *placing) place(s *Step) {
	needsPlace := s.Address == "" && !s.isRequest && !s.isUndated && s.Kind != "" && !s.Verb.IsFailure()
	if !needsPlace || s.Actor == "" || s.Actor == catalog.System {
		return
	}
	offers := p.offersFor(s)
	if len(offers) == 0 {
		return
	}
	slices.SortStableFunc(offers, betterFirst)
	best := offers[0]
	if s.Actor == catalog.Guest && !best.fit.IsOfSameTable { // Guests have nothing in common but their name.
		return
	}

	s.Address, s.standing, s.Session, s.Client = best.Address, best.standing, best.Session, best.Client
	s.rival = rivalOf(best, offers)
	s.IsAddressLikely = !best.fit.IsOfSameTable || s.rival.Address != ""
	if !s.IsAddressLikely {
		s.absorbRequest(offers)
	}
}

func (p *placing) offersFor(s *Step) (offers []offer) {
	for _, name := range slices.Compact([]string{s.signedBy(), s.Actor}) {
		ofAccount := request{Step: s, by: accountOf(s.Instance, name)}
		for _, key := range ofAccount.keys() {
			for _, r := range neighbours(p.requests[key], s.Time) {
				if o, isNearby := offerOf(r, s); isNearby {
					offers = append(offers, o)
				}
			}
		}
	}
	return offers
}

func neighbours(requests []*request, at time.Time) []*request {
	i, _ := slices.BinarySearchFunc(requests, at, func(r *request, at time.Time) int { return r.Time.Compare(at) })
	return requests[max(0, i-maxNeighbours):min(len(requests), i+maxNeighbours)]
}

func offerOf(r *request, s *Step) (_ offer, isNearby bool) {
	o := offer{request: r, strangeness: 1}
	asked := cases.Request{Table: r.touched, First: r.Time.Unix(), Last: r.Time.Unix()}
	if isForAnotherRecord := r.Record() != "" && s.Record() != "" && r.Record() != s.Record(); isForAnotherRecord {
		asked.Table = ""
	}
	o.fit, isNearby = asked.FitTo(s.touched, s.Time.Unix())
	if o.fit.IsOfSameTable && r.Record() != "" && o.isDuring() {
		o.strangeness = 0
	}
	return o, isNearby
}

// isDuring reports whether the step may have been taken while the request was being answered.
func (o offer) isDuring() bool { return time.Duration(o.fit.Seconds)*time.Second <= answerTakes }

// rivalOf returns the place of a request from elsewhere that fits about as well as the best, if there is one.
func rivalOf(best offer, offers []offer) cases.Place {
	for _, o := range offers {
		isAsGood := o.fit.IsOfSameTable && o.strangeness == best.strangeness && o.fit.Seconds <= best.fit.Seconds+clocksDiffer
		if o.Address != best.Address && (isAsGood || !best.fit.IsOfSameTable) {
			return o.place()
		}
	}
	return cases.Place{}
}

// absorbRequest takes the offers with the best first. Of those that fit alike, it takes one that no other step has.
// After a save the same form is shown again, and that goes too.
func (s *Step) absorbRequest(offers []offer) {
	best, hasOne := offers[0], false
	for _, o := range offers {
		isAlike := o.fit == best.fit && o.strangeness == best.strangeness
		isFormAgain := o.strangeness == 0 && o.Verb == activity.ReadRecord && o.fit.Seconds <= 1
		if o.isAbsorbed || o.Address != best.Address || !o.isDuring() || !s.mayBeMadeBy(o.Step) || s.isRepeat {
			continue
		}
		if (isAlike && !hasOne) || isFormAgain {
			hasOne, o.isAbsorbed = true, true
			s.takeFindingsOf(o.Step)
			if s.IsReading() {
				s.Bytes = max(s.Bytes, o.Bytes)
			}
		}
	}
}

// mayBeMadeBy takes a request for the step's table.
func (s *Step) mayBeMadeBy(r *Step) bool {
	if s.IsReading() {
		return r.Verb == s.Verb
	}
	return r.Verb != activity.List && r.Verb != activity.Export && r.Verb != activity.ReadAttachment && !r.isQuery
}
