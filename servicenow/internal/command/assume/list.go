package assume

import (
	"slices"
	"strings"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/enrich/cause"
)

// This file is the one list of assumptions. The manual's page is made from it.
//go:generate go test . -run TestTheManual -update

func assumptions() []assumption {
	return slices.Concat(ofTheAPI(), ofLogs(), ofAccess(), ofReleases(), ofColumns(), notByReading())
}

func ofTheAPI() []assumption {
	return []assumption{{
		id:        "dates-in-utc",
		claim:     "A plain date in a query is read as UTC.",
		ifRefuted: "The adapter refuses to collect, rather than skip hours. Set the account's time zone to UTC.",
		probe:     probeDates,
	}, {
		id:        "order-of-ids",
		claim:     "Ids sort as text does, and a range on them is obeyed.",
		ifRefuted: "Feeds cannot page, and fail. Set ADD_RANGE_ACLS in the script of lc_adapter setup, and run it again.",
		probe:     probeOrderOfIDs,
	}, {
		id:    "counts",
		claim: "X-Total-Count covers the whole query, and not one page.",
		ifRefuted: "Polls read more, and a deleted row cannot be told from a hidden one. " +
			"Let any gateway pass the header, and keep it from adding sysparm_no_count.",
		probe: probeCounts,
	}, {
		id:        "counts-include-hidden-rows",
		claim:     "A count includes the rows that ACLs hide.",
		ifRefuted: "Rows that ACLs hide go unreported, and assess may take a hidden row for an absent one.",
		probe:     probeHiddenRows,
	}, {
		id:        "web-services",
		claim:     "No table of the presets is closed to web services.",
		ifRefuted: "No ACL opens such a table. Have \"Allow access to this table via web services\" ticked, or disable its feed.",
		probe:     probeWebServices,
	}, {
		id:        "audit-index",
		claim:     "A range on sys_audit.sys_created_on is quick, as it is with an index or on a small table.",
		ifRefuted: "Each poll reads the whole of sys_audit, which is heavy. Have an index built before you run the adapter.",
		probe:     probeAuditIndex,
	}}
}

func ofLogs() []assumption {
	return []assumption{{
		id:        "events-kept",
		claim:     "sysevent reaches back six days.",
		ifRefuted: "Unless the instance is new or was just cloned, a shorter outage can lose events without a gap being reported.",
		probe:     reachesBack("sysevent"),
	}, {
		id:        "requests-kept",
		claim:     "syslog_transaction reaches back 49 days.",
		ifRefuted: "Unless the instance is new or was just cloned, a shorter outage can lose requests without a gap being reported.",
		probe:     reachesBack("syslog_transaction"),
	}, {
		id:        "audit-booleans",
		claim:     "sys_audit writes a boolean as 0 and 1, or as false and true.",
		ifRefuted: "With preset=security, an account that is unlocked or revived may go unseen.",
		probe: values{
			table: "sys_audit", column: "newvalue",
			where: "fieldname", isOneOf: []string{"locked_out", "web_service_access_only", "password_needs_reset"},
			fits: among("0", "1", "false", "true"),
		}.probe,
	}, {
		id:        "audit-identity",
		claim:     "Where sys_audit.user holds an id, it is that of a row of sys_audit_identity or sys_user.",
		ifRefuted: "A change that is made while impersonating is credited to an id, or to the impersonated account.",
		probe:     probeAuditIdentity,
	}, {
		id:        "failed-login-address",
		claim:     "A failed login has its address in parm2.",
		ifRefuted: "Password spraying from one address is seen only once it is large for the whole instance.",
		probe: values{
			table: "sysevent", column: "parm2",
			where: "name", isOneOf: []string{"login.failed"},
			fits: activity.IsAddress, isEmptyAMisfit: true,
		}.probe,
	}, {
		id:        "failed-single-sign-on-name",
		claim:     "A failed single sign-on has a user's name in parm1, and not a session's id.",
		ifRefuted: "Repeated failures of single sign-on are not counted for their account.",
		probe: values{
			table: "sysevent", column: "parm1",
			where: "name", isOneOf: []string{"external.authentication.failed"},
			fits: func(value string) bool { return !sysid.HasShape(strings.ToLower(value)) },
		}.probe,
	}, {
		id:        "login-statuses",
		claim:     "The login history calls a login that has worked SUCCESS.",
		ifRefuted: "A local login by someone who uses single sign-on goes unseen.",
		probe:     values{table: "sys_user_login_history", column: "login_status", fits: among("success"), needsOneFit: true}.probe,
	}, {
		id:        "local-logins",
		claim:     "The login history calls a login with a local password DB.",
		ifRefuted: "A local login by someone who uses single sign-on goes unseen.",
		probe: values{
			table: "sys_user_login_history", column: "authentication_method_used",
			fits: among("db"), canOnlyConfirm: true,
		}.probe,
	}, {
		id:        "rotation-types",
		claim:     "The type of a table's rotation is rotate or extend.",
		ifRefuted: "assess may miss a rotation that cuts a log short.",
		probe: values{
			table: "sys_table_rotation", column: "type",
			fits: func(value string) bool { return value == "rotate" || strings.HasPrefix(value, "exten") },
		}.probe,
	}, {
		id:        "attachment-reader",
		claim:     "The event attachment.read is credited to the reader.",
		ifRefuted: "Mass downloads of attachments are not counted for their account.",
		probe: values{
			table: "sysevent", column: catalog.CreatedBy,
			where: "name", isOneOf: []string{"attachment.read"},
			fits: func(value string) bool { return value != catalog.System }, needsOneFit: true,
		}.probe,
	}, {
		id:        "export-events",
		claim:     "Security Center raises an event for each export of a list.",
		ifRefuted: "The size of an export from the browser goes unseen.",
		probe:     probeExportEvents,
	}, {
		id:        "probe-search",
		claim:     "The account may search ecc_queue.payload.",
		ifRefuted: "The feed mid_commands fails, or cannot tell which probes read credentials. Grant query_range on that column.",
		probe:     probePayloadSearch,
	}}
}

