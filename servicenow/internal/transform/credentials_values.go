package transform

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/sysid"
)

// This file masks one value, once it is known what its column holds.

// mayBeSecret is the quick look at the MessagePack of a value. The caller looks for secret parameters itself.
func (holds content) mayBeSecret(value []byte) bool {
	const shortestShape = len("pwd=x") + 1 // with the byte that begins a string
	switch holds {
	case harmless, auditedField, auditedTable:
		return false
	case plainText, urlText, auditedValue, propertyValue, propertyName, propertyType:
		return len(value) >= shortestShape && hasMarker(value)
	}
	text, isText := record.PlainText(value)
	switch {
	case !isText:
		return true
	case holds == payloadText:
		return hasMarker(text) || hasSecretWord(text)
	case holds == eventParameter:
		return hasMarker(text) || isPlatformSessionID(text)
	}
	return !isBlankOrSwitch(text)
}

// mask returns a text without its credentials, or nil if it has none.
// If it is free text, it also returns the kinds of credential that were in it.
func (holds content) mask(text []byte) (masked []byte, inFreeText kinds) {
	switch {
	case holds == harmless, isBlankOrSwitch(text):
		return nil, 0
	case holds == secretText:
		return []byte(Redacted), 0
	case holds == headerValue && !usualHeaderValue.Match(text):
		return []byte(Redacted), 0
	case holds.isSessionID(text):
		return slices.Concat([]byte(Redacted), text[len(text)-keptOfSession:]), 0
	}

	spans, found := secretShapes(text, holds == urlText)
	switch holds {
	case urlText:
		spans = append(spans, secretParameters(text, true)...)
	case payloadText:
		spans = append(spans, secretsInPayload(text)...)
	case headerText:
		spans = append(spans, secretHeaders(text)...)
	default:
		return maskFreeForm(text, spans, found)
	}
	return replaceSpans(text, spans), 0
}

// maskFreeForm masks the secret parameters in a free text, and the credentials that were found by their shapes.
func maskFreeForm(text []byte, spans []span, found kinds) (masked []byte, all kinds) {
	for _, parameter := range secretParameters(text, false) {
		value := parameter.of(text)
		isTemplate := hasAnyPrefix(value, "${", "{{")
		if !isBlankOrSwitch(value) && !isTemplate {
			spans = append(spans, parameter)
			found |= kindBefore(text, parameter.start)
		}
	}
	return replaceSpans(text, spans), found
}

// MaskText returns a free text without its credentials.
func MaskText(text string) string {
	if masked, _ := plainText.mask([]byte(text)); masked != nil {
		return string(masked)
	}
	return text
}

// isSessionID reports whether a whole value is the id of a session. The less the column tells, the more its shape must.
func (holds content) isSessionID(text []byte) bool {
	switch holds {
	case sessionID:
		return len(text) > 2*keptOfSession && inSessionID.hasAll(text)
	case maybeSessionID:
		return isShapedLikeSessionID(text) && !sysid.HasShape(text)
	case eventParameter:
		return isPlatformSessionID(text)
	default:
		return false
	}
}

const platformSessionIDLength = 32

var inPlatformSessionID = setOf(digits + "ABCDEF")

// isPlatformSessionID reports whether a text is like a sys_id in capitals.
func isPlatformSessionID(text []byte) bool {
	return len(text) == platformSessionIDLength && inPlatformSessionID.hasAll(text) && !sysid.HasShape(text)
}

// usualHeaderValue matches the values of headers that are no credentials.
var usualHeaderValue = wholly(
	`(?:application|text|image|multipart|\*)/[\w.+*-]+(?:[;,] ?[\w.+*/=-]+)*`, // a media type
	`\d{4}-\d\d-\d\d`, // a date
	`[\w.-]{1,7}`,     // a short word
	`no-cache|no-store|keep-alive|gzip, ?deflate`, // a usual directive
	`(?:Bearer |Basic )?\$\{\w+\}`,                // a variable
)

// wholly returns a pattern for the texts that one of some alternatives matches from start to end.
func wholly(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(alternatives, "|") + `)$`)
}

var blanksAndSwitches = []string{"", "0", "1", "true", "false", "yes", "no", Redacted}

// isBlankOrSwitch reports whether a value cannot be a credential. That of use_password is only true or false.
func isBlankOrSwitch(text []byte) bool {
	isText := func(word string) bool { return bytes.EqualFold(text, []byte(word)) }
	return len(text) <= len(Redacted) && slices.ContainsFunc(blanksAndSwitches, isText)
}

// mapText applies change to a value's text, and to its display value. change returns nil to keep a text.
func mapText(value []byte, change func(text []byte) []byte) []byte {
	if msgp.NextType(value) == msgp.MapType {
		parts := record.Build(nil)
		for name, part := range record.Columns(value) {
			parts.Add(name, mapText(part, change))
		}
		return parts.Finish()
	}
	if changed := change(record.Text(value)); changed != nil {
		return msgp.AppendStringFromBytes(nil, changed)
	}
	return value
}
