package payload

import (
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
		"<r>" + strings.Repeat("<a>", mostDepth+1) + strings.Repeat("</a>", mostDepth+1) + "</r>",
		"<r><a" + strings.Repeat(` b=""`, mostAttributes+1) + "/></r>",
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
