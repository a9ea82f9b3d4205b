package servicenow

import (
	"maps"
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// constant is one of add_fields.
type constant struct {
	name  string
	value []byte // MessagePack
}

// addConstants adds to the record at b[start:] the constants that it has no column for.
func addConstants(b []byte, start int, constants []constant) []byte {
	for _, c := range constants {
		if !msgp.HasKey(c.name, b[start:]) {
			n, pairs, _ := msgp.ReadMapHeaderBytes(b[start:])
			b = slices.Replace(b, start, len(b)-len(pairs), msgp.AppendMapHeader(nil, n+1)...)
			b = append(msgp.AppendString(b, c.name), c.value...)
		}
	}
	return b
}

func packFields(fields map[string]any) (constants []constant, err error) {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value, err := pack(fields[name])
		if err != nil {
			return nil, err
		}
		constants = append(constants, constant{name, value})
	}
	return constants, nil
}