func ofAccess() []assumption {
	return []assumption{{
		id:        "role-audit-operations",
		claim:     "sys_audit_role.operation is Added or Removed, in either case.",
		ifRefuted: "A role that is granted and revoked between two polls may go unseen.",
		probe:     values{table: "sys_audit_role", column: "operation", fits: among("added", "removed")}.probe,
	}, {
		id:        "names-of-references",
		claim:     "A dot-walk gives the name of a grant's role.",
		ifRefuted: "Alerts name an id in place of a role. Grant read access to sys_user_role.name.",
		probe: values{
			table: catalog.Grants, column: "role.name",
			fits: func(value string) bool { return !sysid.HasShape(value) }, isEmptyAMisfit: true, needsOneFit: true,
		}.probe,
	}, {
		id:        "grants-of-security-admin",
		claim:     "The account can see grants of security_admin.",
		ifRefuted: "A grant of security_admin shows only in the role audit, and assess leaves its holders out.",
		probe:     probeSecurityAdmins,
	}, {
		id:        "inactive-users",
		claim:     "The account can see inactive users.",
		ifRefuted: "A leaver looks removed, and a revived account looks new. Exempt the account from the business rule \"user query\".",
		probe:     probeInactiveUsers,
	}, {
		id:        "plugin-states",
		claim:     "v_plugin.active is active or inactive, or true or false.",
		ifRefuted: "assess may take an active plugin for an inactive one.",
		probe:     values{table: "v_plugin", column: "active", fits: among("active", "inactive", "true", "false")}.probe,
	}}
}

func ofReleases() []assumption {
	return []assumption{{
		id:        "time-in-ids",
		claim:     "The id of a new row holds the time at which it was made.",
		ifRefuted: "assess cannot find back-dated rows. The watches still find those that are planted from now on.",
		probe:     probeTimeInIDs,
	}, {
		id:        "time-in-stock-ids",
		claim:     "Scripts and ACLs, most of which are stock, do not look back-dated by their ids.",
		ifRefuted: "assess may report honest rows as back-dated. Look at a few before you trust that check.",
		probe:     probeStockIDs,
	}, {
		id:        "protected-scripts",
		claim:     "The instance withholds the script of a protected row.",
		ifRefuted: "Nothing is lost: such scripts are then watched like any other.",
		probe:     probeProtectedScripts,
	}, {
		id:        "update-names",
		claim:     "An update is named for its row's class and id, and in the dictionary for its table and column.",
		ifRefuted: "A release may not explain the rows that it has removed, which may then open cases.",
		probe:     probeUpdateNames,
	}, {
		id:        "upgrade-dispositions",
		claim:     "An upgrade's log has only the dispositions that the vendor's scripts name.",
		ifRefuted: "Rows with another disposition count as skipped, so an upgrade's changes may open cases.",
		probe:     values{table: cause.UpgradeLog, column: "disposition", fits: catalog.IsKnownDisposition}.probe,
	}, {
		id:        "upgrade-versions",
		claim:     "The platform's own versions begin with glide-.",
		ifRefuted: "An upgrade or a patch is called an application. It is still recognised as a release.",
		probe:     probeUpgradeVersions,
	}, {
		id:        "version-sources",
		claim:     "A version comes from an update set, an upgrade or a store application.",
		ifRefuted: "A release of another kind is not recognised, so its changes may open cases.",
		probe: values{
			table: cause.Versions, column: "source_table",
			fits: among(cause.UpdateSets, cause.Upgrades, cause.Applications),
		}.probe,
	}}
}

