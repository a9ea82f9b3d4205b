package stored

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/reader"
	"github.com/uspadapters/usp-adapters/servicenow/internal/plan"
	"github.com/uspadapters/usp-adapters/usp"
)

func TestMappingsThatReshapeEventsAreKnown(t *testing.T) {
	feed := &plan.Feed{Selection: plan.Selection{Spec: reader.Spec{TimeField: "sys_created_on", IDField: "sys_id"}}}
	isReshaped := func(o usp.Options) bool { return IsReshaped(&o, feed) }
	for _, m := range []usp.Mapping{{}, {EventTimePath: "sys_created_on"}, {DropFields: []string{"name"}}} {
		expect.Equal(t, fmt.Sprintf("%+v", m), isReshaped(usp.Options{Mapping: m}), false)
	}
	for _, m := range []usp.Mapping{
		{EventTimePath: "opened_at"},
		{EventTypePath: "a"},
		{EventsPath: "a"},
		{ParsingRE: "a"},
		{ParsingGrok: map[string]string{"a": "b"}},
		{Transform: map[string]any{"a": "b"}},
		{Mappings: []usp.FieldMapping{{}}},
		{DropFields: []string{"sys_id"}},
	} {
		expect.Equal(t, fmt.Sprintf("%+v", m), isReshaped(usp.Options{Mapping: m}), true)
	}
	expect.Equal(t, "several mappings", isReshaped(usp.Options{Mappings: []usp.Mapping{{}}}), true)
}
