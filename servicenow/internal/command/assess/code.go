package assess

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// code is a row that holds scripts.
type code struct {
	table    *catalog.Table
	id, name string
	updated  time.Time
	digests  digests

	// These two are set only for a row that is active.
	danger       string // what its scripts do that backdoors do
	doesNotParse bool

	isWithheld bool // it is protected, and the instance shows its script to nobody
}

func (c *code) key() rowKey { return rowKey{table: c.table.Name, id: c.id} }

// digests has one for each of a table's columns of scripts. That of a column which was not read is zero.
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

// takeCode takes a row of any table of code.
func (f *facts) takeCode(table *catalog.Table, r row, keepsRow bool) {
	if table.Name == aclTable {
		f.takeACL(r)
		if r["script"] == "" { // Most have none.
			return
		}
	}
	f.addCode(table, r)
	if keepsRow && table.Name != aclTable {
		for _, column := range table.Scripts {
			if r[column] != "" || isWithheld(table, r) {
				r[column] = scriptPlaceholder
			}
		}
		f.keep(table.Name, r)
	}
}

func (f *facts) addCode(table *catalog.Table, r row) {
	c := &code{
		table:      table,
		id:         r[catalog.ID],
		name:       cmp.Or(r["name"], r[catalog.ID]),
		updated:    record.Time(r[catalog.UpdatedOn]),
		isWithheld: isWithheld(table, r),
	}
	names := f.namesOf(c.key())
	if other := f.codeByName[names[0]]; other != nil && other.id == c.id {
		return // One table of code can extend another, and then both list the row.
	}
	if !c.isWithheld {
		c.digests = digestsOf(table, r)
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
	return script.Danger(all, all), doesNotParse
}

// codeNeeds are the scripts of every table of code.
func codeNeeds() []need {
	var needs []need
	for _, table := range catalog.CodeTables() {
		needs = append(needs, need{topic: table.Name, columns: table.Scripts})
	}
	return needs
}

// trackedCodeNeeds are the scripts of those tables of code that have updates and versions.
func trackedCodeNeeds() []need {
	return slices.DeleteFunc(codeNeeds(), func(n need) bool {
		return !catalog.TableNamed(n.topic).IsTracked
	})
}
