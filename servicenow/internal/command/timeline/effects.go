package timeline

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// effects is the stage that folds into a grant the rows that follow from it: the roles that its holder inherits,
// and the deletion of a row that no event describes.
type effects struct {
	delay
	groups map[actKey]*causeAndEffects
}

type causeAndEffects struct {
	cause *Step
	// waiting are the effects that have come before it.
	waiting []*Step
}

func newEffects(next stage) *effects {
	e := &effects{groups: map[actKey]*causeAndEffects{}}
	e.delay = delay{length: echoWithin, leave: e.close, next: next}
	return e
}

// effectKeys returns the key of the cause from which a step may follow, or the keys under which it is a cause.
func (s *Step) effectKeys() (keys []actKey, isCause bool) {
	isBareDeletion := s.Verb == activity.Delete && s.Table == catalog.Grants
	if s.isRepeat || (s.Kind != Grant && !isBareDeletion) {
		return nil, false
	}
	byHolder := actKey{instance: s.Instance, verb: s.Verb, holder: strings.ToLower(s.Holder())}
	byActor := actKey{instance: s.Instance, verb: activity.Revoke, what: strings.ToLower(s.Actor)}
	switch {
	case isBareDeletion:
		return []actKey{byActor}, false
	case s.IsInherited && !s.IsPlanted:
		return []actKey{byHolder}, false
	case s.Verb == activity.Revoke && catalog.TableNamed(s.Table).Log != nil:
		return []actKey{byHolder, byActor}, true
	}
	return []actKey{byHolder}, true
}

func (e *effects) add(s *Step) error {
	keys, isCause := s.effectKeys()
	for _, key := range keys {
		if e.groups[key] == nil {
			e.groups[key] = &causeAndEffects{}
		}
		group := e.groups[key]
		if isCause {
			group.cause = s
		} else {
			group.waiting = append(group.waiting, s)
		}
		if group.cause != nil && s.Time.Sub(group.cause.Time) <= echoWithin {
			for _, effect := range group.waiting {
				group.cause.absorbEffect(effect)
			}
			group.waiting = nil
		}
	}
	return e.delay.add(s)
}

func (e *effects) close(s *Step) {
	keys, _ := s.effectKeys()
	for _, key := range keys {
		group := e.groups[key]
		if group == nil {
			continue
		}
		if group.cause == s {
			group.cause = nil
		}
		if len(group.waiting) > 0 && group.waiting[0] == s {
			group.waiting = group.waiting[1:]
		}
		if group.cause == nil && len(group.waiting) == 0 {
			delete(e.groups, key)
		}
	}
}

func (s *Step) absorbEffect(effect *Step) {
	const maxBrought = 1000
	effect.isAbsorbed = true
	if effect.Kind == Grant && len(s.Brought) < maxBrought && !slices.Contains(s.Brought, effect.Role) {
		s.Brought = append(s.Brought, strings.Clone(effect.Role))
	}
	if len(s.Records) < maxRecords && effect.Record() != "" {
		s.Records = append(s.Records, effect.Record())
	}
	s.takeFindingsOf(effect)
}
