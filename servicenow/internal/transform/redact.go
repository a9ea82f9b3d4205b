package transform

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
)

// Redacted stands for what was taken out.
const Redacted = redactedStart + "]"

// redactedStart also begins a digest that stands for something.
const redactedStart = "[redacted"

// secretGroup names the groups of a pattern that are redacted in place of its whole match.
const secretGroup = "secret"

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

// NewRedactor leaves out the rules for scripts, and returns nil if there are no others.
// Its errors name the keys at fault, from "redact[0]" on.
func NewRedactor(rules []Rule) (*Redactor, error) {
	var problems problem.List
	r := &Redactor{}
	for i, rule := range rules {
		compiled, err := r.compile(rule)
		problems.Merge(fmt.Sprintf("redact[%d]", i), err)
		if !rule.Script {
			r.rules = append(r.rules, compiled)
		}
	}
	if len(r.rules) == 0 {
		r = nil
	}
	return r, problems.Err()
}

func (r *Redactor) compile(rule Rule) (*compiledRule, error) {
	var problems problem.List
	expression := func(key, text string) *regexp.Regexp {
		if text == "" {
			return nil
		}
		compiled, err := regexp.Compile(text)
		if err != nil {
			problems.Addf(key, "must be a regular expression in RE2 syntax: %v", err)
		}
		return compiled
	}
	c := &compiledRule{Rule: rule, urls: urlReducer{kept: rule.KeepParameters, queries: rule.QueryParameters}}
	c.pattern = expression("pattern", rule.Pattern)
	c.ifTest = r.testOf(rule.IfField, expression("if_pattern", rule.IfPattern))
	c.unlessTest = r.testOf(rule.IfField, expression("unless_pattern", rule.UnlessPattern))

	if rule.Field == "" {
		problems.Addf("field", "is required: name the column to redact")
	}
	if (rule.IfField == "") != (rule.IfPattern == "" && rule.UnlessPattern == "") {
		problems.Addf("if_field", "a condition needs both if_field and one of if_pattern and unless_pattern")
	}
	if rule.Script && (rule.URL || rule.Pattern != "" || rule.IfField != "") {
		problems.Addf("script", "cannot go with url, pattern or if_field: give each an entry of its own")
	}
	if rule.URL && rule.Pattern != "" {
		problems.Addf("pattern", "cannot go with url=true: give each an entry of its own")
	}
	if !rule.URL && len(rule.KeepParameters)+len(rule.QueryParameters) > 0 {
		problems.Addf("url", "must be true for keep_parameters and query_parameters to apply")
	}
	return c, problems.Err()
}

// testOf returns nil for no pattern.
func (r *Redactor) testOf(column string, pattern *regexp.Regexp) *test {
	if pattern == nil {
		return nil
	}
	for _, t := range r.tests {
		if t.column == column && t.pattern.String() == pattern.String() {
			return t
		}
	}
	t := &test{column: column, pattern: pattern}
	r.tests = append(r.tests, t)
	return t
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

// redact replaces values in a row, and reports whether it replaced any. The new ones are appended to a buffer.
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
		if !rule.ifTest.mayBe(true) || !rule.unlessTest.mayBe(false) {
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

func (t *test) run(columns row) {
	i := columns.find(t.column)
	t.hasColumn = i >= 0
	t.matches = t.hasColumn && t.verdicts.of(record.Text(columns[i].value), t.pattern.Match)
}

// mayBe errs on the safe side: a row that lacks the condition's column is redacted.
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

// replaceMatches is redactValue for a pattern. It leaves empty matches alone, which \d* has everywhere.
func (c *compiledRule) replaceMatches(text []byte) []byte {
	matches := slices.DeleteFunc(c.secretsIn(text), func(m []int) bool { return m[0] == m[1] })
	if len(matches) == 0 {
		return nil
	}
	var replaced []byte
	end := 0
	for _, m := range matches {
		if m[0] >= end { // One group may lie inside another.
			replaced = append(replaced, text[end:m[0]]...)
			replaced = append(replaced, Redacted...)
		}
		end = max(end, m[1])
	}
	return msgp.AppendStringFromBytes(nil, append(replaced, text[end:]...))
}

// secretsIn returns the start and end of each part to redact, in order. A group that took no part in its match is empty.
func (c *compiledRule) secretsIn(text []byte) (parts [][]int) {
	if c.pattern.SubexpIndex(secretGroup) < 0 {
		return c.pattern.FindAllIndex(text, -1)
	}
	for _, match := range c.pattern.FindAllSubmatchIndex(text, -1) {
		for i, name := range c.pattern.SubexpNames() {
			if name == secretGroup {
				parts = append(parts, match[2*i:2*i+2])
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b []int) int { return a[0] - b[0] })
	return parts
}

// memo spares the regular expressions the short texts that come again and
// again, such as the names of columns and the ids of sessions.
type memo[V any] struct{ known cache[V] }

func (m *memo[V]) of(text []byte, work func([]byte) V) V {
	const longestKept = 32
	if len(text) > longestKept {
		return work(text)
	}
	result, ok := m.known.get(text)
	if !ok {
		result = work(text)
		m.known.put(string(text), result)
	}
	return result
}
