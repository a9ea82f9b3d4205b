package transform

import (
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// Scripts masks the columns that hold code, and says under activity.ScriptKey what that code does.
// One without columns changes nothing. It is safe for concurrent use.
type Scripts struct {
	Columns []string
	script.Reader
}

// Earlier is what was known of a row's scripts before it changed. The zero value is for a new row.
type Earlier struct {
	Summaries map[string]script.Summary // by column
	// WasOff means that the row has been switched on, so that all that it does is new.
	WasOff bool
}

// Apply returns a row with only the changed lines of its scripts, and their summaries.
func (s Scripts) Apply(row []byte, earlier Earlier) (shipped []byte, summaries map[string]script.Summary) {
	if len(s.Columns) == 0 {
		return row, nil
	}
	var does, newly script.Capabilities
	summaries = map[string]script.Summary{}
	masked := record.Build(nil)
	for name, value := range record.Columns(row) {
		column := string(name)
		if !slices.Contains(s.Columns, column) {
			masked.Add(name, value)
			continue
		}
		before := earlier.Summaries[column]
		summary, text := s.Read(record.Text(value), before)
		masked.Add(name, inShapeOf(value, text))

		summaries[column] = summary
		does = does.With(summary.Does)
		newly = newly.With(summary.Does.Beyond(before.Does))
	}
	if earlier.WasOff {
		newly = does
	}
	if len(summaries) > 0 {
		masked.Add([]byte(activity.ScriptKey), DescribeScript(does, newly))
	}
	return masked.Finish(), summaries
}

// inShapeOf returns a text in place of a value, or of both parts of one that has a display value.
func inShapeOf(value []byte, text string) []byte {
	packed := msgp.AppendString(nil, text)
	if msgp.NextType(value) != msgp.MapType {
		return packed
	}
	parts := record.Build(nil)
	for name := range record.Columns(value) {
		parts.Add(name, packed)
	}
	return parts.Finish()
}

// DescribeScript returns the value of activity.ScriptKey.
func DescribeScript(does, newly script.Capabilities) []byte {
	description := record.Build(nil)
	description.Add([]byte("does"), flagsOf(does))
	description.Add([]byte("newly"), flagsOf(newly))
	if danger := script.Danger(newly, does); danger != "" {
		description.AddText("danger", []byte(danger))
	}
	return description.Finish()
}

// flagsOf returns an object that has true under the name of each capability.
func flagsOf(capabilities script.Capabilities) []byte {
	flags := record.Build(nil)
	for _, name := range capabilities.Names() {
		flags.Add([]byte(name), msgp.AppendBool(nil, true))
	}
	return flags.Finish()
}
