package watch

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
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
		"the same":            {columns{"a": "1", "b": long}, columns{"b": long, "a": "1"}, "map[]"},
		"a value":             {columns{"a": "1", "b": "2"}, columns{"a": "1", "b": "3"}, "map[b:2]"},
		"the end of a long":   {columns{"a": long + "1"}, columns{"a": long + "2"}, fmt.Sprintf("map[a:sha256:%x]", sha256.Sum256([]byte(long+"1")))},
		"a dot-walked name":   {columns{"user.name": "a"}, columns{"user.name": "b"}, "map[]"},
		"a display value":     {columns{"a": shown("1", "One")}, columns{"a": shown("1", "Eins")}, "map[]"},
		"a column that comes": {columns{"a": "1"}, columns{"a": "1", "b": "2"}, "map[]"},
		"a column that goes":  {columns{"a": "1", "b": "2"}, columns{"a": "1"}, "map[]"},
	} {
		w := &Watch{}
		remembered, _ := w.compareRow(pack(t, tt.was), pack(t, tt.was), nil)
		_, previous := w.compareRow(pack(t, tt.now), pack(t, tt.now), decodeMemory((&memory{columns: remembered}).encode()))
		expect.Equal(t, name, fmt.Sprint(record.Texts(previous)), tt.previous)
	}
}

func TestColumnThatWasHiddenForAWhileIsComparedWhenItIsBack(t *testing.T) {
	w, old := &Watch{}, &memory{}
	old.columns, _ = w.compareRow(pack(t, columns{"a": "1", "script": "run();"}), nil, nil)
	old.columns, _ = w.compareRow(pack(t, columns{"a": "1"}), pack(t, columns{"a": "1"}), old)
	_, previous := w.compareRow(pack(t, columns{"a": "1", "script": "reopen();"}), nil, old)
	expect.Equal(t, "previous", record.Texts(previous), map[string]string{"script": "run();"})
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
		expect.Equal(t, id, buckets{bucket, bucket + 1}.condition("id"), want)
	}
	expect.Equal(t, "all", allBuckets.condition("id"), "")
}
