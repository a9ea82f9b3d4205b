package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

func TestCommandsThatReadStateNeedNoTemporaryFolder(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		dir := t.TempDir()
		config := []string{"servicenow", b.file(b.document(nil)), "state_dir=" + dir}
		t.Setenv("TMPDIR", filepath.Join(dir, "absent"))
		b.insert(5, 10*time.Minute, time.Minute)
		stop := b.start(config...)
		b.pass(3 * time.Hour)
		for _, service := range []string{"running", "stopped"} {
			for _, command := range [][]string{
				{"state", "show", dir},
				slices.Concat([]string{"check"}, config),
				slices.Concat([]string{"verify"}, config, []string{"earliest=-190m", "latest=-2h"}),
			} {
				expectEqual(t, command[0]+" with the service "+service, b.program.main(t.Context(), command), 0)
			}
			stop()
		}
		expectEqual(t, "state set", b.program.main(t.Context(), []string{"state", "set", dir, "sys_audit", "-1h"}), 0)
	})
}

func TestCommandsAndReloadsShareTheServicesRefusedLogins(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.instance.Configure(func(o *instance.Options) { o.Password = "another" })
		other := b.document(map[string]any{
			"name":     "other",
			"schedule": "0 12 * * *",
			"feeds":    []any{map[string]any{"table": "syslog"}},
		})
		stateDir := "state_dir=" + t.TempDir()
		check := []string{"check", "servicenow", b.file(b.document(nil)), stateDir}
		stop := b.start("servicenow", b.file(b.document(nil)+other), stateDir) // The other adapter keeps the process up.
		for range 3 {
			b.pass(time.Minute)
			b.reloads <- os.Interrupt
			b.pass(time.Second)
			expectEqual(t, "check", b.program.main(t.Context(), check), exitFailure)
		}
		expectEqual(t, "failed logins", b.instance.Stats().FailedLogins, 4)
		expectEqual(t, "the exit code", stop(), exitCredentials)

		b.instance.Configure(func(o *instance.Options) { o.Password = "" })
		expectEqual(t, "check with retry_login", b.program.main(t.Context(), append(check, "retry_login=4")), 0)
		expectEqual(t, "check once that has worked", b.program.main(t.Context(), check), 0)
	})
}
