package transform

import (
	"slices"
	"sync"

	"github.com/tinylib/msgp/msgp"

	"github.com/uspadapters/usp-adapters/servicenow/internal/activity"
	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// Credentials masks what package catalog knows to be a credential in the records
// of one table. A nil one changes nothing. It is safe for concurrent use.
type Credentials struct {
	table  string
	extra  []string // see Extra
	spared []string // the columns that another transform masks

	mu     sync.Mutex
	fields memo[content] // what the columns hold that audit rows name
	known  []knownColumn // of the last record, whose columns the next is likely to have in the same order
}

// knownColumn is a column of the last record.
type knownColumn struct {
	name    string
	content content // as far as its name tells

	// These two hold for that record alone.
	resolved  content // with the rest of its row
	isSuspect bool    // its value may have a credential
}

// NewCredentials returns the masking for a feed's table and fields. It leaves to a feed's own rules
// the columns of code, and a session id that they always redact.
func NewCredentials(tableName string, fields []string, rules ...Rule) *Credentials {
	c := &Credentials{table: tableName}
	for _, rule := range rules {
		if takesOverColumn(rule) {
			c.spared = append(c.spared, rule.Field)
		}
	}
	for _, field := range fields {
		for _, name := range c.contentOf([]byte(field)).decidingColumns() {
			if !slices.Contains(fields, name) && !slices.Contains(c.extra, name) {
				c.extra = append(c.extra, name)
			}
		}
	}
	return c
}

// takesOverColumn reports whether a feed's rule is all the masking that its column needs.
func takesOverColumn(rule Rule) bool {
	switch contentByEnding([]byte(rule.Field)) {
	case plainText:
		return rule.Script
	case sessionID, maybeSessionID:
		return rule.IfField == ""
	default:
		return false
	}
}

// decidingColumns returns the other columns of its row that tell whether a value is secret.
func (holds content) decidingColumns() []string {
	switch holds {
	case auditedValue:
		return slices.Concat(catalog.AuditFieldColumns, catalog.AuditTableColumns)
	case propertyValue:
		return []string{"name", "type"}
	default:
		return nil
	}
}

// Extra returns the columns that tell whether a value is secret, and that the
// feed's fields leave out. They are to be read, and Mask drops them.
func (c *Credentials) Extra() []string {
	if c == nil {
		return nil
	}
	return c.extra
}

// Mask returns a record without its credentials. That is the record itself if it has none.
func (c *Credentials) Mask(payload []byte) []byte { return c.maskInto(new([]byte), payload) }

// maskInto is Mask, but puts a record that it changes at the end of a buffer.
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

// survey is the quick look that nearly every record passes. It reports whether any column may hold a credential.
// It leaves in c.known what it has found of each.
func (c *Credentials) survey(payload []byte) (hasSuspect bool) {
	hasParameter := mayHaveSecretParameter(payload) // One look at the whole record spares most of its columns theirs.
	var about subjectColumns
	count := 0
	for name, value := range record.Columns(payload) {
		isAsBefore := count < len(c.known) && c.known[count].name == string(name)
		if !isAsBefore {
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
		if column.content.dependsOnRow() {
			column.resolved = c.resolve(column.content, about)
			if wasLookedAt := column.resolved == plainText || column.resolved == urlText; !wasLookedAt {
				column.isSuspect = true
			}
		}
		hasSuspect = hasSuspect || column.isSuspect
	}
	return hasSuspect
}

// appendMasked appends the record of the last survey, without its credentials and its extra columns.
// It lists under activity.SecretsKey the kinds of credential that it has found in free text.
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
	if inFreeText != 0 && !hasKey(payload, activity.SecretsKey) {
		names, _ := record.Pack(inFreeText.names()) // It has only texts.
		masked.Add([]byte(activity.SecretsKey), names)
	}
	return masked.Finish()
}

func hasKey(payload []byte, key string) bool { return len(msgp.Locate(key, payload)) > 0 }
