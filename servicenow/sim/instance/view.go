package instance

import (
	"encoding/base64"
	"slices"
)

// View makes a table behave as a database view may, whose sys_id is made up
// and has no usable order. A sort on sys_id is always ignored. What else a real
// view does is unconfirmed, so a test can choose.
type View struct {
	// IDTerms is what becomes of a condition on sys_id.
	IDTerms IDTerms
	// Shuffled gives rows that the sort does not tell apart a new order for
	// each request. Otherwise they keep theirs while the table is unchanged.
	Shuffled bool
}

// IDTerms is what a View does with the conditions on sys_id.
type IDTerms int

// The choices for View.IDTerms.
const (
	IDTermsIgnored      IDTerms = iota // they hold for every row
	IDTermsMatchNothing                // they hold for none
	IDTermsObeyed                      // they work, so a cursor on the unsorted ids skips rows
)

// ViewID returns the i-th of a series of ids in the form that views have.
func ViewID(i int) string {
	encode := func(n uint64) string {
		return base64.StdEncoding.EncodeToString([]byte(hexID(scramble(n), scramble(^n))))
	}
	return "__ENC__" + encode(uint64(2*i)) + "-" + encode(uint64(2*i+1))
}

// distort takes from the query what the view cannot do.
func (v View) distort(q *query) {
	q.order = slices.DeleteFunc(q.order, func(key sortKey) bool { return key.column == idColumn })
	onID := func(t term) bool { return t.column == idColumn }
	for i, b := range q.branches {
		switch v.IDTerms {
		case IDTermsIgnored:
			q.branches[i] = slices.DeleteFunc(b, func(c clause) bool { return slices.ContainsFunc(c, onID) })
		case IDTermsMatchNothing:
			for _, c := range b {
				for k := range c {
					if onID(c[k]) {
						c[k] = term{column: idColumn, operator: "IN"} // An empty list.
					}
				}
			}
		}
	}
}
