package inspect

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow/internal/query"
	"github.com/uspadapters/usp-adapters/servicenow/internal/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/table"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

// blindSpot is a system property that decides whether something is logged at all.
type blindSpot struct {
	property         string
	isSound          func(value string) bool
	isSoundByDefault bool
	otherwise, fix   string
}

func isTrue(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "true") }

func lists(name string) func(string) bool {
	return func(value string) bool {
		return slices.Contains(strings.Fields(strings.ReplaceAll(value, ",", " ")), name)
	}
}

const auditedDeletes = "glide.ui.audit_deleted_tables"

var blindSpots = []blindSpot{
	{"glide.sys.audit_inserts", isTrue, false,
		"sys_audit gets no rows for inserts, role grants among them", "collect the tables whose inserts matter, as the presets do for role grants"},
	{"glide.role_management.v2.audit_roles", isTrue, false,
		"sys_audit_role stays empty under Role Management V2", "create the property and set it to true"},
	{"glide.identity.security.audit.enabled", isTrue, true,
		"changes to users, groups, roles and ACLs are not audited", "set it to true"},
	{"glide.audit.track_impersonation", isTrue, false,
		"changes made while impersonating are credited to the impersonated user", "set it to true"},
	{"com.glide.security.protected_table.enabled", isTrue, false,
		"tampering with log tables is not recorded", "turn on log protection"},
	{auditedDeletes, lists("sys_user_has_role"), true,
		"revoked roles leave no trace in sys_audit", "add sys_user_has_role to it"},
	{auditedDeletes, lists("sys_security_acl"), false,
		"deletes of sys_security_acl are not audited", "add sys_security_acl to it, and keep the tables that it lists by default"},
	{auditedDeletes, lists("sys_properties"), false,
		"deletes of sys_properties are not audited", "add sys_properties to it, and keep the tables that it lists by default"},
	{"glide.db.audit.ignore.delete", func(value string) bool { return !lists("sys_audit")(value) }, false,
		"deleting sys_audit rows is not itself audited", "set state_dir, so that rechecks report it"},
}

// checkBlindSpots reads the settings that leave changes out of the logs. None
// of them makes collection wrong, so none is a failure.
func (p *preflight) checkBlindSpots(ctx context.Context) {
	const check, grant = "blind spot", "grant the account read access to sys_properties, or look it up by hand"
	if !slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.Table == "sysevent" }) {
		p.note(adapter.Warn, check, "use preset=security_full", "no feed reads sysevent, so logins, elevation and impersonation go unseen")
	}
	var names []string
	for _, spot := range blindSpots {
		names = append(names, spot.property)
	}
	names = slices.Compact(names)
	r := p.Source.Reader(reader.Spec{Table: "sys_properties", IDField: table.ID})
	found, err := r.Sample(ctx, reader.Question{Query: query.In("name", names), Columns: []string{"name", "value"}, Limit: 2 * len(names)})
	if err != nil {
		p.note(adapter.Unknown, check, grant, "the audit settings cannot be read: %v", err)
		return
	}
	// A property that did not come is unset only if no row was withheld.
	isComplete := found.Total == len(found.Rows) && !slices.ContainsFunc(found.Rows, func(row map[string]string) bool { return !slices.Contains(names, row["name"]) })
	for _, spot := range blindSpots {
		var value string
		var isReadable bool
		i := slices.IndexFunc(found.Rows, func(row map[string]string) bool { return row["name"] == spot.property })
		if i >= 0 {
			value, isReadable = found.Rows[i]["value"]
		}
		isUnset := i < 0 && isComplete
		switch {
		case isReadable && spot.isSound(value):
			p.note(adapter.Pass, check, "", "%s leaves no blind spot", spot.property)
		case isReadable:
			p.note(adapter.Warn, check, spot.fix, "%s is %.60q, so %s", spot.property, value, spot.otherwise)
		case isUnset && !spot.isSoundByDefault:
			p.note(adapter.Warn, check, spot.fix, "%s is not set, so by default %s", spot.property, spot.otherwise)
		case isUnset:
			p.note(adapter.Unknown, check, "", "%s was not found; its default leaves no blind spot", spot.property)
		default:
			p.note(adapter.Unknown, check, grant, "%s is unset or hidden, so it may be that %s", spot.property, spot.otherwise)
		}
	}
}

// checkLookups tries the tables from which _context takes names and addresses.
func (p *preflight) checkLookups(ctx context.Context) {
	if !slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.HasContext }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(transform.LookupColumns)) {
		spec := reader.Spec{Table: name, IDField: table.ID}
		if _, err := p.Source.Reader(spec).Peek(ctx, transform.LookupColumns[name]...); err != nil {
			p.note(adapter.Warn, "context", spec.Remedy(err), "%s cannot be read, so _context lacks what is looked up there: %v", name, err)
		}
	}
}
