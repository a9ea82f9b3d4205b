package judge

import (
	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Screen does that part of a Judge's work on saved events which follows from each event alone. It keeps nothing of them,
// so it can run ahead of a Judge of the built-in rules, on another core. One goroutine may use it.
type Screen struct {
	evaluator *detect.Evaluator
	seen      sighting
}

// NewScreen returns one.
func NewScreen() *Screen { return &Screen{evaluator: detect.NewEvaluator(rules.BuiltIn())} }

// IsIdle reports whether a parsed row of a log means nothing at all to a Judge.
func (s *Screen) IsIdle(event detect.Event) bool {
	if catalog.TableOfType(event.Type).RowsAre == catalog.Requests {
		if _, mayPlace := tableIfMayPlace(activity.Parsed{Object: event.Object()}); mayPlace {
			return false
		}
	}
	return !s.evaluator.MatchesAny(event)
}

// Brief is what a Screen has found in an event. The zero value leaves all to the Judge.
type Brief struct {
	isReady bool
	request *cases.Request
	hits    []hit
}

// Nothing is the Brief of an event that is not to be judged.
var Nothing = Brief{isReady: true}

// Brief takes a parsed event.
func (s *Screen) Brief(event detect.Event) Brief {
	seen := &s.seen
	seen.reset(event, event.Adapter, event.Time)
	if seen.id == "" || event.Type == catalog.CaseEvent { // Only the Judge can number such rows, and it passes over cases.
		return Brief{}
	}
	var brief Brief
	if request, isKept := seen.request(); isKept {
		brief.request = new(request)
	}
	err := s.evaluator.EachMatch(seen.event, func(m detect.Match) { brief.hits = append(brief.hits, seen.hitOf(m)) })
	brief.isReady = err == nil
	return brief
}

// JudgeBriefed is Judge for a saved event, at its own time.
func (j *Judge) JudgeBriefed(event detect.Event, brief Brief) (found []Found, err error) {
	mayBeExcepted := len(brief.hits) > 0 && len(j.Evaluator.Exceptions) > 0
	if !brief.isReady || mayBeExcepted {
		return j.Judge(event, event.Time)
	}
	seen := &j.seen
	seen.reset(event, j.Instance, event.Time)
	if brief.request != nil {
		j.Book.AddRequest(*brief.request)
	}
	for place, h := range brief.hits {
		if !j.isNew(seen, h) {
			continue
		}
		// Few hits begin a signal, and only those need their match.
		passed := 0
		err = j.Evaluator.EachMatch(seen.event, func(m detect.Match) {
			if passed == place {
				found = append(found, j.begin(seen, h, m))
			}
			passed++
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
