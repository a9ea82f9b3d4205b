package push

import (
	"fmt"
	"slices"

	"github.com/uspadapters/usp-adapters/internal/limacharlie/hive"
	"github.com/uspadapters/usp-adapters/internal/report"
	"github.com/uspadapters/usp-adapters/servicenow/internal/rules"
)

// pastOf words an action that has been done.
var pastOf = map[Action]string{Add: "added", Update: "updated", Overwrite: "overwrote", Enable: "enabled", Disable: "disabled"}

// Describe gives a line to each record that has changed or is in trouble.
func Describe(h hive.Hive, changes []Change, isDryRun bool) (lines report.Lines) {
	for _, change := range changes {
		line := report.Line{Label: string(change.Action), Text: h.Name + "/" + change.Name}
		switch {
		case change.Action == Keep, change.Action == Shared:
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

// SumUp counts the changes.
func SumUp(changes []Change, isDryRun bool) string {
	changed, kept, shared := 0, 0, 0
	for _, change := range changes {
		switch {
		case change.Action == Keep:
			kept++
		case change.Action == Shared:
			shared++
		case pastOf[change.Action] != "":
			changed++
		}
	}
	text := fmt.Sprintf("%s changed, and %d already up to date.", report.Count(changed, "record"), kept)
	if isDryRun {
		text = fmt.Sprintf("A dry run: %s would change, and %d would stay.", report.Count(changed, "record"), kept)
	}
	if shared > 0 {
		text += fmt.Sprintf(" Another config keeps %s enabled, by a tag that begins with %s.",
			report.Count(shared, "single rule"), needTagPrefix)
	}
	if slices.ContainsFunc(changes, func(c Change) bool { return c.Action == Overwrite }) {
		text += " Another config relies on the overwritten rules, which have only this push's exceptions: " +
			"give all of an organization's pushes the same file."
	}
	return text
}
