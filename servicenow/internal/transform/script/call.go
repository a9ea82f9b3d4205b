package script

import (
	"cmp"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file notes what each call in a script does.

// call is one call, with what is known of its parts.
type call struct {
	// object and method are the a and b of a.b(). They are empty for a plain function.
	object     value
	objectExpr js.IExpr
	method     string
	// function is the name of what is run, through any alias, call or apply.
	function string

	arguments []value
	// first and second are the arguments that matter. They are unknown if the call has none there.
	first, second value
}

func (f *findings) callOf(callee js.IExpr, list []js.Arg) call {
	var c call
	for _, argument := range list[:min(len(list), maxItems)] {
		c.arguments = append(c.arguments, f.valueOf(argument.Value))
	}
	c.first = at(c.arguments, 0)
	c.second = at(c.arguments, 1)
	c.objectExpr, c.method = f.member(callee)
	c.object = f.valueOf(c.objectExpr)
	c.function = f.valueOf(callee).name

	if c.method == "call" || c.method == "apply" { // as in run.call(null, text)
		c.function = c.object.name
		c.first = c.second
	}
	return c
}

func at(values []value, i int) value {
	if i < len(values) {
		return values[i]
	}
	return value{}
}

// noteCall notes what a call does, and returns its value.
func (f *findings) noteCall(callee js.IExpr, list []js.Arg) value {
	c := f.callOf(callee, list)
	if capability, isKnown := capabilityOfCall[c.function]; isKnown {
		f.does.note(capability)
	}
	if c.takesName() {
		f.allow(c.first)
	}
	if savers[c.method] && c.first.object != nil { // GlideQuery takes the columns as an object.
		f.setColumns(c.object, c.first.object)
	}

	if recordClasses[c.function] {
		return f.open(c.first)
	}
	f.noteMethod(c)
	if c.object.isRecord && chainers[c.method] {
		return c.object
	}
	return textFrom(c.method, c.object, c.arguments)
}

// takesName reports whether the first argument is the name of a column, a role, a property or an event.
func (c call) takesName() bool {
	isOfColumn := c.object.mayBeRecord() || signatureColumns[c.first.text]
	return takeName[c.method] || (takeColumn[c.method] && isOfColumn)
}

// open notes that a script opens a table, and returns the record.
func (f *findings) open(table value) value {
	f.allow(table)
	name := strings.ToLower(table.text)
	switch {
	case !table.isText:
		f.opensUnknownTable = true
	case grantTables[name]:
		f.opensGrantTable = true
	case secretTables[name]:
		f.does.note(ReadsCredentials)
	}
	return value{isRecord: true, table: name}
}

// noteMethod notes what the methods of records and of requests do.
func (f *findings) noteMethod(c call) {
	isSave := savers[cmp.Or(c.method, c.function)] // Inside "with", it has no object.
	switch {
	case setters[c.method] && len(c.arguments) == 1: // The column is the object, as in user.locked_out.setValue(false).
		recordExpr, column := f.member(c.objectExpr)
		f.setColumn(f.valueOf(recordExpr), column, c.first)
	case setters[c.method]:
		f.setColumn(c.object, c.first.text, c.second)
	case isSave && grantTables[c.object.table]:
		f.does.note(GrantsRoles)
	case isSave && c.object.mayBeOfGrants():
		f.unknownSaves++
	case deleters[c.method] && catalog.IsLog(c.object.table):
		f.does.note(ErasesLogs)
	case c.method == "autoSysFields" && isFalse(c.first):
		f.stopsDates = true
	case c.method == "getParameter" && c.first.text == "user_password":
		f.does.note(ReadsCredentials)
	}
}

// setColumns notes each property of an object as a column that is set.
func (f *findings) setColumns(record value, columns *js.ObjectExpr) {
	for _, column := range columns.List[:min(len(columns.List), maxItems)] {
		if column.Name != nil {
			f.setColumn(record, string(column.Name.Literal.Data), f.valueOf(column.Value))
		}
	}
}
