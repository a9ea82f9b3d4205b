package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/config"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/internal/host/load"
)

const docsRoot = "../.."

var (
	docsYAMLBlock = regexp.MustCompile("(?ms)^```yaml\n(.*?)^```$")
	docsConfig    = regexp.MustCompile(`(?m)^(servicenow|cloud):|^  external_adapter:`)
	// A config that does not say where its records go is an excerpt.
	docsDestination = regexp.MustCompile(`installation_key:|conf_guid:|output: stdout`)
)

func docsFiles(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, err := filepath.Glob(filepath.Join(docsRoot, pattern))
		if err != nil || len(found) == 0 {
			t.Fatalf("no file matches %s: %v", pattern, err)
		}
		paths = append(paths, found...)
	}
	return paths
}

func docsText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// docsPlan reads a config, which resolves no reference and makes no request.
func docsPlan(t *testing.T, path string) *load.Plan {
	t.Helper()
	loader := load.Loader{Types: newProgram(host.Host{}).Types, StateHome: t.TempDir(), Stderr: io.Discard}
	pl, err := loader.Read([]string{path})
	if err != nil {
		t.Fatal(err)
	}
	return pl
}

func docsWantClean(t *testing.T, path string) {
	t.Helper()
	pl := docsPlan(t, path)
	if err := slices.Concat(pl.Problems, pl.Warnings).Err(); err != nil {
		t.Error(err)
	}
	if pl.Managed != nil && len(pl.Managed.Doubts) > 0 {
		t.Error(pl.Managed.Doubts)
	}
}

func TestDocsExamplesLoad(t *testing.T) {
	for _, path := range docsFiles(t, "examples/*.yaml", "examples/*.json") {
		name := filepath.Base(path)
		if strings.HasPrefix(name, "alerts") { // Prometheus reads these.
			continue
		}
		t.Run(name, func(t *testing.T) {
			if name == "cloud-sensor.yaml" {
				problems := docsPlan(t, path).Problems
				if len(problems) != 1 || !strings.Contains(problems[0].Text, "hives.external_adapter") {
					t.Errorf("want only the advice to move the record, got %v", problems)
				}
				path = docsWrite(t, strings.ReplaceAll(docsText(t, path), "cloud_sensor:", "external_adapter:"))
			}
			docsWantClean(t, path)
		})
	}
}

// vendorKeys are those of the vendor's adapter, with whether each is a duration.
var vendorKeys = map[string]bool{
	"instance": false, "base_url": false, "username": false, "password": false,
	"page_size": false, "max_retry_attempts": false,
	"poll_interval": true, "backfill": true, "checkpoint_lag": true, "dedupe_ttl": true,
	"retry_base_delay": true, "max_retry_delay": true,
	"feeds[N].name": false, "feeds[N].table": false, "feeds[N].query": false, "feeds[N].fields": false,
	"feeds[N].timestamp_field": false, "feeds[N].id_field": false, "feeds[N].max_pages": false,
	"client_options.identity.oid": false, "client_options.identity.installation_key": false,
	"client_options.platform": false, "client_options.sensor_seed_key": false, "client_options.hostname": false,
}

// vendorObjections lists why LimaCharlie would refuse to save a record with these settings.
func vendorObjections(settings *config.Tree) (objections []string) {
	index := regexp.MustCompile(`\[\d+\]`)
	required := []string{"username", "password"}
	given := map[string]bool{}
	settings.Walk("", func(key, text string) {
		given[key] = true
		if strings.HasPrefix(key, "feeds[") {
			feed, _, _ := strings.Cut(key, ".")
			required = append(required, feed+".table")
		}
		isDuration, known := vendorKeys[index.ReplaceAllString(key, "[N]")]
		_, err := strconv.ParseInt(text, 10, 64)
		switch {
		case !known:
			objections = append(objections, key+" is not the vendor's")
		case isDuration && err != nil:
			objections = append(objections, key+" is not in nanoseconds")
		case config.IsLocal(text):
			objections = append(objections, key+" refers to a host")
		}
	})
	for _, key := range slices.Compact(required) {
		if !given[key] {
			objections = append(objections, key+" is missing")
		}
	}
	return objections
}

func TestDocsRecordsFitTheVendorsSchema(t *testing.T) {
	unfit, _ := config.Parse([]byte("{preset: security, backfill: 1h, password: 'env://P', feeds: [{name: logins}]}"))
	expectEqual(t, "objections to a record that does not fit", vendorObjections(unfit[0]), []string{
		"preset is not the vendor's",
		"backfill is not in nanoseconds",
		"password refers to a host",
		"username is missing",
		"feeds[0].table is missing",
	})

	var texts []string
	for _, path := range docsFiles(t, "examples/*.yaml") {
		texts = append(texts, docsText(t, path))
	}
	for _, page := range docsFiles(t, "README.md", "docs/*.md") {
		for _, block := range docsYAMLBlock.FindAllStringSubmatch(docsText(t, page), -1) {
			texts = append(texts, block[1])
		}
	}
	records := 0
	for _, text := range texts {
		documents, _ := config.Parse([]byte(text)) // Other tests see that each config parses.
		for _, document := range documents {
			for _, hive := range []string{"external_adapter", "cloud_sensor"} {
				byName := document.Get("hives").Get(hive)
				for _, name := range byName.Keys() {
					records++
					expectEqual(t, hive+" "+name, vendorObjections(byName.Get(name).Get("data").Get("servicenow")), nil)
				}
			}
		}
	}
	if records < 2 {
		t.Errorf("only %d records were found", records)
	}
}

func docsWrite(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDocsConfigBlocksLoad(t *testing.T) {
	blocks := 0
	for _, page := range docsFiles(t, "README.md", "docs/*.md") {
		for _, block := range docsYAMLBlock.FindAllStringSubmatch(docsText(t, page), -1) {
			if !docsConfig.MatchString(block[1]) {
				continue
			}
			blocks++
			t.Run(filepath.Base(page), func(t *testing.T) {
				path := docsWrite(t, block[1])
				if docsDestination.MatchString(block[1]) {
					docsWantClean(t, path)
				} else if err := docsPlan(t, path).Warnings.Err(); err != nil {
					t.Error(err)
				}
			})
		}
	}
	if blocks == 0 {
		t.Error("no page has a config block")
	}
}

// The manual leaves the list of keys to --help, and only adds notes to it.
func TestDocsNoteOnlyKeysThatHelpExplains(t *testing.T) {
	known := map[string]bool{}
	for _, adapterType := range adapterTypes {
		for _, key := range config.Keys(adapterType.newConfig().Settings()) {
			if key.Help == "" {
				t.Errorf("--help does not explain %s", key.Path)
			}
			for i, character := range key.Path + "." {
				if character == '.' || character == '[' {
					known[key.Path[:i]] = true
				}
			}
		}
	}
	_, section, _ := strings.Cut(docsText(t, filepath.Join(docsRoot, "docs", "configuration.md")), "\n## Keys\n")
	section, _, _ = strings.Cut(section, "\n## ")
	cells := regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(section, -1)
	if len(cells) == 0 {
		t.Error("docs/configuration.md has no notes on keys")
	}
	for _, cell := range cells {
		for key := range strings.SplitSeq(cell[1], "`, `") {
			if !known[key] {
				t.Errorf("docs/configuration.md has a note on %s, which is no key", key)
			}
		}
	}
}
