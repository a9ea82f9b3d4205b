package push

import (
	"fmt"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// pastOf words an action that has been done.
var pastOf = map[Action]string{Add: "added", Update: "updated", Enable: "enabled", Disable: "disabled"}

// Describe gives a line to each record that has changed or is in trouble.
func Describe(h hive.Hive, changes []Change, isDryRun bool) (lines report.Lines) {
	for _, change := range changes {
		line := report.Line{Label: string(change.Action), Text: h.Name + "/" + change.Name}
		switch {
		case change.Action == Keep:
			continue
		case change.Action == Failed:
			line.Text = change.Err.Error()
		case change.Action == Foreign:
			line.Text += fmt.Sprintf(" lacks the tag %s, so it is not ours and was left alone. "+
				"Rename it, or give it that tag to have it replaced", rules.Tag)
		case !isDryRun:
			line.Label = pastOf[change.Action]
		}
		lines = append(lines, line)
	}
	return lines
}

// SumUp counts the changes in a sentence.
func SumUp(changes []Change, isDryRun bool) string {
	changed, kept := 0, 0
	for _, change := range changes {
		if change.Action == Keep {
			kept++
		} else if pastOf[change.Action] != "" {
			changed++
		}
	}
	if isDryRun {
		return fmt.Sprintf("A dry run: %s would change, and %d would stay.", report.Count(changed, "record"), kept)
	}
	return fmt.Sprintf("%s changed, and %d already up to date.", report.Count(changed, "record"), kept)
}
