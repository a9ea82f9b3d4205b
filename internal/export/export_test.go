package export

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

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
		"Sys ID;By\na1;zoë\na2;zoë\n;\n": bare,
	} {
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		var zipped bytes.Buffer
		zipper := gzip.NewWriter(&zipped)
		_, _ = zipper.Write([]byte(text))
		expect.NoError(t, zipper.Close())
		for _, saved := range []string{text, "\uFEFF" + windows, wide, "\n" + text, zipped.String()} {
			expect.Equal(t, fmt.Sprintf("%q", saved), readAll(saved), []string{want, want})
		}
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{
		"time=12:00 level=INFO", goodLine[:60], goodLine + goodLine, "[]", `{"a":1]`, `{"error":{"message":"no"}}`,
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
		"a,by\r1,zoë\r":                       "carriage return alone",
		"<unload>":                            "it is XML",
		"PK\x03\x04":                          "it is a zip file",
	} {
		expect.Text(t, text, fmt.Sprint(readAll(text)), want)
	}
}

func TestAnEventCountsOnceOnEachInstance(t *testing.T) {
	var seen Seen
	for _, tt := range []struct {
		instance, record string
		isRepeat         bool
	}{
		{"a", row, false}, {"a", row, true}, {"", row, true}, {"b", row, false},
		{"a", `{"by":"no id"}`, false}, {"a", `{"by":"no id"}`, false},
		{"a", `{"sys_id":"a1","_change":{"kind":"changed"}}`, false}, {"a", `{"sys_id":"a1","_change":{"kind":"removed"}}`, false},
		{"a", `{"sys_id":"a1","_change":{"kind":"removed"}}`, true},
	} {
		o, err := new(detect.Parser).Parse([]byte(tt.record))
		expect.NoError(t, err)
		expect.Equal(t, fmt.Sprint(tt), seen.IsRepeat(detect.Event{Adapter: tt.instance}.With(o)), tt.isRepeat)
	}
}
