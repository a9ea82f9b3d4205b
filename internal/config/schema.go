// Package config turns files, arguments and the environment into the settings
// struct of an adapter. All three become one tree whose scalars
// are still text, so every form obeys the same rules and 00123 stays 00123.
package config

import (
	"fmt"
	"reflect"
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
		if tag := f.Tag.Get("json"); f.IsExported() && tag != "" && tag != "-" {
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
	Host             bool // it names a path or a port of the host
}

// Keys lists the settings of a struct, or of a pointer to one. The items of a
// list appear as [N].
func Keys(settings any) []Key {
	return keysOf(reflect.Indirect(reflect.ValueOf(settings)).Type(), "")
}

func keysOf(t reflect.Type, parent string) (keys []Key) {
	for _, f := range fieldsOf(t) {
		path, help := problem.Join(parent, f.key), f.Tag.Get("help")
		switch {
		case f.key == "":
		case help != "":
			keys = append(keys, Key{path, kindOf(f.Type), help, f.Tag.Get("host") == "true"})
		case f.Type.Kind() == reflect.Slice:
			keys = append(keys, keysOf(f.Type.Elem(), path+"[N]")...)
		default:
			keys = append(keys, keysOf(f.Type, path)...)
		}
	}
	return keys
}

func kindOf(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t == durationType {
		return "duration"
	}
	return map[reflect.Kind]string{
		reflect.String: "text", reflect.Bool: "true|false", reflect.Int: "number", reflect.Float64: "number",
		reflect.Slice: "list", reflect.Map: "map",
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
