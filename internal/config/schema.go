// Package config turns files, arguments and the environment into the settings
// struct of an adapter. All three become one tree whose scalars
// are still text, so every form obeys the same rules and 00123 stays 00123.
//
// The struct describes its keys with tags:
//
//	json:"page_size"    the key; a field without it is no setting
//	help:"..."          what the help says of it
//	group:"Feeds"       the heading in the help for this field and those after it
//	first:"true"        list it among the keys that most people need; on a struct
//	                    or a list of them, the keys within, as in first:"table,query"
//	host:"true"         a config fetched from LimaCharlie may not set it
//	guard:"true"        it protects data or narrows what is collected, so an unknown key
//	                    that looks like it is a problem, and not just a warning; other words
//	                    for it may follow, as in guard:"true,filter"
//	merge:"name,table"  on a list: two items are the same if the first of these keys
//	                    that each has is equal
//	secret:"true"       mask it when it is printed, as a type with a String method can
//	secret:"url"        mask the credentials in it, if it is a URL
//	secret:"pem"        mask it if it holds PEM text rather than a path
package config

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

var durationType = reflect.TypeFor[time.Duration]()

// field is one key of a settings struct.
type field struct {
	reflect.StructField
	key string // empty for the map that takes the keys that no other field has
}

func fieldsOf(t reflect.Type) (fields []field) {
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		if f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct {
			for _, promoted := range fieldsOf(f.Type) {
				promoted.Index = slices.Concat(f.Index, promoted.Index)
				fields = append(fields, promoted)
			}
		}
		if f.IsExported() && tag != "" && tag != "-" {
			key, _, _ := strings.Cut(tag, ",")
			fields = append(fields, field{f, key})
		}
	}
	return fields
}

func fieldNamed(t reflect.Type, key string) (field, bool) {
	for _, f := range fieldsOf(t) {
		if f.key == key {
			return f, true
		}
	}
	return field{}, false
}

// Key describes one setting.
type Key struct {
	Path, Kind, Help string
	Group            string // its heading in the help
	First            bool   // most people need it
	Host             bool   // it names a path or a port of the host
}

// Keys lists the settings of a struct, or of a pointer to one. The items of a
// list appear as [N].
func Keys(settings any) []Key {
	return keysOf(reflect.TypeOf(settings), "", "", map[reflect.Type]bool{})
}

func keysOf(t reflect.Type, parent, group string, listed map[reflect.Type]bool) (keys []Key) {
	for _, f := range fieldsOf(withoutPointer(t)) {
		if f.key == "" {
			continue
		}
		group = cmp.Or(f.Tag.Get("group"), group)
		path := problem.Join(parent, f.key)
		first := strings.Split(f.Tag.Get("first"), ",")
		inner, innerPath := nested(f.Type, path)
		help := f.Tag.Get("help")
		if help != "" || inner == nil {
			keys = append(keys, Key{
				Path: path, Kind: kindOf(f.Type), Help: help, Group: group,
				First: first[0] == "true", Host: f.Tag.Get("host") == "true",
			})
		}
		// Where a struct's keys are listed already, a field with help of its own does not repeat them.
		if inner == nil || help != "" && listed[inner] {
			continue
		}
		listed[inner] = true
		for _, key := range keysOf(inner, innerPath, group, listed) {
			key.First = key.First || slices.Contains(first, strings.TrimPrefix(key.Path, innerPath+"."))
			keys = append(keys, key)
		}
	}
	return keys
}

// nested returns the struct that a field is or lists, and the path of its keys.
// It returns nil for any other field.
func nested(t reflect.Type, path string) (reflect.Type, string) {
	t = withoutPointer(t)
	switch t.Kind() {
	case reflect.Struct:
		return t, path
	case reflect.Slice:
		return nested(t.Elem(), path+"[N]")
	default:
		return nil, ""
	}
}

func withoutPointer(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func kindOf(t reflect.Type) string {
	t = withoutPointer(t)
	if t == durationType {
		return "duration"
	}
	return map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "true|false", reflect.Int: "number", reflect.Int64: "number", reflect.Float64: "number",
		reflect.Slice: "list", reflect.Map: "map", reflect.Struct: "map",
	}[t.Kind()]
}

func item(list string, i int) string { return fmt.Sprintf("%s[%d]", list, i) }

// MapText returns a deep copy of settings in which change has been applied to
// every piece of text.
func MapText[T any](settings T, change func(key, text string) string) T {
	mapText(reflect.ValueOf(&settings).Elem(), "", change)
	return settings
}

// mapText changes v in place, after replacing all that it shares with copies.
func mapText(v reflect.Value, path string, change func(key, text string) string) {
	changed := func(v reflect.Value, path string) reflect.Value {
		duplicate := reflect.New(v.Type()).Elem()
		duplicate.Set(v)
		mapText(duplicate, path, change)
		return duplicate
	}
	if v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(change(path, v.String()))
	case reflect.Struct:
		for _, f := range fieldsOf(v.Type()) {
			mapText(v.FieldByIndex(f.Index), problem.Join(path, f.key), change)
		}
	case reflect.Interface:
		v.Set(changed(v.Elem(), path))
	case reflect.Pointer:
		v.Set(changed(v.Elem(), path).Addr())
	case reflect.Slice:
		items := reflect.MakeSlice(v.Type(), 0, v.Len())
		for i := range v.Len() {
			items = reflect.Append(items, changed(v.Index(i), item(path, i)))
		}
		v.Set(items)
	case reflect.Map:
		entries := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entries.SetMapIndex(key, changed(value, problem.Join(path, key.String())))
		}
		v.Set(entries)
	default:
	}
}
