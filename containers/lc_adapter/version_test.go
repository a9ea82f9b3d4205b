package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/version"
)

func TestTheVersionIsInTheMetricsAndTheHeartbeat(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		m := b.watched(1, "heartbeat=1m")
		b.pass(2 * time.Minute)
		expectIn(t, ask(m, "/metrics"), `lc_adapter_build_info{name=`, `,version="`+version.String()+`"} 1`)
		status := b.cloud.Events()[0]
		expectEqual(t, "the first event", status.Type, "servicenow_adapter_status")
		expectEqual(t, "its version", status.Record["version"], any(version.String()))
	})
}

func TestTheVersionIsInEachReport(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.insert(10, time.Hour, time.Minute)
		config := b.words("state_dir=" + t.TempDir())
		events := b.file(`{"event_type": "login_events", "time": "2026-06-11T09:00:00Z", ` +
			`"record": {"sys_id": "1", "name": "login", "parm1": "dana", "sys_created_on": "2026-06-11 09:00:00"}}`)
		for _, test := range []struct{ words, forms []string }{
			{words: slices.Concat([]string{"assess"}, config), forms: []string{"--json", "--html", "--csv"}},
			{words: slices.Concat([]string{"check"}, config), forms: []string{"--json"}},
			{words: slices.Concat([]string{"check", "--assumptions"}, config), forms: []string{"--json", "--report"}},
			{words: slices.Concat([]string{"setup"}, config)},
			{words: []string{"timeline", events, "--user", "dana"}, forms: []string{"--html", "--csv"}},
			{words: slices.Concat([]string{"verify"}, config, []string{"earliest=-2h"}), forms: []string{"--json", "--html", "--csv"}},
			{words: slices.Concat([]string{"volume"}, config), forms: []string{"--json"}},
		} {
			for _, form := range append(test.forms, "") {
				if report := b.reportOf(test.words, form); !strings.Contains(report, version.String()) {
					t.Errorf("%s %s lacks the version:\n%s", test.words[0], form, report)
				}
			}
		}
		b.stdoutOf("hunt", events)
		expectIn(t, &b.output, "lc_adapter: version "+version.String())
	})
}

// reportOf returns what a command prints with a flag or none, or what it writes to the file of that flag.
func (b *bubble) reportOf(words []string, flag string) string {
	var stdout strings.Builder
	b.program.Stdout = &stdout
	if flag == "" || flag == "--json" {
		b.program.main(b.t.Context(), slices.Concat(words, strings.Fields(flag)))
		return stdout.String()
	}
	file := filepath.Join(b.t.TempDir(), "report")
	b.program.main(b.t.Context(), slices.Concat(words, []string{flag, file}))
	text, err := os.ReadFile(file)
	expect.NoError(b.t, err)
	return string(text)
}
