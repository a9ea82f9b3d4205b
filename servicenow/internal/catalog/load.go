package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v4"
)

// index is the entries of tables.yaml, and the ways to find them.
type index struct {
	tables     []*Table
	feeds      []*Feed
	byName     map[string]*Table
	feedByName map[string]*Feed
	referenced map[string]string // tables, by the columns that lead to them
	baseTables map[string]string // by their subclasses
	families   map[Class][]string
}

var builtIn = sync.OnceValue(func() *index {
	all, err := load(tablesYAML)
	if err != nil {
		panic(fmt.Errorf("tables.yaml: %w", err)) // The file is built in, and every test reads it.
	}
	return all
})

func load(text []byte) (*index, error) {
	all := &index{
		byName:     map[string]*Table{},
		feedByName: map[string]*Feed{},
		referenced: map[string]string{},
		baseTables: map[string]string{},
		families:   map[Class][]string{},
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&all.tables); err != nil {
		return nil, err
	}
	for _, table := range all.tables {
		if err := all.add(table); err != nil {
			return nil, fmt.Errorf("%s: %w", table.Name, err)
		}
	}
	return all, nil
}

func (all *index) add(table *Table) error {
	if err := table.validate(); err != nil {
		return err
	}
	if all.byName[table.Name] != nil {
		return errors.New("it has two entries")
	}
	all.byName[table.Name] = table
	for _, column := range table.ReferencedBy {
		all.referenced[column] = table.Name
	}
	for _, class := range table.Subclasses {
		all.baseTables[class] = table.Name
	}
	for _, class := range table.Classes {
		all.families[class] = append(all.families[class], table.Family...)
	}
	for _, feed := range table.Feeds {
		if all.feedByName[feed.Name] != nil {
			return fmt.Errorf("another feed is named %s too", feed.Name)
		}
		feed.complete(table)
		all.feeds = append(all.feeds, feed)
		all.feedByName[feed.Name] = feed
	}
	return nil
}

func (t *Table) validate() error {
	for _, class := range t.Classes {
		if !slices.Contains(Classes, class) {
			return fmt.Errorf("%q is no class: those are %q", class, Classes)
		}
	}
	switch {
	case !slices.Contains(rowKinds, t.RowsAre):
		return fmt.Errorf("rows_are is %q, and must be one of %q", t.RowsAre, rowKinds)
	case t.Tier < 0 || t.Tier > len(Tiers):
		return fmt.Errorf("tier must be from 1 to %d", len(Tiers))
	case t.Is(Code) && t.Noun == "":
		return errors.New("a table of code needs a noun")
	case len(t.Feeds) > 0 && t.Why == "":
		return errors.New("a table that has a feed needs a why")
	}
	for _, feed := range t.Feeds {
		if err := feed.validate(); err != nil {
			return fmt.Errorf("the feed %q: %w", feed.Name, err)
		}
	}
	return nil
}
