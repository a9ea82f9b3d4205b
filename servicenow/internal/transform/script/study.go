package script

import (
	"cmp"
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// What is known of the platform's API.
var (
	recordClasses = setOf("GlideRecord GlideRecordSecure GlideQuery GlideAggregate GlideMultipleUpdate GlideMultipleDelete")
	setters       = setOf("setValue setDisplayValue")
	savers        = setOf("insert insertWithReferences insertOrUpdate update updateWithReferences updateMultiple")
	deleters      = setOf("deleteRecord deleteMultiple del")
	// The first argument of these is a column, if they are called on a record.
	takeColumn = setOf("setValue setDisplayValue getValue getDisplayValue getElement where select")
	// The first argument of these is a name, whatever they are called on.
	takeName = setOf("addQuery addOrCondition addNullQuery addNotNullQuery addJoinQuery orderBy orderByDesc groupBy isValidField " +
		"hasRole hasRoleExactly getProperty setProperty eventQueue")
	givenRecords = setOf("current previous source target")

	capabilityOfCall = map[string]Capability{
		"eval": EvaluatesText, "Function": EvaluatesText, "GlideEvaluator": EvaluatesText, "GlideScopedEvaluator": EvaluatesText,
		"evaluateString": EvaluatesText, "evaluateScript": EvaluatesText, "evaluateStringWithGlobals": EvaluatesText,
		"RESTMessage": CallsOut, "RESTMessageV2": CallsOut, "SOAPMessage": CallsOut, "SOAPMessageV2": CallsOut,
		"GlideHTTPRequest": CallsOut, "GlideHTTPClient": CallsOut, "HTTPClient": CallsOut, "HttpClient": CallsOut, "openConnection": CallsOut,
		"getDecryptedValue": ReadsCredentials, "decrypt": ReadsCredentials, "StandardCredentialsProvider": ReadsCredentials,
		"getCredentialsProvider": ReadsCredentials, "impersonate": Impersonates, "onlineImpersonate": Impersonates,
	}

	grantColumns = setOf("role group contains")
	grantTables  = setOf(strings.Join(catalog.NamesOf((*catalog.Table).HoldsGrants), " "))
	secretTables = setOf("discovery_credentials oauth_credential sys_user_token sys_user_session sys_auth_profile_basic basic_auth_credentials")
	dateColumns  = setOf("sys_created_on sys_created_by sys_updated_on sys_updated_by")
	// These columns are names wherever a script sets them.
	telltaleColumns = setOf("role group contains user locked_out user_password active")
)

func isSensitive(table string) bool { return grantTables[table] || secretTables[table] }

// findings are what a walk of a tree has found. It takes no account of the flow of control.
type findings struct {
	account string
	places  map[*byte]place

	values     map[js.IExpr]value
	variables  map[*js.Var]value
	properties map[string]value // by name alone, whatever their object

	depth     int // of the walk
	isTooDeep bool

	does Capabilities
	// A helper function often gets the table, or the record, as an argument. These add up to a grant then.
	namesGrantTable, opensGrantTable, opensUnknownTable, setsGrantColumn bool
	unknownSaves                                                         int
	namesAdmin, stopsDates, setsDates                                    bool
}

// study walks a tree twice, as a function may use a constant that is set further down.
func study(tree *js.AST, account string) *findings {
	first := &findings{
		account: account, places: map[*byte]place{}, values: map[js.IExpr]value{}, variables: map[*js.Var]value{}, properties: map[string]value{},
	}
	second := *first
	js.Walk(first, tree)
	js.Walk(&second, tree)
	return &second
}

func (f *findings) capabilities() Capabilities {
	does := f.does
	if f.opensGrantTable && f.setsGrantColumn || f.namesGrantTable && f.opensUnknownTable {
		for range f.unknownSaves {
			does.note(GrantsRoles)
		}
	}
	if f.namesAdmin && does.Has(GrantsRoles) { // So that it is news when a grant of another role becomes one of admin.
		does.note(GrantsRoles)
	}
	if f.stopsDates && f.setsDates {
		does.note(ForgesDates)
	}
	return does
}

// Enter is for js.Walk.
func (f *findings) Enter(js.INode) js.IVisitor {
	if f.depth == mostDepth {
		f.isTooDeep = true
		return nil
	}
	f.depth++
	return f
}

// Exit is for js.Walk, which calls it once it has left a node's parts.
func (f *findings) Exit(node js.INode) {
	f.depth--
	switch n := node.(type) {
	case *js.Var:
	case *js.BindingElement:
		if variable, isVariable := n.Binding.(*js.Var); isVariable && n.Default != nil {
			f.assign(variable, f.valueOf(n.Default))
		}
	case *js.Property:
		if n.Name != nil && n.Name.Computed == nil {
			f.setProperty(string(n.Name.Literal.Data), f.valueOf(n.Value))
		}
	case *js.CallExpr:
		f.keep(n, f.call(n.X, n.Args.List))
	case *js.NewExpr:
		var arguments []js.Arg
		if n.Args != nil {
			arguments = n.Args.List
		}
		f.keep(n, f.call(n.X, arguments))
	case *js.LiteralExpr:
		if n.TokenType == js.RegExpToken {
			f.places[&n.Data[0]] = patternPlace
		}
		f.keep(n, f.evaluate(n))
	case *js.BinaryExpr:
		f.keep(n, f.evaluate(n))
		if n.Op == js.EqToken || n.Op == js.AddEqToken {
			f.assign(n.X, f.values[n])
		}
	case *js.TemplateExpr, *js.GroupExpr, *js.CommaExpr, *js.CondExpr, *js.UnaryExpr, *js.ArrayExpr, *js.ObjectExpr, *js.DotExpr, *js.IndexExpr:
		e := n.(js.IExpr) //nolint:forcetypeassert // Each of them is one.
		f.keep(e, f.evaluate(e))
	}
}

// keep records the value of an expression, and notes the texts that tell something wherever they stand.
func (f *findings) keep(e js.IExpr, v value) {
	f.values[e] = v
	f.namesGrantTable = f.namesGrantTable || grantTables[v.text]
	f.namesAdmin = f.namesAdmin || v.text == catalog.AdminID
	if f.account != "" && len(v.text) >= len(f.account) && hasWord(strings.ToLower(v.text), strings.ToLower(f.account)) {
		f.does[NamesCollector] = 1
	}
}

// hasWord reports whether a text is a word, or has it as the operand of a query.
func hasWord(text, word string) bool {
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(`=^,'"`, c) }) {
		if part == word {
			return true
		}
	}
	return false
}

