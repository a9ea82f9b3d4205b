package catalog

import (
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/when"
)

func TestATableThatMayExtendSyslogIsTakenToRotate(t *testing.T) {
	facts := func(name string) []bool { return []bool{IsLog(name), MayRotate(name), Retention(name) > 0} }
	expect.Equal(t, "syslog", facts("syslog"), []bool{true, true, true})
	expect.Equal(t, "syslog_app_scope", facts("syslog_app_scope"), []bool{true, true, false})
	expect.Equal(t, "sys_audit", facts("sys_audit"), []bool{true, false, false})
	expect.Equal(t, "incident", facts("incident"), []bool{false, false, false})
	expect.Equal(t, "a week of sysevent", WithinRetention("sysevent", 7*when.Day), 6*when.Day)
	expect.Equal(t, "a week of sys_audit", WithinRetention("sys_audit", 7*when.Day), 7*when.Day)
}

func TestOnlyOneAuditSettingLeavesNothingUnseenByDefault(t *testing.T) {
	var sound []string
	for _, setting := range AuditSettings {
		if setting.Unseen(setting.Default) == "" {
			sound = append(sound, setting.Property)
		}
	}
	expect.Equal(t, "settings", sound, []string{"glide.identity.security.audit.enabled"})
}

func TestTheFirstTierKnowsEveryWayToHoldARole(t *testing.T) {
	for _, table := range Tables() {
		if table.Confers != nil {
			expect.Equal(t, "the tier of "+table.Name, TierOf(table.Name), 1)
		}
	}
}
