package script

import (
	"strings"

	"github.com/tdewolff/parse/v2/js"

	"github.com/uspadapters/usp-adapters/servicenow/internal/catalog"
)

// findings are what a walk of a tree has found. It takes no account of the flow of control.
type findings struct {
	account string // the collector's user name, in lower case
	places  map[*byte]place

	values     map[js.IExpr]value
	variables  map[*js.Var]value
	properties map[string]value // by name alone, whatever their object

	depth     int // of the walk
	isTooDeep bool

	// does has the capabilities that one place shows by itself.
	does Capabilities

	// These are signs that mean something only together. See capabilities.
	namesGrantTable   bool
	opensGrantTable   bool
	opensUnknownTable bool
	setsGrantColumn   bool
	unknownSaves      int // of records whose table is not known
	namesAdmin        bool
	stopsDates        bool
	setsDates         bool
}

// study walks a tree twice, as a function may use a constant that is set further down.
func study(tree *js.AST, account string) *findings {
	first := &findings{
		account:    strings.ToLower(account),
		places:     map[*byte]place{},
		values:     map[js.IExpr]value{},
		variables:  map[*js.Var]value{},
		properties: map[string]value{},
	}
	second := *first // It shares the maps, and so the values, but counts afresh.
	js.Walk(first, tree)
	js.Walk(&second, tree)
	return &second
}

// capabilities returns all that the script does, with what its separate signs add up to.
func (f *findings) capabilities() Capabilities {
	does := f.does

	// A function that grants often gets the record, or the table, as an argument.
	passesRecord := f.opensGrantTable && f.setsGrantColumn
	passesTable := f.namesGrantTable && f.opensUnknownTable
	if passesRecord || passesTable {
		for range f.unknownSaves {
			does.note(GrantsRoles)
		}
	}
	// Naming admin counts as one more place, so that it is news when a grant of another role becomes one of admin.
	if f.namesAdmin && does.Has(GrantsRoles) {
		does.note(GrantsRoles)
	}
	if f.stopsDates && f.setsDates {
		does.note(ForgesDates)
	}
	return does
}

// Enter stops the walk where the tree is too deep. js.Walk calls it before the parts of a node.
func (f *findings) Enter(js.INode) js.IVisitor {
	if f.depth == maxDepth {
		f.isTooDeep = true
		return nil
	}
	f.depth++
	return f
}

// Exit works out a node's value, and notes what it does. js.Walk calls it after the node's parts.
func (f *findings) Exit(node js.INode) {
	f.depth--
	switch n := node.(type) {
	case *js.BindingElement: // as in var a = 1
		if variable, isVariable := n.Binding.(*js.Var); isVariable && n.Default != nil {
			f.assign(variable, f.valueOf(n.Default))
		}
	case *js.Property: // as in {a: 1}
		if n.Name != nil && n.Name.Computed == nil {
			f.setProperty(string(n.Name.Literal.Data), f.valueOf(n.Value))
		}
	case *js.CallExpr:
		f.keep(n, f.noteCall(n.X, n.Args.List))
	case *js.NewExpr:
		var arguments []js.Arg
		if n.Args != nil {
			arguments = n.Args.List
		}
		f.keep(n, f.noteCall(n.X, arguments))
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
	case *js.TemplateExpr, *js.GroupExpr, *js.CommaExpr, *js.CondExpr, *js.UnaryExpr,
		*js.ArrayExpr, *js.ObjectExpr, *js.DotExpr, *js.IndexExpr:
		e := n.(js.IExpr) //nolint:forcetypeassert // Each of them is one.
		f.keep(e, f.evaluate(e))
	}
}

// keep records the value of an expression, and notes the texts that tell something wherever they stand.
func (f *findings) keep(e js.IExpr, v value) {
	f.values[e] = v
	if grantTables[v.text] {
		f.namesGrantTable = true
	}
	if v.text == catalog.AdminID {
		f.namesAdmin = true
	}
	if f.namesAccount(v.text) {
		f.does[NamesCollector] = 1
	}
}

// namesAccount reports whether a text is the collector's user name, or has it as the operand of a query.
func (f *findings) namesAccount(text string) bool {
	if f.account == "" || len(text) < len(f.account) {
		return false
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune(`=^,'"`, c) }
	for part := range strings.FieldsFuncSeq(strings.ToLower(text), isSeparator) {
		if part == f.account {
			return true
		}
	}
	return false
}

// allow lets the string from which a value comes ship, if it is shaped like a name.
func (f *findings) allow(v value) {
	if v.origin != nil {
		f.places[v.origin] = namePlace
	}
}
