package assess

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// code is a row that holds scripts.
type code struct {
	table   *catalog.Table
	id      string
	name    string
	updated time.Time
	digests digests

	// These two are set only for a row that is active.
	danger       string // what its scripts do that backdoors do
	doesNotParse bool

	isWithheld bool // it is protected, and the instance shows its script to nobody
}

func (c *code) key() rowKey { return rowKey{table: c.table.Name, id: c.id} }

// digests are the hashes of a row's scripts, one for each column. A column that was not read has zero.
type digests [][sha256.Size]byte

func digestsOf(table *catalog.Table, columns row) digests {
	all := make(digests, len(table.Scripts))
	for i, column := range table.Scripts {
		if text, isThere := columns[column]; isThere {
			all[i] = sha256.Sum256([]byte(payload.Plain(text)))
		}
	}
	return all
}

// differ reports whether some column was read on both sides, and is not the same.
func (d digests) differ(other digests) bool {
	var unread [sha256.Size]byte
	for i := range min(len(d), len(other)) {
		if d[i] != unread && other[i] != unread && d[i] != other[i] {
			return true
		}
	}
	return false
}

// isWithheld reports whether a row is protected and came without its script. No ACL can change that.
// The column may be absent or empty.
func isWithheld(table *catalog.Table, r row) bool {
	return r["sys_policy"] == "protected" && r[table.Scripts[0]] == ""
}

// scriptPlaceholder stands for a script's text in a row that is kept.
const scriptPlaceholder = "some"

// otherColumnsOfCode are what the checks read in a table of code, besides its scripts.
var otherColumnsOfCode = map[string]source{
	aclTable:      aclColumns,
	endpointTable: endpointColumns,
	widgetTable:   widgetColumns,
	criteriaTable: criteriaColumns,
}

// codeSources returns a reading for each table of code in the catalog.
func codeSources() []source {
	var all []source
	for _, table := range catalog.CodeTables() {
		other := otherColumnsOfCode[table.Name]
		s := source{
			table:    table.Name,
			columns:  "sys_created_on name " + strings.Join(table.Scripts, " ") + " " + other.columns,
			optional: "sys_updated_on active sys_policy " + nameColumns + " " + other.optional,
			take:     func(f *facts, r row) { f.takeCode(table, r) },
			mayLack: func(_ *facts, r row, column string) bool {
				return isWithheld(table, r) && slices.Contains(table.Scripts, column)
			},
		}
		// The presets' watch knows which of the table's rows can hold a script.
		if watch := table.Watch(); watch != nil {
			s.condition = watch.Query
		}
		all = append(all, s)
	}
	return all
}

// takeCode takes a row of any table of code.
func (f *facts) takeCode(table *catalog.Table, r row) {
	if table.Name == aclTable {
		f.takeACL(r)
		if r["script"] != "" { // Most have none.
			f.addCode(table, r)
		}
		return
	}
	f.addCode(table, r)
	if _, isReadByOtherChecks := otherColumnsOfCode[table.Name]; isReadByOtherChecks {
		f.keepWithoutScripts(table, r)
	}
}

// keepWithoutScripts keeps a row, with a placeholder for each script that it has.
func (f *facts) keepWithoutScripts(table *catalog.Table, r row) {
	for _, column := range table.Scripts {
		if r[column] != "" || isWithheld(table, r) {
			r[column] = scriptPlaceholder
		}
	}
	f.keep(table.Name, r)
}

func (f *facts) addCode(table *catalog.Table, r row) {
	c := &code{
		table:      table,
		id:         r[catalog.ID],
		name:       cmp.Or(r["name"], r[catalog.ID]),
		updated:    record.Time(r[catalog.UpdatedOn]),
		isWithheld: isWithheld(table, r),
	}
	if !c.isWithheld {
		c.digests = digestsOf(table, r)
	}
	// One table of code can extend another, and then both list the row.
	// Whoever inserts a row can choose its id and its update name, so the scripts must match as well.
	names := f.namesOf(c.key())
	other := f.codeByName[names[0]]
	if other != nil && other.id == c.id && slices.Equal(other.digests, c.digests) {
		return
	}
	if r["active"] != "false" {
		c.danger, c.doesNotParse = f.study(table, r)
	}
	f.code = append(f.code, c)
	for _, name := range names {
		f.codeByName[name] = c
	}
}

// study returns what a row's scripts do that backdoors do, and whether any of them does not parse.
func (f *facts) study(table *catalog.Table, r row) (danger string, doesNotParse bool) {
	var all script.Capabilities
	for _, column := range table.Scripts {
		if r[column] == "" {
			continue
		}
		does := f.scripts.Does([]byte(r[column]))
		if does.Has(script.DoesNotParse) {
			doesNotParse = true
		} else {
			all = all.With(does)
		}
	}
	// There is no earlier state to compare with, so all that the scripts do counts as new.
	return script.Danger(all, all), doesNotParse
}

func isCode(table *catalog.Table) bool { return table.Is(catalog.Code) }

// isTrackedCode reports whether a table holds scripts, of which each save writes an update and a version.
func isTrackedCode(table *catalog.Table) bool { return isCode(table) && table.IsTracked }

// scriptNeeds are the scripts of the tables that pass a test.
func scriptNeeds(test func(*catalog.Table) bool) []need {
	var needs []need
	for _, name := range catalog.NamesOf(test) {
		needs = append(needs, need{topic: name, columns: catalog.TableNamed(name).Scripts})
	}
	return needs
}
