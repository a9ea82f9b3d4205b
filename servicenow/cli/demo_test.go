package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/internal/host"
	"github.com/uspadapters/usp-adapters/servicenow/sim/story"
)

func TestDemoIntrusionFailsIfTheCaseIsNotAsItSays(t *testing.T) {
	unseen := story.Step{Play: func(*story.Company) {}, Alerts: []string{"nothing"}}
	for want, steps := range map[string][]story.Step{
		"the intrusion opened 0 cases":        {unseen},
		`the case lacks the signal "nothing"`: {story.Intrusion[0], unseen},
	} {
		c := &commands{Host: &host.Host{Stdout: t.Output()}}
		expect.Text(t, "the error", fmt.Sprint(c.demoIntrusion(t.Context(), steps, intrusionFlags{})), want)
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
