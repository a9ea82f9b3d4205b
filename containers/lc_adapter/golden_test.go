package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/sim/cloud"
	"github.com/uspadapters/usp-adapters/internal/version"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

// These tests hold what users see against the files in testdata/golden. After a
// change that is meant, run them with -update and read the difference.

var update = flag.Bool("update", false, "rewrite the golden files")

// unsteady matches what differs from run to run: the number of a host in memory,
// a digest, whose key is random, and the id of a batch, which is that of any of its rows.
var unsteady = regexp.MustCompile(`sim-\d+|\[redacted:[0-9a-f]+\]|[0-9a-f]{32}-\d{9,}`)

func steady(text string) string {
	text = strings.ReplaceAll(text, version.String(), "VERSION")
	return unsteady.ReplaceAllString(text, "*")
}

func expectGolden(t *testing.T, name, got string) {
	t.Helper()
	got = steady(got)
	path := filepath.Join("testdata", "golden", name)
	if *update {
		expect.NoError(t, os.WriteFile(path, []byte(got), 0o600))
	}
	want, err := os.ReadFile(path)
	expect.NoError(t, err)
	expect.Equal(t, name, strings.Split(got, "\n"), strings.Split(string(want), "\n"))
}

// stdoutOf runs a command that must succeed.
func (b *bubble) stdoutOf(args ...string) string {
	b.t.Helper()
	var stdout strings.Builder
	b.program.Stdout = &stdout
	if code := b.program.main(b.t.Context(), args); code != 0 {
		b.t.Fatalf("%s has the exit code %d:\n%s", args[0], code, &b.output)
	}
	return stdout.String()
}

func TestGoldenRules(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		expectGolden(t, "rules.yaml", b.stdoutOf("rules"))
	})
}

func TestGoldenSetup(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		for _, preset := range []string{"security", "security_full"} {
			page := b.stdoutOf("setup", "servicenow", "instance=example", "username=lc.collector", "preset="+preset)
			expectGolden(t, "setup_"+preset+".md", page)
		}
	})
}

// This is the company of "demo assess", on fake time.
func TestGoldenAssessment(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.passToRecentYear()
		story.New(b.instance).AddHistory()
		expectGolden(t, "assessment.json", b.stdoutOf(append([]string{"assess"}, b.words("--json")...)...))
	})
}

// This is the story of "demo intrusion", with all of its attacks, on fake time.
func TestGoldenIntrusion(t *testing.T) {
	for _, preset := range []string{"security", "security_full"} {
		inBubble(t, func(t *testing.T, b *bubble) {
			events := b.collectIntrusion(preset)
			expectGolden(t, "events_"+preset+".jsonl", oneOfEachShape(t, events))

			var lines strings.Builder
			for _, event := range events {
				lines.WriteString(lineOf(t, event))
			}
			file := filepath.Join(t.TempDir(), "events.jsonl")
			expect.NoError(t, os.WriteFile(file, []byte(lines.String()), 0o600))
			expectGolden(t, "findings_"+preset+".txt", describeFindings(t, b.stdoutOf("hunt", "--json", file)))
			expectGolden(t, "timeline_"+preset+".txt", b.stdoutOf("timeline", file, "--user", "dana", "--user", "sam"))
		})
	}
}

// collectIntrusion returns what arrives of a working day and of the attacks that follow it.
func (b *bubble) collectIntrusion(preset string) []cloud.Event {
	company := story.New(b.instance)
	words := b.words("preset="+preset, "name=demo", "once=true", "backfill=9h", "state_dir="+b.t.TempDir())
	withoutRequests := []string{"feeds[0].name=transactions", "feeds[0].table=syslog_transaction", "feeds[0].enabled=false"}
	collect := func() {
		// Whichever feed first sees a network calls it new, so the logins are given a head start.
		b.stdoutOf(slices.Concat(words, withoutRequests)...)
		b.stdoutOf(words...)
	}

	company.WorkUntilNow()
	collect()
	for _, step := range slices.Concat(story.Chores, story.Attacks) {
		b.pass(time.Minute)
		step.Play(company)
		b.pass(time.Minute)
		collect()
	}
	return b.cloud.Events()
}

// lineOf returns an event as output=stdout writes it.
func lineOf(t *testing.T, event cloud.Event) string {
	t.Helper()
	line, err := json.Marshal(struct {
		Type    string         `json:"event_type"`
		Time    time.Time      `json:"time"`
		Adapter string         `json:"adapter"`
		Record  map[string]any `json:"record"`
	}{event.Type, event.Time.UTC(), "demo", event.Record}, json.Deterministic(true))
	expect.NoError(t, err)
	return string(line) + "\n"
}

// oneOfEachShape returns the first line of each set of events that have the same type and keys, and the size of that set.
func oneOfEachShape(t *testing.T, events []cloud.Event) string {
	t.Helper()
	linesByShape := map[string][]string{}
	for _, event := range events {
		shape := event.Type + " " + keysOf(event.Record)
		linesByShape[shape] = append(linesByShape[shape], steady(lineOf(t, event)))
	}
	var text strings.Builder
	for _, shape := range slices.Sorted(maps.Keys(linesByShape)) {
		lines := linesByShape[shape]
		fmt.Fprintf(&text, `{"count":%d,%s`, len(lines), strings.TrimPrefix(slices.Min(lines), "{"))
	}
	return text.String()
}

// keysOf lists the keys of an object, and of the objects in it.
func keysOf(object map[string]any) string {
	var keys []string
	for key, value := range object {
		if inner, isObject := value.(map[string]any); isObject {
			key += "(" + keysOf(inner) + ")"
		}
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return strings.Join(keys, " ")
}

// describeFindings takes what hunt --json prints, and leaves out the records.
func describeFindings(t *testing.T, printed string) string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(printed) {
		var finding struct {
			Rule     string            `json:"rule"`
			Name     string            `json:"name"`
			Priority int               `json:"priority"`
			Data     map[string]string `json:"detect_data"`
		}
		expect.NoError(t, json.Unmarshal([]byte(line), &finding))
		lines = append(lines, fmt.Sprintf("%s %d %s\n    actor=%s target=%s address=%s\n",
			finding.Rule, finding.Priority, finding.Name,
			finding.Data["actor"], finding.Data["target"], finding.Data["address"]))
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
