package watch

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
)

type columns = map[string]any

func pack(t *testing.T, row columns) []byte {
	packed, err := record.Pack(row)
	expect.NoError(t, err)
	return packed
}

func TestOnlyTheTablesOwnValuesMakeAChange(t *testing.T) {
	long := strings.Repeat("x", longestValue+1)
	shown := func(value, display string) columns { return columns{"value": value, "display_value": display} }
	for name, tt := range map[string]struct {
		was, now columns
		previous string
	}{
		"the same": {columns{"a": "1", "b": long}, columns{"b": long, "a": "1"}, "map[]"},
		"a value":  {columns{"a": "1", "b": "2"}, columns{"a": "1", "b": "3"}, "map[b:2]"},
		"the end of a long": {
			columns{"a": long + "1"},
			columns{"a": long + "2"},
			fmt.Sprintf("map[a:sha256:%x]", sha256.Sum256([]byte(long+"1"))),
		},
		"a dot-walked name": {columns{"user.name": "a"}, columns{"user.name": "b"}, "map[]"},
		"a date": {
			columns{"sys_updated_on": "1", "sys_mod_count": "1"},
			columns{"sys_updated_on": "2", "sys_mod_count": "2"},
			"map[]",
		},
		"an id": {
			columns{"a": catalog.AdminID, "sys_id": "key"},
			columns{"a": "key", "sys_id": "key"},
			"map[a:" + catalog.AdminID + "]",
		},
		"a display value":      {columns{"a": shown("1", "One")}, columns{"a": shown("1", "Eins")}, "map[]"},
		"a long one's display": {columns{"a": shown(long, "One")}, columns{"a": shown(long, "Eins")}, "map[]"},
		"a column that comes":  {columns{"a": "1"}, columns{"a": "1", "b": "2"}, "map[]"},
		"a column that goes":   {columns{"a": "1", "b": "2"}, columns{"a": "1"}, "map[]"},
	} {
		w := &Watch{}
		old := stored(w.read(pack(t, tt.was), nil))
		previous := w.asShipped(old, append(w.read(pack(t, tt.now), old).differing, ""))
		expect.Equal(t, name, fmt.Sprint(record.Texts(previous)), tt.previous)
	}
}

func stored(r reading) *memory { return decodeMemory((&memory{cells: r.cells}).encode("key"), "key") }

func TestColumnThatWasHiddenForAWhileIsToldOfOnceAndComparedWhenItIsBack(t *testing.T) {
	w := &Watch{}
	old := stored(w.read(pack(t, columns{"a": "1", "script": "run();"}), nil))
	for range 2 {
		old = stored(w.read(pack(t, columns{"a": "1"}), old))
	}
	expect.Equal(t, "news of blindness", len(w.saved.Untold), 1)
	expect.Equal(t, "differing", w.read(pack(t, columns{"a": "1", "script": "reopen();"}), old).differing,
		[]string{"script"})
}

func TestMaskingNeitherHidesAChangeNorMakesOne(t *testing.T) {
	redactor, err := transform.NewRedactor([]transform.Rule{{Field: "pin"}})
	expect.NoError(t, err)
	plain, masking := &Watch{}, &Watch{Options: Options{Masking: transform.Masking{Redactor: redactor}}}
	for _, before := range []*Watch{plain, masking} {
		for _, after := range []*Watch{plain, masking} {
			old := stored(before.read(pack(t, columns{"pin": "1234"}), nil))
			expect.Equal(t, "unchanged", after.read(pack(t, columns{"pin": "1234"}), old).differing, nil)
			expect.Equal(t, "changed", after.read(pack(t, columns{"pin": "4321"}), old).differing, []string{"pin"})
			expect.Equal(t, "previous", record.Texts(masking.asShipped(old, nil))["pin"], transform.Redacted)
		}
	}
}

func TestEveryIDLiesInTheBucketThatItsConditionSelects(t *testing.T) {
	for id, want := range map[string]string{
		"":                 "id<01",
		"00ff":             "id<01",
		"7F3A":             "id>=7f^id<80",
		"9z":               "id>=9f^id<a0",
		"glide.ui.timeout": "id>=ff",
	} {
		bucket := bucketOf(keyOf(id))
		expect.Equal(t, id, onlyBucket(bucket).condition("id"), want)
	}
	expect.Equal(t, "all", allBuckets.condition("id"), "")
}

func TestStoredRowKeepsItsEncoding(t *testing.T) {
	text := func(s string) []byte { return msgp.AppendString(nil, s) }
	const id, other = "000102030405060708090a0b0c0d0e0f", "THIS HAS 32 BYTES, AND IS NO ID."
	m := &memory{status: gone, since: 5, stamp: "t 1", cells: []cell{
		{name: "sys_id", value: text("key")},
		{name: "role", value: text(id)},
		{name: "u_a", value: text(other)},
		{name: "script", value: text("x"), digest: 7, summary: []byte("s")},
	}}
	const want = "\x02\x05\xc2\xa3t 1" +
		"\x00\xc4\x00" +
		"\x0c\xc4\x10\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f" +
		"\xa3u_a\xd9\x20" + other +
		"\x08\xc1\x07\xc4\x01s\xa1x"
	expect.Equal(t, "encoded", string(m.encode("key")), want)
	expect.Equal(t, "decoded", decodeMemory([]byte(want), "key"), m)
}

func TestValueIsStoredAsItIsUpTo256Bytes(t *testing.T) {
	for length, isDigest := range map[int]bool{256: false, 257: true} {
		value := record.Text(shorten(msgp.AppendString(nil, strings.Repeat("x", length))))
		expect.Equal(t, fmt.Sprint("a digest at ", length), strings.HasPrefix(string(value), "sha256:"), isDigest)
	}
}

func TestOnlyAStampThatTheWatchHasNeedsNoFetch(t *testing.T) {
	for s, want := range map[status][]bool{
		present:    {true, true, false},
		outOfScope: {true, false, false},
		unreadable: {false, false, false},
		gone:       {false, false, false},
	} {
		old := &memory{status: s, stamp: "same"}
		got := []bool{isUpToDate(old, "same"), isUpToDate(old, anyStamp), isUpToDate(old, "other")}
		expect.Equal(t, fmt.Sprint("up to date with status ", s), got, want)
	}
}
