package respond

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/command/timeline"
)

// summary is the figures of a timeline.
type summary struct {
	first, last              time.Time
	steps, alerts, uncertain int
	scripts, commands        int

	instances, addresses, clients, tables tally
}

// tally counts things by their names.
type tally map[string]count

// count is how often one was met.
type count struct {
	Name  string
	Times int
	Bytes int64
}

func newSummary() summary {
	return summary{instances: tally{}, addresses: tally{}, clients: tally{}, tables: tally{}}
}

// A tally has so many names, and counts all further ones as "others".
const maxNamesInTally = 5000

func (t tally) add(name string, bytes int64) {
	if name == "" {
		return
	}
	if _, isKnown := t[name]; !isKnown && len(t) >= maxNamesInTally {
		name = "others"
	}
	c := t[name]
	if c.Name == "" {
		c.Name = strings.Clone(name)
	}
	c.Times++
	c.Bytes += bytes
	t[c.Name] = c
}

// sorted puts the largest first.
func (t tally) sorted() []count {
	return slices.SortedFunc(maps.Values(t), func(a, b count) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(b.Times, a.Times), cmp.Compare(a.Name, b.Name))
	})
}

func (sum *summary) add(s *timeline.Step) {
	sum.first = cmp.Or(sum.first, s.Time)
	sum.last = s.Time
	if s.Kind == timeline.Alert {
		sum.alerts++
	}
	if s.IsFinding() {
		return
	}

	sum.steps++
	if s.Doubt != "" {
		sum.uncertain++
	}
	sum.instances.add(s.Instance, 0)
	sum.addresses.add(s.Address, 0)
	sum.clients.add(s.Client, 0)
	switch {
	case s.IsReading():
		sum.tables.add(s.Table, s.Bytes)
	case s.Kind == timeline.Command:
		sum.commands++
	case s.Kind == timeline.Script && !s.IsChange():
		sum.scripts++
	}
}
