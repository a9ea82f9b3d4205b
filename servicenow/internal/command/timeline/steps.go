package timeline

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/spill"
	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog/username"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// Steps are those of all actors, as it shows only in the end who has impersonated whom.
// What does not fit in memory waits in a temporary file. The zero value is ready for use.
type Steps struct {
	sorter spill.Sorter
	names  username.Index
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

// Add takes an event, and what the rules have found in it.
func (all *Steps) Add(e detect.Event, findings []detect.Finding) error {
	row := activity.Parsed{Object: e.Object()}
	a := activity.Read(e.Type, row)
	step := stepOf(e, a)
	step.shorten()
	all.noteInstance(e.Adapter)
	activity.LearnNames(&all.names, e.Type, row)
	if username.IsLong(step.Actor) && !step.isFailedLogin() { // No column that cuts names could hold it.
		all.names.Learn(step.Actor)
	}
	key := spill.Key{step.Time.Unix(), step.placeInSecond()}
	if step.Kind != "" && !a.IsRepeat {
		if err := errors.Join(all.addEdge(step), all.sorter.Add(key, step.encode())); err != nil {
			return err
		}
	}
	for _, f := range findings {
		if f.Priority < rules.AlertPriority {
			continue
		}
		alert := step
		alert.Kind = Alert
		alert.Priority = f.Priority
		alert.Bytes = 0
		alert.What = rules.ShortTitle(f)
		alert.shorten()
		if err := all.sorter.Add(key, alert.encode()); err != nil {
			return err
		}
	}
	return nil
}

// placeInSecond lets an impersonation take in the other steps of its first and last seconds.
func (s Step) placeInSecond() int64 {
	switch {
	case s.Kind != Impersonation:
		return 0
	case s.isEnd:
		return 1
	}
	return -1
}

// addEdge keeps the start or end of an impersonation, or a logout. These all stay in memory.
func (all *Steps) addEdge(s Step) error {
	const maxBytes, bytesOfOne = 128 << 20, 96
	if s.Kind != Impersonation && !s.isEnd {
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

func (s Step) edgeKind() edgeKind {
	switch {
	case s.Kind == Login:
		return logoutEdge
	case s.isEnd:
		return endEdge
	}
	return startEdge
}

// Close removes the temporary file.
func (all *Steps) Close() error { return all.sorter.Close() }
