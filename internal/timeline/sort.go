package timeline

import (
	"strconv"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/detect"
)

// Steps are those of all actors, as it shows only in the end who has impersonated whom.
// What does not fit in memory waits in a temporary file. The zero value is ready for use.
type Steps struct{ ranking detect.Ranking }

// Add takes an event, and what the rules have found in it.
func (all *Steps) Add(e detect.Event, findings []detect.Finding) error {
	const lowestAlert = 5
	step := stepOf(e)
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
		strconv.FormatInt(s.Time.Unix(), 10), strconv.FormatInt(s.Bytes, 10), strconv.Itoa(s.Priority), strconv.FormatBool(s.isEnd),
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
		Time: time.Unix(second, 0).UTC(), Bytes: size, Priority: priority, isEnd: p[3] == "true", Count: 1,
		Instance: p[4], Kind: p[5], Actor: p[6], What: p[7], Table: p[8], Target: p[9], Records: ids(p[10]), Address: p[11], Client: p[12], Link: p[13],
	}
}
