package record

import (
	"encoding/hex"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func only(object string, layout Layout) (*Set, Row) {
	s := &Set{}
	s.Add([]byte(object), &layout)
	return s, s.Rows[0]
}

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
		s, row := only(`{"v":`+value+`}`, Layout{})
		if got := hex.EncodeToString(s.Record(row)); got != "81a176"+want {
			t.Errorf("%s: got %s, want the value %s", value, got, want)
		}
	}
}

// Saved state holds digests, so another recipe would ship the window again after an upgrade.
func TestDigestsNeverChange(t *testing.T) {
	for countField, want := range map[string]uint64{"": 0xdc1114cd074914bd, "sys_mod_count": 0xcf3a57ebba57e693} {
		_, row := only(`{"sys_id":"abc","sys_mod_count":"3"}`, Layout{IDField: "sys_id", CountField: countField})
		if row.Digest != want {
			t.Errorf("with the count %q: got %x, want %x", countField, row.Digest, want)
		}
	}
}

func TestRebuiltRecordHasEveryColumn(t *testing.T) {
	s, row := only(`{"a":{"value":"raw","display_value":"shown"},"b":"text"}`, Layout{})
	want := map[string]string{"a": "raw", "b": "text"}
	builder := Build([]byte("before"))
	for name, value := range Columns(s.Record(row)) {
		builder.Add(name, value)
	}
	for i := range 20 { // Enough to need a longer header.
		want[fmt.Sprint("c", i)] = "added"
		builder.AddText(fmt.Sprint("c", i), []byte("added"))
	}
	if got := Texts(builder.Finish()[len("before"):]); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestARecordThatWouldSwellDoesNotFit(t *testing.T) {
	const limit = 1 << 20
	for name, tt := range map[string]struct {
		value string
		fits  bool
	}{
		"long text":       {`"` + strings.Repeat("é,", limit/4) + `"`, true},
		"a few bad bytes": {`"` + strings.Repeat("a", limit/2) + "\xff" + `"`, true},
		"many bad bytes":  {`"` + strings.Repeat("\xff", limit/2) + `"`, false},
		"many values":     {"[" + strings.Repeat("1,", limit/4) + "1]", false},
		"too long":        {`"` + strings.Repeat("a", limit) + `"`, false},
	} {
		expect.Equal(t, name, Fits([]byte(`{"a":`+tt.value+`}`), limit), tt.fits)
	}
}
