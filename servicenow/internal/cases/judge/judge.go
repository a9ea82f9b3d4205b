// Package judge takes events as they ship, runs the rules on them, and gives their signals to a book of cases.
// The adapter and hunt both use it, so they find the same cases in the same events.
package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/when"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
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
	seen.noteRequest(j.Book)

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
		if one, isNew := j.takeMatch(seen, m); isNew {
			found = append(found, one)
		}
	})
	return found, err
}

// Screen finds the many events in which no built-in rule finds anything. It keeps nothing of them, so it can run
// ahead of a Judge, on another core.
type Screen struct{ evaluator *detect.Evaluator }

// NewScreen returns one that one goroutine may use.
func NewScreen() Screen { return Screen{evaluator: detect.NewEvaluator(rules.BuiltIn())} }

// IsPlain reports whether a Judge of the built-in rules needs only to Note a parsed event.
func (s Screen) IsPlain(event detect.Event) bool {
	return event.Type != catalog.VerdictEvent && !s.evaluator.MatchesAny(event)
}

// IsIdle reports whether a parsed row of a log means nothing at all to a Judge of the built-in rules.
func (s Screen) IsIdle(event detect.Event) bool {
	if catalog.TableOfType(event.Type).RowsAre == catalog.Requests {
		if _, mayPlace := tableIfMayPlace(activity.Parsed{Object: event.Object()}); mayPlace {
			return false
		}
	}
	return s.IsPlain(event)
}

// Note is Judge for an event that a Screen has found plain.
func (j *Judge) Note(event detect.Event, now time.Time) {
	j.newSighting(event, now).noteRequest(j.Book)
}

// Signals returns the ids of those that the last event has begun or gone on with. They are good until the next.
func (j *Judge) Signals() []string { return j.seen.signals }

func (j *Judge) newSighting(event detect.Event, now time.Time) *sighting {
	row := activity.Parsed{Object: event.Object()}
	if event.Type == catalog.VerdictEvent { // It has the whole record, with what was not known when that shipped.
		event.Type = row.Note(activity.VerdictKey, "feed")
	}
	seen := &j.seen
	*seen = sighting{event: event, row: row, instance: j.Instance, now: now.Unix(), id: row.Column(catalog.ID)}
	switch {
	case seen.isOwnEvent():
		seen.id = strings.Join([]string{row.Column("feed"), row.Column("reason"), row.Column("from"), row.Column("release")}, " ")
	case seen.id == "":
		j.rowsWithoutIDs++
		seen.id = strconv.Itoa(j.rowsWithoutIDs)
	}
	return seen
}

// takeMatch counts a match toward its rule's threshold, and makes a signal of it or adds it to one.
func (j *Judge) takeMatch(seen *sighting, m detect.Match) (_ Found, isNew bool) {
	limit := m.Limit()
	series := seen.seriesOf(limit)
	if limit.Count > 1 {
		threshold := cases.Threshold{Key: series, Count: limit.Count, Period: when.Seconds(limit.Period)}
		if !j.Book.Reaches(threshold, seen.rowHash(), seen.time(), seen.now) {
			return Found{}, false
		}
	}
	id := seen.signalID(m.Rule.Name, series, limit.Period)
	if j.Book.Extend(id, seen.rowHash(), seen.time(), seen.now) {
		seen.signals = append(seen.signals, id)
		return Found{}, false
	}

	found := Found{Finding: m.Finding(), Series: series, Period: limit.Period}
	j.add(seen, id, &found)
	return found, true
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
