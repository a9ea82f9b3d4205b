package timeline

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
)

// echoWithin is how far apart the traces lie that one act leaves in several tables.
const echoWithin = 5 * time.Second

// echoes is the stage that makes one step of an act that several feeds have seen.
type echoes struct {
	delay
	latest map[actKey]*act
	held   map[*Step]*act
}

// actKey is something that all traces of one act have in common.
type actKey struct {
	instance     string
	verb         activity.Verb
	what, holder string
}

// act is a step that is still open to echoes.
type act struct {
	*Step
	keys []actKey
	// traces are those that it is made of. A second one of a kind is another act.
	traces []trace
}

// trace is a kind of event, and for an audit the column.
type trace struct{ source, column string }

func newEchoes(next stage) *echoes {
	e := &echoes{latest: map[actKey]*act{}, held: map[*Step]*act{}}
	e.delay = delay{length: echoWithin, leave: e.close, next: next}
	return e
}

func (e *echoes) add(s *Step) error {
	keys := s.actKeys()
	if len(keys) == 0 {
		return e.delay.add(s)
	}
	own := s.trace()
	for _, key := range keys {
		if first := e.latest[key]; first != nil && !slices.Contains(first.traces, own) && first.mayBeSameAct(s) {
			first.merge(s)
			e.file(first, keys, own)
			return nil
		}
	}
	fresh := &act{Step: s}
	e.held[s] = fresh
	e.file(fresh, keys, own)
	return e.delay.add(s)
}

func (e *echoes) file(a *act, keys []actKey, own trace) {
	a.keys, a.traces = append(a.keys, keys...), append(a.traces, own)
	for _, key := range keys {
		e.latest[key] = a
	}
}

func (e *echoes) close(s *Step) {
	a := e.held[s]
	if a == nil {
		return
	}
	delete(e.held, s)
	for _, key := range a.keys {
		if e.latest[key] == a {
			delete(e.latest, key)
		}
	}
}

func (s *Step) actKeys() (keys []actKey) {
	if s.IsChange() && s.Record() != "" {
		keys = append(keys, actKey{instance: s.Instance, what: s.Record()})
	}
	switch {
	case s.Kind == Grant && s.Target != "":
		keys = append(keys, actKey{instance: s.Instance, verb: s.Verb, what: s.Given(), holder: strings.ToLower(s.Holder())})
	case s.Verb == activity.LogIn || s.Verb == activity.SignOn:
		keys = append(keys, actKey{instance: s.Instance, verb: activity.LogIn, holder: strings.ToLower(s.Actor)})
	}
	return keys
}

func (s *Step) trace() trace {
	switch {
	case s.Kind == Login:
		return trace{source: string(s.Verb)}
	case s.Verb == activity.ChangeColumn && len(s.Columns) > 0 && !s.isRepeat:
		return trace{source: s.source, column: s.Columns[0].Name}
	}
	return trace{source: s.source}
}

func (s *Step) mayBeSameAct(later *Step) bool {
	isEitherUnsigned := s.Actor == "" || later.Actor == ""
	// A log of grants names whoever really acted, and the grant itself names whoever was impersonated.
	isOfSameAccount := s.Kind == Grant || username.MayBeSame(s.signedBy(), later.signedBy())
	// A version does not tell what became of its record.
	isEitherVersion := s.Verb == activity.Save || later.Verb == activity.Save
	return (isEitherUnsigned || isOfSameAccount) &&
		(isEitherVersion || s.IsRemoval() == later.IsRemoval()) &&
		later.Time.Sub(s.Time) <= echoWithin
}

// worth is higher for the trace that tells more of what was done.
func (s *Step) worth() int {
	switch {
	case s.isRepeat:
		return 0
	case s.Verb == activity.Save, s.Verb == activity.LogIn:
		return 1
	case s.Verb == activity.ChangeColumn, s.Verb == activity.Delete, catalog.TableNamed(s.Table).Log != nil:
		return 2
	}
	return 3
}

// merge takes in what another trace of the same act tells.
func (s *Step) merge(echo *Step) {
	if echo.worth() > s.worth() {
		first := s.Time
		*s, *echo = *echo, *s
		s.Time = first
	}
	if (echo.isCertain && !s.isCertain) || s.Actor == "" {
		s.Actor, s.ActorID, s.As, s.isCertain = echo.Actor, echo.ActorID, echo.As, echo.isCertain
	}
	if s.Address == "" {
		s.Address, s.standing = echo.Address, echo.standing
	}
	if s.Target == "" {
		s.Target, s.TargetTable = echo.Target, echo.TargetTable
	}
	s.Link = cmp.Or(s.Link, echo.Link)
	s.Subject = cmp.Or(s.Subject, echo.Subject)
	s.Reset = cmp.Or(s.Reset, echo.Reset)
	s.Danger = cmp.Or(s.Danger, echo.Danger)
	s.ReadsCredentials = s.ReadsCredentials || echo.ReadsCredentials
	s.IsInherited = s.IsInherited || echo.IsInherited
	s.isUndated = s.isUndated && echo.isUndated
	for _, column := range echo.Columns {
		s.addColumn(column, echo.Verb == activity.ChangeColumn)
	}
	s.settleKind()
	s.takeFindingsOf(echo)
}

// addColumn prefers an audit's values. A watch has only those of its last poll.
func (s *Step) addColumn(column Column, isAudited bool) {
	i := slices.IndexFunc(s.Columns, func(own Column) bool { return own.Name == column.Name })
	switch {
	case i < 0 && len(s.Columns) < maxColumns:
		s.Columns = append(s.Columns, column)
	case i >= 0 && column.Before.IsKnown() && (isAudited || !s.Columns[i].Before.IsKnown()):
		s.Columns[i] = column
	}
}

// takeFindingsOf is for a step that has been absorbed.
func (s *Step) takeFindingsOf(other *Step) {
	s.signals = append(s.signals, other.signals...)
	s.findings = append(s.findings, other.findings...)
}
