package report

import "slices"

// Grouping gathers names under keys, so that a report can say a thing once for all that it applies to.
// Keys and members each come once, in order of arrival. The zero value is ready for use.
type Grouping struct {
	Keys    []string
	Members map[string][]string
}

// Add puts a member under a key.
func (g *Grouping) Add(key, member string) {
	if g.Members == nil {
		g.Members = map[string][]string{}
	}
	if g.Members[key] == nil {
		g.Keys = append(g.Keys, key)
	}
	if !slices.Contains(g.Members[key], member) {
		g.Members[key] = append(g.Members[key], member)
	}
}
