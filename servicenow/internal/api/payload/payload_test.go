package payload

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestParse(t *testing.T) {
	want := Row{Table: "sys_script", Columns: map[string]string{"name": "A & B", "script": "if (a < b)\n  c();"}}
	const row = `<sys_script action="INSERT_OR_UPDATE"><name display_value="x">A &amp; B</name><script><![CDATA[if (a < b)` + "\r\n" + `  c();]]></script></sys_script>`
	for _, text := range []string{row, `<?xml version="1.0" encoding="UTF-8"?><record_update table="sys_script">` + row + `<sys_translated/></record_update>`} {
		got, ok := Parse(text)
		expect.Equal(t, "it parses", ok, true)
		expect.Equal(t, "row", got, want)
	}
	for _, text := range []string{
		"", "text", "<a>", "<record_update/>",
		"<r>" + strings.Repeat("<a>", maxDepth+1) + strings.Repeat("</a>", maxDepth+1) + "</r>",
		"<r><a" + strings.Repeat(` b=""`, maxAttributes+1) + "/></r>",
	} {
		_, ok := Parse(text)
		expect.Equal(t, text, ok, false)
	}
}

func TestNamed(t *testing.T) {
	const id = "2831a114c611228501d4ea6c309d626d"
	table, got := Named(NameOf("sys_script_include", id))
	expect.Equal(t, "parts", []string{table, got}, []string{"sys_script_include", id})
	table, _ = Named("sys_dictionary_task_null")
	expect.Equal(t, "a dictionary row", table, "")
}

func TestARowIsReadUpToEachLimitAndNotBeyond(t *testing.T) {
	withColumns := func(count int) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "<c%d/>", i)
		}
		return "<r>" + text.String() + "</r>"
	}
	withDepth := func(depth int) string {
		return "<r>" + strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) + "</r>"
	}
	withSigns := func(count int) string { return "<r><a>" + strings.Repeat("=", count) + "</a></r>" }

	for limit, build := range map[int]func(int) string{10_000: withColumns, 100: withDepth, 500_000: withSigns} {
		_, isRead := Parse(build(limit))
		expect.Equal(t, fmt.Sprint("at ", limit), isRead, true)
		_, isRead = Parse(build(limit + 1))
		expect.Equal(t, fmt.Sprint("past ", limit), isRead, false)
	}
}

func TestOnlyTheFirstRowsOwnColumnsAndActionCount(t *testing.T) {
	one := map[string]string{"a": "1"}
	for text, want := range map[string]Row{
		`<unload><r><a>1</a></r><s><b>2</b></s></unload>`: {Table: "r", Columns: one},
		`<r> stray <a>1<inner>2</inner></a></r>`:          {Table: "r", Columns: one},
		`<r action="DELETE" other="x"><a>1</a></r>`:       {Table: "r", Columns: one, IsDeleted: true},
		`<r other="DELETE"><a>1</a></r>`:                  {Table: "r", Columns: one},
		`<unload></unload><r><a>1</a></r>`:                {},
		`<r><a>1</a><b>cut sho`:                           {},
	} {
		got, isRead := Parse(text)
		expect.Equal(t, text, got, want)
		expect.Equal(t, text+" is read", isRead, want.Table != "")
	}
	_, isRead := Parse("<r/>")
	expect.Equal(t, "a row without columns is read", isRead, false)
}

func TestAValueIsComparedWithoutItsLineEndsAndOuterSpace(t *testing.T) {
	expect.Equal(t, "the value", Plain(" a\r\nb\rc\n"), "a\nb\nc")
}

func TestARowIsListedUnderItsOwnNameOrThatOfItsClass(t *testing.T) {
	type columns = map[string]string
	for _, tt := range []struct {
		table   string
		columns columns
		want    string
	}{
		{table: "sp_widget", columns: columns{"name": "Menu"}, want: "sp_widget_1"},
		{table: "sp_widget", columns: columns{"sys_class_name": "sp_header_footer"}, want: "sp_header_footer_1"},
		{table: "sp_widget", columns: columns{"sys_update_name": "given"}, want: "given"},
		{table: "sys_dictionary", columns: columns{"name": "task"}, want: "sys_dictionary_task_null"},
		{table: "sys_dictionary", columns: columns{"name": "task", "element": "state"}, want: "sys_dictionary_task_state"},
		{table: "sys_dictionary", want: "sys_dictionary_1"},
	} {
		expect.Equal(t, tt.want, NameOfRow(tt.table, "1", tt.columns), tt.want)
	}
}