func (f *findings) assign(to js.IExpr, v value) {
	if variable, isVariable := to.(*js.Var); isVariable {
		was := f.valueOf(variable)
		v.wasOfGrants = v.isRecord && (was.wasOfGrants || grantTables[was.table])
		f.setsGrantColumn = f.setsGrantColumn || grantColumns[was.name] && declarationOf(variable).Decl == js.NoDecl // as inside "with"
		if v.says() {
			f.variables[declarationOf(variable)] = v
		} else if !was.isRecord {
			delete(f.variables, declarationOf(variable))
		}
		return
	}
	object, name := f.member(to)
	if index, isIndex := to.(*js.IndexExpr); isIndex && (telltaleColumns[name] || f.isRecord(f.valueOf(object))) {
		f.allow(f.valueOf(index.Y))
	}
	f.setColumn(f.valueOf(object), name, v)
	if !f.valueOf(object).isRecord {
		f.setProperty(name, v)
	}
}

func (f *findings) setProperty(name string, v value) {
	if name != "" && v.says() && capabilityOfCall[name] == 0 && !recordClasses[name] && !telltaleColumns[name] {
		v.origin = nil // Another object's property of that name may be the one that is used as a name.
		f.properties[name] = v
	}
}

func (f *findings) isRecord(v value) bool { return v.isRecord || givenRecords[v.name] }

// allow lets a string ship, if it is shaped like a name.
func (f *findings) allow(v value) {
	if v.origin != nil {
		f.places[v.origin] = namePlace
	}
}

func (f *findings) setColumn(record value, column string, to value) {
	switch {
	case column == "user_password",
		column == "locked_out" && isFalse(to),
		column == "web_service_access_only" && isFalse(to),
		column == "active" && record.table == "sys_user" && to.isText && !isFalse(to):
		f.does.note(ChangesAccounts)
	case grantColumns[column] && (record.table == "" || record.wasOfGrants) && !givenRecords[record.name]:
		f.setsGrantColumn = true
	case dateColumns[column]:
		f.setsDates = true
	}
}

// call notes what a call does, and returns its value.
func (f *findings) call(callee js.IExpr, list []js.Arg) value {
	var arguments []value
	for _, argument := range list[:min(len(list), longestText)] {
		arguments = append(arguments, f.valueOf(argument.Value))
	}
	first, second := at(arguments, 0), at(arguments, 1)
	objectExpr, method := f.member(callee)
	object, called := f.valueOf(objectExpr), f.valueOf(callee)
	if method == "call" || method == "apply" {
		called, first = object, second
	}
	if capability := capabilityOfCall[called.name]; capability != 0 {
		f.does.note(capability)
	}
	if takeName[method] || takeColumn[method] && (f.isRecord(object) || telltaleColumns[first.text]) {
		f.allow(first)
	}

	if savers[method] && first.object != nil { // GlideQuery takes the columns as an object.
		for _, column := range first.object.List[:min(len(first.object.List), longestText)] {
			if column.Name != nil {
				f.setColumn(object, string(column.Name.Literal.Data), f.valueOf(column.Value))
			}
		}
	}

	switch {
	case recordClasses[called.name]:
		return f.open(first)
	case setters[method] && len(arguments) == 1: // The column is the object, as in user.locked_out.setValue(false).
		recordExpr, column := f.member(objectExpr)
		f.setColumn(f.valueOf(recordExpr), column, first)
	case setters[method]:
		f.setColumn(object, first.text, second)
	case savers[method] && grantTables[object.table]:
		f.does.note(GrantsRoles)
	case savers[cmp.Or(method, called.name)] && (object.table == "" || object.wasOfGrants) && !givenRecords[object.name]:
		f.unknownSaves++
	case deleters[method] && catalog.IsLog(object.table):
		f.does.note(ErasesLogs)
	case method == "autoSysFields" && isFalse(first):
		f.stopsDates = true
	case method == "getParameter" && first.text == "user_password":
		f.does.note(ReadsCredentials)
	}
	if object.isRecord && (method == "where" || method == "withAcls" || method == "disableWorkflow") { // GlideQuery's calls are chained.
		return object
	}
	return textFrom(method, object, arguments)
}

func at(values []value, i int) value {
	if i < len(values) {
		return values[i]
	}
	return value{}
}

func (f *findings) open(table value) value {
	f.allow(table)
	f.opensGrantTable = f.opensGrantTable || grantTables[table.text]
	f.opensUnknownTable = f.opensUnknownTable || !table.isText
	if secretTables[table.text] {
		f.does.note(ReadsCredentials)
	}
	return value{isRecord: true, table: strings.ToLower(table.text)}
}
