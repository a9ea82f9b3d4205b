package script

import (
	"github.com/tdewolff/parse/v2/js"
)

// These bound a constant, as joining strings could otherwise take more than linear time.
const (
	// longestText is the bytes of the longest text that is worked out.
	longestText = 256
	// maxItems is how many items of an array, properties of an object or arguments of a call are looked at.
	maxItems = 256
)

// value is what is known of an expression without running it.
type value struct {
	text   string // A number, true or false counts as a text too.
	isText bool
	origin *byte // the string token that it is, unless it was put together

	name string // of the variable, property or class that it is, through any alias

	isRecord bool   // a GlideRecord or the like
	table    string // the record's, or "" if that is not known

	// wasOfGrants is for a variable that has also held a record of grants, as the flow of control is not known.
	wasOfGrants bool

	items  *list // of an array
	object *js.ObjectExpr
}

// textValue returns the value of a text. That of a long one is unknown.
func textValue(text string) value {
	if len(text) > longestText {
		return value{}
	}
	return value{text: text, isText: true}
}

// isWorthKeeping reports whether anything is known that an assignment should carry along.
func (v value) isWorthKeeping() bool {
	return v.isText || v.isRecord || v.items != nil || v.object != nil || isKnownCallee(v.name)
}

// mayBeRecord reports whether it is a record that the script has opened, or one that the platform has given it.
func (v value) mayBeRecord() bool { return v.isRecord || givenRecords[v.name] }

// mayBeOfGrants reports whether it could be a record of grants, although its table does not say so.
func (v value) mayBeOfGrants() bool {
	return (v.table == "" || v.wasOfGrants) && !givenRecords[v.name]
}

// isFalse reports whether a value is known, and a column would take it for false.
func isFalse(v value) bool { return v.isText && (v.text == "false" || v.text == "0" || v.text == "") }
