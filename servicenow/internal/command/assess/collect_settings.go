package assess

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/distinct"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// property is what is known of one. The zero value is that of one which could not be asked for.
type property struct {
	fate  reader.Fate
	id    string
	value string
}

// propertyValue returns a system property's value, or the given default if it has no row.
// It reports false if the row could not be read.
func (f *facts) propertyValue(name, byDefault string) (value string, isKnown bool) {
	p := f.properties[propertyTable][name]
	switch p.fate {
	case reader.Shown:
		return p.value, true
	case reader.Gone:
		return byDefault, true
	default:
		return "", false
	}
}

// readProperties reads the properties that the checks judge. It asks for each by name, as others can hold secrets.
func (c *collector) readProperties(ctx context.Context) {
	for _, s := range catalog.Hardening() {
		if s.IsPerScope() {
			c.readPerScopeProperties(ctx, s)
		}
	}
	names := propertyNames()
	for _, table := range slices.Sorted(maps.Keys(names)) {
		c.readNamedProperties(ctx, table, distinct.Sorted(names[table]))
	}
}

// Properties returns the names of the system properties that an assessment reads. A * stands for any scope.
func Properties() []string {
	names := propertyNames()[propertyTable]
	for _, s := range catalog.Hardening() {
		if s.IsPerScope() {
			names = append(names, strings.Replace(s.Name, catalog.AnyScope, "*", 1))
		}
	}
	return distinct.Sorted(names)
}

// propertyNames returns, by table, the properties whose whole name is known.
func propertyNames() map[string][]string {
	names := map[string][]string{
		propertyTable: {knowledgeProperty, reportProperty, onlyActiveLoginProperty},
	}
	for _, s := range catalog.AuditSettings {
		names[propertyTable] = append(names[propertyTable], s.Property)
	}
	for _, s := range catalog.Hardening() {
		if s.OnlyIf.Property != "" {
			names[propertyTable] = append(names[propertyTable], s.OnlyIf.Property)
		}
		if s.IsProperty() && !s.IsPerScope() {
			names[s.Table] = append(names[s.Table], s.Name)
		}
	}
	return names
}

// readPerScopeProperties reads a property of which each application has its own.
// The rows, and any doubt, are kept under the setting's name.
func (c *collector) readPerScopeProperties(ctx context.Context, s catalog.Setting) {
	prefix, suffix, _ := strings.Cut(s.Name, catalog.AnyScope)
	condition := "nameSTARTSWITH" + prefix
	if prefix == "" {
		condition = "nameENDSWITH" + suffix
	}

	lacksNames := false
	hidden, err := c.tables.Each(ctx, s.Table, []string{"name", "value"}, condition, func(r row) {
		if !has(r, "name") {
			lacksNames = true
		}
		if strings.HasPrefix(r["name"], prefix) && strings.HasSuffix(r["name"], suffix) {
			c.facts.keep(s.Name, r)
		}
	})
	wentWell := c.note(ctx, s.Table, err)
	if !wentWell || hidden > 0 || lacksNames {
		c.facts.addDoubt(s.Name, closedTable(s.Table, "some rows of this name cannot be read"))
	}
}

// readNamedProperties reads some properties, and finds out of the others whether they are absent or hidden.
func (c *collector) readNamedProperties(ctx context.Context, table string, names []string) {
	properties := map[string]property{}
	c.facts.properties[table] = properties

	err := c.tables.EachWith(ctx, table, []string{"name", "value"}, "name", names, func(r row) {
		for _, name := range names {
			if strings.EqualFold(name, r["name"]) { // The instance ignores case.
				properties[name] = propertyOf(r)
			}
		}
	})
	if !c.note(ctx, table, err) {
		return
	}

	var unseen []string
	for _, name := range names {
		if _, isSeen := properties[name]; !isSeen {
			unseen = append(unseen, name)
		}
	}
	fates, err := c.locateByName(ctx, table, unseen)
	c.note(ctx, table, err)
	for name, fate := range fates {
		// A row that shows only now has no value that was read, so it stays unknown.
		if fate != reader.Shown {
			properties[name] = property{fate: fate}
		}
	}
}

func propertyOf(r row) property {
	if !has(r, "value") {
		return property{fate: reader.Hidden}
	}
	return property{
		fate:  reader.Shown,
		id:    r[catalog.ID],
		value: r["value"],
	}
}

// readSettingRows reads the settings that are a row, or a number of rows.
func (c *collector) readSettingRows(ctx context.Context) {
	for _, s := range catalog.Hardening() {
		if !s.IsQueryBased() {
			continue
		}
		sample, err := c.tables.Reader(s.Table, nil).Sample(ctx, reader.Question{
			Query:   strings.TrimPrefix(s.Name, catalog.AllRows),
			Columns: []string{catalog.ID, "active"},
			Limit:   1,
		})
		if c.note(ctx, s.Table, err) {
			c.facts.samples[sampleKey(s)] = sample
		}
	}
}

func sampleKey(s catalog.Setting) string { return s.Table + " " + s.Name }
