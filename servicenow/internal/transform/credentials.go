package transform

import (
	"bytes"
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
	"github.com/uspadapters/usp-adapters/servicenow/internal/record"
)

// Credentials masks what package catalog knows to be a credential in the records
// of one table. A nil one changes nothing. It is safe for concurrent use.
type Credentials struct {
	isPropertyTable bool
	extra           []string

	mu      sync.Mutex
	fields  memo[content]
	columns memo[content]
	known   []knownColumn // of the last record, whose columns the next is likely to have in the same order
}

type knownColumn struct {
	name    string
	content content
}

// content is what a column holds, as far as its name tells.
type content int

const (
	plainText content = iota
	secretText
	urlText
	payloadText
	headerText
	auditedValue // of the column that the row names
	auditedField
	auditedTable
	propertyValue // secret if the property is
	propertyName
	propertyType
)

// NewCredentials returns the masking for a feed's table and fields.
func NewCredentials(tableName string, fields []string) *Credentials {
	c := &Credentials{isPropertyTable: slices.Contains(catalog.PropertyTables, tableName)}
	var deciding []string
	for _, name := range fields {
		switch c.contentOf([]byte(name)) {
		case auditedValue:
			deciding = slices.Concat(deciding, catalog.AuditFieldColumns, catalog.AuditTableColumns)
		case propertyValue:
			deciding = append(deciding, "name", "type")
		default:
		}
	}
	for _, name := range deciding {
		if !slices.Contains(fields, name) && !slices.Contains(c.extra, name) {
			c.extra = append(c.extra, name)
		}
	}
	return c
}

// Extra returns the columns that tell whether a value is secret, and that the
// feed's fields leave out. They are to be read, and Mask drops them.
func (c *Credentials) Extra() []string {
	if c == nil {
		return nil
	}
	return c.extra
}

func (c *Credentials) contentOf(column []byte) content {
	switch name := string(column); {
	case slices.Contains(catalog.AuditValueColumns, name):
		return auditedValue
	case slices.Contains(catalog.AuditFieldColumns, name):
		return auditedField
	case slices.Contains(catalog.AuditTableColumns, name):
		return auditedTable
	case c.isPropertyTable && name == "value":
		return propertyValue
	case c.isPropertyTable && name == "name":
		return propertyName
	case c.isPropertyTable && name == "type":
		return propertyType
	}
	return contentByEnding(column)
}

func contentByEnding(column []byte) content {
	var buffer [64]byte
	switch name := appendPlainName(buffer[:0], column); {
	case hasEnding(name, catalog.SecretEndings):
		return secretText
	case hasEnding(name, catalog.URLEndings):
		return urlText
	case hasEnding(name, catalog.PayloadEndings):
		return payloadText
	case hasEnding(name, catalog.HeaderEndings):
		return headerText
	}
	return plainText
}

// Mask returns a record without its credentials. That is the record itself if it has none.
func (c *Credentials) Mask(payload []byte) []byte {
	if c == nil {
		return payload
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.extra) == 0 && !c.mayHoldSecret(payload) {
		return payload
	}
	return c.mask(payload, payload)
}

