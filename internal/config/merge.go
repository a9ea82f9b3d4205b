package config

import (
	"reflect"
	"slices"
	"strings"
)

// Merge returns the settings in under with those in over laid on them. Maps are
// merged key by key, and a list with a merge tag item by item. Any other value
// in over replaces that in under. settings gives the tags, and is not changed.
func Merge(under, over *Tree, settings any) *Tree {
	return merge(under, over, reflect.TypeOf(settings), "")
}

// merge takes the type that the trees will be decoded into, or nil if there is
// none, and the merge tag of their field.
func merge(under, over *Tree, t reflect.Type, identifyingKeys string) *Tree {
	switch {
	case over == nil:
		return under
	case under == nil || under.kind != over.kind:
		return over
	case over.kind == mapKind:
		return mergeMaps(under, over, t)
	case over.kind == listKind && identifyingKeys != "":
		return mergeLists(under, over, t.Elem(), strings.Split(identifyingKeys, ","))
	}
	return over
}

func mergeMaps(under, over *Tree, t reflect.Type) *Tree {
	merged := &Tree{}
	for _, key := range under.keys {
		merged.put(key, under.values[key])
	}
	for _, key := range over.keys {
		var f field
		if t != nil && withoutPointer(t).Kind() == reflect.Struct {
			f, _ = fieldNamed(withoutPointer(t), key)
		}
		merged.put(key, merge(under.values[key], over.values[key], f.Type, f.Tag.Get("merge")))
	}
	return merged
}

func mergeLists(under, over *Tree, itemType reflect.Type, identifyingKeys []string) *Tree {
	identity := func(item *Tree) string {
		for _, key := range identifyingKeys {
			if text := item.Get(key).Text(); text != "" {
				return text
			}
		}
		return ""
	}
	merged := &Tree{kind: listKind, items: slices.Clone(under.items)}
	for _, item := range over.items {
		name := identity(item)
		at := slices.IndexFunc(under.items, func(other *Tree) bool { return identity(other) == name })
		if at < 0 || name == "" {
			merged.items = append(merged.items, item)
		} else {
			merged.items[at] = merge(merged.items[at], item, itemType, "")
		}
	}
	return merged
}
