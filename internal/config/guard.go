package config

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/uspadapters/usp-adapters/internal/problem"
)

// guardedKey is a key with the tag guard.
type guardedKey struct {
	parent, name string
	synonyms     []string
}

// GuardedKeyLike returns the path of the guarded key that an unknown one at the top
// of the settings is probably meant to be. It is empty if there is none.
func GuardedKeyLike(unknown string, settings any) string {
	return guardedKeyLike(unknown, "", settings)
}

var listIndex = regexp.MustCompile(`\[\d+]`)

// guardedKeyLike is GuardedKeyLike for a key beneath a parent. A guarded key of that
// parent may be misspelt, and one that belongs above or beneath it also misplaced.
func guardedKeyLike(unknown, parent string, settings any) (path string) {
	parent = listIndex.ReplaceAllString(parent, "[N]")
	least := farApart
	for _, guarded := range guardedKeys(reflect.TypeOf(settings), "") {
		d := distance(lastName(unknown), guarded.name)
		if slices.ContainsFunc(guarded.synonyms, func(word string) bool { return distance(unknown, word) == 0 }) {
			d = min(d, farApart-1)
		}
		isRelated := strings.HasPrefix(guarded.parent, parent) || strings.HasPrefix(parent, guarded.parent)
		isSibling := guarded.parent == parent
		isChance := !isSibling && d > 0 && len(guarded.name) <= shortKey
		if isRelated && !isChance && (d < least || d == least && d < farApart && isSibling) {
			path, least = problem.Join(guarded.parent, guarded.name), d
		}
	}
	return path
}

// guardedKeyWithin returns the path of a guarded key that is named anywhere in the value of an unknown one.
func guardedKeyWithin(value *Tree, parent string, settings any) (path string) {
	value.Walk("", func(key, _ string) {
		for name := range strings.SplitSeq(listIndex.ReplaceAllString(key, ""), ".") {
			if like := guardedKeyLike(name, parent, settings); lastName(like) == name && strings.HasPrefix(like, parent+".") {
				path = like
			}
		}
	})
	return path
}

func guardedKeys(t reflect.Type, parent string) (keys []guardedKey) {
	for _, f := range fieldsOf(withoutPointer(t)) {
		if tag := f.Tag.Get("guard"); tag != "" {
			keys = append(keys, guardedKey{parent, f.key, strings.Split(tag, ",")[1:]})
		}
		if inner, innerPath := nested(f.Type, problem.Join(parent, f.key)); inner != nil {
			keys = append(keys, guardedKeys(inner, innerPath)...)
		}
	}
	return keys
}

func lastName(path string) string { return path[strings.LastIndex(path, ".")+1:] }

// isNearerToSibling reports whether an unknown key is more like some other key of its own struct.
func isNearerToSibling(unknown, guarded string, within reflect.Type) bool {
	return slices.ContainsFunc(fieldsOf(within), func(f field) bool {
		return f.key != "" && distance(unknown, f.key) < min(distance(unknown, lastName(guarded)), farApart-1)
	})
}

const (
	farApart = 4
	shortKey = 4 // letters
)

var punctuation = strings.NewReplacer("_", "", "-", "", " ", "")

// distance says how unlike a key an unknown one is: 0 for another case or
// punctuation, 1 or 2 for slips of the hand, and 3 for a longer form such as redactions.
func distance(unknown, key string) int {
	unknown = strings.ToLower(fmt.Sprintf("%.100s", unknown))
	plain, plainKey := punctuation.Replace(unknown), punctuation.Replace(key)
	slips := levenshtein.ComputeDistance(plain, plainKey)
	isShort := len(plainKey) <= shortKey
	switch {
	case slips <= 1, slips == 2 && !isShort:
		return slips
	case !isShort && strings.HasPrefix(unknown, key) && unknown[len(key):] == punctuation.Replace(unknown[len(key):]):
		return farApart - 1
	}
	return farApart
}
