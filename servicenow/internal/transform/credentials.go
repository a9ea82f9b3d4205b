package transform

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Credentials masks what package catalog knows to be a credential in the records
// of one table. A nil one changes nothing. It is safe for concurrent use.
type Credentials struct {
	table           string
	isPropertyTable bool
	extra           []string
	spared          []string // the columns that another transform masks

	mu     sync.Mutex
	fields memo[content]
	known  []knownColumn // of the last record, whose columns the next is likely to have in the same order
}

type knownColumn struct {
	name    string
	content content
	// These are of the last record alone.
	resolved  content
	isSuspect bool
}

// content is what a column holds, as far as its name tells.
type content int

const (
	plainText content = iota
	secretText
	urlText
	payloadText
	headerText
	headerValue // of one header, whose name is not known
	sessionID
	maybeSessionID // or a reference to some row about a session
	eventParameter
	harmless
	auditedValue // of the column that the row names
	auditedField
	auditedTable
	propertyValue // secret if the property is
	propertyName
	propertyType
)

// NewCredentials returns the masking for a feed's table and fields. It leaves to a feed's own rules
// the columns of code, and a session id that they always redact.
func NewCredentials(tableName string, fields []string, rules ...Rule) *Credentials {
	c := &Credentials{table: tableName, isPropertyTable: catalog.TableNamed(tableName).RowsAre == catalog.Properties}
	for _, rule := range rules {
		holds := contentByEnding([]byte(rule.Field))
		isSession := holds == sessionID || holds == maybeSessionID
		if (rule.Script && holds == plainText) || (isSession && rule.IfField == "") {
			c.spared = append(c.spared, rule.Field)
		}
	}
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
	case slices.Contains(c.spared, name), slices.Contains(bookkeepingColumns, name):
		return harmless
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
	case catalog.TableNamed(c.table).RowsAre == catalog.Headers && name == "value":
		return headerValue
	case c.table == eventTable && (name == "parm1" || name == "parm2"):
		return eventParameter
	case c.table == "sys_user_session" && name == "id":
		return sessionID
	}
	holds := contentByEnding(column)
	if holds == maybeSessionID && catalog.IsLog(c.table) {
		return sessionID
	}
	return holds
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
	case hasEnding(name, []string{"sessionid"}):
		return sessionID
	case hasEnding(name, []string{"session"}):
		return maybeSessionID
	}
	return plainText
}

// Mask returns a record without its credentials. That is the record itself if it has none.
func (c *Credentials) Mask(payload []byte) []byte { return c.maskInto(new([]byte), payload) }

