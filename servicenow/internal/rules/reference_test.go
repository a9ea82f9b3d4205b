package rules_test

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

const reference = "../../../docs/rules.md"

var update = flag.Bool("update", false, "rewrite "+reference)

func TestReferenceIsMadeFromTheRulesAndThePreset(t *testing.T) {
	var page strings.Builder
	page.WriteString("# Rules and feeds\n\nThis page is made by `go test ./rules -run Reference -update`. [Detections](detections.md) explains it.\n" +
		"`lc_adapter rules` prints the rules in full, each with its ATT&CK tags, its likely false positives, and what is unconfirmed about it.\n")
	texts, file := writtenRules(t), ""
	for _, rule := range builtIn(t) {
		if rule.File != file {
			file = rule.File
			fmt.Fprintf(&page, "\n## %s\n\n| Rule, after `servicenow-` | Priority | Reports when |\n|---|---|---|\n", path.Base(strings.ReplaceAll(file, `\`, "/")))
		}
		if about := texts[rule.Name].Data.Respond[0]; about.Priority > 0 {
			fmt.Fprintf(&page, "| `%s` | %d | %s |\n", strings.TrimPrefix(rule.Name, "servicenow-"), about.Priority, strings.TrimSuffix(about.Metadata.Description, "."))
		}
	}
	page.WriteString("\n## The feeds of `security_full`\n\n| Feed | Table | Kind | Urgency | In `security` |\n|---|---|---|---|---|\n")
	for _, f := range decode[struct{ Feeds []presetFeed }](t, read(t, fullPreset)).Feeds {
		kind, isInSmall := map[bool]string{true: "watch", false: "log"}[f.Watch], map[bool]string{true: "yes"}[f.Security != ""]
		fmt.Fprintf(&page, "| `%s` | `%s` | %s | %s | %s |\n", f.Name, f.Table, kind, cmp.Or(f.Urgency, "normal"), isInSmall)
	}

	if *update {
		expect.NoError(t, os.WriteFile(reference, []byte(page.String()), 0o600))
	} else if read(t, reference) != page.String() {
		t.Errorf("%s is stale: run this test with -update", reference)
	}
}
