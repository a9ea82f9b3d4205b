package watch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

// longestValue is the most bytes of a value that are remembered as they are.
const longestValue = 256

// memory is what a watch remembers of a row. Its encoding is a part of the state format.
type memory struct {
	isHidden bool   // it can no longer be read, and that has been reported
	stamp    string // its sys_updated_on and sys_mod_count
	columns  []byte // a MessagePack map, after redaction, with digests for long values
}

func (m *memory) encode() []byte {
	b := msgp.AppendBool(nil, m.isHidden)
	b = msgp.AppendString(b, m.stamp)
	return append(b, m.columns...)
}

// decodeMemory takes a value that has passed its checksum, or nil.
func decodeMemory(b []byte) *memory {
	if b == nil {
		return nil
	}
	m := &memory{}
	m.isHidden, b, _ = msgp.ReadBoolBytes(b)
	m.stamp, m.columns, _ = msgp.ReadStringBytes(b)
	return m
}

// times are what a row says of its own history. A time that it lacks is 0.
type times struct {
	created, updated int64
	stamp            string
	isBlanked        bool // it has the column for the time of update, and no time in it
}

func timesOf(row []byte) times {
	var created, updated, count string
	hasUpdated := false
	for name, value := range record.Columns(row) {
		switch string(name) {
		case catalog.CreatedOn:
			created = string(record.Text(value))
		case catalog.UpdatedOn:
			updated, hasUpdated = string(record.Text(value)), true
		case catalog.ModCount:
			count = string(record.Text(value))
		}
	}
	return times{
		created: parseTime(created), updated: parseTime(updated), stamp: stampOf(updated, count),
		isBlanked: hasUpdated && parseTime(updated) == 0,
	}
}

func stampOf(updatedOn, modCount string) string { return updatedOn + " " + modCount }

func stampHasTime(stamp string) bool { return !strings.HasPrefix(stamp, " ") }

func parseTime(text string) int64 {
	at, err := time.Parse(time.DateTime, text)
	if err != nil {
		return 0
	}
	return at.Unix()
}

// shorten returns a value as it is remembered.
func shorten(value []byte) []byte {
	if msgp.NextType(value) == msgp.MapType && len(value) > longestValue { // It has a display value beside the raw one.
		parts := record.Build(nil)
		for name, part := range record.Columns(value) {
			parts.Add(name, shorten(part))
		}
		return parts.Finish()
	}
	text := value
	if msgp.NextType(value) == msgp.StrType {
		text = record.Text(value)
	}
	if len(text) <= longestValue {
		return value
	}
	return msgp.AppendString(nil, fmt.Sprintf("sha256:%x", sha256.Sum256(text)))
}

// rawValue leaves out the display value, which follows other rows and the account's settings.
func rawValue(value []byte) []byte {
	if raw := msgp.Locate("value", value); len(raw) > 0 {
		return raw
	}
	return value
}

// isWanted reports whether the feed's fields have a column.
func (w *Watch) isWanted(name []byte) bool {
	return len(w.Spec.Fields) == 0 || slices.Contains(w.Spec.Fields, string(name))
}

// compareRow returns a redacted row in the form in which it is remembered, and
// the earlier values of the columns that differ from old, or nil if none does.
//
// Only the table's own columns count: a dot-walked name follows another row. Nor
// does a column that comes or goes, as upgrades and field ACLs make them do; one
// that has gone keeps its value, to be compared when it is back.
func (w *Watch) compareRow(row, raw []byte, old *memory) (columns, previous []byte) {
	earlier := map[string][]byte{}
	if old != nil {
		for name, value := range record.Columns(old.columns) {
			earlier[string(name)] = value
		}
	}
	kept, differing, differs := record.Build(nil), record.Build(nil), false
	for name, value := range record.Columns(row) {
		if !w.isWanted(name) {
			continue
		}
		value = shorten(value)
		kept.Add(name, value)
		was, known := earlier[string(name)]
		delete(earlier, string(name))
		if known && !bytes.Contains(name, []byte(".")) && !bytes.Equal(rawValue(was), rawValue(value)) && !w.differsOnlyInMasking(name, was, raw) {
			differing.Add(name, was)
			differs = true
		}
	}
	if len(earlier) > 0 {
		for name, value := range record.Columns(old.columns) {
			if earlier[string(name)] != nil && w.isWanted(name) {
				kept.Add(name, value)
			}
		}
	}
	if differs {
		previous = w.Credentials.MaskPart(differing.Finish(), raw)
	}
	return kept.Finish(), previous
}

// differsOnlyInMasking reports whether a remembered value is the present one under the other setting of redact_secrets.
func (w *Watch) differsOnlyInMasking(column, was, raw []byte) bool {
	if w.Credentials == nil {
		raw = w.credentials.Mask(raw)
	}
	value := msgp.Locate(string(column), w.Redactor.Redact(raw))
	return bytes.Equal(rawValue(was), rawValue(shorten(value)))
}
