package transform

import (
	"fmt"
	"regexp"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

// This file checks and compiles a feed's redact list.

// NewRedactor compiles a feed's rules. It leaves out those for scripts, and returns nil if there are no others.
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
	compiled := &compiledRule{
		Rule:       rule,
		urls:       urlReducer{kept: rule.KeepParameters, queries: rule.QueryParameters},
		pattern:    expression("pattern", rule.Pattern),
		ifTest:     r.testOf(rule.IfField, expression("if_pattern", rule.IfPattern)),
		unlessTest: r.testOf(rule.IfField, expression("unless_pattern", rule.UnlessPattern)),
	}
	checkKeysOf(rule, &problems)
	return compiled, problems.Err()
}

// checkKeysOf adds a problem for each key that a rule lacks, or that does not go with another.
func checkKeysOf(rule Rule, problems *problem.List) {
	hasPattern := rule.Pattern != ""
	hasIfField := rule.IfField != ""
	hasCondition := rule.IfPattern != "" || rule.UnlessPattern != ""
	listsParameters := len(rule.KeepParameters)+len(rule.QueryParameters) > 0

	if rule.Field == "" {
		problems.Addf("field", "is required: name the column to redact")
	}
	if hasIfField != hasCondition {
		problems.Addf("if_field", "a condition needs both if_field and one of if_pattern and unless_pattern")
	}
	if rule.Script && (rule.URL || hasPattern || hasIfField) {
		problems.Addf("script", "cannot go with url, pattern or if_field: give each an entry of its own")
	}
	if rule.URL && hasPattern {
		problems.Addf("pattern", "cannot go with url=true: give each an entry of its own")
	}
	if listsParameters && !rule.URL {
		problems.Addf("url", "must be true for keep_parameters and query_parameters to apply")
	}
}

// testOf returns the one test of a column by a pattern, or nil for no pattern.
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
