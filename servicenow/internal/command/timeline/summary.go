package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Summary is what a timeline adds up to.
type Summary struct {
	First, Last              time.Time
	Steps, Alerts, Uncertain int
	// Changes are what was changed, and so may need undoing.
	Instances, Addresses, Clients, Tables, Changes Tally
}

// Tally counts things by their names.
type Tally map[string]Count

// Count is how often one was met.
type Count struct {
	Name  string
	Times int
	Bytes int64
	// Records are the ids of the first few that were changed.
	Records []string
}

func newSummary() *Summary {
	return &Summary{Instances: Tally{}, Addresses: Tally{}, Clients: Tally{}, Tables: Tally{}, Changes: Tally{}}
}

func (t Tally) add(name string, bytes int64, records ...string) {
	const mostNames, mostRecords = 5000, 4
	if _, isKnown := t[name]; name == "" {
		return
	} else if !isKnown && len(t) >= mostNames {
		name = "others"
	}
	count := t[name]
	if count.Name == "" {
		count.Name = strings.Clone(name)
	}
	count.Times, count.Bytes = count.Times+1, count.Bytes+bytes
	if len(records) > 0 && len(count.Records) < mostRecords && !slices.Contains(count.Records, records[0]) {
		count.Records = append(count.Records, strings.Clone(records[0]))
	}
	t[count.Name] = count
}

// Sorted puts the largest first.
func (t Tally) Sorted() []Count {
	return slices.SortedFunc(maps.Values(t), func(a, b Count) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Times, a.Times), cmp.Compare(a.Name, b.Name))
	})
}

func (sum *Summary) add(s Step) {
	sum.First, sum.Last = cmp.Or(sum.First, s.Time), s.Time
	if s.Kind == Alert {
		sum.Alerts++
		return
	}
	if sum.Steps++; s.Doubt != "" {
		sum.Uncertain++
	}
	sum.Instances.add(s.Instance, 0)
	sum.Addresses.add(s.Address, 0)
	sum.Clients.add(s.Client, 0)
	switch {
	case s.Kind == Read || s.Kind == Export:
		sum.Tables.add(s.Table, s.Bytes)
	case s.Kind == Change || s.Kind == Grant || s.Kind == Script && s.Target != "":
		sum.Changes.add(s.What, 0, s.Records...)
	}
}
