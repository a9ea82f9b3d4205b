package assess

import (
	"cmp"
	"slices"
)

const madeHere = "It was made or changed on this instance."

// exposureNeeds are some tables, and what tells whether their rows are stock. That decides how severe an exposure is.
func exposureNeeds(tables ...string) []need { return slices.Concat(allOf(tables...), originNeeds()) }

// exposed returns the result about a row that is open to too many, and says where the row came from.
// A stock row ranks low, as some of those must stay public.
func (f *facts) exposed(key rowKey, name, evidence string) result {
	one := result{
		subject: cmp.Or(name, key.id),
		table:   key.table,
		id:      key.id,
	}
	switch {
	case f.isCustomised(key):
		one.evidence = evidence + " " + madeHere
	case f.isDelivered(key):
		one.evidence = evidence + " It is as an upgrade or an application installed it."
		one.severity = Low
	case f.isInDoubt(updateTable):
		one.evidence = evidence + " Whether it is stock is unknown."
		one.severity = Medium
	default:
		one.evidence = evidence + " No update records a change of it, so it may be stock."
		one.severity = Low
	}
	return one
}
