package exception

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/uspadapters/usp-adapters/internal/adapter"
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

func TestAnExceptionHoldsToTheEndOfItsLastDay(t *testing.T) {
	exceptions, err := load(t, "\uFEFFexceptions:\r\n  - {rule: public-page, subject: Ping, until: 2027-03-31, reason: agreed}\r\n")
	expect.NoError(t, err)
	lastDay := time.Date(2027, 3, 31, 23, 0, 0, 0, time.UTC)
	for at, want := range map[time.Time]adapter.Answer{lastDay: adapter.IsAccepted, lastDay.Add(time.Hour): adapter.Fails} {
		a := adapter.Assessment{Time: at, Findings: []adapter.Weakness{
			{Check: "public-page", Subject: "Ping", Status: adapter.Fails}, {Check: "public-page", Subject: "Ping 2", Status: adapter.Fails},
		}}
		Accept(&a, exceptions)
		expect.Equal(t, at.String(), []adapter.Answer{a.Findings[0].Status, a.Findings[1].Status}, []adapter.Answer{want, adapter.Fails})
	}
}