// maskInto is Mask. It appends a record that it changes to a buffer.
func (c *Credentials) maskInto(buffer *[]byte, payload []byte) []byte {
	if c == nil {
		return payload
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if hasSuspect := c.survey(payload); !hasSuspect && len(c.extra) == 0 {
		return payload
	}
	start := len(*buffer)
	*buffer = c.appendMasked(slices.Grow(*buffer, len(payload)), payload)
	return slices.Clip((*buffer)[start:])
}

// survey is the quick look that nearly every record passes. It notes in c.known what each column holds, and which may hold a credential.
func (c *Credentials) survey(payload []byte) (hasSuspect bool) {
	hasParameter := mayHaveSecretParameter(payload)
	var about subjectColumns
	count := 0
	for name, value := range record.Columns(payload) {
		if count == len(c.known) || c.known[count].name != string(name) {
			c.known = append(c.known[:count], knownColumn{name: string(name), content: c.contentOf(name)})
		}
		column := &c.known[count]
		column.isSuspect = column.content.mayBeSecret(value) || (hasParameter && mayHaveSecretParameter(value))
		about.take(column.content, value)
		count++
	}

	for i := range count {
		column := &c.known[i]
		column.resolved = column.content
		if column.content == auditedValue || column.content == propertyValue {
			column.resolved = c.resolve(column.content, about)
			isFreeText := column.resolved == plainText || column.resolved == urlText || column.resolved == propertyValue
			column.isSuspect = column.isSuspect || !isFreeText
		}
		hasSuspect = hasSuspect || column.isSuspect
	}
	return hasSuspect
}

// appendMasked takes the record of the last survey. It also lists, under SecretsKey, the kinds of credential that it has found in free text.
func (c *Credentials) appendMasked(buffer, payload []byte) []byte {
	var inFreeText kinds
	masked := record.Build(buffer)
	place := 0
	for name, value := range record.Columns(payload) {
		column := &c.known[place]
		place++
		if slices.Contains(c.extra, column.name) {
			continue
		}
		if column.isSuspect {
			value = mapText(value, func(text []byte) []byte {
				text, found := column.resolved.mask(text)
				inFreeText |= found
				return text
			})
		}
		masked.Add(name, value)
	}
	if inFreeText != 0 && len(msgp.Locate(SecretsKey, payload)) == 0 {
		names, _ := record.Pack(inFreeText.names()) // It has only texts.
		masked.Add([]byte(SecretsKey), names)
	}
	return masked.Finish()
}

// mayBeSecret takes the MessagePack of a value, which has no secret parameter.
func (holds content) mayBeSecret(value []byte) bool {
	const shortestShape = len("pwd=x") + 1 // and its header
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
	case string(about.field) == "value" && catalog.TableNamed(string(about.auditedTable)).RowsAre == catalog.Properties:
		return secretText // The row does not say which property it is.
	case string(about.field) == "value" && catalog.TableNamed(string(about.auditedTable)).RowsAre == catalog.Headers:
		return headerValue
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

// mask returns a text without its credentials, or nil if it has none. The kinds are only those found in free text.
func (holds content) mask(text []byte) (masked []byte, inFreeText kinds) {
	switch {
	case holds == harmless, isBlankOrSwitch(text):
		return nil, 0
	case holds == secretText, holds == headerValue && !isHarmlessHeaderValue(text):
		return []byte(Redacted), 0
	case holds.isSessionID(text):
		return slices.Concat([]byte(Redacted), text[len(text)-keptOfSession:]), 0
	}

	spans, found := secretShapes(text, holds == urlText)
	switch holds {
	case urlText:
		return replaceSpans(text, append(spans, secretParameters(text, true)...)), 0
	case payloadText:
		return replaceSpans(text, append(spans, secretsInPayload(text)...)), 0
	case headerText:
		return replaceSpans(text, append(spans, secretHeaders(text)...)), 0
	}
	for _, parameter := range secretParameters(text, false) {
		if value := parameter.of(text); !isBlankOrSwitch(value) && !hasAnyPrefix(value, "${", "{{") {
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

func (holds content) isSessionID(text []byte) bool {
	switch holds {
	case sessionID:
		return len(text) > 2*keptOfSession && inSessionID.span(text) == len(text)
	case maybeSessionID:
		return isShapedLikeSessionID(text) && !isSysID(text)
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
	return len(text) == platformSessionIDLength && inPlatformSessionID.span(text) == len(text) && !isSysID(text)
}

// usualHeaderValue is a media type, a date, a short word, or a usual directive.
var usualHeaderValue = regexp.MustCompile(`^(?:(?:application|text|image|multipart|\*)/[\w.+*-]+(?:[;,] ?[\w.+*/=-]+)*|\d{4}-\d\d-\d\d|[\w.-]{1,7}|` +
	`no-cache|no-store|keep-alive|gzip, ?deflate|(?:Bearer |Basic )?\$\{\w+\})$`)

func isHarmlessHeaderValue(text []byte) bool { return usualHeaderValue.Match(text) }

var blanksAndSwitches = []string{"", "0", "1", "true", "false", "yes", "no", Redacted}

// isBlankOrSwitch reports whether a value can be no credential, as that of use_password cannot.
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
