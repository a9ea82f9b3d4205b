package assess

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

const (
	propertyTable = "sys_properties"
	anyScope      = "<scope>"
)

// property is what is known of one. The zero value is that of one which could not be asked for.
type property struct {
	fate      reader.Fate
	id, value string
}

// effective returns a property's value, or its fallback if it has no row. It reports false if that is not known.
func (f *facts) effective(name, fallback string) (value string, isKnown bool) {
	switch p := f.properties[propertyTable][name]; p.fate {
	case reader.Shown:
		return p.value, true
	case reader.Gone:
		return fallback, true
	default:
		return "", false
	}
}

// readProperties asks for each by its name, as others can hold secrets, and tells an absent one from a hidden one.
func (c *collector) readProperties(ctx context.Context) {
	names := map[string][]string{propertyTable: {knowledgeProperty, reportProperty, inactiveLoginProperty}}
	for _, s := range catalog.AuditSettings {
		names[propertyTable] = append(names[propertyTable], s.Property)
	}
	for _, s := range catalog.Hardening() {
		if condition, _, hasOne := strings.Cut(s.OnlyIf, "="); hasOne {
			names[propertyTable] = append(names[propertyTable], condition)
		}
		if before, after, isForAll := strings.Cut(s.Name, anyScope); isForAll {
			condition := "nameSTARTSWITH" + before
			if before == "" {
				condition = "nameENDSWITH" + after
			}
			lacksNames := false
			hidden, err := c.tables.Each(ctx, s.Table, []string{"name", "value"}, condition, func(r row) {
				lacksNames = lacksNames || !has(r, "name")
				if strings.HasPrefix(r["name"], before) && strings.HasSuffix(r["name"], after) {
					c.facts.rows[s.Name] = append(c.facts.rows[s.Name], r)
				}
			})
			if !c.note(ctx, s.Table, err) || hidden > 0 || lacksNames {
				c.facts.addDoubt(s.Name, closedTable(s.Table, "some rows of this name cannot be read"))
			}
		} else if s.Type != "plugin" && !s.IsOfRows() {
			names[s.Table] = append(names[s.Table], s.Name)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(names)) {
		c.readNamed(ctx, table, slices.Compact(slices.Sorted(slices.Values(names[table]))))
	}
}

func (c *collector) readNamed(ctx context.Context, table string, names []string) {
	found := map[string]property{}
	c.facts.properties[table] = found
	err := c.tables.EachWith(ctx, table, []string{"name", "value"}, "name", names, func(r row) {
		value, hasValue := r["value"]
		name := names[slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, r["name"]) })]
		found[name] = property{reader.Shown, r[catalog.ID], value}
		if !hasValue {
			found[name] = property{fate: reader.Hidden}
		}
	})
	if !c.note(ctx, table, err) {
		return
	}
	unseen := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return found[name] != property{} })
	fates, err := c.locateByName(ctx, table, unseen)
	c.note(ctx, table, err)
	for name, fate := range fates {
		if fate != reader.Shown {
			found[name] = property{fate: fate}
		}
	}
}

// readSettingRows reads the settings that are a row, or a number of them.
func (c *collector) readSettingRows(ctx context.Context) {
	for _, s := range catalog.Hardening() {
		if !s.IsOfRows() {
			continue
		}
		question := reader.Question{Query: strings.TrimPrefix(s.Name, "*"), Columns: []string{catalog.ID, "active"}, Limit: 1}
		if sample, err := c.tables.Reader(s.Table, nil).Sample(ctx, question); c.note(ctx, s.Table, err) {
			c.facts.samples[s.Table+" "+s.Name] = sample
		}
	}
}
