package detect

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

const goodLine = `{"event_type":"feed","time":"2026-03-02T12:00:00Z","record": {"by":"zoë", "n":[1,{}]} }`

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
