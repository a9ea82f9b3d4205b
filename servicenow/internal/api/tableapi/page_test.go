package tableapi

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// FuzzReadPage holds the transcoder to encoding/json and an independent MessagePack decoder.
func FuzzReadPage(f *testing.F) {
	f.Add(`{"result":[{"sys_id":"a","sys_created_on":"2026-06-11 09:14:33","x":{"value":"\u00e9","n":[1,-2.5,null]}},{}]}`)
	f.Add(`{"result":[{"a":"","b":"","c":"","d":"","e":"","f":"","g":"","h":"","i":"","j":"","k":"","l":"","m":"","n":"","o":"","p":"\ud800"}]}`)
	f.Add(`{"result":[{"sys_id":{"value":7}},""],"error":{"message":"Transaction cancelled"}}`)
	f.Add(`{"result":[{"a":"b"}""],"status":"failure"}`)
	f.Add("{ \"result\" : [ {\r\n\t\"a\" : [ 1 , true , { } ] , \"b\" : null } ] }")
	f.Add(`{"result":[{"a\"":"\\","b":"\\\"}","c":"","d":"plain","e":"\/\\\\","f":"` + "\xff" + `"}]}`)
	f.Add("<html><title>x")
	layout := record.Layout{IDField: "sys_id", TimeField: "sys_created_on"}
	f.Fuzz(func(t *testing.T, body string) {
		p, err := readPage(http.Header{}, strings.NewReader(body), &layout, alone(DefaultMaxRecordBytes), nil)
		if err != nil {
			return
		}
		var envelope map[string]json.RawMessage
		if err := json.Unmarshal([]byte(body), &envelope); err != nil {
			t.Fatalf("accepted, but it is no JSON object: %v", err)
		}
		var all, want, got []map[string]any
		if json.Unmarshal(envelope["result"], &all) != nil || len(all) != p.Received {
			t.Skip("a number beyond float64, or two members named result")
		}
		for _, row := range all {
			if len(row) > 0 {
				want = append(want, row)
			}
		}
		for _, r := range p.Rows {
			var decoded, normal map[string]any
			if err := msgpack.NewDecoder(bytes.NewReader(p.Record(r))).Decode(&decoded); err != nil {
				t.Fatal(err)
			}
			text, _ := json.Marshal(decoded) // Through JSON, every number becomes a float64.
			expect.Equal(t, "decoding", json.Unmarshal(text, &normal), nil)
			got = append(got, normal)
		}
		expect.Equal(t, "records", got, want)
	})
}
