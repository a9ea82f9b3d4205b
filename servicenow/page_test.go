package servicenow

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

var plainView = &view{idField: "sys_id", timeField: createdOn}

func TestValuesKeepTheirTypes(t *testing.T) {
	for value, want := range map[string]string{
		`"7"`:                  "a137",
		`7`:                    "cf0000000000000007",
		`-7`:                   "d3fffffffffffffff9",
		`1.5`:                  "cb3ff8000000000000",
		`1e5`:                  "cb40f86a0000000000",
		`18446744073709551616`: "cb43f0000000000000",
		`[null,true,{}]`:       "93c0c380",
		`"\ud83d\ude00"`:       "a4f09f9880",
		`"\ud83d"`:             "a3efbfbd",
		"\"a\xffb\"":           "a561efbfbd62",
	} {
		p, err := readPage(http.Header{}, strings.NewReader(`{"result":[{"v":`+value+`}]}`), plainView)
		if err != nil {
			t.Fatalf("%s: %v", value, err)
		}
		equal(t, value, hex.EncodeToString(p.record(p.rows[0])), "81a176"+want)
	}
}

// Saved state holds digests, so another recipe would ship the window again after an upgrade.
func TestDigestsNeverChange(t *testing.T) {
	const body = `{"result":[{"sys_id":"abc","sys_mod_count":"3"}]}`
	for countField, want := range map[string]uint64{"": 0xdc1114cd074914bd, modCount: 0xcf3a57ebba57e693} {
		p, err := readPage(http.Header{}, strings.NewReader(body), &view{idField: "sys_id", countField: countField})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "digest", p.rows[0].Digest, want)
	}
}

// FuzzReadPage holds the transcoder to encoding/json and an independent MessagePack decoder.
func FuzzReadPage(f *testing.F) {
	f.Add(`{"result":[{"sys_id":"a","sys_created_on":"2026-06-11 09:14:33","x":{"value":"\u00e9","n":[1,-2.5,null]}},{}]}`)
	f.Add(`{"result":[{"a":"","b":"","c":"","d":"","e":"","f":"","g":"","h":"","i":"","j":"","k":"","l":"","m":"","n":"","o":"","p":"\ud800"}]}`)
	f.Add(`{"result":[{"sys_id":{"value":7}},""],"error":{"message":"Transaction cancelled"}}`)
	f.Add(`{"result":[{"a":"b"}""],"status":"failure"}`)
	f.Add("{ \"result\" : [ {\r\n\t\"a\" : [ 1 , true , { } ] , \"b\" : null } ] }")
	f.Add(`{"result":[{"a\"":"\\","b":"\\\"}","c":"","d":"plain","e":"\/\\\\","f":"` + "\xff" + `"}]}`)
	f.Add("<html><title>x")
	f.Fuzz(func(t *testing.T, body string) {
		p, err := readPage(http.Header{}, strings.NewReader(body), plainView)
		if err != nil {
			return
		}
		var envelope map[string]json.RawMessage
		if err := json.Unmarshal([]byte(body), &envelope); err != nil {
			t.Fatalf("accepted, but it is no JSON object: %v", err)
		}
		var all, want, got []map[string]any
		if json.Unmarshal(envelope["result"], &all) != nil || len(all) != p.received {
			t.Skip("a number beyond float64, or two members named result")
		}
		for _, record := range all {
			if len(record) > 0 {
				want = append(want, record)
			}
		}
		for _, r := range p.rows {
			var decoded, normal map[string]any
			if err := msgpack.NewDecoder(bytes.NewReader(p.record(r))).Decode(&decoded); err != nil {
				t.Fatal(err)
			}
			text, _ := json.Marshal(decoded) // Through JSON, every number becomes a float64.
			equal(t, "decoding", json.Unmarshal(text, &normal), nil)
			got = append(got, normal)
		}
		equal(t, "records", got, want)
	})
}
