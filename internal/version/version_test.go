package version

import (
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestEveryBuildHasAVersion(t *testing.T) {
	ours := func(version string) debug.Module { return debug.Module{Path: module, Version: version} }
	theirs := debug.Module{Path: "example.com/program", Version: "v9.9.9"}
	replaced := ours("v1.2.0")
	replaced.Replace = &debug.Module{Path: "../copy"}
	fromSource := strings.TrimSpace(upcoming) + "-dev"

	for name, test := range map[string]struct {
		stamped string
		build   *debug.BuildInfo
		want    string
	}{
		"a release":        {stamped: "v1.2.0", build: &debug.BuildInfo{Main: ours("v1.1.0")}, want: "1.2.0"},
		"go install":       {build: &debug.BuildInfo{Main: ours("v1.2.0")}, want: "1.2.0"},
		"plain files":      {build: &debug.BuildInfo{Main: ours("(devel)")}, want: fromSource},
		"no build info":    {want: fromSource},
		"another's binary": {build: &debug.BuildInfo{Main: theirs, Deps: []*debug.Module{new(ours("v1.2.0"))}}, want: "1.2.0"},
		"a replaced copy":  {build: &debug.BuildInfo{Main: theirs, Deps: []*debug.Module{&replaced}}, want: fromSource},
	} {
		expect.Equal(t, name, of(test.stamped, test.build), test.want)
	}
}

func TestTheChartHasTheSameVersion(t *testing.T) {
	chart, err := os.ReadFile("../../containers/helm/Chart.yaml")
	expect.NoError(t, err)
	number := strings.TrimSpace(upcoming)
	lines := regexp.MustCompile(`(?m)^(version|appVersion): \S+`).FindAllString(string(chart), -1)
	expect.Equal(t, "the chart's versions", lines, []string{"version: " + number, "appVersion: " + number})
}
