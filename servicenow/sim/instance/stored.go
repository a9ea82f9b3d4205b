package instance

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// stored is a table that keeps its rows.
type stored struct {
	names  map[string]bool
	byID   map[string]*record
	sorted []*record
	recent []*record // not yet in sorted, so that inserts are cheap in any order
}

func newStored() *stored {
	return &stored{names: map[string]bool{idColumn: true, createdColumn: true}, byID: map[string]*record{}}
}

func (t *stored) columns() map[string]bool          { return t.names }
func (t *stored) at(i int) record                   { return *t.sorted[i] }
func (t *stored) value(i int, column string) string { return t.sorted[i].value(column) }
func (t *stored) ascends(column string) bool        { return column == createdColumn }

func (t *stored) prepare(time.Time) int {
	t.merge()
	return len(t.sorted)
}

func (t *stored) add(row Row, hidden bool) {
	r := &record{id: row[idColumn], created: row[createdColumn], fields: row, hidden: hidden}
	if t.byID[r.id] != nil {
		panic(fmt.Sprintf("instance: sys_id %q is already in use", r.id))
	}
	for column := range row {
		t.names[column] = true
	}
	t.byID[r.id] = r
	t.recent = append(t.recent, r)
}

// remove removes a record, if it exists.
func (t *stored) remove(id string) {
	r := t.byID[id]
	if r == nil {
		return
	}
	t.merge()
	i, _ := slices.BinarySearchFunc(t.sorted, r, byTimeAndID)
	t.sorted = slices.Delete(t.sorted, i, i+1)
	delete(t.byID, id)
}

func (t *stored) removeBefore(stamp string) {
	t.merge()
	n, _ := slices.BinarySearchFunc(t.sorted, &record{created: stamp}, byTimeAndID)
	for _, r := range t.sorted[:n] {
		delete(t.byID, r.id)
	}
	t.sorted = slices.Delete(t.sorted, 0, n)
}

// merge moves recent into sorted, from the back so that no row moves twice.
func (t *stored) merge() {
	slices.SortFunc(t.recent, byTimeAndID)
	end := len(t.sorted)
	t.sorted = append(t.sorted, t.recent...)
	for before, r := range slices.Backward(t.recent) {
		i, _ := slices.BinarySearchFunc(t.sorted[:end], r, byTimeAndID)
		copy(t.sorted[i+before+1:], t.sorted[i:end])
		t.sorted[i+before] = r
		end = i
	}
	t.recent = nil
}

func byTimeAndID(a, b *record) int {
	if c := strings.Compare(a.created, b.created); c != 0 {
		return c
	}
	return cmp.Or(compare(idColumn, a.id, b.id), strings.Compare(a.id, b.id))
}
