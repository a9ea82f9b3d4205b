package inspect

import (
	"cmp"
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
	property  string
	byDefault string
	// judge says what a value leaves unseen, or "" if nothing.
	judge func(value string) (unseen string)
	fix   string
}

func unlessTrue(unseen string) func(string) string {
	return func(value string) string {
		if strings.EqualFold(strings.TrimSpace(value), "true") {
			return ""
		}
		return unseen
	}
}

func lists(value, name string) bool {
	return slices.Contains(strings.Fields(strings.ReplaceAll(value, ",", " ")), name)
}

const (
	auditedDeletes        = "glide.ui.audit_deleted_tables"
	defaultAuditedDeletes = "sys_user, sys_user_group, sys_user_role, sys_user_has_role, sys_user_grmember, sys_group_has_role, sys_security_acl_role"
)

func judgeAuditedDeletes(value string) string {
	unlisted := slices.DeleteFunc([]string{"sys_user_has_role", "sys_security_acl", "sys_properties"}, func(name string) bool { return lists(value, name) })
	if len(unlisted) == 0 {
		return ""
	}
	return "deletes of " + strings.Join(unlisted, " and ") + " are not audited"
}

func (p *preflight) judgeIgnoredDeletes(value string) string {
	isRechecked := p.StateDir != "" && slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.Table == "sys_audit" && f.RecheckWindow > 0 })
	if isRechecked || !lists(value, "sys_audit") {
		return ""
	}
	return "deleting sys_audit rows is not itself audited"
}

func (p *preflight) blindSpots() []blindSpot {
	return []blindSpot{
		{"glide.sys.audit_inserts", "false", unlessTrue("sys_audit gets no rows for inserts, role grants among them"),
			"collect the tables whose inserts matter, as the presets do for role grants, or set it to true"},
		{"glide.role_management.v2.audit_roles", "false", unlessTrue("sys_audit_role stays empty under Role Management V2"), "create the property and set it to true"},
		{"glide.identity.security.audit.enabled", "true", unlessTrue("changes to users, groups, roles and ACLs are not audited"), "set it to true"},
		{"glide.audit.track_impersonation", "false", unlessTrue("changes made while impersonating are credited to the impersonated user"), "set it to true"},
		{"com.glide.security.protected_table.enabled", "false", unlessTrue("tampering with log tables is not recorded"), "turn on log protection"},
		{auditedDeletes, defaultAuditedDeletes, judgeAuditedDeletes, "add them to it, and keep the tables that it lists by default"},
		{"glide.db.audit.ignore.delete", "sys_audit", p.judgeIgnoredDeletes, "collect sys_audit with a state_dir, so that rechecks report it"},
	}
}

// checkBlindSpots reads the settings that leave changes out of the logs. None
// of them makes collection wrong, so none is a failure.
func (p *preflight) checkBlindSpots(ctx context.Context) {
	const check, grant = "blind spot", "grant the account read access to sys_properties, or look it up by hand"
	if !slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.Table == "sysevent" }) {
		p.note(adapter.Warn, check, "use preset=security_full", "no feed reads sysevent, so logins, elevation and impersonation go unseen")
	}
	var names []string
	for _, spot := range p.blindSpots() {
		names = append(names, spot.property)
	}
	r := p.Source.Reader(reader.Spec{Table: "sys_properties", IDField: table.ID, AllDomains: p.AllDomains})
	found, err := r.Sample(ctx, reader.Question{Query: query.In("name", names), Columns: []string{"name", "value"}, Limit: 2 * len(names)})
	if err != nil {
		p.note(adapter.Unknown, check, grant, "the audit settings cannot be read: %v", err)
		return
	}
	// A property that did not come is unset only if no row was withheld.
	isComplete := found.Total == len(found.Rows) && !slices.ContainsFunc(found.Rows, func(row map[string]string) bool { return !slices.Contains(names, row["name"]) })
	for _, spot := range p.blindSpots() {
		var value string
		var isReadable bool
		i := slices.IndexFunc(found.Rows, func(row map[string]string) bool { return row["name"] == spot.property })
		if i >= 0 {
			value, isReadable = found.Rows[i]["value"]
		}
		isUnset := i < 0 && isComplete
		unseen, unseenByDefault := spot.judge(value), spot.judge(spot.byDefault)
		switch {
		case isReadable && unseen == "":
			p.note(adapter.Pass, check, "", "%s leaves no blind spot", spot.property)
		case isReadable:
			p.note(adapter.Warn, check, spot.fix, "%s is %.60q, so %s", spot.property, value, unseen)
		case isUnset && unseenByDefault != "":
			p.note(adapter.Warn, check, spot.fix, "%s is not set, so by default %s", spot.property, unseenByDefault)
		case isUnset:
			p.note(adapter.Unknown, check, "", "%s was not found; its default leaves no blind spot", spot.property)
			p.share(spot.property, "", "some properties were not found, but their defaults leave no blind spot")
		default:
			p.note(adapter.Unknown, check, grant, "%s is unset or hidden, so it may be that %s", spot.property, cmp.Or(unseenByDefault, unseen, "it leaves a blind spot"))
			p.share(spot.property, "", "some properties are unset or hidden, and may leave blind spots")
		}
	}
}

// checkLookups tries the tables from which _context takes names and addresses.
func (p *preflight) checkLookups(ctx context.Context) {
	if !slices.ContainsFunc(p.Feeds, func(f Feed) bool { return f.HasContext }) {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(transform.LookupColumns)) {
		spec := reader.Spec{Table: name, IDField: table.ID, AllDomains: p.AllDomains}
		if _, err := p.Source.Reader(spec).Peek(ctx, transform.LookupColumns[name]...); err != nil {
			p.note(adapter.Warn, "context", spec.Remedy(err), "%s cannot be read, so _context lacks what is looked up there: %v", name, err)
		}
	}
}
