package exception

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func load(t *testing.T, text string) ([]Exception, error) {
	path := filepath.Join(t.TempDir(), "exceptions.yaml")
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return Load(path, IDs{Rules: []string{"large-export"}, Checks: []string{"public-page"}})
}

func TestEachProblemNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"exceptions:\n  - reason: a\n    rule: large-exprot":                        `line 3: "large-exprot" is no rule or check; the nearest is large-export`,
		"exceptions:\n\n  - rule: large-export":                                     `line 3: it needs a reason`,
		"exceptions:\n  - {rule: large-export, reason: a, until: 31.3.2027}":        `line 2: "31.3.2027" is no date`,
		"exceptions:\n  - {rule: large-export, reason: a, actr: b}":                 `line 2: "actr" is no key of an exception; the nearest is actor`,
		"exceptions:\n  - {rule: large-export, reason: a, actor: }":                 `line 2: actor needs one value`,
		"exceptions:\n  - {rule: large-export, reason: a, address: 192.0.2}":        `line 2: "192.0.2" is no address`,
		"exceptions:\n  - {rule: public-page, reason: a, actor: b}":                 `line 2: a check has no actor`,
		"exceptions:\n  - rule: public-page\n    reason: a\n    rule: large-export": `line 4: rule is given twice`,
		"exceptions:\n\t- rule: public-page":                                        `line 2 is indented with a tab`,
		"```yaml\nexceptions:\n  - {rule: public-page, reason: a}\n```":             "line 1 is a Markdown fence",
		"- {rule: public-page, reason: a}":                                          `line 1: it must have the one key exceptions`,
	} {
		_, err := load(t, text)
		expect.Text(t, text, fmt.Sprint(err), want)
	}
}
