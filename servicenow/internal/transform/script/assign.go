package script

import (
	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// This file notes what each assignment in a script does.

// assign notes that a variable, a property or a column gets a value.
func (f *findings) assign(to js.IExpr, v value) {
	if variable, isVariable := to.(*js.Var); isVariable {
		f.setVariable(variable, v)
		return
	}

	objectExpr, name := f.member(to)
	object := f.valueOf(objectExpr)
	index, isIndex := to.(*js.IndexExpr)
	if isIndex && (signatureColumns[name] || object.mayBeRecord()) { // as in user['locked_out'] = false
		f.allow(f.valueOf(index.Y))
	}
	f.setColumn(object, name, v)
	if !object.isRecord {
		f.setProperty(name, v)
	}
}

func (f *findings) setVariable(variable *js.Var, v value) {
	declaration := declarationOf(variable)
	was := f.valueOf(variable)

	isUndeclared := declaration.Decl == js.NoDecl
	if isUndeclared && grantColumns[was.name] { // Inside "with", a column looks like a variable.
		f.setsGrantColumn = true
	}

	v.wasOfGrants = v.isRecord && (was.wasOfGrants || grantTables[was.table])
	if v.isWorthKeeping() {
		f.variables[declaration] = v
	} else if !was.isRecord { // A record is kept, as this assignment may be on a branch that does not run.
		delete(f.variables, declaration)
	}
}

// setProperty remembers the value of a property, by its name alone.
func (f *findings) setProperty(name string, v value) {
	// A script could otherwise hide eval by giving some unrelated object a property of that name.
	hasOwnMeaning := isKnownCallee(name) || signatureColumns[name]
	if name == "" || hasOwnMeaning || !v.isWorthKeeping() {
		return
	}
	v.origin = nil // Another object's property of that name may be the one that is used as a name.
	f.properties[name] = v
}

// setColumn notes what it means that a column of a record gets a value.
func (f *findings) setColumn(record value, column string, to value) {
	switch {
	case opensAccount(record, column, to):
		f.does.note(ChangesAccounts)
	case grantColumns[column] && record.mayBeOfGrants():
		f.setsGrantColumn = true
	case dateColumns[column]:
		f.setsDates = true
	}
}

// opensAccount reports whether setting a column could let someone sign in who could not before.
func opensAccount(record value, column string, to value) bool {
	switch column {
	case "user_password":
		return true
	case "locked_out", "web_service_access_only":
		return isFalse(to)
	case "active": // Most tables have this column.
		return record.table == catalog.Users && to.isText && !isFalse(to)
	}
	return false
}
