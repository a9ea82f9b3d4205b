package detect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
)

const goodLine = `{"event_type":"feed","time":"2026-03-02T12:00:00Z","record": {"by":"zoë", "n":[1,{}]} }`

// readAll describes each event, and gives the number of each bad line.
func readAll(t *testing.T, text string) (got []string) {
	t.Helper()
	for reader := NewReader(strings.NewReader(text)); ; {
		event, err := reader.Next()
		bad, isBad := errors.AsType[*LineError](err)
		switch {
		case isBad:
			got = append(got, fmt.Sprint("bad ", bad.Line))
		case errors.Is(err, io.EOF):
			return got
		case err != nil:
			t.Fatal(err)
		default:
			got = append(got, fmt.Sprintf("%s %t %s", event.Type, event.Time.Equal(noon), event.Record))
		}
	}
}

const goodEvent = `feed true {"by":"zoë", "n":[1,{}]}`

func TestEventsReadTheSameHoweverTheFileIsSaved(t *testing.T) {
	windows := goodLine + "\r\n\r\n" + goodLine + "\r\n  \r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, text := range []string{goodLine + "\n" + goodLine, windows, wide, strings.Repeat("\uFEFF"+goodLine+"\n", 2)} {
		if got := readAll(t, text); !slices.Equal(got, []string{goodEvent, goodEvent}) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestABadLineCostsOnlyItself(t *testing.T) {
	for _, bad := range []string{
		"time=12:00 level=INFO", goodLine[:60], goodLine + goodLine, "[]", "{}", `{"a":1]`,
		strings.Replace(goodLine, "2026-03-02T", "", 1),
		`{"event_type":"feed","time":"2026-03-02T12:00:00Z","record":"text"}`,
		strings.Replace(goodLine, "zoë", strings.Repeat("x", MaxLine), 1),
		strings.Replace(goodLine, "[1", strings.Repeat("[", 1_000_000), 1),
	} {
		if got := readAll(t, goodLine+"\n\n"+bad+"\n"+goodLine); !slices.Equal(got, []string{goodEvent, "bad 3", goodEvent}) {
			t.Errorf("%.80q gives %.80q", bad, got)
		}
	}
}

func FuzzParserAcceptsExactlyTheJSONObjects(f *testing.F) {
	for _, seed := range []string{goodLine, `{"a":"\ud800\n","a":[[],null,1e999]}`, `{"a"}`, `{1:2}`, "{\"\xff\":true}"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, err := new(parser).parse(text)
		whole := jsontext.Value(text)
		if want := whole.IsValid(lenient...) && whole.Kind() == objectKind; (err == nil) != want {
			t.Errorf("%q gives %v", text, err)
		}
	})
}
