package transform

import (
	"regexp"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// Redacted stands for what was taken out.
const Redacted = RedactedStart + "]"

// RedactedStart also begins a digest that stands for something.
const RedactedStart = "[redacted"

var redactedValue = msgp.AppendString(nil, Redacted)

// Rule is one entry of a feed's redact list. The Redaction of package servicenow explains the fields.
type Rule struct {
	Field, Pattern                    string
	IfField, IfPattern, UnlessPattern string
	URL, Script                       bool
	KeepParameters, QueryParameters   []string
}

// Redactor applies rules in order. A nil one changes nothing. It is safe for concurrent use.
type Redactor struct {
	mu    sync.Mutex // for the rules' memos and buffers
	rules []*compiledRule
	tests []*test // Rules with the same condition share one.
}

type compiledRule struct {
	Rule
	pattern            *regexp.Regexp
	ifTest, unlessTest *test
	urls               urlReducer

	replacements memo[[]byte]
	reduced      []byte // a buffer
}

// test holds a pattern against a column, and keeps the outcome for the row in hand.
type test struct {
	column   string
	pattern  *regexp.Regexp
	verdicts memo[bool]

	hasColumn, matches bool
}

// Redact returns a record as the rules leave it. That may be the record itself.
func (r *Redactor) Redact(payload []byte) []byte {
	if r == nil {
		return payload
	}
	columns := appendColumns(make(row, 0, 32), payload)
	if !r.redact(columns, new([]byte)) {
		return payload
	}
	b := msgp.AppendMapHeader(make([]byte, 0, len(payload)), uint32(len(columns)))
	for _, c := range columns {
		b = c.appendTo(b)
	}
	return b
}

// Fields returns the columns that the rules may change.
func (r *Redactor) Fields() (names []string) {
	if r != nil {
		for _, rule := range r.rules {
			names = append(names, rule.Field)
		}
	}
	return names
}

// redact replaces values in a row, and reports whether it replaced any.
// The new ones are appended to a buffer.
func (r *Redactor) redact(columns row, buffer *[]byte) (changed bool) {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// All conditions see the row as it came, whatever an earlier rule does to their column.
	for _, t := range r.tests {
		t.run(columns)
	}
	for _, rule := range r.rules {
		if !rule.applies() {
			continue
		}
		for i := range columns {
			if string(columns[i].name) != rule.Field {
				continue
			}
			if value := rule.redactValue(columns[i].value, buffer); value != nil {
				columns[i].value = value
				changed = true
			}
		}
	}
	return changed
}

// run holds the pattern against one row.
func (t *test) run(columns row) {
	i := columns.find(t.column)
	t.hasColumn = i >= 0
	t.matches = t.hasColumn && t.verdicts.of(record.Text(columns[i].value), t.pattern.Match)
}

// applies reports whether the rule's conditions hold of the row in hand.
func (c *compiledRule) applies() bool { return c.ifTest.mayBe(true) && c.unlessTest.mayBe(false) }

// mayBe reports whether a test may have some outcome. t is nil for a condition that a rule does not have.
// It errs on the safe side: a row that lacks the test's column is redacted.
func (t *test) mayBe(outcome bool) bool { return t == nil || !t.hasColumn || t.matches == outcome }

// redactValue returns the MessagePack to put in a value's place, or nil to leave it.
func (c *compiledRule) redactValue(value []byte, buffer *[]byte) []byte {
	switch msgp.NextType(value) {
	case msgp.NilType:
		return nil
	case msgp.MapType: // With display values, each part can hold the secret.
		parts := record.Build(nil)
		for name, part := range record.Columns(value) {
			if redacted := c.redactValue(part, buffer); redacted != nil {
				part = redacted
			}
			parts.Add(name, part)
		}
		return parts.Finish()
	case msgp.StrType:
		return c.redactText(record.Text(value), buffer)
	default: // A pattern cannot be held against it.
		return redactedValue
	}
}

func (c *compiledRule) redactText(text []byte, buffer *[]byte) []byte {
	switch {
	case c.URL:
		c.reduced = c.urls.appendReduced(c.reduced[:0], text)
		start := len(*buffer)
		*buffer = msgp.AppendStringFromBytes(*buffer, c.reduced)
		return (*buffer)[start:]
	case c.pattern == nil:
		return redactedValue
	default:
		return c.replacements.of(text, c.replaceMatches)
	}
}
