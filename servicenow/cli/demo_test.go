package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/host"
)

func TestDemoIntrusionFailsIfTheRulesDoNotDoAsItSays(t *testing.T) {
	for event, want := range map[string]string{
		"exports":      "honest work raised an alert: noise",
		"no_such_feed": "8 of the expected alerts did not come",
	} {
		text := "detect: {event: " + event + ", op: exists, path: event/sys_id}\n" +
			"respond: [{action: report, name: noise, priority: 5}]"
		rules, err := detect.Parse("noise.yaml", strings.NewReader(text))
		expect.NoError(t, err)
		c := &commands{Host: &host.Host{Stdout: t.Output()}}
		expect.Text(t, "the error", fmt.Sprint(c.demoIntrusion(t.Context(), rules, "")), want)
	}
}

func TestDemoNeedsNoTemporaryFolder(t *testing.T) {
	c := &commands{Host: &host.Host{StateDir: t.TempDir()}}
	t.Setenv("TMPDIR", filepath.Join(c.StateDir, "absent"))
	err := c.betweenSimulators(func(d *demo) error {
		return os.WriteFile(filepath.Join(d.config.StateDir, "state.db"), nil, 0o600)
	})
	expect.NoError(t, err)
	left, _ := os.ReadDir(c.StateDir)
	expect.Equal(t, "files left", len(left), 0)
}
