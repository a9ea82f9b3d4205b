// Package settings is the keys of a config, as data. Package plan works out what they mean.
//
// Its types are a generated copy of those in servicenow/config.go, with each key's help as a tag. They are declared
// there so that go doc shows them, and copied here because no package that servicenow imports can import it.
package settings

import "reflect"

// Convert turns a value of one of this package's types into the type of the same name in package servicenow,
// or the other way round. The result shares maps and pointers with the original, as after an assignment.
// It panics if the two types do not have the same fields.
func Convert[To any](from any) To {
	var to To
	assign(reflect.ValueOf(&to).Elem(), reflect.ValueOf(from))
	return to
}

func assign(to, from reflect.Value) {
	switch {
	case from.Type().AssignableTo(to.Type()):
		to.Set(from)
	case from.IsZero(): // A nil list stays nil.
	case from.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			assign(to.Index(i), from.Index(i))
		}
	default:
		for field, value := range from.Fields() {
			assign(to.FieldByName(field.Name), value)
		}
	}
}
