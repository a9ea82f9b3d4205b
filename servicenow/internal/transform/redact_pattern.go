package transform

import (
	"slices"

	"github.com/tinylib/msgp/msgp"
)

// This file redacts the parts of a text that a rule's pattern matches.

// secretGroup names the groups of a pattern that are redacted in place of its whole match.
const secretGroup = "secret"

// replaceMatches returns the MessagePack of a text without what the pattern matches, or nil if that is nothing.
func (c *compiledRule) replaceMatches(text []byte) []byte {
	isEmpty := func(s span) bool { return s.start == s.end } // A pattern such as \d* has empty matches everywhere.
	secrets := slices.DeleteFunc(c.secretsIn(text), isEmpty)
	if len(secrets) == 0 {
		return nil
	}
	var replaced []byte
	done := 0
	for _, secret := range secrets {
		if secret.start >= done { // One group may lie inside another.
			replaced = append(replaced, text[done:secret.start]...)
			replaced = append(replaced, Redacted...)
		}
		done = max(done, secret.end)
	}
	replaced = append(replaced, text[done:]...)
	return msgp.AppendStringFromBytes(nil, replaced)
}

// secretsIn returns the parts to redact, in order. A group that took no part in its match is empty.
func (c *compiledRule) secretsIn(text []byte) (secrets []span) {
	if !slices.Contains(c.pattern.SubexpNames(), secretGroup) {
		for _, match := range c.pattern.FindAllIndex(text, -1) {
			secrets = append(secrets, groupIn(match, 0))
		}
		return secrets
	}
	for _, match := range c.pattern.FindAllSubmatchIndex(text, -1) {
		for group, name := range c.pattern.SubexpNames() {
			if name == secretGroup {
				secrets = append(secrets, groupIn(match, group))
			}
		}
	}
	slices.SortStableFunc(secrets, byStart)
	return secrets
}

// memo spares the regular expressions the short texts that come again and
// again, such as the names of columns and the ids of sessions.
type memo[V any] struct{ known cache[V] }

// of returns what work gives for a text, from memory if it can.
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
