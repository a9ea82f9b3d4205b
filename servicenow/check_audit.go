package servicenow

import (
	"context"
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/internal/adapter"
)

// blindSpot is a system property that decides whether something is logged at all.
type blindSpot struct {
	property string
	sound    func(value string) bool
	// soundByDefault is nil where the default is not documented.
	soundByDefault *bool
	otherwise, fix string
}

func isTrue(value string) bool { return strings.EqualFold(strings.TrimSpace(value), "true") }

func lists(table string) func(string) bool {
	return func(value string) bool { return slices.Contains(Feed{Fields: value}.columns(), table) }
}

var blindSpots = []blindSpot{
	{"glide.sys.audit_inserts", isTrue, new(false),
		"sys_audit gets no rows for inserts, role grants among them", "collect the tables whose inserts matter, as preset=security does for role grants"},
	{"glide.role_management.v2.audit_roles", isTrue, new(false),
		"sys_audit_role stays empty under Role Management V2", "create the property and set it to true"},
	{"glide.identity.security.audit.enabled", isTrue, new(true),
		"changes to users, groups, roles and ACLs are not audited", "set it to true"},
	{"glide.audit.track_impersonation", isTrue, nil,
		"changes made while impersonating are credited to the impersonated user", "set it to true"},
	{"com.glide.security.protected_table.enabled", isTrue, new(false),
		"tampering with log tables is not recorded", "turn on log protection"},
	{"glide.ui.audit_deleted_tables", lists("sys_user_has_role"), new(true),
		"revoked roles leave no trace in sys_audit", "add sys_user_has_role to it"},
	{"glide.db.audit.ignore.delete", func(value string) bool { return !lists("sys_audit")(value) }, new(false),
		"deleting sys_audit rows is not itself audited", "keep the feed's lag short, so that LimaCharlie has a copy first"},
}

// checkBlindSpots reads the settings that leave changes out of the logs. None
// of them makes collection wrong, so none is a failure.
func (k *checker) checkBlindSpots(ctx context.Context) {
	const check, grant = "blind spot", "grant the account read access to sys_properties, or look it up by hand"
	if !slices.ContainsFunc(k.config.Feeds, func(f Feed) bool { return f.enabled() && f.Table == "sysevent" }) {
		k.note(adapter.Warn, check, "use preset=security", "no feed reads sysevent, so logins, elevation and impersonation go unseen")
	}
	var names []string
	for _, spot := range blindSpots {
		names = append(names, spot.property)
	}
	r := newReader(k.client, Feed{Table: "sys_properties"}.expanded(k.config))
	e, err := r.excerpt(ctx, request{query: "nameIN" + strings.Join(names, ","), limit: 2 * len(names)}, "name", "value")
	if err != nil {
		k.note(adapter.Unknown, check, grant, "the audit settings cannot be read: %v", err)
		return
	}
	// A property that did not come is unset only if no row was withheld.
	complete := e.total == len(e.rows) && !slices.ContainsFunc(e.rows, func(row map[string]string) bool { return !slices.Contains(names, row["name"]) })
	for _, spot := range blindSpots {
		var value string
		var readable bool
		i := slices.IndexFunc(e.rows, func(row map[string]string) bool { return row["name"] == spot.property })
		if i >= 0 {
			value, readable = e.rows[i]["value"]
		}
		switch {
		case readable && spot.sound(value):
			k.note(adapter.Pass, check, "", "%s leaves no blind spot", spot.property)
		case readable:
			k.note(adapter.Warn, check, spot.fix, "%s is %.60q, so %s", spot.property, value, spot.otherwise)
		case i < 0 && complete && spot.soundByDefault != nil && !*spot.soundByDefault:
			k.note(adapter.Warn, check, spot.fix, "%s is not set, so by default %s", spot.property, spot.otherwise)
		case i < 0 && complete && spot.soundByDefault != nil:
			k.note(adapter.Unknown, check, "", "%s was not found; its default leaves no blind spot", spot.property)
		default:
			k.note(adapter.Unknown, check, grant, "%s is unset or hidden, so it may be that %s", spot.property, spot.otherwise)
		}
	}
}
