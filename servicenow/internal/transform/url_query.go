package transform

import (
	"bytes"
	"strings"
)

// This file takes the values out of an encoded query, and leaves its columns and operators.

// appendShape appends an encoded query with its columns and operators, and
// without its values and the terms that cannot be read.
func appendShape(b, query []byte) []byte {
	for {
		end := endOfTerm(query)
		kept := shapeOfTerm(query[:end])
		b = append(b, query[:kept]...)
		if kept < end {
			b = append(b, Redacted...)
		}
		if end == len(query) {
			return b
		}
		b = append(b, '^')
		query = query[end+1:]
	}
}

// endOfTerm returns where the first term of a query ends, which is at a caret. Two carets stand for a literal one.
func endOfTerm(query []byte) int {
	for i := 0; i < len(query); i++ {
		if query[i] != '^' {
			continue
		}
		if !bytes.HasPrefix(query[i:], []byte("^^")) {
			return i
		}
		i++
	}
	return len(query)
}

// Each list has a word ahead of any that is a prefix of it.
var (
	termKeywords = []string{"ORDERBYDESC", "ORDERBY", "GROUPBY", "OR", "NQ"}
	operators    = []string{
		"=", "!=", ">=", "<=", ">", "<", "BETWEEN", "IN", "NOT IN",
		"LIKE", "NOT LIKE", "CONTAINS", "STARTSWITH", "ENDSWITH", "ISEMPTY", "ISNOTEMPTY",
	}
)

// shapeOfTerm returns how many of a term's first bytes come before its value. That is none if it cannot be read.
func shapeOfTerm(term []byte) int {
	if string(term) == "EQ" { // It ends a query.
		return len(term)
	}
	keyword := firstWord(term, termKeywords)
	columnLength := inColumn.span(term[len(keyword):])
	afterColumn := len(keyword) + columnLength

	if isOrdering := strings.Contains(keyword, "BY"); isOrdering { // It has a column, and nothing more.
		if afterColumn == len(term) {
			return len(term)
		}
		return 0
	}
	operator := firstWord(term[afterColumn:], operators)
	if columnLength == 0 || operator == "" {
		return 0
	}
	return afterColumn + len(operator)
}

// firstWord returns the first of some words with which a text begins, or "".
func firstWord(text []byte, words []string) string {
	for _, word := range words {
		if len(text) >= len(word) && text[0] == word[0] && string(text[:len(word)]) == word {
			return word
		}
	}
	return ""
}
