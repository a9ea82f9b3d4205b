package transform

import (
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// Scripts masks the columns that hold code, and says under ScriptKey what that does.
// One without columns changes nothing. It is safe for concurrent use.
type Scripts struct {
	Columns []string
	script.Reader
}

// Earlier is what was known of a row's scripts before it changed. The zero value is for a new row.
type Earlier struct {
	Summaries map[string]script.Summary // by column
	// WasOff means that the row has been switched on, so that all it does is new.
	WasOff bool
}

// Apply returns a row with only the changed lines of its scripts, and their summaries.
func (s Scripts) Apply(row []byte, earlier Earlier) (shipped []byte, summaries map[string]script.Summary) {
	if len(s.Columns) == 0 {
		return row, nil
	}
	var does, newly script.Capabilities
	masked, summaries := record.Build(nil), map[string]script.Summary{}
	for name, value := range record.Columns(row) {
		if column := string(name); slices.Contains(s.Columns, column) {
			before := earlier.Summaries[column]
			summary, text := s.Read(record.Text(value), before)
			summaries[column], value = summary, inShapeOf(value, text)
			does, newly = does.With(summary.Does), newly.With(summary.Does.Beyond(before.Does))
		}
		masked.Add(name, value)
	}
	if earlier.WasOff {
		newly = does
	}
	if len(summaries) > 0 {
		masked.Add([]byte(ScriptKey), DescribeScript(does, newly))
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

// DescribeScript returns the value of ScriptKey.
func DescribeScript(does, newly script.Capabilities) []byte {
	flags := func(capabilities script.Capabilities) []byte {
		set := record.Build(nil)
		for _, name := range capabilities.Names() {
			set.Add([]byte(name), msgp.AppendBool(nil, true))
		}
		return set.Finish()
	}
	description := record.Build(nil)
	description.Add([]byte("does"), flags(does))
	description.Add([]byte("newly"), flags(newly))
	if danger := script.Danger(newly, does); danger != "" {
		description.AddText("danger", []byte(danger))
	}
	return description.Finish()
}
