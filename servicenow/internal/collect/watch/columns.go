package watch

import "slices"

// columnSample is how many remembered rows tell which columns can be read. Ids are random, so the first will do.
const columnSample = 50

// rememberedColumns returns a test of whether any remembered row has ever come with a column, or nil if there is no row.
// A column that is lost later stays remembered, and has a gap event instead.
func (w *Watch) rememberedColumns() (has func(column string) bool, err error) {
	var keys []string
	err = w.Store.EachWatchedID(w.Key, bucketStarts[0], func(key string) bool {
		keys = append(keys, key)
		return len(keys) < columnSample
	})
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	memories, err := w.recall(keys)
	return func(column string) bool {
		return slices.ContainsFunc(memories, func(m *memory) bool { return m.cell(column) != nil })
	}, err
}
