package timeline

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases"
	"github.com/uspadapters/usp-adapters/servicenow/internal/cases/judge"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Steps are those of all actors, as it shows only in the end who has impersonated whom.
// What does not fit in memory waits in a temporary file. The zero value is ready for use.
type Steps struct {
	Known Known
	// Census, unless it is nil, is told who works where.
	Census *cases.Census

	sorter spill.Sorter
	buffer []byte
	// changed are the records of the steps that are not set aside.
	changed limited[string, bool]
	names   username.Index
	// instances are the first two that events have named.
	instances []string

	edges     []edge
	edgeBytes int
}

func (all *Steps) noteInstance(name string) {
	areSeveralKnown := len(all.instances) > 1
	if name != "" && !areSeveralKnown && !slices.Contains(all.instances, name) {
		all.instances = append(all.instances, strings.Clone(name))
	}
}

// onlyInstance is that of the events which name none, if all others name the same.
func (all *Steps) onlyInstance() string {
	if len(all.instances) != 1 {
		return ""
	}
	return all.instances[0]
}

// Needs reports whether the events of some type can be steps.
func Needs(eventType string) bool {
	if slices.Contains(catalog.OwnEvents, eventType) {
		return eventType == catalog.ReleaseEvent
	}
	rowsAre := catalog.TableOfType(eventType).RowsAre
	return rowsAre != catalog.Echoes && rowsAre != catalog.Calls
}

// Add takes an event, and what the rules have found in it.
func (all *Steps) Add(e judge.Judged) error {
	row := activity.Parsed{Object: e.Object()}
	a := activity.Read(e.Type, row)
	s := stepOf(e.Event, &a)
	s.signals = slices.Clone(e.Signals)
	for _, f := range e.Found {
		title := cut(rules.ShortTitle(f.Finding), longestText)
		found := finding{title: title, rule: f.Rule, signal: f.Signal, series: f.Series, priority: int64(f.Priority), period: f.Period}
		s.findings = append(s.findings, found)
	}
	s.shorten()

	all.noteInstance(e.Adapter)
	all.Known.learn(row, &a, s)
	if all.Census != nil && s.IsByAccount() {
		all.Census.Note(s.Actor, s.place(), s.Time.Unix())
	}
	activity.LearnNames(&all.names, e.Type, row)
	if username.IsLong(s.Actor) && !s.Verb.IsFailure() { // No column that cuts names could hold it.
		all.names.Learn(s.Actor)
	}

	if (s.Kind == "" && len(s.findings) == 0) || !all.mayMatter(s, e.IsAside) {
		return nil
	}
	all.buffer = s.appendTo(all.buffer[:0])
	return errors.Join(all.addEdge(s), all.sorter.Add(spill.Key{s.Time.Unix(), s.placeInSecond()}, all.buffer))
}

// mayMatter is false of a step that is set aside, unless it may undo an earlier one that is not.
func (all *Steps) mayMatter(s *Step, isAside bool) bool {
	switch {
	case !isAside && s.IsChange():
		all.changed.put(kept(s.Record()), true, maxThings)
		return true
	case !isAside, s.Kind == Grant, s.IsRemoval():
		return true
	}
	return s.IsChange() && (all.changed[s.Record()] || len(all.changed) == maxThings)
}

// placeInSecond lets an impersonation take in the other steps of its first and last seconds.
// Of the others, whatever names nobody comes after the script that may have done it.
func (s *Step) placeInSecond() int64 {
	const probe, login, start, signed, unsigned, end = 0, 1, 2, 3, 4, 5
	switch {
	case s.Actor == catalog.Guest:
		return probe
	case s.Verb.IsSignIn():
		return login
	case s.Verb == activity.Impersonate:
		return start
	case s.isEnd():
		return end
	case s.Actor == "":
		return unsigned
	}
	return signed
}

// addEdge keeps the start or end of an impersonation, or a logout. These all stay in memory.
func (all *Steps) addEdge(s *Step) error {
	const maxBytes, bytesOfOne = 128 << 20, 96
	if s.isRepeat || (s.Kind != Impersonation && !s.isEnd()) {
		return nil
	}
	size := bytesOfOne + len(s.Instance) + len(s.Actor) + len(s.Target)
	if s.Kind == Impersonation {
		size += bytesOfOne // for the impersonation that it becomes
	}
	all.edgeBytes += size
	if all.edgeBytes > maxBytes {
		return errors.New("the impersonations and logouts in these files take over 128 MiB: give files of a shorter time")
	}
	all.edges = append(all.edges, edge{
		at:       s.Time.Truncate(time.Second),
		instance: strings.Clone(s.Instance),
		actor:    strings.Clone(s.Actor),
		target:   strings.Clone(s.Target),
		kind:     s.edgeKind(),
	})
	return nil
}

func (s *Step) edgeKind() edgeKind {
	switch {
	case s.Kind == Login:
		return logoutEdge
	case s.isEnd():
		return endEdge
	}
	return startEdge
}

// Close removes the temporary file.
func (all *Steps) Close() error { return all.sorter.Close() }
