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

// A tally has so many names, and counts all further ones as "others". Of each it keeps a few records.
const (
	maxNamesInTally   = 5000
	maxRecordsInCount = 4
)

func (t Tally) add(name string, bytes int64, records ...string) {
	if name == "" {
		return
	}
	if _, isKnown := t[name]; !isKnown && len(t) >= maxNamesInTally {
		name = "others"
	}
	count := t[name]
	if count.Name == "" {
		count.Name = strings.Clone(name)
	}
	count.Times++
	count.Bytes += bytes
	hasNewRecord := len(records) > 0 && !slices.Contains(count.Records, records[0])
	if hasNewRecord && len(count.Records) < maxRecordsInCount {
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
	sum.First = cmp.Or(sum.First, s.Time)
	sum.Last = s.Time
	if s.Kind == Alert {
		sum.Alerts++
		return
	}

	sum.Steps++
	if s.Doubt != "" {
		sum.Uncertain++
	}
	sum.Instances.add(s.Instance, 0)
	sum.Addresses.add(s.Address, 0)
	sum.Clients.add(s.Client, 0)
	if s.isReading() {
		sum.Tables.add(s.Table, s.Bytes)
	}
	if s.isChange() {
		sum.Changes.add(s.What, 0, s.Records...)
	}
}
