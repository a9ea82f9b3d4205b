package config

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uspadapters/usp-adapters/internal/problem"
	"github.com/uspadapters/usp-adapters/internal/when"
)

// Decode fills the struct that settings points to. An empty value leaves its
// field as it is. A key that the struct lacks is a warning, unless it looks like a guarded one.
func Decode(t *Tree, settings any) (warnings, problems problem.List) {
	d := decoder{settings: settings, all: Keys(settings)}
	d.decode(t, reflect.ValueOf(settings).Elem(), "")
	return d.warnings, d.problems
}

var keyLike = regexp.MustCompile(`^[\w.-]+$`)

type decoder struct {
	settings           any
	all                []Key
	warnings, problems problem.List
}

func (d *decoder) decode(t *Tree, v reflect.Value, path string) {
	if t == nil || t.kind == scalarKind && t.text == "" && v.Kind() != reflect.Interface {
		return
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(t, v.Elem(), path)
	case reflect.Interface:
		v.Set(reflect.ValueOf(t.guess()))
	case reflect.Slice:
		d.decodeList(t, v, path)
	case reflect.Struct, reflect.Map:
		if t.kind != mapKind {
			d.problems.Addf(path, "must be a map of keys, not a single value or a list")
			return
		}
		for _, key := range t.keys {
			d.decodeEntry(key, t.values[key], v, path)
		}
	default:
		if t.kind != scalarKind {
			d.problems.Addf(path, "must be a single value; if it starts with { or [, put it in quotes, and join any items with commas")
			return
		}
		d.problems.Merge(path, decodeScalar(t.text, v))
	}
}

func (d *decoder) decodeList(t *Tree, v reflect.Value, path string) {
	items := t.items
	switch {
	case t.kind == scalarKind && v.Type().Elem().Kind() != reflect.Struct:
		for text := range strings.SplitSeq(t.text, ",") {
			items = append(items, &Tree{kind: scalarKind, text: strings.TrimSpace(text)})
		}
	case t.kind != listKind:
		d.problems.Addf(path, "must be a list: start each item with a dash in YAML, or write %s[0] in an argument", path)
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, value := range items {
		if value == nil && (i == 0 || items[i-1] != nil) {
			d.problems.Addf(item(path, i), "is missing: number a list's items from 0, without gaps")
		}
		d.decode(value, v.Index(i), item(path, i))
	}
}

func (d *decoder) decodeEntry(key string, t *Tree, v reflect.Value, parent string) {
	path := problem.Join(parent, key)
	if v.Kind() == reflect.Map {
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		value := reflect.New(v.Type().Elem()).Elem()
		d.decode(t, value, path)
		v.SetMapIndex(reflect.ValueOf(key), value)
		return
	}
	f, known := fieldNamed(v.Type(), key)
	if known && key != "" {
		d.decode(t, v.FieldByIndex(f.Index), path)
		return
	}
	fate := "ignored"
	if extra, ok := fieldNamed(v.Type(), ""); ok {
		fate = "passed on as it is"
		d.decodeEntry(key, t, v.FieldByIndex(extra.Index), parent)
	}
	guarded := guardedKeyLike(key, parent, d.settings)
	if guarded == "" || isNearerToSibling(key, guarded, v.Type()) {
		guarded = guardedKeyWithin(t, parent, d.settings)
	}
	if guarded != "" && t != nil {
		d.problems.Addf(path, "unknown key, and without it more could ship than is meant to: did you mean %s? Correct it or remove it", guarded)
		return
	}
	// What has no value, or is not spelt like a key, may be part of a mistyped password.
	if !keyLike.MatchString(key) || t == nil || t.kind == scalarKind && strings.Trim(t.text, "=") == "" {
		d.warnings.Addf(parent, "an unknown key without a value or with odd characters is %s; check for a value that needs quotes, or a missing space after a colon", fate)
		return
	}
	d.warnings.Addf(path, "unknown key, %s; %s", fate, d.suggest(key, v.Type(), parent))
}

func (d *decoder) suggest(key string, within reflect.Type, parent string) string {
	if strings.Contains(key, ".") {
		return "a file nests its keys, and only arguments join them with dots"
	}
	for _, k := range d.all {
		if k.Path == key || strings.HasSuffix(k.Path, "."+key) {
			return "did you mean " + k.Path + "?"
		}
	}
	var siblings []string
	for _, f := range fieldsOf(within) {
		if f.key != "" {
			siblings = append(siblings, f.key)
		}
	}
	return "the nearest is " + problem.Join(parent, Nearest(key, siblings))
}

// Nearest returns the choice that is most like word.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(fmt.Sprintf("%.100s", word))
	return slices.MinFunc(choices, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

func decodeScalar(text string, v reflect.Value) error {
	if v.Kind() == reflect.String {
		v.SetString(text)
		return nil
	}
	text = strings.TrimSpace(text)
	switch {
	case v.Type() == durationType:
		d, err := when.ParseDuration(text)
		v.SetInt(int64(d))
		return err
	case v.Kind() == reflect.Bool:
		b, err := ParseBool(text)
		v.SetBool(b)
		return err
	}
	n, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(n) || math.Abs(n) > 1<<53:
		return fmt.Errorf("%q is not a number", text)
	case v.Kind() == reflect.Float64:
		v.SetFloat(n)
	case n != math.Trunc(n) || strings.HasSuffix(text, ".000"): // 1.000 is a thousand in much of the world.
		return errors.New("must be a whole number, without separators")
	default:
		v.SetInt(int64(n))
	}
	return nil
}

// ParseBool reads the words for true and false of both Go and YAML 1.1.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "t", "1", "yes", "y", "on":
		return true, nil
	case "false", "f", "0", "no", "n", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// guess gives types to a value whose shape is the user's to choose. A scalar is
// a number or a truth value only if it reads back exactly as it was written.
func (t *Tree) guess() any {
	switch {
	case t == nil:
		return nil
	case t.kind == mapKind:
		entries := map[string]any{}
		for key, value := range t.values {
			entries[key] = value.guess()
		}
		return entries
	case t.kind == listKind:
		items := make([]any, len(t.items))
		for i, value := range t.items {
			items[i] = value.guess()
		}
		return items
	case t.quoted:
		return t.text
	}
	if lower := strings.ToLower(t.text); lower == "true" || lower == "false" {
		return lower == "true"
	}
	whole, err := strconv.ParseInt(t.text, 10, 64)
	if err == nil && strconv.FormatInt(whole, 10) == t.text {
		return whole
	}
	fraction, err := strconv.ParseFloat(t.text, 64)
	if err == nil && strings.Contains(t.text, ".") && strconv.FormatFloat(fraction, 'f', -1, 64) == t.text {
		return fraction
	}
	return t.text
}
