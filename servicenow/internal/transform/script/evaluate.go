package script

import (
	"strconv"

	"github.com/tdewolff/parse/v2/js"
)

// This file works out the value of an expression from those of its parts.

// valueOf returns the value of a variable, or of an expression that the walk has been through.
func (f *findings) valueOf(e js.IExpr) value {
	variable, isVariable := e.(*js.Var)
	if !isVariable {
		return f.values[e]
	}
	if known, isKnown := f.variables[declarationOf(variable)]; isKnown {
		return known
	}
	return value{name: string(variable.Data)}
}

// declarationOf returns the one Var that stands for all uses of a variable.
func declarationOf(v *js.Var) *js.Var {
	for v.Link != nil {
		v = v.Link
	}
	return v
}

// member returns the object and the name of a property, as in a.b or a['b'].
func (f *findings) member(e js.IExpr) (object js.IExpr, name string) {
	switch e := e.(type) {
	case *js.DotExpr:
		return e.X, e.Y.String()
	case *js.IndexExpr:
		return e.X, f.valueOf(e.Y).text
	}
	return nil, ""
}

// evaluate works out an expression from its parts, which the walk has been through.
func (f *findings) evaluate(e js.IExpr) value {
	switch e := e.(type) {
	case *js.LiteralExpr:
		return literalValue(e)
	case *js.TemplateExpr:
		return f.templateValue(e)
	case *js.GroupExpr:
		return f.valueOf(e.X)
	case *js.CommaExpr:
		return f.valueOf(e.List[len(e.List)-1])
	case *js.CondExpr:
		return either(f.valueOf(e.X), f.valueOf(e.Y))
	case *js.UnaryExpr:
		if operand := f.valueOf(e.X); e.Op == js.NotToken && operand.isText {
			return textValue(strconv.FormatBool(isFalse(operand)))
		}
	case *js.BinaryExpr:
		return f.binaryValue(e)
	case *js.ArrayExpr:
		return f.arrayValue(e)
	case *js.ObjectExpr:
		return value{object: e}
	case *js.DotExpr, *js.IndexExpr:
		return f.memberValue(e)
	}
	return value{}
}

func (f *findings) arrayValue(e *js.ArrayExpr) value {
	if len(e.List) == 0 {
		return value{}
	}
	elements := make([]value, min(len(e.List), maxItems))
	for i := range elements {
		elements[i] = f.valueOf(e.List[i].Value)
	}
	return value{items: &list{elements: elements}}
}

// either picks the one of two possible values that tells more. A sensitive table tells most.
func either(a, b value) value {
	if a.isWorthKeeping() && !isSensitive(b.text) {
		return a
	}
	return b
}

// memberValue returns the value of an item or a property.
func (f *findings) memberValue(e js.IExpr) value {
	object, name := f.member(e)
	owner := f.valueOf(object)
	if i, err := strconv.Atoi(name); err == nil {
		if item, isThere := owner.items.item(i); isThere {
			return item
		}
	}
	if known, isKnown := f.properties[name]; isKnown && !owner.isRecord {
		return known
	}
	return value{name: name}
}

func (f *findings) binaryValue(e *js.BinaryExpr) value {
	left, right := f.valueOf(e.X), f.valueOf(e.Y)
	isAddition := e.Op == js.AddToken || e.Op == js.AddEqToken
	switch {
	case e.Op == js.EqToken:
		return right
	case e.Op == js.OrToken, e.Op == js.NullishToken:
		return either(left, right)
	case isAddition && left.isText && right.isText:
		return textValue(left.text + right.text)
	}
	return value{}
}

func (f *findings) templateValue(e *js.TemplateExpr) value {
	var parts []value
	for _, part := range e.List {
		text := textValue(string(inTemplatePart(part.Value)))
		parts = append(parts, text, f.valueOf(part.Expr))
	}
	parts = append(parts, textValue(string(inTemplateTail(e.Tail))))
	return concat(parts)
}