// ofColumns has the tables of which no source confirms every column that is read.
func ofColumns() []assumption {
	const unwatched = "A change of a missing column goes unseen."
	return []assumption{
		hasColumns("syslog_transaction", "Requests have no address, so cases lack it, and a new network goes unseen.", "remote_ip"),
		hasColumns("sys_security_table_level_audit", "The feed identity_audit fails. Disable it.", catalog.CreatedOn),
		hasColumns("protected_table_log", "The feed log_tampering fails. Disable it.", catalog.CreatedOn),
		hasColumns("sys_script_execution_history", "The feed script_runs fails, or names nobody."),
		hasColumns("sys_user_login_history", "The feed login_history fails, or a local login goes unseen.",
			catalog.CreatedOn, "user", "login_status", "authentication_method_used"),
		hasColumns("sys_outbound_http_log", "A call to a new host goes unseen."),
		hasColumns("sys_audit_identity", "A change that is made while impersonating is not credited to who made it.",
			"user", "source_table", "source_id"),
		hasColumns("sys_user_has_role_time_limited", "A grant of admin for a few days may go unseen."),
		hasColumns(cause.Upgrades, "A patch is called an upgrade, and assess cannot date upgrades.", "from_version", "upgrade_started"),
		hasColumns("sys_table_rotation", "assess cannot tell whether a rotation cuts a log short.", "duration", "rotations", "initialized"),
		hasColumns("sys_audit_retention", "assess cannot tell whether the audit is purged.", "tablename", "audit_retention"),
		hasColumns("oauth_credential", "assess cannot tell whose tokens lead to admin.", "peer", "user", "type", "expires"),
		hasColumns("sys_installation_exit", unwatched, "overrides"),
		hasColumns("sysauto_ms_report_builder", unwatched),
		hasColumns("sn_aia_tool", unwatched),
		hasColumns("ecc_agent_jar", unwatched),
		hasColumns("api_key", unwatched),
		hasColumns("sso_properties", unwatched),
		hasColumns("saml2_update1_properties", unwatched),
		hasColumns("sys_certificate", unwatched),
		hasColumns("ldap_server_config", unwatched),
		hasColumns("ldap_server_url", unwatched),
		hasColumns("ip_access", unwatched),
		hasColumns("instance", unwatched),
		hasColumns("sysauto_report", unwatched),
		hasColumns("scheduled_data_export", unwatched),
		hasColumns("http_connection", unwatched),
		hasColumns("sys_email_account", unwatched),
	}
}

func notByReading() []assumption {
	return []assumption{{
		id:        "late-rows",
		claim:     "A row becomes visible within 65 minutes of its own time.",
		ifRefuted: "Later rows ship only once a recheck finds them. Raise late_window.",
		howToTry:  "Watch the metric lc_adapter_late_row_lateness_seconds.",
	}, {
		id:        "traces-of-acts",
		claim:     "Each way of logging in raises an event, and a background script shows as a request for /sys.scripts.do.",
		ifRefuted: "The rules on those acts miss them.",
		howToTry:  "Do each, and look for it with lc_adapter timeline --cloud.",
	}, {
		id:        "traces-of-releases",
		claim:     "A back-out, a revert and an XML import leave the traces by which the adapter recognises them.",
		ifRefuted: "Such an honest act opens a case.",
		howToTry:  "Do each on a sub-production instance that the adapter reads.",
	}, {
		id:        "audit-retention-values",
		claim:     "A rule in sys_audit_retention that purges nothing has a word such as never or forever in its value.",
		ifRefuted: "assess reports a purge where there is none.",
		howToTry:  "Hold what assess quotes against the rule's form.",
	}, {
		id:        "ids-of-acls",
		claim:     "A background script can create an ACL with an id of its choice.",
		ifRefuted: "The script of lc_adapter setup stops before it changes anyone's access. Grant access by hand.",
		howToTry:  "Run it on a sub-production instance.",
	}, {
		id:        "order-of-acls",
		claim:     "Of the names under which the platform looks for ACLs, the first that has any decides.",
		ifRefuted: "The script of lc_adapter setup may change what others can read. Run its twin.",
		howToTry:  "Compare some users in Access Analyzer, before and after the script.",
	}, {
		id:        "rule-templates",
		claim:     "LimaCharlie fills in the rules' templates as Go does by default.",
		ifRefuted: "A case's detection lacks its title or its id, or does not come.",
		howToTry:  "Run lc_adapter rules push --test.",
	}, {
		id:        "case-grouping",
		claim:     "LimaCharlie's Cases groups detections by case_group_key.",
		ifRefuted: "Each time that one of our cases grows, LimaCharlie opens another.",
		howToTry:  "Look at its queue after a case has grown.",
	}, {
		id:        "silence-alert",
		claim:     "A playbook can tell from a sensor's overview that an adapter has sent nothing for an hour.",
		ifRefuted: "No alert comes for a stopped adapter, or a false one comes each day.",
		howToTry:  "After lc_adapter rules push --silence, stop the adapter for two hours.",
	}}
}