// MaskPart is Mask for some columns of a row, whose others may tell what those hold.
func (c *Credentials) MaskPart(part, whole []byte) []byte {
	if c == nil {
		return part
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.mask(part, whole)
}

func (c *Credentials) mask(part, whole []byte) []byte {
	var about subjectColumns
	for name, value := range record.Columns(whole) {
		about.take(c.columns.of(name, c.contentOf), value)
	}
	masked := record.Build(make([]byte, 0, len(part)))
	for name, value := range record.Columns(part) {
		if slices.Contains(c.extra, string(name)) {
			continue
		}
		holds := c.resolve(c.columns.of(name, c.contentOf), about)
		masked.Add(name, mapText(value, holds.mask))
	}
	return masked.Finish()
}

// mayHoldSecret is the quick look that nearly every record passes.
func (c *Credentials) mayHoldSecret(payload []byte) bool {
	if mayHaveSecretParameter(payload) {
		return true
	}
	var about subjectColumns
	var hasValues bool
	place := 0
	for name, value := range record.Columns(payload) {
		if place == len(c.known) || c.known[place].name != string(name) {
			c.known = append(c.known[:place], knownColumn{string(name), c.contentOf(name)})
		}
		switch holds := c.known[place].content; holds {
		case plainText, urlText:
		case auditedValue, propertyValue:
			hasValues = true
		case payloadText:
			if text, isText := record.PlainText(value); !isText || hasSecretWord(text) {
				return true
			}
		case secretText, headerText:
			if text, isText := record.PlainText(value); !isText || !isBlankOrSwitch(text) {
				return true
			}
		default:
			about.take(holds, value)
		}
		place++
	}
	if !hasValues {
		return false
	}
	if c.isPropertyTable {
		return true
	}
	holds := c.resolve(auditedValue, about)
	return holds != plainText && holds != urlText
}

// subjectColumns are the texts that tell what a row's values are of.
type subjectColumns struct{ field, auditedTable, name, propertyType []byte }

func (s *subjectColumns) take(holds content, value []byte) {
	switch holds {
	case auditedField:
		s.field = record.Text(value)
	case auditedTable:
		s.auditedTable = record.Text(value)
	case propertyName:
		s.name = record.Text(value)
	case propertyType:
		s.propertyType = record.Text(value)
	default:
	}
}

// resolve works out what a value holds where that depends on the rest of its row.
func (c *Credentials) resolve(holds content, about subjectColumns) content {
	switch {
	case holds == propertyValue && isSecretProperty(about.name, about.propertyType):
		return secretText
	case holds != auditedValue:
		return holds
	case string(about.field) == "value" && slices.Contains(catalog.PropertyTables, string(about.auditedTable)):
		return secretText // The row does not say which property it is.
	}
	return c.fields.of(about.field, contentByEnding)
}

// isSecretProperty takes a secret word anywhere in the name, as in x_acme.password.production,
// unless the name ends in a word that describes the secret.
func isSecretProperty(name, propertyType []byte) bool {
	plain := appendPlainName(nil, name)
	hasSecretWord := slices.ContainsFunc(catalog.SecretEndings, func(word string) bool { return bytes.Contains(plain, []byte(word)) })
	hasSecretWord = hasSecretWord || hasEnding(plain, catalog.SecretPropertyEndings)
	return slices.Contains(catalog.SecretPropertyTypes, string(propertyType)) ||
		hasSecretWord && !hasEnding(plain, catalog.SettingEndings) && !slices.Contains(catalog.PlainPropertyTypes, string(propertyType))
}

// mask returns a text without its credentials, or nil if it has none.
func (holds content) mask(text []byte) []byte {
	switch holds {
	case secretText:
		if isBlankOrSwitch(text) {
			return nil
		}
		return []byte(Redacted)
	case urlText:
		return replaceSpans(text, secretParameters(text, true))
	case payloadText:
		return replaceSpans(text, secretsInPayload(text))
	case headerText:
		return replaceSpans(text, secretHeaders(text))
	default:
		return replaceSpans(text, secretParameters(text, false))
	}
}

// isBlankOrSwitch reports whether a value can be no credential, as that of use_password cannot.
func isBlankOrSwitch(text []byte) bool {
	return slices.ContainsFunc([]string{"", "0", "1", "true", "false", Redacted}, func(word string) bool { return bytes.EqualFold(text, []byte(word)) })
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

// appendPlainName appends a name in lower case, without punctuation, and with its percent-encoding undone.
func appendPlainName(b, name []byte) []byte {
	for i := 0; i < len(name); {
		character, width := firstCharacter(name[i:])
		i += width
		switch {
		case 'a' <= character && character <= 'z', '0' <= character && character <= '9':
			b = append(b, character)
		case 'A' <= character && character <= 'Z':
			b = append(b, character+'a'-'A')
		}
	}
	return b
}

func hasEnding(name []byte, endings []string) bool {
	for _, ending := range endings {
		start := len(name) - len(ending)
		if start >= 0 && name[start] == ending[0] && string(name[start:]) == ending {
			return true
		}
	}
	return false
}
