package transform

import (
	"regexp"
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file finds the credentials in a payload or in a list of headers.
// A payload is a row as XML, a probe's parameters, or JSON. It may hold another payload, escaped.

// jsonPairs match a name and a text in JSON, as it is and as it is escaped inside a string.
var jsonPairs = []*regexp.Regexp{
	regexp.MustCompile(`"([\w.-]+)"\s*:\s*"((?:[^"\\]|\\.)*)"`),
	regexp.MustCompile(`\\"([\w.-]+)\\"\s*:\s*\\"((?:[^"\\]|\\[^"\\]|\\\\\\?.)*)\\"`),
}

// secretsInPayload returns the values of the secret columns, properties and parameters in a payload.
func secretsInPayload(text []byte) []span {
	spans := secretParameters(text, false)
	if !hasSecretWord(text) {
		return spans
	}
	spans = slices.Concat(spans, secretsInXML(text), secretsInJSON(text))
	for _, pair := range jsonPairs {
		spans = append(spans, secretPairs(text, pair)...)
	}
	return spans
}

// secretPairs returns the values that have a secret name. The pattern's first group is a name, and its second a value.
func secretPairs(text []byte, pair *regexp.Regexp) (spans []span) {
	for at := 0; len(spans) < maxSpans; {
		match := pair.FindSubmatchIndex(text[at:])
		if match == nil {
			break
		}
		name := groupIn(match, 1).movedBy(at)
		value := groupIn(match, 2).movedBy(at)
		if isSecretName(name.of(text)) {
			spans = append(spans, value)
		}
		at += match[1]
	}
	return spans
}

// namedValue is a row that says what its values are of, as a property, a header or an audit row does.
// It has the place of each such part.
type namedValue map[string]span

var (
	valueParts      = append([]string{"value"}, catalog.AuditValueColumns...)
	namingParts     = append([]string{"name", "key"}, catalog.AuditFieldColumns...)
	namedValueParts = slices.Concat(valueParts, namingParts, []string{"type"})
)

// secrets returns the row's values if they are secret.
func (row namedValue) secrets(text []byte) (spans []span) {
	namesSecret := func(part string) bool { return isSecretName(row[part].of(text)) }
	isProperty := isSecretProperty(row["name"].of(text), row["type"].of(text))
	if !isProperty && !slices.ContainsFunc(namingParts, namesSecret) {
		return nil
	}
	for _, part := range valueParts {
		if value, isThere := row[part]; isThere {
			spans = append(spans, value)
		}
	}
	return spans
}

// header matches one in a log of requests, which has them as lines, as JSON or as {Name=value, Name=value}.
var header = regexp.MustCompile(`([\w-]+)"?\s*[:=]\s*"?((?:[^"\r\n,}]|,[^\s"])*)`)

// digestHeader matches the one kind of value that has quotes and commas in it.
var digestHeader = regexp.MustCompile(`([\w-]+)\s*[:=]\s*(Digest (?:\w+=(?:"[^"]*"|\w+),? *)*\w+=(?:"[^"]*"|\w+))`)

// secretHeaders returns the values of the secret headers in a list of them.
func secretHeaders(text []byte) []span {
	return slices.Concat(
		secretParameters(text, false),
		secretPairs(text, header),
		secretPairs(text, digestHeader),
		secretsInJSON(text),
	)
}
