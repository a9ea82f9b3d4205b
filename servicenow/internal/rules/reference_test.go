package rules_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

const reference = "../../../docs/rules.md"

const referenceHead = `# Rules and feeds

<!-- This page is made by go generate ./servicenow/... -->

To read a rule in full, with its triage steps, its ATT&CK tags and its likely false positives, run:

` + "```sh\nlc_adapter rules --signals\n```" + `

What a rule finds is a **signal**. One of priority 5 or more opens a [case](cases.md) by itself.
The tables leave out the prefix servicenow- of each id. An exception needs the whole id.
`

var update = flag.Bool("update", false, "rewrite the files that are made from the rules")

func TestReferenceIsMadeFromTheRulesAndThePreset(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceHead)
	texts, file := writtenRules(t), ""
	for _, rule := range allRules() {
		if rule.File != file {
			file = rule.File
			fmt.Fprintf(&page, "\n## %s\n\n| Rule, after `servicenow-` | Priority | Reports when |\n|---|---|---|\n", strings.TrimSuffix(file, ".yaml"))
		}
		if about := texts[rule.Name].Data.Respond[0]; about.Priority > 0 {
			fmt.Fprintf(&page, "| `%s` | %d | %s |\n", rules.ShortID(rule.Name), about.Priority, strings.TrimSuffix(about.Metadata.Description, "."))
		}
	}
	page.WriteString("\n## The feeds of `security_full`\n\n| Feed | Table | Read for | Kind | Tier | Urgency | In `security` |\n|---|---|---|---|---|---|---|\n")
	for _, feed := range catalog.Feeds() {
		kind, isInSmall := "log", ""
		if feed.IsWatch {
			kind = "watch"
		}
		if feed.InSecurity {
			isInSmall = "yes"
		}
		fmt.Fprintf(&page, "| `%s` | `%s` | %s | %s | %d | %s | %s |\n",
			feed.Name, feed.Table.Name, feed.Table.Why, kind, catalog.TierOf(feed.Table.Name), feed.Urgency, isInSmall)
	}
	expectFile(t, reference, page.String())
}

// expectFile holds a generated file against what it should be, or rewrites it.
func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		expect.NoError(t, os.WriteFile(path, []byte(want), 0o600))
	} else if read(t, path) != want {
		t.Errorf("%s is stale: run this package's tests with -update", path)
	}
}
