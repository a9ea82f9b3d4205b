package record

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// maxValues is far more than any table has columns. Each value costs memory of
// its own on the way out, however short its JSON.
const maxValues = 100_000

// Fits reports whether a valid object stays within a limit on bytes once it is a record.
func Fits(object jsontext.Value, limit int64) bool {
	size := int64(len(object))
	if size < maxValues && 3*size <= limit {
		return true
	}
	// Each invalid byte becomes a U+FFFD of three.
	for rest := []byte(object); len(rest) > 0 && size <= limit; {
		character, width := utf8.DecodeRune(rest)
		if character == utf8.RuneError && width == 1 {
			size += 2
		}
		rest = rest[width:]
	}
	return size <= limit && hasFewValues(object)
}

func hasFewValues(object jsontext.Value) bool {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(object), jsontext.AllowInvalidUTF8(true),
		jsontext.AllowDuplicateNames(true))
	for range maxValues {
		if _, err := decoder.ReadToken(); err != nil {
			return true
		}
	}
	return false
}
