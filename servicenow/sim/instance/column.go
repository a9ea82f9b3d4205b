package instance

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// labelSuffix walks from a reference to its display value.
const labelSuffix = ".name"

// column is one column of a page.
type column struct {
	name    string
	walked  bool   // through a reference
	journal bool   // only its display value has the text
	target  string // the table that it refers to, if any
}

// visibleColumns returns those of the fields that the roles may read, or all
// such columns if fields is empty. Their order is fixed but, like the real one,
// means nothing.
func (w walker) visibleColumns(fields string, roles roles) []column {
	names := slices.Collect(maps.Keys(w.columns()))
	if fields != "" {
		names = strings.Split(strings.ReplaceAll(fields, " ", ""), ",")
	}
	slices.Sort(names)
	var columns []column
	for _, name := range slices.Compact(names) {
		key, exists := w.destination(name)
		table, _, _ := strings.Cut(key, ".")
		if !exists || roles.hiddenFields[key] || roles.forbidden[table] {
			continue
		}
		columns = append(columns, column{
			name:    name,
			walked:  strings.Contains(name, "."),
			journal: w.instance.options.Journals[key],
			target:  w.instance.references[key],
		})
	}
	slices.SortStableFunc(columns, func(a, b column) int {
		return cmp.Compare(crc32.ChecksumIEEE([]byte(a.name)), crc32.ChecksumIEEE([]byte(b.name)))
	})
	return columns
}

// walksFor returns the dot-walks that rendering these columns takes.
func walksFor(columns []column) []string {
	var walks []string
	for _, c := range columns {
		if c.walked {
			walks = append(walks, c.name)
		}
		if c.target != "" {
			walks = append(walks, c.name+labelSuffix)
		}
	}
	return walks
}
