package watch

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/payload"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/collect/upgrade"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform"
	"github.com/uspadapters/usp-adapters/servicenow/internal/transform/script"
)

// longestValue is the most bytes of a value that are remembered as they are.
const longestValue = 256

// reading is a whole row, compared with what was remembered of it.
type reading struct {
	shipped      []byte // masked, and with only the changed lines of its scripts
	cells        []cell
	differing    []string // the columns whose values have changed
	hasNewColumn bool
	maskingErr   error // why shipped has no values, if it has none
}

// read compares a row, as it came, with its memory or nil. It masks the row, and works out what to remember of it.
//
// Values are compared as they came, so a change of the masking makes no change, and masking hides none.
// A new column makes no change either.
func (w *Watch) read(raw []byte, old *memory) (r reading) {
	earlier := transform.Earlier{Summaries: map[string]script.Summary{}}
	for name, value := range record.Columns(raw) {
		was := old.cell(string(name))
		if was == nil {
			r.hasNewColumn = r.hasNewColumn || w.isCompared(string(name))
			continue
		}
		isSame := w.isSame(was, value) || (old.lacksDigests && w.isOnlyMasked(was, raw))
		if !isSame && w.isCompared(was.name) {
			r.differing = append(r.differing, was.name)
			if catalog.SwitchesCodeOn(was.name) && string(record.Text(value)) == "true" {
				earlier.WasOff = true
			}
		}
		if old.status != gone { // All that a returning script does is new.
			w.addEarlierScript(earlier.Summaries, was, value, isSame)
		}
	}

	masked := w.Masking.Mask(raw, earlier)
	r.shipped, r.maskingErr = masked.Row, masked.Err
	r.cells = w.cellsOf(raw, masked.Row, masked.Summaries)
	if old != nil {
		r.cells = w.withLostCells(r.cells, old)
	}
	return r
}

// addEarlierScript adds the summary of what a column's script used to do, if the column holds one.
func (w *Watch) addEarlierScript(summaries map[string]script.Summary, was *cell, value []byte, isSame bool) {
	if was.summary != nil {
		summaries[was.name] = script.Decode(was.summary)
		return
	}
	if !w.isScript(was.name) {
		return
	}
	// It was stored before the column counted as a script. If it has changed, its stored text is all that we have.
	if !isSame {
		value = was.value
	}
	_ = transform.Guard(func() { // If this fails there is no summary, and all that the script does is new.
		summaries[was.name], _ = w.Masking.Scripts.Read(record.Text(value), script.Summary{})
	})
}

// cellsOf returns what to remember of a row, given as it came and as it was masked.
func (w *Watch) cellsOf(raw, masked []byte, summaries map[string]script.Summary) (cells []cell) {
	for column, value := range record.Columns(masked) {
		name := string(column)
		asCame := msgp.Locate(name, raw)
		isAddedByMasking := len(asCame) == 0
		if isAddedByMasking || !w.isRemembered(name) {
			continue
		}
		c := cell{name: name, value: shorten(value)}
		if summary := summaries[name]; summary.Digest != 0 {
			c.value = msgp.AppendString(nil, transform.Redacted)
			c.summary = summary.Encode()
		}
		if c.summary != nil || !bytes.Equal(value, asCame) {
			c.digest = w.digest(asCame)
		}
		cells = append(cells, c)
	}
	if name := w.updateNameToRemember(raw); name != "" {
		cells = append(cells, cell{name: catalog.UpdateName, value: shorten(msgp.AppendString(nil, name))})
	}
	return cells
}

// withLostCells adds the remembered columns that a row has come without, to be compared when they are back.
func (w *Watch) withLostCells(cells []cell, old *memory) []cell {
	for _, was := range old.cells {
		hasCome := slices.ContainsFunc(cells, func(c cell) bool { return c.name == was.name })
		if !hasCome && w.isWanted(was.name) {
			cells = append(cells, was)
			w.noteLost(was.name)
		}
	}
	return cells
}

// updateNameToRemember returns the name under which releases list a row, which is needed to explain its removal.
// It returns nothing if the name follows from the row's id, or is among the feed's columns anyway.
func (w *Watch) updateNameToRemember(raw []byte) string {
	if !w.readsUpdateNames() || w.isWanted(catalog.UpdateName) {
		return ""
	}
	columns := record.Texts(raw)
	id := columns[w.Spec.IDField]
	name := payload.NameOfRow(w.Spec.Table, id, columns)
	if name == payload.NameOf(w.Spec.Table, id) {
		return ""
	}
	return name
}

// isAsRemembered reports whether a row's compared columns all have their remembered values.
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

// noteLost marks the watch as blind, because a row has come without a remembered column. A field ACL does that.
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

// isSame reports whether a value, as it came, is the remembered one.
func (w *Watch) isSame(was *cell, value []byte) bool {
	if was.digest != 0 {
		return was.digest == w.digest(value)
	}
	return bytes.Equal(rawValue(was.value), rawValue(shorten(value)))
}

// isOnlyMasked reports whether a value that lacks its digest differs from the row's only because it was masked.
func (w *Watch) isOnlyMasked(was *cell, raw []byte) bool {
	value := upgrade.Value{
		Column:  was.name,
		Stored:  was.value,
		Matches: func(other []byte) bool { return w.isSame(was, other) },
	}
	return w.Upgrade.IsOnlyMasked(value, raw, !w.saved.Learned)
}

// digest returns a short, keyed digest of a value. It is never 0, which stands for none.
func (w *Watch) digest(value []byte) uint32 {
	sum := sha256.Sum256(slices.Concat(w.Masking.Scripts.Key, rawValue(value)))
	return max(1, binary.BigEndian.Uint32(sum[:]))
}

// asShipped returns some remembered columns as a record, or all of them if names is nil.
// It masks them again, as the masking may be stricter now than when they were stored.
func (w *Watch) asShipped(old *memory, names []string) []byte {
	row := record.Build(nil)
	remasked := w.Masking.MaskValues(old.row())
	for _, c := range old.cells {
		if names != nil && !slices.Contains(names, c.name) {
			continue
		}
		value := c.value
		isCode := w.isScript(c.name) && len(record.Text(value)) > 0
		wasStoredUnmasked := c.digest == 0
		if isCode {
			value = msgp.AppendString(nil, transform.Redacted)
		} else if masked := msgp.Locate(c.name, remasked); wasStoredUnmasked && len(masked) > 0 {
			value = masked
		}
		row.Add([]byte(c.name), value)
	}
	return row.Finish()
}

// shorten returns a value as it is remembered: a long one is replaced by its digest.
func shorten(value []byte) []byte {
	hasDisplayValue := msgp.NextType(value) == msgp.MapType
	if hasDisplayValue && len(value) > longestValue {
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
