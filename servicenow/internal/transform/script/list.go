package script

import (
	"slices"
	"strings"
)

// list is the value of an array. The items of a split or a reversal are worked out only when they are used,
// so that the memory of a walk follows the size of the script, and not that of all its values.
type list struct {
	elements []value // of a literal

	isSplit         bool
	text, separator string

	isReversed bool
}

func splitOf(text, separator string) *list {
	return &list{isSplit: true, text: text, separator: separator}
}

// reversed returns the list in the other order. l may be nil.
func (l *list) reversed() *list {
	if l == nil {
		return nil
	}
	reversed := *l
	reversed.isReversed = !l.isReversed
	return &reversed
}

// joined returns the items as one text. That is unknown unless each of them is a known text.
func (l *list) joined(between string) value {
	texts, _ := l.parts()
	for _, element := range l.elements {
		if !element.isText {
			return value{}
		}
		texts = append(texts, element.text)
	}
	if l.isReversed {
		slices.Reverse(texts)
	}
	return joinTexts(texts, between)
}

// item returns the one at some place, and reports whether there is one. l may be nil.
func (l *list) item(i int) (value, bool) {
	texts, length := l.parts()
	if i < 0 || i >= length {
		return value{}, false
	}
	if l.isReversed {
		i = length - 1 - i
	}
	if l.isSplit {
		return textValue(texts[i]), true
	}
	return l.elements[i], true
}

// parts returns the length of a list, and its texts too if it is a split.
func (l *list) parts() (texts []string, length int) {
	switch {
	case l == nil:
		return nil, 0
	case l.isSplit:
		texts = strings.Split(l.text, l.separator)
		return texts, len(texts)
	}
	return nil, len(l.elements)
}
