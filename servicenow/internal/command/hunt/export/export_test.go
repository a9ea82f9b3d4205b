package export

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/uspadapters/usp-adapters/internal/detect"
	"github.com/uspadapters/usp-adapters/internal/expect"
)

const (
	row      = `{"sys_id":"a1","by":"zoë"}`
	goodLine = `{"event_type":"feed","time":"2026-03-02T12:00:00Z","adapter":"acme","record": ` + row + `}`
	own      = "acme feed 2026 zoë"
)

// readAll describes each event, and gives the number of each bad line.
func readAll(text string) (got []string) {
	r := Reader{
		Visit: func(e detect.Event) error {
			got = append(got, strings.Join(strings.Fields(fmt.Sprint(e.Adapter, " ", e.Type, " ", e.Time.Year(), " ", e.Object().Text("by"))), " "))
			return nil
		},
		Skip: func(number int, _ error) { got = append(got, fmt.Sprint("bad ", number)) },
	}
	if err := r.Read(strings.NewReader(text)); err != nil {
		got = append(got, err.Error())
	}
	return got
}

func TestEachKindOfExportReadsTheSameHoweverItIsSaved(t *testing.T) {
	const bare, ofSplunk = "1 zoë", "sysevent 1 zoë"
	const ofCloud = `{"routing":{"event_type":"feed","event_time":1772452800000,"hostname":"acme"},"event":` + row + "}"
	splunkLine := `{"preview":false,"result":{"sourcetype":"snow:sysevent","_raw":"sys_id=\"a1\",by=\"zoë\""}}` + "\n"
	for text, want := range map[string]string{
		goodLine + "\n\n" + goodLine:                          own,
		"[" + goodLine + ",\n" + goodLine + "]":               own,
		strings.Repeat("{\n  "+goodLine[1:]+"\n", 2):          own,
		ofCloud + "\n" + ofCloud:                              own,
		`{"events":[` + ofCloud + "," + ofCloud + `],"a":1}`:  own,
		`{"result":[` + row + "," + row + "]}":                bare,
		`{"a":1,"results":[` + row + "," + row + "]}":         bare,
		strings.Repeat(`{"result":`+row+"}\n", 2):             bare,
		splunkLine + splunkLine:                               ofSplunk,
		"sys_id,by\na1,zoë\n\n\"a\n2\",\"zoë\"\n":             bare,
		"sep=,\nLogins\n\nsys_id, by\na1, zoë\na2, \"zoë\"\n": bare,
		strings.Repeat(strings.Replace(splunkLine, `"_raw":"`, `"_raw":"endpoint=\"https://a.example/\",`, 1), 2): "a.example " + ofSplunk,
		strings.Repeat(strings.Replace(splunkLine, `"_raw"`, `"source":"https://a.example/","_raw"`, 1), 2):       "a.example " + ofSplunk,
		strings.Repeat(`{"sourcetype":"snow:sysevent","source":"https://a.example/","event":`+row+"}\n", 2):       "a.example " + ofSplunk,
		strings.Repeat("{\n  \"result\": {\n"+row[1:]+"\n}\n", 2):                                                 bare,
		strings.Repeat(`{"sys_id":"a1",`+"\n"+` "by":"zoë"}`+"\n", 2):                                             bare,
		strings.Repeat(`endpoint="https://a.example/",sys_id="a1",by="zoë"`+"\n", 2):                              "a.example " + bare,
		"Exported by,admin\nCreated,2026-03-01\n\nBy|Created\nzoë|a\nBy|Created\nzoë|a||\n":                       bare,
		"Created,By,Note\na,zoë\na, zoë ,\n":                                                                      bare,
		`<?xml version="1.0" encoding="ISO-8859-1"?>` + "\n<unload>" +
			`<sysevent0003><by>zoë</by></sysevent0003><sysevent><by><![CDATA[zo]]>&#235;</by></sysevent></unload>`: ofSplunk,
		"<response>\n<result><by>zoë</by></result><result><by>zoë</by></result></response>": bare,
		"Sys ID;By\na1;zoë\na2;zoë\n;\n": bare,
	} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, _ = zipper.Write([]byte(text))
		expect.NoError(t, zipper.Close())
		western, _ := charmap.Windows1252.NewEncoder().String(windows)
		mac := strings.ReplaceAll(text, "\n", "\r")
		for _, saved := range []string{text, "\uFEFF" + windows, wide, western, mac, "\n" + text, zipped.String()} {
			expect.Equal(t, fmt.Sprintf("%q", saved), readAll(saved), []string{want, want})
		}
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{
		"time=12:00 level=INFO", goodLine[:60], goodLine + goodLine, "[]", `{"a":1]`,
		strings.Replace(goodLine, `"a1"`, "["+strings.Repeat("1,", detect.MaxValues)+"1]", 1),
		strings.Replace(goodLine, "2026-03-02T", "", 1),
		`{"event_type":"feed","time":"2026-03-02T12:00:00Z","record":"text"}`,
		strings.Replace(goodLine, "zoë", strings.Repeat("x", MaxItem), 1),
		strings.Replace(goodLine, `"a1"`, strings.Repeat("[", 1_000_000), 1),
	} {
		expect.Equal(t, fmt.Sprintf("%.80q", bad), readAll(goodLine+"\n\n"+bad+"\n"+goodLine), []string{own, "bad 3", own})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[" + goodLine + "," + goodLine[:70]:  own + " its JSON is cut short",
		"Title\na,by\n1,zoë\n2,\"jo\n3,kim\n": "zoë line 4 has a quote that is not closed",
		"<unload><a><by>zoë</by></a><a><by>":  "zoë its XML is cut short or broken at line 1",
		"<!DOCTYPE html><html><body>":         "login page",
		"PK\x03\x04":                          "zip or Excel file that is cut short",
		"\xd0\xcf\x11\xe0":                    "save it as .xlsx",
		"a\x00,\x00b\x00":                     "UTF-16 without a byte order mark",
	} {
		expect.Text(t, text, fmt.Sprint(readAll(text)), want)
	}
}

func TestAnAnswerThatSaysItLacksRowsIsIncomplete(t *testing.T) {
	const cancelled = `"error":{"message":"Transaction cancelled: maximum execution time exceeded"},"status":"failure"`
	for text, want := range map[string]string{
		`{"result":[` + row + `,""],` + cancelled + "}":                                                             "cancelled",
		`{"result":[` + row + `,""]}`:                                                                               "cancelled",
		`{` + cancelled + `,"result":[` + row + `]}`:                                                                "cancelled",
		"{\n" + cancelled + `,"result":[` + row + `]}`:                                                              "cancelled",
		row + "\n{" + cancelled + "}":                                                                               "cancelled",
		row + "\n" + `{"error":{"message":"User Not Authorized"}}`:                                                  "an error",
		`{"results":[` + row + `],"messages":[{"type":"FATAL"}]}`:                                                   "Splunk's search failed",
		"by,Created\nzoë,a\nTransaction cancelled: maximum execution":                                               "cancelled",
		"by,Created\nzoë,a\nExport stopped due to excessive size.,":                                                 "limit of cells",
		"<response><result><by>zoë</by></result><error><message>Transaction cancelled</message></error></response>": "cancelled",
	} {
		expect.Text(t, text, fmt.Sprint(readAll(text)), "^.1 zoë it .*"+want)
	}
}

func TestALineThatBreaksOffAndSaysWhyIsIncomplete(t *testing.T) {
	text := row + "\n" + `{"result":[{"a":"b"}""],"error":{"message":"Transaction cancelled"}}`
	expect.Text(t, "the result", fmt.Sprint(readAll(text)), "zoë bad 2 it says .*cancelled")
}

func TestEachLineIsReadInItsOwnEncoding(t *testing.T) {
	long := strings.Repeat("x", 4090) // The accent falls at the end of a buffer.
	for _, name := range []string{"zoë", "é", long + "é" + long + "ü", "é<meta charset=koi8-r>ü", "ÿþa", "€5"} {
		western, err := charmap.Windows1252.NewEncoder().String(name)
		expect.NoError(t, err)
		for padding := range 8 {
			text := "Created,by\n" + strings.Repeat("a", padding+1) + "," + name + "\na," + western + "\na," + name
			expect.Equal(t, "rows", readAll(text), []string{"1 " + name, "1 " + name, "1 " + name})
		}
	}
}

func TestABackslashOfSplunksIsOnlyABackslash(t *testing.T) {
	for raw, want := range map[string]string{
		`a="curl\",by="zoë"`:         "zoë",
		`by="\\host\share\",a="b"`:   `\\host\share\`,
		`by="say \"hi\"",a="b"`:      `say "hi"`,
		`a="x\",by="zoë",b="cut sho`: "zoë",
	} {
		expect.Equal(t, raw, readAll(fmt.Sprintf(`{"_raw":%q}`, raw)), []string{"1 " + want})
	}
}

func TestALongAnswerOnOneLineIsReadRowByRow(t *testing.T) {
	text := `{"count":1,"result":[` + strings.Repeat(row+",", detect.MaxValues/2) + row + "]}"
	expect.Equal(t, "rows", len(readAll(text)), detect.MaxValues/2+1)
}

func TestARecordPastALimitIsRefused(t *testing.T) {
	for _, tt := range []struct {
		start, repeated string
		times           int
		want            string
	}{
		{"Created,by\n", ",", 2 * maxMarks, "separators"},
		{"Created,by\na,\"", "x", MaxItem + MaxItem/8, "longer than 16 MiB"},
		{"[\n{\"a\":\"", "x", MaxItem + MaxItem/8, "longer than 16 MiB"},
		{"<unload><a><b>", "x", MaxItem + MaxItem/8, "longer than 16 MiB"},
		{"<unload><a", ` b=""`, 2 * maxMarks, "attributes"},
		{"<unload>", "<a>", 1000, "nested"},
	} {
		expect.Text(t, tt.start, fmt.Sprint(readAll(tt.start+strings.Repeat(tt.repeated, tt.times))), tt.want)
	}
}

func TestAListThatIsCutOffInItsLastRowIsNamed(t *testing.T) {
	const start, cut = "Created,by,note\r\na,zoë,b\r\n", `^.1 zoë it is cut off in its last row, at line 3`
	for last, want := range map[string]string{
		`"a","jo"`: cut,
		"a,j":      cut,
		"2026-0":   cut,
		"a,jo,b":   `^.1 zoë 1 jo.$`,
		"a,jo\r\n": `^.1 zoë 1 jo.$`,
		" ":        `^.1 zoë.$`,
	} {
		expect.Text(t, last, fmt.Sprint(readAll(start+last)), want)
	}
}

func TestACharacterThatXMLForbidsCostsNothing(t *testing.T) {
	for written, want := range map[string]string{
		"a\x1bb\x00":                    "a\x1bb\x00",
		"a&#27;&#x1B;&#0;&#60;&amp;#1;": "a\x1b\x1b\x00<&#1;",
		"<![CDATA[&#27;\x1b]]>&#27;":    "&#27;\x1b\x1b",
		"é\uFFFF&#xFFFE;&#9999999999;":  "é\uFFFD\uFFFD\uFFFD",
	} {
		for padding := 4040; padding < 4100; padding++ { // Each part falls once at the end of a buffer.
			text := "<unload>" + strings.Repeat(" ", padding) + "<a note='&#7;'><by>" + written + "</by></a><a><by>jo</by></a></unload>"
			expect.Equal(t, fmt.Sprintf("%q", written), readAll(text), []string{"a 1 " + want, "a 1 jo"})
		}
	}
}

func TestJoinedFilesMayEachHaveAByteOrderMark(t *testing.T) {
	const name = "a\"" + byteOrderMark + "b" // One inside a value stays.
	const answer = `{"result":[{"sys_id":"a1","by":"a\"` + byteOrderMark + `b"}]}`
	for _, file := range []string{
		answer,
		answer + "\r\n",
		`{"sys_id":"a1","by":"a\"` + byteOrderMark + `b"}` + "\n",
		`"Created","by"` + "\n" + `"a","a""` + byteOrderMark + `b"` + "\n",
	} {
		expect.Equal(t, file, readAll(strings.Repeat(byteOrderMark+file, 2)), []string{"1 " + name, "1 " + name})
	}
}
