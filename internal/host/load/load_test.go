package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/adapter"
	"github.com/uspadapters/usp-adapters/internal/problem"
)

type sampleConfig struct {
	Name     string `json:"name"`
	Password string `json:"password"`
	Size     int    `json:"size"`
	StateDir string `json:"state_dir" host:"true"`
}

func (c *sampleConfig) Settings() any        { return c }
func (c *sampleConfig) Logger() *slog.Logger { return slog.New(slog.DiscardHandler) }

func (c *sampleConfig) Open(context.Context, adapter.Instance) (adapter.Instance, error) {
	return nil, errors.ErrUnsupported
}

func (c *sampleConfig) Validate() error {
	var problems problem.List
	if c.Password == "" {
		problems.Addf("password", "is required")
	}
	if c.Size < 0 {
		problems.Addf("size", "is negative")
	}
	return problems.Err()
}

// read loads the words in a new folder, where c.yaml holds the given text.
func read(t *testing.T, loader Loader, file, words string) *Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("c.yaml", []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	newConfig := func() adapter.Config { return &sampleConfig{} }
	loader.Types = map[string]func() adapter.Config{"sample": newConfig, "another": newConfig}
	loader.Stderr = io.Discard
	plan, err := loader.Read(strings.Fields(words))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestAFileNamesTheTypesOfItsAdapters(t *testing.T) {
	const record = "{usr_mtd: {enabled: true}, data: "
	for _, c := range []struct{ file, words, want string }{
		{file: "sample: {}", want: "sample"},
		{file: "sample: {}\n---\nanother: {}", want: "sample another"},
		{file: "{sample: {}, another: {}}", want: "another sample"},
		{file: "{sensor_type: sample, sample: {}, another: {}}", want: "sample"},
		{file: "sensor_type: syslog\n---\nanother: {}", want: "another"},
		{file: "hives: {external_adapter: {a: " + record + "{sensor_type: another}}}}", want: "another"},
		{file: "hives: {external_adapter: {a: " + record + "{sample: {}}}}}", want: "sample"},
		{file: "{cloud: {oid: '', conf_guid: ''}, sample: {}}", want: "sample"},
		{file: "{cloud: {oid: o, conf_guid: g}, sample: {}}", want: Cloud},
		{file: "{oid: o, conf_guid: g}", want: Cloud},
		{file: "sample: {}", words: "oid=o conf_guid=g", want: Cloud},
	} {
		plan := read(t, Loader{SkipValidation: true}, c.file, "c.yaml "+c.words)
		var types []string
		for _, job := range plan.Jobs {
			types = append(types, job.Type)
		}
		if plan.Managed != nil {
			types = append(types, Cloud)
		}
		if got := strings.Join(types, " "); got != c.want || len(plan.Problems) > 0 {
			t.Errorf("%+v: got %q, with the problems %q", c, got, plan.Problems)
		}
	}
}

func TestATypeBeforeTheFileLeavesOutTheOthers(t *testing.T) {
	const file = "{sensor_type: sample, sample: {}}\n---\n{sensor_type: another, another: {}}"
	plan := read(t, Loader{}, file, "another c.yaml")
	if len(plan.Jobs) != 1 || plan.Jobs[0].Type != "another" {
		t.Errorf("got the jobs %+v", plan.Jobs)
	}
}

func TestAFileThatNamesNoTypeIsToldHowTo(t *testing.T) {
	for file, want := range map[string]string{
		"name: a":                        "has no top-level key another or sample: put the settings beneath it",
		"{sensor_type: sample, name: a}": "has no top-level key sample: put the settings beneath it",
		"Sampel: {}":                     `has no top-level key sample: correct the spelling of "Sampel"`,
		"sensor_type: smaple":            "did you mean sensor_type: sample?",
		"hives: {}":                      "has no enabled record with sensor_type: another or sample",
		"cloud: {oid: o}":                "conf_guid: is required",

		"sample: {}\n---\ncloud: {oid: o, conf_guid: g}": "keep one document in the file",
	} {
		if got := read(t, Loader{}, file, "c.yaml").Problems.Error(); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestDefaultStateDirYieldsToAnyOther(t *testing.T) {
	for _, c := range []struct{ variable, file, words, want string }{
		{words: "sample name=a", want: "[D]"},
		{words: "sample dummy words", want: "[D]"},
		{words: "sample name=a --state_dir=E", want: "[E]"},
		{words: "sample name=a state_dir=", want: "[]"},
		{variable: "state_dir=E", words: "sample name=a", want: "[E]"},
		{variable: "state_dir=", words: "sample name=a", want: "[D]"},
		// A file shuts out the environment.
		{variable: "state_dir=E", file: "sample: {}", words: "sample c.yaml", want: "[D]"},
		{file: "sample: {state_dir: E}\n---\nsample: {}", words: "sample c.yaml", want: "[E D]"},
	} {
		var dirs []string
		for _, job := range read(t, Loader{StateDir: "D", Environ: []string{c.variable}}, c.file, c.words).Jobs {
			settings, _ := job.Settings().(*sampleConfig)
			dirs = append(dirs, settings.StateDir)
		}
		if got := fmt.Sprint(dirs); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestValidationCanBeLeftOutButDecodingCannot(t *testing.T) {
	for skip, want := range map[bool]string{
		false: "size: \"many\" is not a number\npassword: is required",
		true:  "size: \"many\" is not a number",
	} {
		if got := read(t, Loader{SkipValidation: skip}, "", "sample size=many").Problems.Error(); got != want {
			t.Errorf("skipping is %v: got %q, want %q", skip, got, want)
		}
	}
}

func TestHostSettingsAreJudgedWithoutTheRecord(t *testing.T) {
	const block = "cloud: {oid: o, conf_guid: g}\n"
	for _, c := range []struct{ file, words, warnings, problems, doubts string }{
		{file: block + "sample: {size: 1}"},
		{file: block + "sample: {size: many}", problems: "size: \"many\" is not a number"},
		{file: block + "sample: {size: -1}", doubts: "size: is negative"},
		{file: block + "size: -1", doubts: "size: is negative"},
		{file: "cloud: {oid: o, conf_guid: g, size: -1}", doubts: "size: is negative"},
		{file: block, words: "size=-1", doubts: "size: is negative"},
		{file: block + "sample: {size: -1}", words: "size=1"},
		{file: block + "stat_dir: d", warnings: "stat_dir: unknown key, ignored; the nearest is state_dir"},
	} {
		plan := read(t, Loader{}, c.file, "cloud c.yaml "+c.words)
		warnings, problems, doubts := plan.Warnings.Error(), plan.Problems.Error(), plan.Managed.Doubts.Error()
		if warnings != c.warnings || problems != c.problems || doubts != c.doubts {
			t.Errorf("%+v: got the warnings %q, problems %q and doubts %q", c, warnings, problems, doubts)
		}
	}
}

func TestHealthcheckIsAPortOrAHostAndPort(t *testing.T) {
	for setting, want := range map[string]string{
		"":          "",
		"0":         "",
		"8080":      ":8080",
		"[::1]:80":  "[::1]:80",
		"65536":     "refused",
		"localhost": "refused",
		"::1":       "refused",
	} {
		got, err := listenAddress(setting)
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", setting, got, want)
		}
	}
}
