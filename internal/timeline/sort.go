package timeline

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// Steps are those of all actors, as it shows only in the end who has impersonated whom.
// What does not fit in memory waits in a temporary file. The zero value is ready for use.
type Steps struct {
	ranking detect.Ranking
	edges   []edge
	// instances are the first two that events have named.
	instances []string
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
	const lowestAlert = 5
	step := stepOf(e)
	if e.Adapter != "" && len(all.instances) < 2 && !slices.Contains(all.instances, e.Adapter) {
		all.instances = append(all.instances, strings.Clone(e.Adapter))
	}
	if step.Kind == Impersonation || step.isEnd {
		all.edges = append(all.edges, edge{
			step.Time.Truncate(time.Second), strings.Clone(step.Instance), strings.Clone(step.Actor), strings.Clone(step.Target), step.isEnd, step.Kind == Login,
		})
	}
	// Times are in whole seconds. Within one, an impersonation takes in the other steps.
	order := 1
	if step.Kind == Impersonation {
		order = map[bool]int{false: 0, true: 2}[step.isEnd]
	}
	add := func(s Step) error {
		return all.ranking.Add(detect.Finding{Time: s.Time.Truncate(time.Second).Add(time.Duration(order) * time.Millisecond)}, s.encode())
	}
	if step.Kind != "" {
		if err := add(step); err != nil {
			return err
		}
	}
	for _, f := range findings {
		if step.Kind, step.What, step.Priority, step.Bytes = Alert, strings.TrimPrefix(f.Name, "ServiceNow: "), f.Priority, 0; f.Priority >= lowestAlert {
			if err := add(step); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close removes the temporary file.
func (all *Steps) Close() error { return all.ranking.Close() }

const separator = "\x00"

func (s Step) encode() []byte {
	parts := []string{
		strconv.FormatInt(s.Time.Unix(), 10), strconv.FormatInt(s.Bytes, 10), strconv.Itoa(s.Priority),
		s.Instance, s.Kind, s.Actor, s.What, s.Table, s.Target, strings.Join(s.Records, " "), s.Address, s.Client, s.Link,
	}
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part[:min(len(part), 1000)], separator, " ")
	}
	return []byte(strings.Join(parts, separator))
}

func decode(text []byte) Step {
	p := strings.Split(string(text), separator)
	second, _ := strconv.ParseInt(p[0], 10, 64)
	size, _ := strconv.ParseInt(p[1], 10, 64)
	priority, _ := strconv.Atoi(p[2])
	return Step{
		Time: time.Unix(second, 0).UTC(), Bytes: size, Priority: priority, Count: 1,
		Instance: p[3], Kind: p[4], Actor: p[5], What: p[6], Table: p[7], Target: p[8], Records: ids(p[9]), Address: p[10], Client: p[11], Link: p[12],
	}
}
