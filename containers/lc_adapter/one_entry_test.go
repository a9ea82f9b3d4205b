package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/sim/instance"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// hookEntry is all that is written to teach the product one more table of code.
const hookEntry = `
- name: u_hook
  why: code that a webhook runs
  noun: hook
  signature: [u_route, u_code]
  scripts: [u_code]
  feeds:
    - {name: hooks, is_watch: true, columns: [name, active, u_route]}
`

const grantsRoles = "var g = new GlideRecord('sys_user_has_role'); g.user = u; g.role = r; g.insert();"

// buildWithEntry returns a binary whose catalog has one more entry, and that differs in nothing else.
func buildWithEntry(t *testing.T, entry string) string {
	t.Helper()
	dir := t.TempDir()
	tables, err := filepath.Abs("../../servicenow/internal/catalog/tables.yaml")
	expect.NoError(t, err)
	text, err := os.ReadFile(tables)
	expect.NoError(t, err)

	extended, overlay, binary := filepath.Join(dir, "tables.yaml"), filepath.Join(dir, "overlay.json"), filepath.Join(dir, "lc_adapter.exe")
	expect.NoError(t, os.WriteFile(extended, append(text, entry...), 0o600))
	expect.NoError(t, os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, tables, extended), 0o600))
	if output, err := exec.Command("go", "build", "-overlay", overlay, "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return binary
}

func TestOneEntryInTheCatalogTeachesEveryCommandATableOfCode(t *testing.T) {
	t.Parallel()
	binary := buildWithEntry(t, hookEntry)
	run := func(input string, args ...string) string {
		t.Helper()
		var stderr strings.Builder
		command := exec.Command(binary, args...)
		command.Stdin, command.Stderr = strings.NewReader(input), &stderr
		output, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v: %s", args[0], err, &stderr)
		}
		return string(output)
	}
	s := newServices(onLoopback(t.Cleanup))
	story.New(s.instance)
	s.instance.CreateTable("u_hook", "sys_updated_on", "sys_mod_count")
	config := s.words("preset=security_full", "output=stdout", "once=true", "state_dir="+t.TempDir())

	expect.Text(t, "setup", run("", append([]string{"setup", "--script"}, config...)...), "(?s)u_hook.*u_code")

	run("", config...) // The watches learn their tables.
	hook := s.instance.Insert("u_hook", s.instance.Now(), instance.Row{
		"name": "Door", "active": "true", "u_route": "/door", "u_code": grantsRoles + " var password = 'hunter2';",
		"sys_created_by": "dana", "sys_updated_by": "dana", "sys_mod_count": "0",
	})
	events := run("", config...)
	expect.Text(t, "the watch", events, `"event_type":"hooks".*"kind":"added"`)
	expect.Equal(t, "its secret has shipped", strings.Contains(events, "hunter2"), false)

	expect.Text(t, "hunt", run(events, "hunt"), "dana added Door in hooks, whose code grants roles")
	expect.Text(t, "timeline", run(events, "timeline", "--user", "dana"), "added Door in hooks, whose code grants roles")
	export, err := json.Marshal(hook)
	expect.NoError(t, err)
	expect.Text(t, "hunt on an export that names no table", run(string(export), "hunt"), "dana saved Door in hooks, whose code grants roles")

	assessment := run("", slices.Concat([]string{"assess"}, config, []string{"--verbose"})...)
	expect.Text(t, "assess", assessment, `(?s)Door.*hook.*grants roles`)
}
