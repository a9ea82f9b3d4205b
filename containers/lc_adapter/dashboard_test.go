package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v4"

	"github.com/uspadapters/usp-adapters/containers/lc_adapter/internal/monitor"
	"github.com/uspadapters/usp-adapters/internal/expect"
)

var (
	promSelector = regexp.MustCompile(`(lc_adapter_\w+)(?:\{([^}]*)\})?`)
	promMatcher  = regexp.MustCompile(`(\w+)(=~|!=|=)"([^"]*)"`)
	// promLabels matches the labels that a query groups by or lists, and those that a legend or a summary shows.
	promLabels = regexp.MustCompile(
		`(?:by|ignoring) ?\(([^)]*)\)|\{\{ ?(?:\$labels\.)?(\w+) ?\}\}|^label_values\(.*, (\w+)\)$`)
)

// servedMetrics are the values of each label of each metric.
type servedMetrics map[string]map[string][]string

// scrapeMetrics runs an adapter that rechecks, and returns what it serves and the names of its families of metrics.
func scrapeMetrics(t *testing.T) (served servedMetrics, families []string) {
	var text string
	inBubble(t, func(t *testing.T, b *bubble) {
		plan, err := b.program.Loader().Read(b.words("state_dir=" + t.TempDir()))
		expect.NoError(t, err)
		running, err := plan.Jobs[0].Open(t.Context(), nil)
		expect.NoError(t, err)
		running.Start()
		b.pass(time.Second)
		m := &monitor.Monitor{}
		m.Watch(running)
		text = ask(m, "/metrics")
		expect.NoError(t, running.Shutdown(t.Context()))
	})
	served = servedMetrics{}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "# TYPE ") {
			families = append(families, strings.Fields(line)[2])
		}
		if !strings.HasPrefix(line, "lc_adapter_") {
			continue
		}
		series := promSelector.FindStringSubmatch(line)
		if served[series[1]] == nil {
			served[series[1]] = map[string][]string{}
		}
		for _, label := range promMatcher.FindAllStringSubmatch(series[2], -1) {
			served[series[1]][label[1]] = append(served[series[1]][label[1]], label[3])
		}
	}
	return served, families
}

// lacks returns the metrics, labels and values that a query or its caption names, and that are not served.
func (served servedMetrics) lacks(query, caption string) (missing []string) {
	labels := map[string]bool{}
	for _, selector := range promSelector.FindAllStringSubmatch(query, -1) {
		metric := served[selector[1]]
		if metric == nil {
			missing = append(missing, selector[1])
		}
		for name := range metric {
			labels[name] = true
		}
		for _, matcher := range promMatcher.FindAllStringSubmatch(selector[2], -1) {
			values := metric[matcher[1]]
			if values == nil || matcher[2] != "=~" && !slices.Contains(values, matcher[3]) {
				missing = append(missing, matcher[0])
			}
		}
	}
	inQuery := promLabels.FindAllStringSubmatch(query, -1)
	inCaption := promLabels.FindAllStringSubmatch(caption, -1)
	for _, named := range slices.Concat(inQuery, inCaption) {
		for name := range strings.SplitSeq(strings.Join(named[1:], ""), ", ") {
			if !labels[name] {
				missing = append(missing, name)
			}
		}
	}
	return missing
}

func TestDashboardAndManualGoByTheMetricsThatAreServed(t *testing.T) {
	served, families := scrapeMetrics(t)
	expect.Equal(t, "what a wrong query lacks",
		served.lacks(`sum by (table) (lc_adapter_gaps_total{reason="rotated", host=~"a"} + lc_adapter_gap)`, "{{status}}"),
		[]string{`reason="rotated"`, `host=~"a"`, "lc_adapter_gap", "table", "status"})

	text := docsText(t, filepath.Join(docsRoot, "examples", "grafana", "dashboard.json"))
	var dashboard struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr, LegendFormat string }
		}
		Templating struct {
			List []struct{ Name, Query string }
		}
	}
	expect.NoError(t, json.Unmarshal([]byte(text), &dashboard, json.MatchCaseInsensitiveNames(true)))
	variables := map[string]bool{}
	for _, variable := range dashboard.Templating.List {
		variables[variable.Name] = true
		expect.Equal(t, "what the variable "+variable.Name+" lacks", served.lacks(variable.Query, ""), nil)
	}
	var queries string
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries += target.Expr + "\n"
			expect.Equal(t, "what "+panel.Title+" lacks", served.lacks(target.Expr, target.LegendFormat), nil)
		}
	}
	for _, used := range regexp.MustCompile(`\$(\w+)`).FindAllStringSubmatch(queries, -1) {
		expect.Equal(t, "the variable "+used[1]+" is defined", variables[used[1]], true)
	}

	manual := docsText(t, filepath.Join(docsRoot, "docs", "monitoring.md"))
	for _, family := range families {
		expect.Equal(t, family+" has a panel", strings.Contains(queries, family), true)
		expect.Equal(t, family+" is in the manual", strings.Contains(manual, "| `"+family+"` |"), true)
	}
}

func TestEachAlertUsesServedMetricsAndLinksToWhatToDo(t *testing.T) {
	served, _ := scrapeMetrics(t)
	var file struct {
		Groups []struct {
			Rules []struct {
				Alert, Expr string
				Annotations map[string]string
			}
		}
	}
	expect.NoError(t, yaml.Unmarshal([]byte(docsText(t, filepath.Join(docsRoot, "examples", "alerts.yml"))), &file))
	cases := docsText(t, filepath.Join(docsRoot, "examples", "alerts_test.yml"))
	for _, rule := range file.Groups[0].Rules {
		expect.Equal(t, "what "+rule.Alert+" lacks", served.lacks(rule.Expr, rule.Annotations["summary"]), nil)
		expect.Text(t, "promtool's cases", cases, "alertname: "+rule.Alert+"\n")

		_, link, _ := strings.Cut(rule.Annotations["runbook_url"], "/blob/main/")
		page, anchor, _ := strings.Cut(link, "#")
		expect.Equal(t, "the anchor of "+rule.Alert, anchor, strings.ToLower(rule.Alert))
		expect.Text(t, page, docsText(t, filepath.Join(docsRoot, page)), "\n### "+rule.Alert+"\n\n[^#]")
	}
}
