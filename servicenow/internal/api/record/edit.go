package record

import "slices"

// With returns a copy of a map, which may be nil, in which a key has a value.
func With(columns []byte, key string, value []byte) []byte {
	built := copyExcept(columns, len(key)+len(value), key)
	built.Add([]byte(key), value)
	return built.Finish()
}

// Without returns a copy of a map that lacks some keys.
func Without(columns []byte, keys ...string) []byte {
	built := copyExcept(columns, 0, keys...)
	return built.Finish()
}

// copyExcept leaves room for so many more bytes.
func copyExcept(columns []byte, room int, keys ...string) Builder {
	const headers = 8
	built := Build(make([]byte, 0, len(columns)+room+headers))
	for name, value := range Columns(columns) {
		if !slices.Contains(keys, string(name)) {
			built.Add(name, value)
		}
	}
	return built
}
