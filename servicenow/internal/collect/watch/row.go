package watch

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// longestValue is the most bytes of a value that are remembered as they are.
const longestValue = 256

// reading is a whole row, held against what was remembered of it.
type reading struct {
	shipped      []byte // masked, and with only the changed lines of its scripts
	cells        []cell
	differing    []string // the columns whose values have changed
	hasNewColumn bool
	maskingErr   error // why shipped has no values, if it has none
}

// read takes a row as it came, and its memory or nil. Values are compared as they came, so
// no change of the masking makes a change, and no masking hides one. A column that is new
// makes none either, and one that has gone keeps its value, to be compared when it is back.
func (w *Watch) read(raw []byte, old *memory) (r reading) {
	earlier := transform.Earlier{Summaries: map[string]script.Summary{}}
	for name, value := range record.Columns(raw) {
		was := old.cell(string(name))
		if was == nil {
			r.hasNewColumn = r.hasNewColumn || w.isCompared(string(name))
			continue
		}
		isSame := w.isSame(was, value) || old.isOfFormat2 && w.isSameInFormat2(was, raw)
		if !isSame && w.isCompared(was.name) {
			r.differing = append(r.differing, was.name)
			earlier.WasOff = earlier.WasOff || catalog.SwitchesCodeOn(was.name) && string(record.Text(value)) == "true"
		}
		if was.summary != nil && old.status != gone {
			earlier.Summaries[was.name] = script.Decode(was.summary)
		} else if old.status != gone && slices.Contains(w.Masking.Scripts.Columns, was.name) {
			if !isSame { // A short script is remembered as text.
				value = was.value
			}
			_ = transform.Guard(func() { // Without a summary, all that the script does is new.
				earlier.Summaries[was.name], _ = w.Masking.Scripts.Read(record.Text(value), script.Summary{})
			})
		}
	}

	masked := w.Masking.Mask(raw, earlier)
	r.shipped, r.maskingErr = masked.Row, masked.Err
	for name, value := range record.Columns(r.shipped) {
		asCame := msgp.Locate(string(name), raw)
		if len(asCame) == 0 || !w.isWanted(string(name)) && !slices.Contains(catalog.FocusOf(w.Spec.Table).Columns(), string(name)) {
			continue
		}
		c := cell{name: string(name), value: shorten(value)}
		if summary := masked.Summaries[c.name]; summary.Digest != 0 {
			c.value, c.summary = msgp.AppendString(nil, transform.Redacted), summary.Encode()
		}
		if c.summary != nil || !bytes.Equal(value, asCame) {
			c.digest = w.digest(asCame)
		}
		r.cells = append(r.cells, c)
	}
	if name := w.unusualUpdateName(raw); name != "" {
		r.cells = append(r.cells, cell{name: catalog.UpdateName, value: shorten(msgp.AppendString(nil, name))})
	}
	if old != nil {
		for _, was := range old.cells {
			if !slices.ContainsFunc(r.cells, func(c cell) bool { return c.name == was.name }) && w.isWanted(was.name) {
				r.cells = append(r.cells, was)
				w.noteLost(was.name)
			}
		}
	}
	return r
}

// unusualUpdateName returns the name under which releases list a row, if it must be remembered to explain the row's removal.
func (w *Watch) unusualUpdateName(raw []byte) string {
	if !w.readsUpdateNames() || w.isWanted(catalog.UpdateName) {
		return ""
	}
	text := func(column string) string { return string(record.Text(msgp.Locate(column, raw))) }
	id := text(w.Spec.IDField)
	name := cmp.Or(text(catalog.UpdateName), payload.NameOf(cmp.Or(text(catalog.ClassName), w.Spec.Table), id))
	if name == payload.NameOf(w.Spec.Table, id) {
		return ""
	}
	return name
}

// isAsRemembered takes a row that has at least the compared columns.
func (w *Watch) isAsRemembered(raw []byte, old *memory) bool {
	var came []string
	for name, value := range record.Columns(raw) {
		was := old.cell(string(name))
		if w.isCompared(string(name)) && (was == nil || !w.isSame(was, value)) {
			return false
		}
		came = append(came, string(name))
	}
	for _, was := range old.cells {
		if !slices.Contains(came, was.name) {
			w.noteLost(was.name)
		}
	}
	return true
}

// noteLost takes a remembered column that a row has come without, as a field ACL makes it do.
func (w *Watch) noteLost(column string) {
	if !w.isCompared(column) {
		return
	}
	reason := "the column " + column + " can no longer be read, so edits of it go unseen: a field ACL may hide it"
	w.saved.GoBlind(w.saved.Compared, reason)
	if c := w.comparison; c != nil && !slices.Contains(c.blind, reason) {
		c.blind = append(c.blind, reason)
	}
}

func (w *Watch) isSame(was *cell, value []byte) bool {
	if was.digest != 0 {
		return was.digest == w.digest(value)
	}
	return bytes.Equal(rawValue(was.value), rawValue(shorten(value)))
}

// isSameInFormat2 masks a row as that format did. If the settings have changed as well, a masked value cannot be compared.
func (w *Watch) isSameInFormat2(was *cell, raw []byte) bool {
	text := record.Text(was.value)
	isMasked := bytes.Contains(text, []byte(transform.Redacted)) || bytes.HasPrefix(text, []byte("sha256:"))
	return isMasked && (!w.saved.Learned || w.isSame(was, msgp.Locate(was.name, w.FormerRedactor.Redact(raw))))
}

// digest is never 0.
func (w *Watch) digest(value []byte) uint32 {
	sum := sha256.Sum256(slices.Concat(w.Masking.Scripts.Key, rawValue(value)))
	return max(1, binary.BigEndian.Uint32(sum[:]))
}

// asShipped returns some remembered columns, or all. The masking may be stricter now than when they were stored.
func (w *Watch) asShipped(old *memory, names []string) []byte {
	row := record.Build(nil)
	masked := w.Masking.MaskValues(old.row())
	for _, c := range old.cells {
		isCode := slices.Contains(w.Masking.Scripts.Columns, c.name) && len(record.Text(c.value)) > 0
		if value := msgp.Locate(c.name, masked); isCode {
			c.value = msgp.AppendString(nil, transform.Redacted)
		} else if c.digest == 0 && len(value) > 0 {
			c.value = value
		}
		if names == nil || slices.Contains(names, c.name) {
			row.Add([]byte(c.name), c.value)
		}
	}
	return row.Finish()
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
	if msgp.NextType(value) != msgp.MapType {
		return value
	}
	if raw := msgp.Locate("value", value); len(raw) > 0 {
		return raw
	}
	return value
}
