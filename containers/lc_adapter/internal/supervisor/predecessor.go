package supervisor

import "slices"

// findPredecessors gives each new worker the old one that it is most like, if
// any is left. A file's order says nothing, as adapters may be added anywhere in it.
func findPredecessors(next, old []*worker) {
	type pair struct {
		successor, predecessor *worker
		likeness               []int
	}
	var pairs []pair
	for _, successor := range next {
		for _, predecessor := range old {
			if mayReplace(successor, predecessor) {
				pairs = append(pairs, pair{
					successor:   successor,
					predecessor: predecessor,
					likeness:    likeness(successor, predecessor),
				})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return slices.Compare(b.likeness, a.likeness) })

	taken := map[*worker]bool{}
	for _, p := range pairs {
		if p.successor.predecessor == nil && !taken[p.predecessor] {
			p.successor.predecessor = p.predecessor
			taken[p.predecessor] = true
		}
	}
}

// mayReplace reports whether a new worker may take over from an old one. The positions of an adapter
// that a reload removed go only to that same adapter, if it returns.
func mayReplace(successor, predecessor *worker) bool {
	if successor.job.Type != predecessor.job.Type {
		return false
	}
	if !predecessor.removed {
		return true
	}
	sharesPosition := len(common(successor.claims, predecessor.claims)) > 0
	return sharesPosition || successor.name == predecessor.name
}

// likeness scores two workers, with the strongest evidence first.
func likeness(successor, predecessor *worker) []int {
	sharedSettings := len(common(successor.written, predecessor.written))
	differentSettings := len(successor.written) + len(predecessor.written) - 2*sharedSettings
	sharedClaims := len(common(successor.claims, predecessor.claims))
	return []int{
		oneIf(sharedClaims > 0 && !predecessor.removed),
		sharedClaims,
		oneIf(successor.name == predecessor.name),
		-differentSettings,
		oneIf(!predecessor.removed),
	}
}

// common returns the texts of a that are also in b.
func common(a, b []string) (both []string) {
	for _, text := range a {
		if slices.Contains(b, text) {
			both = append(both, text)
		}
	}
	return both
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
