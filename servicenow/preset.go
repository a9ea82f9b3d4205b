package servicenow

import (
	"reflect"
	"slices"
	"strings"
	"time"
)

const presetSecurity = "security"

// watchedProperties weaken sign-in or auditing when they change. The feed is
// limited to them because the values of others can be secrets.
var watchedProperties = []string{
	"glide.authenticate.multifactor",
	"glide.authenticate.basic_auth.restriction.enforce",
	"glide.sm.default_mode",
	"glide.identity.security.audit.enabled",
	"com.glide.security.protected_table.enabled",
	"glide.ui.audit_deleted_tables",
	"glide.db.audit.ignore.delete",
	"glide.role_management.v2.audit_roles",
	"glide.sys.audit_inserts",
	"glide.audit.track_impersonation",
}

// secretChanges selects the rows of sys_audit whose oldvalue and newvalue can be
// secrets, and otherChanges the rest. Neither uses NOT IN, which needs query_range.
const (
	secretChanges = "tablename=sys_properties^ORfieldnameINuser_password,client_secret,password"
	otherChanges  = "tablename!=sys_properties^fieldname!=user_password^fieldname!=client_secret^fieldname!=password"
)

// securityFeeds see what sys_audit cannot: events, and inserts, which it leaves
// out by default. Where a table has columns that can hold secrets, the feed
// lists the ones that it wants. The rules in rules/ depend on the names.
func securityFeeds() []Feed {
	const created, updated = "sys_id,sys_created_on,sys_created_by,", "sys_id,sys_updated_on,sys_updated_by,sys_created_on,sys_mod_count,"
	return []Feed{
		{Name: "sys_audit", Table: "sys_audit", Query: otherChanges},
		// It polls seldom, because any query on sys_audit can be costly.
		{Name: "secret_changes", Table: "sys_audit", Query: secretChanges, Fields: created + "tablename,fieldname,documentkey,user", PollInterval: 15 * time.Minute},
		{Name: "login_events", Table: "sysevent", Query: "nameINlogin,login.failed,external.authentication.succeeded,external.authentication.failed"},
		{Name: "privilege_events", Table: "sysevent", Query: "nameINsecurity.elevated_role.enabled,security.elevated_role.disabled,impersonation.start,impersonation.end"},
		{Name: "attachment_reads", Table: "sysevent", Query: "name=attachment.read"},
		{Name: "role_audit", Table: "sys_audit_role", Fields: created + "operation,user,user.user_name,role,role.name,changed_by,granted_by_group"},
		{Name: "role_grants", Table: "sys_user_has_role", Fields: created + "user,user.user_name,role,role.name"},
		{Name: "group_members", Table: "sys_user_grmember", Fields: created + "user,user.user_name,group,group.name"},
		{Name: "group_roles", Table: "sys_group_has_role", Fields: created + "group,group.name,role,role.name"},
		{Name: "nested_roles", Table: "sys_user_role_contains", Fields: created + "role,role.name,contains,contains.name"},
		{Name: "identity_audit", Table: "sys_security_table_level_audit"},
		{Name: "acl_changes", Table: "sys_security_acl", TimestampField: "sys_updated_on", Fields: updated + "name,operation,type,active,admin_overrides"},
		{Name: "acl_roles", Table: "sys_security_acl_role", TimestampField: "sys_updated_on", Fields: updated + "sys_security_acl,sys_security_acl.name,sys_user_role,sys_user_role.name"},
		{Name: "security_settings", Table: "sys_properties", TimestampField: "sys_updated_on", Query: "nameIN" + strings.Join(watchedProperties, ","), Fields: updated + "name,value"},
		{Name: "new_users", Table: "sys_user", Fields: created + "user_name,active,locked_out,web_service_access_only"},
		{Name: "oauth_clients", Table: "oauth_entity", Fields: created + "name,client_id,type,active"},
		{Name: "deletions", Table: "sys_audit_delete", Fields: created + "tablename,documentkey,display_value"},
		{Name: "log_tampering", Table: "protected_table_log"},
	}
}

// overPreset returns a user's feed laid over the preset's feed of that name, if
// there is one for the same table.
func overPreset(f Feed) Feed {
	for _, base := range securityFeeds() {
		if base.Name == f.name() && (f.Table == "" || f.Table == base.Table) {
			merged := reflect.ValueOf(&base).Elem()
			for field, value := range reflect.ValueOf(f).Fields() {
				if !value.IsZero() {
					merged.FieldByIndex(field.Index).Set(value)
				}
			}
			return base
		}
	}
	return f
}

// withPreset returns the preset's feeds as the user's change them, and then the user's own.
func withPreset(own []Feed) []Feed {
	feeds := securityFeeds()
	for _, f := range own {
		if i := slices.IndexFunc(feeds, func(base Feed) bool { return base.Name == f.name() }); i >= 0 {
			feeds[i] = overPreset(f)
		} else {
			feeds = append(feeds, f)
		}
	}
	return feeds
}

// isPreset reports whether it is the preset that asks for a feed's table.
func (c Config) isPreset(f Feed) bool {
	return c.Preset != "" && slices.ContainsFunc(securityFeeds(), func(base Feed) bool { return base.Name == f.Name && base.Table == f.Table })
}

// unguards reports whether a user's feed drops a part of the preset's that keeps secrets out.
func unguards(own, base Feed) bool {
	guardedByQuery := base.Table == "sys_audit" || base.Table == "sys_properties"
	return guardedByQuery && own.Query != "" && !strings.Contains(own.Query, base.Query) ||
		base.Fields != "" && slices.ContainsFunc(own.columns(), func(name string) bool { return !slices.Contains(base.columns(), name) })
}
