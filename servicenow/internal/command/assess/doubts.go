package assess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// doubt says why the facts may be incomplete, and what would complete them.
type doubt struct {
	table string
	cause Cause
	why   string
	fix   string
	// isDispelled means that the instance's own list of tables confirms that it has no such table.
	isDispelled bool
}

// need is something that a check reads. A doubt about it makes the check unknown.
type need struct {
	// topic is a table, or one of the other keys of facts.doubts.
	topic string
	// columns are those that the check looks at. Nil stands for all that the table's source requires.
	columns []string
}

// countsTopic is the topic of the doubt that hidden rows would be noticed at all.
const countsTopic = "counts of rows"

// allOf returns the needs for all rows and columns of some tables.
func allOf(tables ...string) []need {
	var needs []need
	for _, table := range tables {
		needs = append(needs, need{topic: table})
	}
	return needs
}

// closedTable is the doubt about a table of which the account may not read all.
func closedTable(table, why string) doubt {
	fix := "Grant this account read access to all rows of " + table + ". lc_adapter setup lists the columns."
	if role := catalog.ReadRole(table); role != "" {
		fix += " The role " + role + " does that on some releases."
	}
	return doubt{
		table: table,
		cause: Unread,
		why:   why,
		fix:   fix,
	}
}

// hiddenTable is the doubt about a table that exists, although the instance answers that it does not.
func hiddenTable(table string) doubt {
	return closedTable(table, "the instance has this table, and hides it from this account")
}

// absentTable is the doubt about a table that the instance says it does not have.
func absentTable(table string) doubt {
	if catalog.TableNamed(table).IsCore {
		return hiddenTable(table)
	}
	return doubt{
		table: table,
		cause: NoTable,
		why:   "the instance says that it has no such table",
		fix: "Nothing, if its release or its plugins lack the table. " +
			"Read access to " + tableOfTables + " confirms that.",
	}
}

// failedTable is the doubt about a table whose reading broke off.
func failedTable(table string, err error) doubt {
	return doubt{
		table: table,
		cause: Unread,
		why:   "it could not be read to its end: " + err.Error(),
		fix:   "Run the assessment again. If it fails in the same way, mend what the error names.",
	}
}

// addDoubt keeps the first doubt about a topic.
func (f *facts) addDoubt(topic string, d doubt) {
	if _, hasOne := f.doubts[topic]; !hasOne {
		f.doubts[topic] = d
	}
}

func (f *facts) noteMissingColumn(table, column string) {
	if f.missingColumns[table] == nil {
		f.missingColumns[table] = map[string]bool{}
	}
	f.missingColumns[table][column] = true
}

// doubtAbout returns the doubt that keeps a need from being met, if there is one.
func (f *facts) doubtAbout(n need) (doubt, bool) {
	if d, hasOne := f.doubts[n.topic]; hasOne {
		return d, !d.isDispelled
	}
	var missing []string
	for column := range f.missingColumns[n.topic] {
		if n.columns == nil || slices.Contains(n.columns, column) {
			missing = append(missing, column)
		}
	}
	if len(missing) == 0 {
		return doubt{}, false
	}
	slices.Sort(missing)
	columns := strings.Join(missing, " and ")
	return doubt{
		table: n.topic,
		cause: Unread,
		why:   "rows come without " + columns + ", which a field ACL may hide",
		fix:   "Grant this account read access to " + columns + " in " + n.topic + ".",
	}, true
}

// isInDoubt reports whether anything keeps a table, or another topic, from being known in full.
func (f *facts) isInDoubt(topic string) bool {
	_, hasDoubt := f.doubtAbout(need{topic: topic})
	return hasDoubt
}

// mayHideRows reports whether any of the tables may have rows that were not read.
// Unlike isInDoubt, it takes the instance's word that a table does not exist.
func (f *facts) mayHideRows(tables ...string) bool {
	return slices.ContainsFunc(tables, func(table string) bool {
		d, hasDoubt := f.doubtAbout(need{topic: table})
		return hasDoubt && d.cause == Unread
	})
}

// unknown returns the result that a doubt leaves about a subject.
func (d doubt) unknown(subject string) result {
	return result{
		subject:  subject,
		evidence: fmt.Sprintf("%s: %s.", d.table, d.why),
		table:    d.table,
		status:   Unknown,
		cause:    d.cause,
		fix:      d.fix,
	}
}

// unreadRow returns the result about a subject whose row could not be read. If the whole table
// is in doubt, that is the reason given.
func (f *facts) unreadRow(subject, table, why string) result {
	return cmp.Or(f.doubts[table], closedTable(table, why)).unknown(subject)
}
