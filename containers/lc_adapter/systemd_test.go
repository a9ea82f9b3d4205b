package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/host/systemd"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
)

const passwordVariable = "PASSWORD_OF_THE_SERVICE"

// runAsUnit collects for two hours as the unit would, and then leaves the process without the unit's variables.
// It returns the text of the service's config.
func (b *bubble) runAsUnit() string {
	text := b.document(map[string]any{"password": "env://" + passwordVariable, "state_dir": "overridden-by-the-unit"})
	b.program.StateHome = b.t.TempDir()
	b.program.Service = systemd.Service{
		Config:      b.file(text),
		Environment: b.file(passwordVariable + `="` + instance.Password + `"`),
		StateDir:    b.t.TempDir(),
	}
	b.t.Setenv(passwordVariable, instance.Password)
	b.insert(10, 5*time.Minute, time.Minute)
	stop := b.start(b.program.Service.Config, "state_dir="+b.program.Service.StateDir)
	b.pass(2 * time.Hour)
	expectEqual(b.t, "the service's exit code", stop(), 0)
	b.t.Setenv(passwordVariable, "")
	return text
}

func TestCommandsFindTheServicesConfigVariablesAndState(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		t.Chdir(t.TempDir())
		text := b.runAsUnit()
		for _, config := range [][]string{nil, {b.program.Service.Config}, {"servicenow", b.file(text)}} {
			t.Setenv(passwordVariable, "")
			verdict := b.stdoutOf(append(append([]string{"verify"}, config...), "earliest=-130m")...)
			expect.Text(t, "the verdict", verdict, `^PROVEN`)
		}
		expectIn(t, b.stdoutOf("state", "show"), "sys_audit", cloud.OID)
		expectIn(t, &b.output, "using the service's state, in "+b.program.Service.StateDir)
	})
}

func TestOnlyTheServicesOwnConfigGetsItsVariablesAndState(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		t.Chdir(t.TempDir())
		text := b.runAsUnit()
		exitOf := func(args ...string) int { return b.program.main(t.Context(), args) }

		expectEqual(t, "another config", exitOf("verify", b.file(text+"\n"), "earliest=-130m"), exitConfig)
		expectIn(t, &b.output, "cannot resolve", passwordVariable)
		expectEqual(t, "settings without a config", exitOf("check", "base_url=http://127.0.0.1:1"), exitConfig)

		expectEqual(t, "a second adapter", exitOf(b.program.Service.Config, "once=true"), exitConfig)
		expectEqual(t, "a past range", exitOf(b.program.Service.Config, "earliest=-2h", "latest=-1h"), 0)
		expectEqual(t, "another state_dir", exitOf("verify", b.program.Service.Config, "earliest=-130m", "state_dir=x"), 1)
		expectIn(t, &b.output, "there is no state file")
	})
}

func TestAFolderWithoutStateIsNotTakenForTheServices(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.StateHome = t.TempDir()
		b.program.Service.StateDir = t.TempDir()
		b.stdoutOf(b.words("once=true")...)
		expectIn(t, b.stdoutOf("state", "show"), "sys_audit")
	})
}

func TestTheServicesConfigIsNamedIfItIsMissing(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.program.Service.Config = filepath.Join(t.TempDir(), "config.yaml")
		expectEqual(t, "the exit code", b.program.main(t.Context(), []string{"verify", "earliest=-1h"}), exitConfig)
		expectIn(t, &b.output, b.program.Service.Config+", does not exist")
	})
}

func TestTheServiceManagerHearsOfAStartOnlyIfItHasWorked(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		starts := 0
		b.program.onStarted = func() { starts++ }
		b.program.main(t.Context(), b.words("page_size=many"))
		expectEqual(t, "starts with a bad config", starts, 0)
		b.stdoutOf(b.words("earliest=-2h", "latest=-1h")...)
		expectEqual(t, "starts with a good one", starts, 1)
	})
}
