# The feeds of preset=security, in the config's own keys. They see what sys_audit
# cannot: events, and inserts, which it leaves out by default. A feed's name is
# the event type of its records, and the rules in rules/ depend on it.
#
# Where a table has columns that can hold secrets, the feed lists the ones that it
# wants. Logins, elevation, impersonation and role grants are polled each minute.
feeds:
  # oldvalue and newvalue can be secrets in the rows that this query leaves out.
  - name: sys_audit
    table: sys_audit
    query: "tablename!=sys_properties^ORtablenameISEMPTY^fieldname!=user_password^ORfieldnameISEMPTY\
      ^fieldname!=client_secret^ORfieldnameISEMPTY^fieldname!=password^ORfieldnameISEMPTY"
    idle_interval: 4m50s

  # Those rows, without their values. It polls seldom, because any query on sys_audit can be costly.
  - name: secret_changes
    table: sys_audit
    query: tablename=sys_properties^ORfieldnameINuser_password,client_secret,password
    fields: sys_id,sys_created_on,sys_created_by,tablename,fieldname,documentkey,user
    poll_interval: 15m

  - name: login_events
    table: sysevent
    query: nameINlogin,login.failed,external.authentication.succeeded,external.authentication.failed

  - name: privilege_events
    table: sysevent
    query: nameINsecurity.elevated_role.enabled,security.elevated_role.disabled,impersonation.start,impersonation.end

  - name: attachment_reads
    table: sysevent
    query: name=attachment.read
    idle_interval: 4m50s

  - name: role_audit
    table: sys_audit_role
    fields: sys_id,sys_created_on,sys_created_by,operation,user,user.user_name,role,role.name,changed_by,granted_by_group

  - name: role_grants
    table: sys_user_has_role
    fields: sys_id,sys_created_on,sys_created_by,user,user.user_name,role,role.name

  - name: group_members
    table: sys_user_grmember
    fields: sys_id,sys_created_on,sys_created_by,user,user.user_name,group,group.name

  - name: group_roles
    table: sys_group_has_role
    fields: sys_id,sys_created_on,sys_created_by,group,group.name,role,role.name

  - name: nested_roles
    table: sys_user_role_contains
    fields: sys_id,sys_created_on,sys_created_by,role,role.name,contains,contains.name

  - name: identity_audit
    table: sys_security_table_level_audit
    idle_interval: 4m50s

  - name: acl_changes
    table: sys_security_acl
    timestamp_field: sys_updated_on
    fields: sys_id,sys_updated_on,sys_updated_by,sys_created_on,sys_mod_count,name,operation,type,active,admin_overrides
    idle_interval: 4m50s

  - name: acl_roles
    table: sys_security_acl_role
    timestamp_field: sys_updated_on
    fields: sys_id,sys_updated_on,sys_updated_by,sys_created_on,sys_mod_count,sys_security_acl,sys_security_acl.name,sys_user_role,sys_user_role.name
    idle_interval: 4m50s

  # These weaken sign-in or auditing when they change. The values of other properties can be secrets.
  - name: security_settings
    table: sys_properties
    timestamp_field: sys_updated_on
    query: "nameINglide.authenticate.multifactor,glide.authenticate.basic_auth.restriction.enforce,glide.sm.default_mode,\
      glide.identity.security.audit.enabled,com.glide.security.protected_table.enabled,glide.ui.audit_deleted_tables,\
      glide.db.audit.ignore.delete,glide.role_management.v2.audit_roles,glide.sys.audit_inserts,glide.audit.track_impersonation"
    fields: sys_id,sys_updated_on,sys_updated_by,sys_created_on,sys_mod_count,name,value
    idle_interval: 4m50s

  - name: new_users
    table: sys_user
    fields: sys_id,sys_created_on,sys_created_by,user_name,active,locked_out,web_service_access_only
    idle_interval: 4m50s

  - name: oauth_clients
    table: oauth_entity
    fields: sys_id,sys_created_on,sys_created_by,name,client_id,type,active
    idle_interval: 4m50s

  - name: deletions
    table: sys_audit_delete
    fields: sys_id,sys_created_on,sys_created_by,tablename,documentkey,display_value
    idle_interval: 4m50s

  - name: log_tampering
    table: protected_table_log
    idle_interval: 4m50s
