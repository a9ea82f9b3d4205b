package catalog

import (
	"slices"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAnAuditSettingSaysWhatEachValueLeavesOut(t *testing.T) {
	unseen := func(property, value string) string {
		i := slices.IndexFunc(AuditSettings, func(s AuditSetting) bool { return s.Property == property })
		return AuditSettings[i].Unseen(value)
	}
	const inserts = "glide.sys.audit_inserts"
	expect.Equal(t, "on", unseen(inserts, " TRUE "), "")
	expect.Text(t, "anything else", unseen(inserts, "yes"), "no rows for inserts")

	const audited = "glide.ui.audit_deleted_tables"
	expect.Equal(t, "all three", unseen(audited, "sys_properties,sys_security_acl sys_user_has_role"), "")
	expect.Equal(t, "the default, in which a longer name does not count", unseen(audited, defaultAuditedDeletes),
		"deletes of sys_security_acl and sys_properties are not audited")
	expect.Equal(t, "without grants", unseen(audited, "sys_properties, sys_security_acl"),
		"deletes of sys_user_has_role are not audited")

	const ignored = "glide.db.audit.ignore.delete"
	expect.Text(t, "with sys_audit", unseen(ignored, "syslog, sys_audit"), "^deleting sys_audit rows")
	expect.Equal(t, "with a longer name", unseen(ignored, "sys_audit_delete"), "")
}
