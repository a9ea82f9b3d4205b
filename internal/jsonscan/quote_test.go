package jsonscan

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

func TestAnyByteInAnyPlaceIsQuotedAsTheLibraryWould(t *testing.T) {
	for length := 1; length <= 3*wordSize; length++ {
		for place := range length {
			for c := range 256 {
				text := bytes.Repeat([]byte("a"), length)
				text[place] = byte(c)
				want, _ := jsontext.AppendQuote([]byte("["), text)
				if got := AppendQuoted([]byte("["), string(text)); !bytes.Equal(got, want) {
					t.Fatalf("%q gave %s, want %s", text, got, want)
				}
			}
		}
	}
}

func TestUsualTextNeedsNoLibrary(t *testing.T) {
	expect.Equal(t, "a URL is plain", isPlain([]byte("/incident_list.do?q=a b&c=<d>~!#")), true)
}
