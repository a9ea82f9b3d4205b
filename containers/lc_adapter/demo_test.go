package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestDemoIntrusionFailsIfTheRulesDoNotDoAsItSays(t *testing.T) {
	for event, want := range map[string]string{
		"exports":      "honest work raised an alert: noise",
		"no_such_feed": "8 of the expected alerts did not come",
	} {
		text := "detect: {event: " + event + ", op: exists, path: event/sys_id}\nrespond: [{action: report, name: noise, priority: 5}]"
		rules, err := detect.Parse("noise.yaml", strings.NewReader(text))
		expect.NoError(t, err)
		p := &program{stdout: t.Output()}
		expect.Text(t, "the error", fmt.Sprint(p.demoIntrusion(t.Context(), rules, "")), want)
	}
}
