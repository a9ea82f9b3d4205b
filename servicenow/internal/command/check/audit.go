package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
)

const (
	blindSpot       = "blind spot"
	grantProperties = "grant the account read access to these rows of sys_properties, or look them up by hand"
)

// checkBlindSpots reads the settings that leave changes out of the logs. None
// of them makes collection wrong, so none is a failure.
func (p *preflight) checkBlindSpots(ctx context.Context) {
	readsEvents := func(f *plan.Feed) bool { return catalog.TableNamed(f.Table).RowsAre == catalog.Events }
	if !slices.ContainsFunc(p.Feeds, readsEvents) {
		p.note(adapter.Warn, blindSpot, "use preset=security_full",
			"no feed reads sysevent, so logins, elevation and impersonation go unseen")
	}

	found, err := p.readAuditSettings(ctx)
	if err != nil {
		p.note(adapter.Unknown, blindSpot, grantProperties, "the audit settings cannot be read: %v", err)
		return
	}
	for _, setting := range catalog.AuditSettings {
		row, hasRow := found.rows[setting.Property]
		value, isReadable := row["value"]
		switch {
		case isReadable:
			p.judgeSetting(setting, value)
		case !hasRow && found.isComplete:
			p.judgeUnsetSetting(setting)
		default:
			p.judgeHiddenSetting(setting)
		}
	}
}

// properties are some rows of sys_properties.
type properties struct {
	rows map[string]map[string]string // by name
	// isComplete means that the instance has obeyed the query and withheld no row, so a property without one is unset.
	isComplete bool
}

func (p *preflight) readAuditSettings(ctx context.Context) (properties, error) {
	var names []string
	for _, setting := range catalog.AuditSettings {
		names = append(names, setting.Property)
	}
	sample, err := p.Source.Reader(p.specOf(catalog.PropertyTable)).Sample(ctx, reader.Question{
		Query:   query.In("name", names),
		Columns: []string{"name", "value"},
		Limit:   2 * len(names),
	})
	if err != nil {
		return properties{}, err
	}

	found := properties{
		rows:       map[string]map[string]string{},
		isComplete: sample.Total == len(sample.Rows),
	}
	for _, row := range sample.Rows {
		name := row["name"]
		if !slices.Contains(names, name) {
			found.isComplete = false
		} else if found.rows[name] == nil {
			found.rows[name] = row
		}
	}
	return found, nil
}

func (p *preflight) judgeSetting(setting catalog.AuditSetting, value string) {
	if unseen := p.unseen(setting, value); unseen != "" {
		p.note(adapter.Warn, blindSpot, setting.Fix, "%s is %.60q, so %s", setting.Property, value, unseen)
		return
	}
	p.note(adapter.Pass, blindSpot, "", "%s leaves no blind spot", setting.Property)
}

func (p *preflight) judgeUnsetSetting(setting catalog.AuditSetting) {
	if unseen := p.unseen(setting, setting.Default); unseen != "" {
		p.note(adapter.Warn, blindSpot, setting.Fix, "%s is not set, so by default %s", setting.Property, unseen)
		return
	}
	p.note(adapter.Unknown, blindSpot, "", "%s was not found; its default leaves no blind spot", setting.Property)
	p.share(setting.Property, "", "some properties were not found, but their defaults leave no blind spot")
}

func (p *preflight) judgeHiddenSetting(setting catalog.AuditSetting) {
	risk := cmp.Or(p.unseen(setting, setting.Default), p.unseen(setting, ""), "it leaves a blind spot")
	p.note(adapter.Unknown, blindSpot, grantProperties,
		"%s is unset or hidden, so it may be that %s", setting.Property, risk)
	p.share(setting.Property, "", "some properties are unset or hidden, and may leave blind spots")
}

// unseen says what a value of a setting leaves out of the logs. It returns "" if nothing, or if rechecks make up for it.
func (p *preflight) unseen(setting catalog.AuditSetting, value string) string {
	isRechecked := func(f *plan.Feed) bool { return f.Table == setting.RechecksCover && f.RecheckWindow > 0 }
	if p.StateFile != "" && slices.ContainsFunc(p.Feeds, isRechecked) {
		return ""
	}
	return setting.Unseen(value)
}
