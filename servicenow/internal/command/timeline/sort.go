package timeline

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"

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
	step := stepOf(e, activity.Read(e.Type, row))
	step.shorten()
	if e.Adapter != "" && len(all.instances) < 2 && !slices.Contains(all.instances, e.Adapter) {
		all.instances = append(all.instances, strings.Clone(e.Adapter))
	}
	activity.LearnNames(&all.names, e.Type, row)
	if username.IsLong(step.Actor) && !step.isFailedLogin() { // No column that cuts names could hold it.
		all.names.Learn(step.Actor)
	}
	if err := all.addEdge(step); err != nil {
		return err
	}

	key := spill.Key{step.Time.Unix(), step.placeInSecond()}
	if step.Kind != "" {
		if err := all.sorter.Add(key, step.encode()); err != nil {
			return err
		}
	}
	for _, f := range findings {
		if f.Priority < rules.AlertPriority {
			continue
		}
		alert := step
		alert.Kind, alert.Priority, alert.Bytes = Alert, f.Priority, 0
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
	const mostBytes, bytesOfOne = 128 << 20, 96
	if s.Kind != Impersonation && !s.isEnd {
		return nil
	}
	size := bytesOfOne + len(s.Instance) + len(s.Actor) + len(s.Target)
	if s.Kind == Impersonation {
		size += bytesOfOne // for the impersonation that it becomes
	}
	all.edgeBytes += size
	if all.edgeBytes > mostBytes {
		return errors.New("the impersonations and logouts in these files take over 128 MiB: give files of a shorter time")
	}
	all.edges = append(all.edges, edge{
		at:       s.Time.Truncate(time.Second),
		instance: strings.Clone(s.Instance),
		actor:    strings.Clone(s.Actor),
		target:   strings.Clone(s.Target),
		isEnd:    s.isEnd,
		isLogout: s.Kind == Login,
	})
	return nil
}

// Close removes the temporary file.
func (all *Steps) Close() error { return all.sorter.Close() }

// texts returns the fields that are text, in the order in which they are encoded.
func (s *Step) texts() [11]*string {
	return [...]*string{
		&s.Instance, &s.Kind, &s.Actor, &s.ActorID, &s.As, &s.What, &s.Table, &s.Target, &s.Address, &s.Client, &s.Link,
	}
}

// shorten cuts texts that are far longer than any honest one, as many steps are held in memory.
func (s *Step) shorten() {
	const longestText, longestName, longestAddress, mostRecords = 1000, 255, 64, 10
	cut := func(text *string, most int) {
		if len(*text) > most {
			*text = strings.ToValidUTF8((*text)[:most], "")
		}
	}
	for _, text := range s.texts() {
		cut(text, longestText)
	}
	cut(&s.Actor, longestName)
	cut(&s.Address, longestAddress)
	s.Records = s.Records[:min(len(s.Records), mostRecords)]
	for i := range s.Records {
		cut(&s.Records[i], longestAddress)
	}
}

func (s Step) encode() []byte {
	b := make([]byte, 0, s.Size())
	b = msgp.AppendInt64(b, s.Time.Unix())
	b = msgp.AppendInt64(b, s.Bytes)
	b = msgp.AppendInt(b, s.Priority)
	b = msgp.AppendBool(b, s.isCertain)
	for _, text := range s.texts() {
		b = msgp.AppendString(b, *text)
	}
	return msgp.AppendString(b, strings.Join(s.Records, " "))
}

// decode takes only what encode has written, so it checks nothing.
func decode(b []byte) Step {
	s := Step{Count: 1}
	second, b, _ := msgp.ReadInt64Bytes(b)
	s.Time = time.Unix(second, 0).UTC()
	s.Bytes, b, _ = msgp.ReadInt64Bytes(b)
	s.Priority, b, _ = msgp.ReadIntBytes(b)
	s.isCertain, b, _ = msgp.ReadBoolBytes(b)
	for _, text := range s.texts() {
		*text, b, _ = msgp.ReadStringBytes(b)
	}
	records, _, _ := msgp.ReadStringBytes(b)
	s.Records = ids(records)
	return s
}
