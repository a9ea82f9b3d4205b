// Package judge takes events as they ship, runs the rules on them, and gives their signals to a book of cases.
// The adapter and hunt both use it, so they find the same cases in the same events.
package judge

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules/exception"
)

// Options describe the Judge of one instance.
type Options struct {
	// Instance is the name of its adapter, or "".
	Instance string
	// OwnRules, unless they are nil, stand in place of the built-in ones, and run as LimaCharlie would run them.
	OwnRules   []*detect.Rule
	Exceptions []exception.Exception
	Book       *cases.Book
}

// Judge may be used by one goroutine at a time, but for the methods of enrich.Site.
type Judge struct {
	Options
	Evaluator *detect.Evaluator
	parser    detect.Parser
	seen      sighting // the current event
	// findsSignals means that built-in single rules are in use. A shipped case would only repeat what they find.
	findsSignals bool
	// rowsWithoutIDs counts them, to tell them apart.
	rowsWithoutIDs int

	// footholds are those of the last Review.
	footholds atomic.Pointer[map[string]int64]
	// ofReading has only the exceptions, and is nil if none is about reading.
	ofReading   *detect.Evaluator
	ofReadingMu sync.Mutex
}

// readingRule is covered by every exception to much reading.
const readingRule = "servicenow-unusual-reading"

// New returns one that has judged nothing yet.
func New(options Options) (*Judge, error) {
	inUse := options.OwnRules
	if inUse == nil {
		inUse = rules.BuiltIn()
	}
	j := &Judge{Options: options, Evaluator: detect.NewEvaluator(inUse)}
	j.findsSignals = slices.ContainsFunc(inUse, func(r *detect.Rule) bool { return r.Enabled && rules.IsSingle(r.Name) })
	var err error
	if j.Evaluator.Exceptions, err = rules.Exceptions(options.Exceptions, options.Instance, inUse); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(j.Evaluator.Exceptions, func(x *detect.Exception) bool { return x.Concerns(readingRule) }) {
		j.ofReading = detect.NewEvaluator(nil)
		j.ofReading.Exceptions = j.Evaluator.Exceptions
	}
	return j, nil
}

// Found is a finding that has begun a signal.
type Found struct {
	detect.Finding
	// Signal is its id. It is empty for a finding that can belong to no case.
	Signal string
	// Series is the same for findings that their rule would report once in Period, and empty for any other.
	Series string
	Period time.Duration
}

// Judged is an event, with what a Judge has made of it.
type Judged struct {
	detect.Event
	// Found are its findings, before their rules' limits.
	Found []Found
	// Signals are the ids of those that it has begun or gone on with.
	Signals []string
	// IsAside means that it has not been judged, as its actor does not matter.
	IsAside bool
}

// Reads reports whether an event of some type can matter to it.
func (j *Judge) Reads(eventType string) bool { return j.Evaluator.HasRuleFor(eventType) }

// Judge takes an event, and the time on the instance's clock. It fails only for a record that is no JSON object.
func (j *Judge) Judge(event detect.Event, now time.Time) (found []Found, err error) {
	if event.Object().IsZero() {
		object, err := j.parser.Parse(event.Record)
		if err != nil {
			return nil, fmt.Errorf("the record of a %s event: %w", event.Type, err)
		}
		event = event.With(object)
	}
	seen := j.newSighting(event, now)
	if request, isKept := seen.request(); isKept {
		j.Book.AddRequest(request)
	}

	if event.Type == catalog.CaseEvent && j.findsSignals {
		return nil, nil
	}
	if j.OwnRules != nil {
		findings, err := j.Evaluator.Evaluate(event)
		for _, finding := range findings {
			found = append(found, j.takeFinding(seen, finding))
		}
		return found, err
	}
	err = j.Evaluator.EachMatch(seen.event, func(m detect.Match) {
		if h := seen.hitOf(m); j.isNew(seen, h) {
			found = append(found, j.begin(seen, h, m))
		}
	})
	return found, err
}

// Signals returns the ids of those that the last event has begun or gone on with. They are good until the next.
func (j *Judge) Signals() []string { return j.seen.signals }

func (j *Judge) newSighting(event detect.Event, now time.Time) *sighting {
	seen := &j.seen
	seen.reset(event, j.Instance, now)
	if seen.id == "" {
		j.rowsWithoutIDs++
		seen.id = strconv.Itoa(j.rowsWithoutIDs)
	}
	return seen
}

// hit is what a match means to a book. It follows from the event alone.
type hit struct {
	signal, series string
	count          int
	period         time.Duration
	rowHash        uint32
	at             int64
}

func (s *sighting) hitOf(m detect.Match) hit {
	limit := m.Limit()
	h := hit{series: s.seriesOf(limit), count: limit.Count, period: limit.Period, rowHash: s.rowHash(), at: s.time()}
	h.signal = s.signalID(m.Rule.Name, h.series, h.period)
	return h
}

// isNew counts a hit toward its rule's threshold, and adds it to its signal. It reports whether that has yet to begin.
func (j *Judge) isNew(seen *sighting, h hit) bool {
	if h.count > 1 {
		threshold := cases.Threshold{Key: h.series, Count: h.count, Period: when.Seconds(h.period)}
		if !j.Book.Reaches(threshold, h.rowHash, h.at, seen.now) {
			return false
		}
	}
	if j.Book.Extend(h.signal, h.rowHash, h.at, seen.now) {
		seen.signals = append(seen.signals, h.signal)
		return false
	}
	return true
}

func (j *Judge) begin(seen *sighting, h hit, m detect.Match) Found {
	found := Found{Finding: m.Finding(), Series: h.series, Period: h.period}
	j.add(seen, h.signal, &found)
	return found
}

// takeFinding takes one of the user's own rules, whose evaluator has done the counting.
func (j *Judge) takeFinding(seen *sighting, finding detect.Finding) Found {
	found := Found{Finding: finding}
	if seen.event.Type != catalog.CaseEvent {
		j.add(seen, seen.signalID(finding.Rule, "", 0), &found)
	}
	return found
}

func (j *Judge) add(seen *sighting, id string, found *Found) {
	signal := seen.signalOf(id, *found)
	isPlatformsWork := signal.Actor == catalog.System && !signal.IsStrong()
	if isPlatformsWork && found.Series == "" {
		return
	}
	if isPlatformsWork { // It joins no case, and is kept only so that its further rows cost little.
		signal.IsRoutine, signal.Place = true, cases.Place{}
	}
	found.Signal = id
	seen.signals = append(seen.signals, id)
	j.Book.Add(signal)
}

// Review brings the footholds up to date with the cases.
func (j *Judge) Review() { j.footholds.Store(new(j.Book.Footholds())) }

// IsInOpenCase implements enrich.Site.
func (j *Judge) IsInOpenCase(networkOrAccount string, at time.Time) bool {
	footholds := j.footholds.Load()
	return footholds != nil && len(*footholds) > 0 && at.Unix() < (*footholds)[cases.AccountKey(networkOrAccount)]
}

// ExceptsReading implements enrich.Site.
func (j *Judge) ExceptsReading() bool { return j.ofReading != nil }

// IsExpectedReading implements enrich.Site.
func (j *Judge) IsExpectedReading(request detect.Event) bool {
	j.ofReadingMu.Lock()
	defer j.ofReadingMu.Unlock()
	return j.ofReading.IsExcepted(readingRule, request)
}
