package script

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

// longestText bounds a constant, as joining strings could otherwise take more than linear time.
const longestText = 256

// value is what is known of an expression without running it.
type value struct {
	text   string
	isText bool
	origin *byte // the string token that it is, unless it was put together

	name string // of the variable, property or class that it is, through any alias
	of   string // for a property, the name of its object

	isRecord bool   // a GlideRecord or the like
	table    string // the record's, or "" if that is not known

	// wasOfGrants is for a variable that has also held a record of grants, as the flow of control is not known.
	wasOfGrants bool

	items  *list // of an array
	object *js.ObjectExpr
}

func textValue(text string) value {
	if len(text) > longestText {
		return value{}
	}
	return value{text: text, isText: true}
}

// says reports whether anything is known that an assignment should carry along.
func (v value) says() bool {
	return v.isText || v.isRecord || v.items != nil || v.object != nil || recordClasses[v.name] || capabilityOfCall[v.name] != 0
}

// valueOf returns that of an expression which the walk has left.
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

// evaluate works out an expression from its parts, which the walk has left.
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
	elements := make([]value, min(len(e.List), longestText))
	for i := range elements {
		elements[i] = f.valueOf(e.List[i].Value)
	}
	return value{items: &list{elements: elements}}
}

func either(a, b value) value {
	if a.says() && !isSensitive(b.text) {
		return a
	}
	return b
}

func isFalse(v value) bool { return v.isText && (v.text == "false" || v.text == "0" || v.text == "") }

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
	return value{name: name, of: owner.name}
}

func (f *findings) binaryValue(e *js.BinaryExpr) value {
	left, right := f.valueOf(e.X), f.valueOf(e.Y)
	switch {
	case e.Op == js.EqToken:
		return right
	case e.Op == js.OrToken, e.Op == js.NullishToken:
		return either(left, right)
	case (e.Op == js.AddToken || e.Op == js.AddEqToken) && left.isText && right.isText:
		return textValue(left.text + right.text)
	}
	return value{}
}

func (f *findings) templateValue(e *js.TemplateExpr) value {
	var parts []value
	for _, part := range e.List {
		parts = append(parts, textValue(string(part.Value[1:len(part.Value)-2])), f.valueOf(part.Expr))
	}
	return join(append(parts, textValue(string(e.Tail[1:len(e.Tail)-1]))), "")
}

func join(parts []value, between string) value {
	var texts []string
	for _, part := range parts {
		if !part.isText {
			return value{}
		}
		texts = append(texts, part.text)
	}
	return joinTexts(texts, between)
}

func joinTexts(texts []string, between string) value {
	length := len(between) * (len(texts) - 1)
	for _, text := range texts {
		length += len(text)
	}
	if length > longestText {
		return value{}
	}
	return textValue(strings.Join(texts, between))
}

var escape = regexp.MustCompile(`\\(x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|[0-3][0-7]{2}|.)`)

func literalValue(e *js.LiteralExpr) value {
	if e.TokenType == js.TrueToken || e.TokenType == js.FalseToken || js.IsNumeric(e.TokenType) {
		return textValue(string(e.Data))
	}
	if e.TokenType != js.StringToken || len(e.Data) > 6*longestText {
		return value{}
	}
	v := textValue(escape.ReplaceAllStringFunc(string(e.Data[1:len(e.Data)-1]), func(escaped string) string {
		if character, _, _, err := strconv.UnquoteChar(escaped, 0); err == nil {
			return string(character)
		}
		return escaped[1:]
	}))
	v.origin = &e.Data[0]
	return v
}

// textFrom returns the text that a call puts together from constants, in the usual ways of hiding a word.
func textFrom(method string, object value, arguments []value) value {
	first := value{text: ","}
	if len(arguments) > 0 {
		first = arguments[0]
	}
	switch {
	case method == "join" && object.items != nil:
		return object.items.joined(first.text)
	case method == "reverse":
		return value{items: object.items.reversed()}
	case method == "fromCharCode":
		var characters []rune
		for _, argument := range arguments {
			code, _ := strconv.ParseInt(argument.text, 0, 32)
			characters = append(characters, rune(code))
		}
		return textValue(string(characters))
	case method == "base64Decode" && first.isText:
		decoded, _ := base64.StdEncoding.DecodeString(first.text)
		return textValue(string(decoded))
	case !object.isText:
		return value{}
	case method == "split":
		return value{items: splitOf(object.text, first.text)}
	case method == "concat":
		return join(append([]value{object}, arguments...), "")
	case method == "replace" && len(arguments) == 2 && first.isText:
		return textValue(strings.Replace(object.text, first.text, arguments[1].text, 1))
	case method == "toLowerCase", method == "toString", method == "trim":
		return textValue(strings.ToLower(strings.TrimSpace(object.text)))
	}
	return value{}
}
