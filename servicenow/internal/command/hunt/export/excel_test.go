package export

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
)

func zipOf(t *testing.T, parts map[string]string) string {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range parts {
		part, err := archive.Create(name)
		expect.NoError(t, err)
		_, err = part.Write([]byte(content))
		expect.NoError(t, err)
	}
	expect.NoError(t, archive.Close())
	return file.String()
}

func sheetOf(rows ...string) string {
	return "<worksheet><cols><col/></cols><sheetData><row>" + strings.Join(rows, "</row><row>") + "</row></sheetData></worksheet>"
}

func inline(text string) string { return `<c t="inlineStr"><is><t>` + text + "</t></is></c>" }

func TestEverySheetOfAWorkbookIsRead(t *testing.T) {
	header := inline("Created") + inline("Note") + inline("Created by") + inline("Active") + inline("Output length")
	for setting, day := range map[string]string{"": "46083", `date1904="1"`: "44621"} {
		file := zipOf(t, map[string]string{
			"xl/workbook.xml":      "<workbook><workbookPr " + setting + "/></workbook>",
			"xl/sharedStrings.xml": "<sst><si/><si><r><t>zo</t></r><r><t>_x00EB_</t></r><rPh><t>sound</t></rPh></si></sst>",
			"xl/worksheets/sheet2.xml": sheetOf(inline("Logins"), "", header,
				`<c r="A4"><v>`+day+`.38379629</v></c><c r="C4" t="s"><v>1</v></c><c t="b"><v>1</v></c><c><v>5.2E7</v></c>`),
			"xl/worksheets/sheet10.xml": sheetOf(header, inline("22/03/2026 09:12")+inline("a")),
		})
		var got []string
		r := Reader{Skip: func(_ int, cause error) { t.Error(cause) }, Visit: func(e detect.Event) error {
			got = append(got, string(e.Record))
			return nil
		}}
		expect.NoError(t, r.Read(strings.NewReader(file)))
		expect.Equal(t, "rows", got, []string{
			`{"sys_created_on":"2026-03-02 09:12:40","note":"","sys_created_by":"zoë","active":"true","output_length":"52000000"}`,
			`{"sys_created_on":"22/03/2026 09:12","note":"a","sys_created_by":"","active":"","output_length":""}`,
		})
	}
}

func TestAWorkbookThatCannotBeReadIsNamed(t *testing.T) {
	const sheet, shared = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"
	header := inline("Created") + inline("By")
	for want, parts := range map[string]map[string]string{
		"unpack it":          {"rows.csv": "a,b"},
		"200 times its size": {sheet: sheetOf(header), shared: strings.Repeat(" ", 2*MaxItem)},
		"the file lacks":     {sheet: sheetOf(header, `<c t="s"><v>7</v></c>`)},
		"more columns":       {sheet: sheetOf(`<c r="ZZZZZZZZZZZZZZZ1"/>`)},
		"zoë its XML is cut": {sheet: strings.TrimSuffix(sheetOf(header, inline("a")+inline("zoë")), "</worksheet>")},
		"limit of cells":     {sheet: sheetOf(header, inline("Export stopped due to excessive size. Use CSV"))},
		"longer than 16 MiB": {
			sheet:  sheetOf(strings.Repeat(`<c t="s"><v>0</v></c>`, 1000)),
			shared: "<sst><si><t>" + strings.Repeat("x", 1<<20) + "</t></si></sst>",
		},
	} {
		expect.Text(t, "the error", fmt.Sprint(readAll(zipOf(t, parts))), want)
	}
}

func TestASheetWithRowsAndNoHeaderMakesTheFileIncomplete(t *testing.T) {
	for second, want := range map[string]string{
		sheetOf(inline("a") + inline("jo")):                                "zoë bad 1 it has a sheet whose rows were not read",
		sheetOf(inline("Erstellt")+inline("By"), inline("a")+inline("jo")): "zoë bad 1 it has a sheet whose rows were not read",
		sheetOf(inline("Notes"), inline("Ask Jo")):                         "zoë bad 1.$",
		sheetOf(): "zoë.$",
	} {
		file := zipOf(t, map[string]string{
			"xl/worksheets/sheet1.xml": sheetOf(inline("Created")+inline("By"), inline("a")+inline("zoë")),
			"xl/worksheets/sheet2.xml": second,
		})
		expect.Text(t, second, fmt.Sprint(readAll(file)), want)
	}
}
