package check

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/tableapi"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// unseen says what a value of a setting leaves out of the logs, unless rechecks make up for it.
func (p *preflight) unseen(setting catalog.AuditSetting, value string) string {
	isRechecked := func(f *plan.Feed) bool { return f.Table == setting.RechecksCover && f.RecheckWindow > 0 }
	if p.StateFile != "" && slices.ContainsFunc(p.Feeds, isRechecked) {
		return ""
	}
	return setting.Unseen(value)
}

// checkBlindSpots reads the settings that leave changes out of the logs. None
// of them makes collection wrong, so none is a failure.
func (p *preflight) checkBlindSpots(ctx context.Context) {
	const check, grant = "blind spot", "grant the account read access to sys_properties, or look it up by hand"
	if !slices.ContainsFunc(p.Feeds, func(f *plan.Feed) bool { return f.Table == "sysevent" }) {
		p.note(adapter.Warn, check, "use preset=security_full", "no feed reads sysevent, so logins, elevation and impersonation go unseen")
	}
	var names []string
	for _, spot := range catalog.AuditSettings {
		names = append(names, spot.Property)
	}
	r := p.Source.Reader(reader.Spec{Table: "sys_properties", IDField: catalog.ID, AllDomains: p.LooksUpAllDomains()})
	found, err := r.Sample(ctx, reader.Question{Query: query.In("name", names), Columns: []string{"name", "value"}, Limit: 2 * len(names)})
	if err != nil {
		p.note(adapter.Unknown, check, grant, "the audit settings cannot be read: %v", err)
		return
	}
	// A property that did not come is unset only if no row was withheld.
	isComplete := found.Total == len(found.Rows) && !slices.ContainsFunc(found.Rows, func(row map[string]string) bool { return !slices.Contains(names, row["name"]) })
	for _, spot := range catalog.AuditSettings {
		var value string
		var isReadable bool
		i := slices.IndexFunc(found.Rows, func(row map[string]string) bool { return row["name"] == spot.Property })
		if i >= 0 {
			value, isReadable = found.Rows[i]["value"]
		}
		isUnset := i < 0 && isComplete
		unseen, unseenByDefault := p.unseen(spot, value), p.unseen(spot, spot.Default)
		switch {
		case isReadable && unseen == "":
			p.note(adapter.Pass, check, "", "%s leaves no blind spot", spot.Property)
		case isReadable:
			p.note(adapter.Warn, check, spot.Fix, "%s is %.60q, so %s", spot.Property, value, unseen)
		case isUnset && unseenByDefault != "":
			p.note(adapter.Warn, check, spot.Fix, "%s is not set, so by default %s", spot.Property, unseenByDefault)
		case isUnset:
			p.note(adapter.Unknown, check, "", "%s was not found; its default leaves no blind spot", spot.Property)
			p.share(spot.Property, "", "some properties were not found, but their defaults leave no blind spot")
		default:
			p.note(adapter.Unknown, check, grant, "%s is unset or hidden, so it may be that %s", spot.Property, cmp.Or(unseenByDefault, unseen, "it leaves a blind spot"))
			p.share(spot.Property, "", "some properties are unset or hidden, and may leave blind spots")
		}
	}
}

// checkLookups tries the tables from which _context takes names and addresses.
func (p *preflight) checkLookups(ctx context.Context) {
	if !slices.ContainsFunc(p.Feeds, func(f *plan.Feed) bool { return f.HasContext }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(transform.LookupColumns)) {
		spec := reader.Spec{Table: name, IDField: catalog.ID, AllDomains: p.LooksUpAllDomains()}
		_, err := p.Source.Reader(spec).Peek(ctx, transform.LookupColumns[name]...)
		isOfNewerRelease := name == transform.IdentityTable && tableapi.Is(err, tableapi.NoTable)
		if err != nil && !isOfNewerRelease {
			p.note(adapter.Warn, "context", spec.Remedy(err), "%s cannot be read, so _context lacks what is looked up there: %v", name, err)
		}
	}
}
