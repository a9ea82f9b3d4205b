package jsonscan

import (
	"fmt"
	"testing"

	"github.com/uspadapters/usp-adapters/internal/expect"
)

// tokensOf returns the strings and words of the next value. A star marks a string that has escapes.
func tokensOf(s *Scanner) (tokens []string) {
	switch s.Peek() {
	case '{', '[':
		for s.Enter(); s.More(); {
			tokens = append(tokens, tokensOf(s)...)
		}
		return tokens
	case '"':
		start, end, hasEscapes := s.Quoted()
		if hasEscapes {
			return []string{"*" + string(s.text[start:end])}
		}
		return []string{string(s.text[start:end])}
	}
	start, end := s.Word()
	return []string{string(s.text[start:end])}
}

func TestEachTokenIsFoundWhole(t *testing.T) {
	var s Scanner
	for text, want := range map[string]string{
		`{}`:                             `[]`,
		`-1.5e3`:                         `[-1.5e3]`,
		"{ \"a\" :\t[1,\r\n{}, true ] }": `["a" 1 true]`,
		`{"a":null}`:                     `["a" null]`,
		`["}]", "", ",:"]`:               `["}]" "" ",:"]`,
		`["a\"b","plain","\n"]`:          `[*"a\"b" "plain" *"\n"]`,
		`["\\","\\\"","\\\\"]`:           `[*"\\" *"\\\"" *"\\\\"]`,
	} {
		s.Reset([]byte(text))
		expect.Equal(t, text, fmt.Sprint(tokensOf(&s)), want)
		expect.Equal(t, "bytes read of "+text, s.Offset(), len(text))
	}
}
