package transform

import (
	"slices"

	"github.com/uspadapters/usp-adapters/servicenow/internal/api/record"
	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file tells what a column holds, by its name and by the rest of its row.

// content is what a column holds.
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
	harmless // It is never masked here.

	// The parts of an audit row.
	auditedValue // of the column that the row names
	auditedField
	auditedTable

	// The parts of a property.
	propertyValue // secret if the property is
	propertyName
	propertyType
)

// propertyParts are what the columns of a table of properties hold.
var propertyParts = map[string]content{
	"value": propertyValue,
	"name":  propertyName,
	"type":  propertyType,
}

// contentOf returns what a column of the feed's table holds, as far as its name tells.
func (c *Credentials) contentOf(column []byte) content {
	name := string(column)
	rowsAre := catalog.TableNamed(c.table).RowsAre
	propertyPart, isPropertyPart := propertyParts[name]
	switch {
	case slices.Contains(c.spared, name), slices.Contains(bookkeepingColumns, name):
		return harmless
	case slices.Contains(catalog.AuditValueColumns, name):
		return auditedValue
	case slices.Contains(catalog.AuditFieldColumns, name):
		return auditedField
	case slices.Contains(catalog.AuditTableColumns, name):
		return auditedTable
	case rowsAre == catalog.Properties && isPropertyPart:
		return propertyPart
	case rowsAre == catalog.Headers && name == "value":
		return headerValue
	case rowsAre == catalog.Events && (name == "parm1" || name == "parm2"):
		return eventParameter
	case c.table == "sys_user_session" && name == "id":
		return sessionID
	}

	holds := contentByEnding(column)
	if holds == maybeSessionID && catalog.IsLog(c.table) { // A log has the id itself, and no reference.
		return sessionID
	}
	return holds
}

// contentByEnding returns what a column of any table holds, by the end of its name.
func contentByEnding(column []byte) content {
	var buffer [longestName]byte
	name := appendPlainName(buffer[:0], column)
	switch {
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

// subjectColumns are the texts that tell what a row's values are of.
type subjectColumns struct{ field, auditedTable, name, propertyType []byte }

// take keeps the text of a column, if it is one of them.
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

// dependsOnRow reports whether only the rest of its row tells what a value holds.
func (holds content) dependsOnRow() bool { return holds == auditedValue || holds == propertyValue }

// resolve returns what such a value holds in one row.
func (c *Credentials) resolve(holds content, about subjectColumns) content {
	if holds == propertyValue {
		if isSecretProperty(about.name, about.propertyType) {
			return secretText
		}
		return plainText
	}

	if string(about.field) == "value" {
		switch catalog.TableNamed(string(about.auditedTable)).RowsAre {
		case catalog.Properties: // The audit row does not say which property it is.
			return secretText
		case catalog.Headers:
			return headerValue
		default:
		}
	}
	return c.fields.of(about.field, contentByEnding)
}

// MaskValue returns one value of a table's column without its credentials. Its row may have a name.
func MaskValue(table, column, nameOfRow, value string) string {
	c := Credentials{table: table}
	holds := c.contentOf([]byte(column))
	switch {
	case holds == propertyValue && nameOfRow == "", holds == auditedValue:
		holds = secretText
	case holds == propertyValue:
		holds = c.resolve(holds, subjectColumns{name: []byte(nameOfRow)})
	}
	if masked, _ := holds.mask([]byte(value)); masked != nil {
		return string(masked)
	}
	return value
}
