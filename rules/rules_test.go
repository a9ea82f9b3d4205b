// Package rules holds only the tests of the LimaCharlie rules in this folder.
package rules

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/servicenow"
)

const manual = "../docs/detections.md"

var adapterEvents = []string{"servicenow_adapter_gap", "servicenow_adapter_status"}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")))
}

func decode[T any](t *testing.T, source, text string) (value T) {
	t.Helper()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return value
}

// loadRules returns the rules of every file, by name.
func loadRules(t *testing.T) map[string]rule {
	t.Helper()
	type syncFile struct {
		Version int
		Hives   struct {
			Rules map[string]rule `yaml:"dr-general"`
		}
	}
	paths, _ := filepath.Glob("*.yaml")
	rules := map[string]rule{}
	for _, path := range paths {
		file := decode[syncFile](t, path, read(t, path))
		if file.Version != 3 {
			t.Fatalf("%s has version %d, not 3", path, file.Version)
		}
		for name, r := range file.Hives.Rules {
			if _, taken := rules[name]; taken {
				t.Fatalf("%s would overwrite another file's %s", path, name)
			}
			rules[name] = r
		}
	}
	if len(rules) == 0 {
		t.Fatal("there are no rules")
	}
	return rules
}

func presetFeeds(t *testing.T) []servicenow.Feed {
	t.Helper()
	registered := servicenow.Register()
	settings, isConfig := registered.Settings().(*servicenow.Config)
	expander, expands := registered.(adapter.Expander)
	if !isConfig || !expands {
		t.Fatalf("%T cannot show the config in effect", registered)
	}
	settings.Preset = "security"
	expanded, _ := expander.Expanded().(servicenow.Config)
	return expanded.Feeds
}

// extraFeedsText is the YAML that the manual tells users to add to the preset.
func extraFeedsText(t *testing.T) string {
	t.Helper()
	block := regexp.MustCompile("(?s)```yaml\n(feeds:\n.*?)```").FindStringSubmatch(read(t, manual))
	if block == nil {
		t.Fatalf("%s gives no feeds to add", manual)
	}
	return block[1]
}

func extraFeeds(t *testing.T) []servicenow.Feed {
	t.Helper()
	return decode[struct{ Feeds []servicenow.Feed }](t, manual, extraFeedsText(t)).Feeds
}

func TestRulesPassTheirOwnTests(t *testing.T) {
	for name, r := range loadRules(t) {
		t.Run(name, func(t *testing.T) {
			detect, tests := r.Data.Detect, r.Data.Tests
			if detect.WithEvents != nil {
				if tests != nil {
					t.Error("LimaCharlie refuses tests on a stateful rule")
				}
				return
			}
			if tests == nil || len(tests.Match) == 0 || len(tests.NonMatch) == 0 {
				t.Fatal("it needs both match and non_match tests")
			}
			for _, e := range slices.Concat(tests.Match...) {
				if !slices.Contains(detect.eventTypes(), e.Routing.Type) {
					t.Errorf("LimaCharlie refuses a match event of type %q, which the rule does not name", e.Routing.Type)
				}
			}
			for i, events := range tests.Match {
				if !slices.ContainsFunc(events, detect.matches) {
					t.Errorf("match[%d] does not match", i)
				}
			}
			for i, events := range tests.NonMatch {
				if slices.ContainsFunc(events, detect.matches) {
					t.Errorf("non_match[%d] matches", i)
				}
			}
		})
	}
}

func TestRulesOnlyReportAndSayWhatTheyNeed(t *testing.T) {
	known := slices.Clone(adapterEvents)
	for _, f := range slices.Concat(presetFeeds(t), extraFeeds(t)) {
		known = append(known, f.Name)
	}
	for name, r := range loadRules(t) {
		t.Run(name, func(t *testing.T) {
			if respond := r.Data.Respond; len(respond) != 1 || respond[0].Action != "report" || !strings.HasPrefix(respond[0].Name, "ServiceNow ") {
				t.Errorf("it responds with %+v, want one report", respond)
			}
			if !r.Metadata.Enabled {
				t.Error("it would be installed disabled")
			}
			needs := regexp.MustCompile(`Needs (.*)\. Unconfirmed: .`).FindStringSubmatch(r.Metadata.Comment)
			types := r.Data.Detect.eventTypes()
			if needs == nil || len(types) == 0 {
				t.Fatal("it must name its event types, and its comment what it needs and what is unconfirmed")
			}
			if inner := r.Data.Detect.WithEvents; inner != nil {
				types = slices.Concat(types, inner.eventTypes())
			}
			for _, eventType := range types {
				if !slices.Contains(known, eventType) {
					t.Errorf("neither the preset nor the manual has a feed %s", eventType)
				}
				if !strings.Contains(needs[1], eventType) {
					t.Errorf("its comment does not name %s", eventType)
				}
			}
		})
	}
}

func TestManualListsEveryFeedAndRule(t *testing.T) {
	text, rules := read(t, manual), loadRules(t)
	var rows []string
	for _, f := range presetFeeds(t) {
		rows = append(rows, "| `"+f.Name+"` | `"+f.Table+"` |")
	}
	for name, r := range rules {
		rows = append(rows, "| `"+name+"` | `"+strings.Join(r.Data.Detect.eventTypes(), "`, `")+"` |")
	}
	for _, row := range rows {
		if !strings.Contains(text, row) {
			t.Errorf("the manual has no row %s", row)
		}
	}
	if listed := strings.Count(text, "\n| `servicenow-"); listed != len(rules) {
		t.Errorf("the manual lists %d rules, and there are %d", listed, len(rules))
	}
	if !strings.Contains(strings.ReplaceAll(read(t, "transactions.yaml"), "\n#   ", "\n"), extraFeedsText(t)) {
		t.Error("transactions.yaml and the manual give different feeds to add")
	}
}
