package transform

import (
	"slices"
)

// This file takes credentials out of a text. Each search for them gives spans, and takes time
// in proportion to the text, whatever that holds.

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

func (s span) of(text []byte) []byte { return text[s.start:s.end] }

// movedBy returns a span of some part of a text as one of the whole, given where that part starts.
func (s span) movedBy(offset int) span { return span{s.start + offset, s.end + offset} }

// groupIn returns the span of one group in the match of a regular expression. It starts at -1 if that took no part.
func groupIn(match []int, group int) span { return span{match[2*group], match[2*group+1]} }

// firstGroupIn returns the first group from some number on that took part in a match.
func firstGroupIn(match []int, from int) (first span, isFound bool) {
	for group := from; group < len(match)/2; group++ {
		if found := groupIn(match, group); found.start >= 0 {
			return found, true
		}
	}
	return span{}, false
}

func byStart(a, b span) int { return a.start - b.start }

// maxSpans bounds the work on one text. One that has more is masked up to its end.
const maxSpans = 10_000

// replaceSpans returns a text with Redacted in place of each span that can be a credential, or nil if none can.
func replaceSpans(text []byte, spans []span) []byte {
	slices.SortFunc(spans, byStart)
	if len(spans) >= maxSpans {
		const kept = maxSpans / 2
		rest := span{spans[kept].start, len(text)}
		spans = append(spans[:kept], rest)
	}
	var replaced []byte
	done := 0 // how much of the text has been dealt with
	for _, s := range spans {
		switch {
		case s.start < done: // It overlaps the last one.
			done = max(done, s.end)
		case !isBlankOrSwitch(s.of(text)):
			replaced = append(replaced, text[done:s.start]...)
			replaced = append(replaced, Redacted...)
			done = s.end
		}
	}
	if replaced == nil {
		return nil
	}
	return append(replaced, text[done:]...)
}
