package watch

import "slices"

// columnSample is how many remembered rows tell which columns can be read. Ids are random, so the first will do.
const columnSample = 50

// UnreadColumns returns the compared columns that no remembered row has ever come with. It makes no request.
// A column that is lost later has a gap event instead.
func (w *Watch) UnreadColumns() (unread []string, err error) {
	var keys []string
	err = w.Store.EachWatchedID(w.Key, bucketStarts[0], func(key string) bool {
		keys = append(keys, key)
		return len(keys) < columnSample
	})
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	memories, err := w.recall(keys)
	if err != nil {
		return nil, err
	}

	for _, column := range w.Spec.Fields {
		hasIt := func(m *memory) bool { return m.cell(column) != nil }
		if w.isCompared(column) && !slices.ContainsFunc(memories, hasIt) {
			unread = append(unread, column)
		}
	}
	return unread, nil
}
